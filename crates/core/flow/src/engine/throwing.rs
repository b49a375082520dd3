//! Exceptions in flight, and the ways to raise them.

use std::rc::Rc;

use loader::{Cause, ClassId, Exception, Failure, Name};

use super::activation::{Activation, Path};
use crate::state::{Doubted, Hidden, Native, ObjectId, Site, Value};
use crate::{DoubtKind, Machine};

/// What code that is not followed might throw.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Default, Debug)]
pub(crate) enum MayThrow {
    #[default]
    No,
    /// Exceptions that have nothing to do with class loading.
    Ordinary,
    Anything,
}

#[derive(Clone, Debug)]
pub(crate) struct Thrown {
    pub(crate) class: ClassId,
    /// Made only when a handler wants it.
    pub(crate) object: Option<ObjectId>,
    /// Set if class loading is to blame, which is what makes it worth reporting.
    pub(crate) failure: Option<Failure>,
    /// The failure that started it, if this one wraps that.
    pub(crate) caused_by: Option<Failure>,
    /// Innermost first.
    pub(crate) route: Vec<Site>,
    pub(crate) doubts: Vec<Doubted>,
    /// Whether `route` and `doubts` cover the running method already.
    pub(super) placed: bool,
}

impl Thrown {
    fn new(class: ClassId, object: Option<ObjectId>, failure: Option<Failure>) -> Self {
        Self { class, object, failure, caused_by: None, route: Vec::new(), doubts: Vec::new(), placed: false }
    }

    pub(crate) fn strongest_doubt(&self) -> Option<DoubtKind> {
        self.doubts.iter().map(|doubt| doubt.kind).max()
    }
}

/// How a caught exception got to its handler.
#[derive(Debug)]
pub(crate) struct Caught {
    pub(super) thrown: Thrown,
    /// The run of the method that caught it.
    pub(super) serial: u64,
    /// Whether the handler can only throw.
    pub(super) doomed: bool,
}

impl Machine {
    pub(crate) fn succeed<T>(&mut self, result: Result<T, Failure>) -> Option<T> {
        result.map_or_else(|failure| self.fail(failure), Some)
    }

    /// Throws a failure of class loading.
    pub(crate) fn fail<T>(&mut self, failure: Failure) -> Option<T> {
        let class = self.jdk_class(&Name::from_dotted(failure.exception.as_str()))?;
        self.raised.push(Thrown::new(class, None, Some(failure)));
        None
    }

    /// Throws a failure that wraps `inner`.
    pub(crate) fn fail_because<T>(&mut self, failure: Failure, inner: Failure) -> Option<T> {
        self.fail::<()>(failure);
        self.raised.last_mut()?.caused_by = Some(inner);
        None
    }

    /// Throws an exception of the JDK that class loading is not to blame for.
    pub(crate) fn throw_new<T>(&mut self, class: &str, message: Option<&str>) -> Option<T> {
        let message = message.map_or(Value::Null, |message| self.text(message));
        self.throw_with(class, message)
    }

    /// As [`throw_new`](Self::throw_new), where the JDK's message is not known.
    pub(crate) fn throw_unworded<T>(&mut self, class: &str) -> Option<T> {
        self.throw_with(class, Value::UNKNOWN)
    }

    fn throw_with<T>(&mut self, class: &str, message: Value) -> Option<T> {
        let class = self.jdk_class(class)?;
        let object = self.new_throwable(class, message, Value::Null);
        self.raised.push(Thrown::new(class, Some(object), None));
        None
    }

    /// A test for something whose name is not known: it gives an unknown result, or throws `exception`.
    pub(crate) fn probe(&mut self, exception: &str) -> Option<Value> {
        if self.halts_on("a class or member is looked up by a name that is not known") {
            return None;
        }
        self.doubting(DoubtKind::Probe, |machine| machine.throw_unworded::<()>(exception));
        Some(Value::SOMETHING)
    }

    fn new_throwable(&mut self, class: ClassId, message: Value, cause: Value) -> ObjectId {
        let object = self.heap.allocate(class, Native::None, self.region);
        self.set_hidden(object, Hidden::Message, message);
        self.set_hidden(object, Hidden::Cause, cause);
        object
    }

    /// The Java object for an exception in flight, which remembers how it got here.
    pub(super) fn materialise(&mut self, thrown: &Thrown, serial: u64, doomed: bool) -> ObjectId {
        let object = thrown.object.unwrap_or_else(|| {
            let failure = thrown.failure.as_ref();
            let message =
                failure.and_then(|failure| failure.message.as_deref()).map_or(Value::Null, |text| self.text(text));
            let cause = failure.map_or(Value::Null, |failure| self.implied_cause(failure));
            self.new_throwable(thrown.class, message, cause)
        });
        self.heap.object_mut(object).native =
            Native::Caught(Rc::new(Caught { thrown: thrown.clone(), serial, doomed }));
        object
    }

    fn implied_cause(&mut self, failure: &Failure) -> Value {
        match (&failure.cause, self.jdk_class("java/lang/ClassNotFoundException")) {
            (Cause::MissingClass { name, .. }, Some(class)) if failure.exception == Exception::NO_CLASS_DEF_FOUND => {
                let message = self.text(&name.dotted());
                Value::Object(self.new_throwable(class, message, Value::Null))
            }
            _ => Value::Null,
        }
    }

    /// `athrow`.
    pub(super) fn throw(&mut self, activation: &Activation, path: &Path, value: Value) -> Option<u32> {
        self.dereference(value)?;
        let alternatives = self.heap.alternatives(value);
        for &one in &alternatives {
            let Some(object) = one.object() else {
                self.halts_on("an exception that is not known is thrown");
                self.may_throw = self.may_throw.max(MayThrow::Ordinary);
                continue;
            };
            let mut thrown = Thrown::new(self.heap.object(object).class, Some(object), None);
            if let Some(caught) = self.blamed(object).or_else(|| self.blamed(path.handling?)) {
                let is_rethrown =
                    matches!(&self.heap.object(object).native, Native::Caught(own) if Rc::ptr_eq(own, &caught));
                thrown = if is_rethrown {
                    Thrown { object: Some(object), ..caught.thrown.clone() }
                } else {
                    self.wrapping(object, &caught.thrown)
                };
                thrown.placed = caught.serial == activation.serial;
                if !thrown.placed {
                    thrown.route.clear();
                } else if !caught.doomed {
                    // The handler may also have carried on, so its own branches count.
                    let own = self.heap.regions.doubts(path.region, activation.entry);
                    let new: Vec<_> = own.filter(|doubt| !thrown.doubts.contains(doubt)).collect();
                    thrown.doubts.extend(
                        new.into_iter().map(|doubt| Doubted { kind: doubt.kind.max(DoubtKind::Handler), ..doubt }),
                    );
                }
            }
            if thrown.failure.is_none() && alternatives.len() == 1 {
                self.blame_suspect(&mut thrown, object);
            }
            if alternatives.len() > 1 && !thrown.placed {
                thrown.doubts.push(Doubted { kind: DoubtKind::Handler, site: Some(activation.site(path.pc)) });
            }
            self.raised.push(thrown);
        }
        None
    }

    /// The caught failure that this throwable is, or has among its causes.
    fn blamed(&mut self, mut object: ObjectId) -> Option<Rc<Caught>> {
        const MOST_CAUSES: usize = 8;
        for _ in 0..MOST_CAUSES {
            match &self.heap.object(object).native {
                Native::Caught(caught) if caught.thrown.failure.is_some() => return Some(caught.clone()),
                _ => {
                    let cause = self.hidden(object, Hidden::Cause);
                    object = self.heap.alternatives(cause).into_iter().find_map(Value::object)?;
                }
            }
        }
        None
    }

    /// `inner`, thrown on inside the throwable `object`.
    fn wrapping(&mut self, object: ObjectId, inner: &Thrown) -> Thrown {
        let class = self.heap.object(object).class;
        let root = inner.caused_by.as_ref().or(inner.failure.as_ref()).cloned();
        let failure = root.as_ref().map(|root| self.describe_throwable(object, root.cause.clone(), Some(root)));
        Thrown { class, object: Some(object), failure, caused_by: root, ..inner.clone() }
    }

    /// A throwable as a failure. If its message is not known, that of `root` stands in.
    pub(crate) fn describe_throwable(&mut self, object: ObjectId, cause: Cause, root: Option<&Failure>) -> Failure {
        let exception = Exception::named(&self.vm.class(self.heap.object(object).class).name().dotted());
        match (self.hidden(object, Hidden::Message), root) {
            (Value::Text { text, .. }, _) => Failure::new(exception, text.as_str(), cause),
            (unknown, Some(root)) if !unknown.is_known() => Failure::new(exception, root.to_string(), cause),
            _ => Failure::without_message(exception, cause),
        }
    }

    /// Runs `work`, and wraps each exception that it throws and that `wanted` accepts in a new one of `class`.
    /// With `blame`, the wrapper is a failure of class loading even if the exception inside is not.
    pub(crate) fn wrap_thrown<T>(
        &mut self,
        (class, message): (&str, Option<&str>),
        blame: Option<Cause>,
        wanted: impl Fn(&Self, ClassId) -> bool,
        work: impl FnOnce(&mut Self) -> Option<T>,
    ) -> Option<T> {
        let mark = self.raised.len();
        let result = work(self);
        for mut thrown in self.raised.split_off(mark) {
            if let Some(class) = self.jdk_class(class).filter(|_| wanted(self, thrown.class)) {
                let inner = self.materialise(&thrown, 0, true);
                let message = message.map_or(Value::Null, |message| self.text(message));
                let object = self.new_throwable(class, message, Value::Object(inner));
                thrown = self.wrapping(object, &thrown);
                if let Some(cause) = blame.clone().filter(|_| thrown.failure.is_none() && thrown.doubts.is_empty()) {
                    thrown.failure = Some(self.describe_throwable(object, cause, None));
                    thrown.caused_by = Some(self.describe_throwable(inner, Cause::Other, None));
                }
            }
            self.raised.push(thrown);
        }
        result
    }

    /// Whether `class` extends the JDK's class `name`.
    pub(crate) fn extends(&self, class: ClassId, name: &str) -> bool {
        self.vm.lineage(class).any(|id| &*self.vm.class(id).name() == name)
    }

    /// Runs `work` on a path that may not be taken.
    pub(crate) fn doubting<T>(&mut self, kind: DoubtKind, work: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let doubt = Doubted { kind, site: self.stack.last().map(|top| top.site) };
        let (outer, mark) = (self.region, self.raised.len());
        self.region = self.heap.regions.fork(outer, Some(doubt));
        let result = work(self);
        self.region = outer;
        self.raised[mark..].iter_mut().for_each(|thrown| thrown.doubts.push(doubt));
        result
    }
}
