//! The ways to raise an exception, and to wrap one in another.

use std::rc::Rc;

use loader::{Cause, ClassId, Exception, Failure, Name};

use crate::completion::{Abrupt, Completion, OrUndecodable};
use crate::state::{Caught, Hidden, Native, ObjectId, Thrown, Value};
use crate::{DoubtKind, Machine};

/// An exception in which the JVM or the JDK wraps what the code that it calls throws.
pub(crate) struct Wrapper<'a> {
    pub(crate) class: &'a str,
    pub(crate) message: Option<&'a str>,
    pub(crate) wraps: Wraps,
    /// With this, the wrapper is a failure of class loading even if the exception inside is not.
    pub(crate) blame: Option<Cause>,
}

/// Which exceptions are wrapped. The others pass.
#[derive(Clone, Copy)]
pub(crate) enum Wraps {
    Everything,
    InstancesOf(&'static str),
    AllButErrors,
    CheckedExceptions,
}

impl Wraps {
    fn includes(self, machine: &Machine, thrown: ClassId) -> bool {
        let is = |class| machine.extends(thrown, class);
        match self {
            Self::Everything => true,
            Self::InstancesOf(class) => is(class),
            Self::AllButErrors => !is("java/lang/Error"),
            Self::CheckedExceptions => !is("java/lang/Error") && !is("java/lang/RuntimeException"),
        }
    }
}

impl<'a> Wrapper<'a> {
    pub(crate) fn new(class: &'a str, wraps: Wraps) -> Self {
        Self { class, message: None, wraps, blame: None }
    }

    pub(crate) fn with_message(self, message: &'a str) -> Self {
        Self { message: Some(message), ..self }
    }
}

impl Machine {
    /// Throws the failure, if the `Vm` has given one.
    pub(crate) fn or_throw<T>(&mut self, result: Result<T, Failure>) -> Completion<T> {
        result.or_else(|failure| self.fail(failure))
    }

    /// Throws a failure of class loading.
    pub(crate) fn fail<T>(&mut self, failure: Failure) -> Completion<T> {
        let thrown = self.thrown_for(failure)?;
        self.exceptions.raise(thrown);
        Err(Abrupt::Threw)
    }

    /// Throws a failure that wraps `inner`.
    pub(super) fn fail_because<T>(&mut self, failure: Failure, inner: Failure) -> Completion<T> {
        let thrown = self.thrown_for(failure)?;
        self.exceptions.raise(Thrown { caused_by: Some(inner), ..thrown });
        Err(Abrupt::Threw)
    }

    /// Throws a failure on a path that may not be taken, while the current one goes on.
    pub(crate) fn may_fail(&mut self, kind: DoubtKind, failure: Failure) {
        self.with_doubt(kind, |machine| machine.raise(failure));
    }

    pub(super) fn thrown_for(&mut self, failure: Failure) -> Completion<Thrown> {
        let class = self.jdk_class(&Name::from_dotted(failure.exception.as_str())).or_undecodable()?;
        Ok(Thrown::new(class, None, Some(failure)))
    }

    /// Throws an exception of the JDK that class loading is not to blame for.
    pub(crate) fn throw_new<T>(&mut self, class: &str, message: Option<&str>) -> Completion<T> {
        let message = message.map_or(Value::Null, |message| self.heap.text(message));
        self.throw_with(class, message)
    }

    /// As [`throw_new`](Self::throw_new), where the JDK's message is not known.
    pub(crate) fn throw_unworded<T>(&mut self, class: &str) -> Completion<T> {
        self.throw_with(class, Value::UNKNOWN)
    }

    fn throw_with<T>(&mut self, class: &str, message: Value) -> Completion<T> {
        let class = self.jdk_class(class).or_undecodable()?;
        let object = self.new_throwable(class, message, Value::Null);
        self.exceptions.raise(Thrown::new(class, Some(object), None));
        Err(Abrupt::Threw)
    }

    /// A test for something whose name is not known: it gives an unknown result, or throws `exception`.
    pub(crate) fn probe(&mut self, exception: &str) -> Completion {
        self.require_forking("a class or member is looked up by a name that is not known")?;
        _ = self.with_doubt(DoubtKind::Probe, |machine| machine.throw_unworded::<()>(exception));
        Ok(Value::SOMETHING)
    }

    fn new_throwable(&mut self, class: ClassId, message: Value, cause: Value) -> ObjectId {
        let object = self.heap.allocate(class, Native::None);
        self.heap.set_hidden(object, Hidden::Message, message);
        self.heap.set_hidden(object, Hidden::Cause, cause);
        object
    }

    /// The Java object for an exception in flight, which remembers how it got here.
    pub(super) fn materialise(&mut self, thrown: &Thrown, serial: u64, doomed: bool) -> ObjectId {
        let object = thrown.object.unwrap_or_else(|| {
            let failure = thrown.failure.as_ref();
            let message =
                failure.and_then(|failure| failure.message.as_deref()).map_or(Value::Null, |text| self.heap.text(text));
            let cause = failure.map_or(Value::Null, |failure| self.implied_cause(failure));
            self.new_throwable(thrown.class, message, cause)
        });
        self.heap.object_mut(object).native =
            Native::Caught(Rc::new(Caught { thrown: thrown.clone(), serial, doomed }));
        object
    }

    /// HotSpot gives a `NoClassDefFoundError` the loader's `ClassNotFoundException` as its cause.
    fn implied_cause(&mut self, failure: &Failure) -> Value {
        match (&failure.cause, self.jdk_class("java/lang/ClassNotFoundException")) {
            (Cause::MissingClass { name, .. }, Some(class)) if failure.exception == Exception::NO_CLASS_DEF_FOUND => {
                let message = self.heap.text(&name.dotted());
                Value::Object(self.new_throwable(class, message, Value::Null))
            }
            _ => Value::Null,
        }
    }

    /// `inner`, thrown on inside the throwable `object`.
    pub(super) fn wrapping(&mut self, object: ObjectId, inner: &Thrown) -> Thrown {
        let class = self.heap.object(object).class;
        let root = inner.caused_by.as_ref().or(inner.failure.as_ref()).cloned();
        let failure = root.as_ref().map(|root| self.describe_throwable(object, root.cause.clone(), Some(root)));
        Thrown { class, object: Some(object), failure, caused_by: root, ..inner.clone() }
    }

    /// A throwable as a failure. If its message is not known, that of `root` stands in.
    pub(crate) fn describe_throwable(&mut self, object: ObjectId, cause: Cause, root: Option<&Failure>) -> Failure {
        let exception = Exception::named(&self.vm.class(self.heap.object(object).class).name().dotted());
        match (self.heap.hidden(object, Hidden::Message), root) {
            (Value::Text { text, .. }, _) => Failure::new(exception, text.as_str(), cause),
            (unknown, Some(root)) if !unknown.is_known() => Failure::new(exception, root.to_string(), cause),
            _ => Failure::without_message(exception, cause),
        }
    }

    /// Runs `work`, and wraps what it throws.
    pub(crate) fn wrap_thrown<T>(
        &mut self,
        wrapper: Wrapper<'_>,
        work: impl FnOnce(&mut Self) -> Completion<T>,
    ) -> Completion<T> {
        let mark = self.exceptions.mark();
        let result = work(self);
        for mut thrown in self.exceptions.take_since(mark) {
            if let Some(class) = self.jdk_class(wrapper.class)
                && wrapper.wraps.includes(self, thrown.class)
            {
                let inner = self.materialise(&thrown, 0, true);
                let message = wrapper.message.map_or(Value::Null, |message| self.heap.text(message));
                let object = self.new_throwable(class, message, Value::Object(inner));
                thrown = self.wrapping(object, &thrown);
                if let Some(cause) = &wrapper.blame
                    && thrown.failure.is_none()
                    && thrown.doubts.is_empty()
                {
                    thrown.failure = Some(self.describe_throwable(object, cause.clone(), None));
                    thrown.caused_by = Some(self.describe_throwable(inner, Cause::Other, None));
                }
            }
            self.exceptions.raise(thrown);
        }
        result
    }
}
