//! `athrow`, and where an instruction's exceptions go: to a handler, or out of the method (JVMS 2.10).

use std::rc::Rc;

use loader::{ClassId, Vm};

use super::activation::Activation;
use super::failed_tests;
use super::path::Path;
use crate::code::{Body, Handler};
use crate::completion::Abrupt;
use crate::state::{Caught, Doubted, Heap, Hidden, MayThrow, Native, ObjectId, Pending, RegionId, Site, Thrown, Value};
use crate::{DoubtKind, Machine};

/// More failures than this do not leave one method; the least doubtful are kept.
const MOST_ESCAPING: usize = 24;
/// How many calls may lie between a handler and the look-up that it is there for.
const DEEPEST_TEST: usize = 2;
/// Causes may form a circle.
const MOST_CAUSES: usize = 8;

/// What only class loading and reflection throw. Handlers for these run only when such a failure is seen.
const LOADING_EXCEPTIONS: [&str; 4] = [
    "java/lang/Error",
    "java/lang/ReflectiveOperationException",
    "java/lang/SecurityException",
    "java/lang/reflect/InaccessibleObjectException",
];

/// What an instruction's exceptions mean for the path on which it completes normally, from the least to the most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum NormalPath {
    /// No handler carries on, so it is still the only way forward.
    Alone,
    /// A handler carries on beside it.
    BesideHandler,
    /// The code expects the instruction to fail if something optional is absent.
    BehindTest(Doubted),
}

impl Activation<'_> {
    /// `athrow`.
    pub(super) fn throw(&mut self, path: &Path, value: Value) -> Abrupt {
        if let Err(abrupt) = self.machine.dereference(value) {
            return abrupt;
        }
        let alternatives = self.machine.heap.alternatives(value);
        for &one in &alternatives {
            let Some(object) = one.object() else {
                _ = self.machine.require_forking("an exception that is not known is thrown");
                self.machine.exceptions.note_may_throw(MayThrow::Ordinary);
                continue;
            };
            let heap = &mut self.machine.heap;
            // A handler that can only throw throws because of what it caught, even if it drops the cause.
            let mut thrown = match caught_failure(heap, object).or_else(|| caught_failure(heap, path.handling?)) {
                Some(caught) => self.throw_on(path, object, &caught),
                None => Thrown::new(heap.object(object).class, Some(object), None),
            };
            if thrown.failure.is_none() && alternatives.len() == 1 {
                thrown.failure = failed_tests::explain(self.machine, object);
            }
            if alternatives.len() > 1 && !thrown.placed {
                thrown.doubts.push(Doubted { kind: DoubtKind::Handler, site: Some(self.site(path.pc)) });
            }
            self.machine.exceptions.raise(thrown);
        }
        if self.machine.budget.has_halted() { Abrupt::Halted } else { Abrupt::Threw }
    }

    /// The failure that was `caught`, thrown again as `object` or inside it.
    fn throw_on(&mut self, path: &Path, object: ObjectId, caught: &Rc<Caught>) -> Thrown {
        let mut thrown = match &self.machine.heap.object(object).native {
            Native::Caught(own) if Rc::ptr_eq(own, caught) => Thrown { object: Some(object), ..caught.thrown.clone() },
            _ => self.machine.wrapping(object, &caught.thrown),
        };
        thrown.placed = caught.serial == self.serial;
        if !thrown.placed {
            thrown.route.clear();
        } else if !caught.doomed {
            // The handler may also have carried on, so its own branches count.
            let own = self.machine.heap.regions.doubts(path.region, self.entry);
            let new: Vec<_> = own.filter(|doubt| !thrown.doubts.contains(doubt)).collect();
            let in_handler = |doubt: Doubted| Doubted { kind: doubt.kind.max(DoubtKind::Handler), ..doubt };
            thrown.doubts.extend(new.into_iter().map(in_handler));
        }
        thrown
    }

    /// Sends what the instruction raised on its way. `completes` says whether it may also complete normally.
    pub(super) fn dispatch_exceptions(&mut self, path: &mut Path, completes: bool) {
        let Pending { thrown: raised, may_throw } = self.machine.exceptions.take_pending();
        let site = self.site(path.pc);
        let is_sure = !completes && raised.len() == 1;
        let mut normal = NormalPath::Alone;
        for mut thrown in raised {
            // If the instruction cannot complete, then one of its exceptions is thrown whatever the branches.
            if completes && thrown.doubts.is_empty() {
                thrown.doubts.push(Doubted { kind: DoubtKind::Branch, site: Some(site) });
            }
            let is_probe = !is_sure && self.is_from_probe(&thrown);
            if is_probe && self.tests_for(site, &thrown) {
                normal = NormalPath::BehindTest(Doubted { kind: DoubtKind::Probe, site: Some(site) });
            }
            if !std::mem::take(&mut thrown.placed) {
                thrown.route.push(site);
                thrown.doubts.extend(self.machine.heap.regions.doubts(path.region, self.entry));
            }
            // A `finally` block throws its exception on, and is followed on the normal path too.
            let skips_finally = self.machine.strategy.forks && !thrown.doubts.is_empty();
            let handler = find_handler(&mut self.machine.vm, site, self.body, thrown.class, skips_finally);
            let regions = &mut self.machine.heap.regions;
            let Some(handler) = handler else {
                if is_probe && let NormalPath::BehindTest(doubt) = normal {
                    self.exits.push(regions.fork(path.region, Some(doubt)));
                }
                self.let_escape(thrown);
                continue;
            };
            let kind = if thrown.failure.is_some() || is_probe { DoubtKind::Probe } else { DoubtKind::Handler };
            let doubt = Doubted { kind, site: Some(site) };
            let region = if is_sure { path.region } else { regions.fork(path.region, Some(doubt)) };
            if !self.body.is_doomed(handler.target) {
                normal = normal.max(NormalPath::BesideHandler);
            }
            self.catch(path, handler, Some(thrown), region);
        }
        if may_throw != MayThrow::No && self.machine.strategy.forks {
            self.may_throw = true;
            normal = normal.max(self.catch_unseen(path, may_throw));
        }
        let regions = &mut self.machine.heap.regions;
        path.region = match normal {
            NormalPath::Alone => path.region,
            NormalPath::BesideHandler => regions.fork(path.region, None),
            NormalPath::BehindTest(doubt) => regions.fork(path.region, Some(doubt)),
        };
    }

    /// Whether it comes from a look-up of a class or member that may or may not succeed.
    fn is_from_probe(&self, thrown: &Thrown) -> bool {
        let Some(doubt) = thrown.strongest_doubt() else { return false };
        self.machine.extends(thrown.class, "java/lang/ReflectiveOperationException")
            || (doubt == DoubtKind::Probe && thrown.failure.is_none())
    }

    /// Whether a handler right here carries on after the look-up, and that is not deep in other work.
    fn tests_for(&mut self, site: Site, thrown: &Thrown) -> bool {
        let handler = find_handler(&mut self.machine.vm, site, self.body, thrown.class, true);
        handler.is_some_and(|handler| !self.body.is_doomed(handler.target)) && thrown.route.len() <= DEEPEST_TEST
    }

    /// Enters the handlers that can carry on, for an exception that unfollowed code may throw.
    fn catch_unseen(&mut self, path: &Path, may_throw: MayThrow) -> NormalPath {
        let body = self.body;
        let mut normal = NormalPath::Alone;
        for handler in body.handlers_at(path.pc).filter(|handler| !body.is_doomed(handler.target)) {
            let Some(name) = handler.catches else { continue };
            let Ok(caught) = self.machine.vm.load_for(self.method.class, name) else { continue };
            let is_about_loading = LOADING_EXCEPTIONS.iter().any(|name| self.machine.extends(caught, name));
            if is_about_loading && may_throw != MayThrow::Anything {
                continue;
            }
            let kind = if is_about_loading { DoubtKind::Probe } else { DoubtKind::Handler };
            let doubt = Doubted { kind, site: Some(self.site(path.pc)) };
            // A handler for errors expects that the code may not link. Any other leaves the normal path normal.
            if is_about_loading && self.machine.extends(caught, "java/lang/LinkageError") {
                normal = NormalPath::BehindTest(doubt);
            } else if is_about_loading || !self.is_waiting_at(handler.target) {
                normal = normal.max(NormalPath::BesideHandler);
            }
            let region = self.machine.heap.regions.fork(path.region, Some(doubt));
            self.catch(path, handler, None, region);
        }
        normal
    }

    fn catch(&mut self, path: &Path, handler: Handler, thrown: Option<Thrown>, region: RegionId) {
        let doomed = self.body.is_doomed(handler.target);
        let object = thrown.as_ref().map(|thrown| self.machine.materialise(thrown, self.serial, doomed));
        if !doomed && let Some(failure) = thrown.and_then(|thrown| thrown.failure) {
            failed_tests::note_caught(self.machine, &failure);
            self.machine.reports.add_caught(failure, self.machine.application);
        }
        let catching = Path {
            pc: handler.target,
            locals: path.locals.clone(),
            stack: vec![object.map_or(Value::SOMETHING, Value::Object)],
            region,
            handling: object.filter(|_| doomed),
            meeting: None,
        };
        self.schedule(path.pc, catching);
    }

    fn let_escape(&mut self, thrown: Thrown) {
        let escaping = &mut self.escaping;
        let is_first_and_sure = thrown.doubts.is_empty() && escaping.is_empty();
        if !thrown.bears_on_loading() && !is_first_and_sure {
            // Argument checks are everywhere; callers need to know only that something may be thrown.
            self.may_throw = true;
            return;
        }
        let weight = |thrown: &Thrown| (thrown.strongest_doubt(), thrown.doubts.len());
        let mut rival =
            escaping.iter().position(|other| other.class == thrown.class && other.failure == thrown.failure);
        if rival.is_none() && escaping.len() >= MOST_ESCAPING {
            rival = (0..escaping.len()).max_by_key(|&index| weight(&escaping[index]));
        }
        match rival {
            Some(index) if weight(&thrown) < weight(&escaping[index]) => escaping[index] = thrown,
            Some(_) => {}
            None => escaping.push(thrown),
        }
    }
}

/// The caught failure that this throwable is, or has among its causes.
fn caught_failure(heap: &mut Heap, mut object: ObjectId) -> Option<Rc<Caught>> {
    for _ in 0..MOST_CAUSES {
        if let Native::Caught(caught) = &heap.object(object).native
            && caught.thrown.failure.is_some()
        {
            return Some(caught.clone());
        }
        let cause = heap.hidden(object, Hidden::Cause);
        object = heap.alternatives(cause).into_iter().find_map(Value::object)?;
    }
    None
}

fn find_handler(vm: &mut Vm, site: Site, body: &Body, class: ClassId, skips_finally: bool) -> Option<Handler> {
    body.handlers_at(site.pc).find(|handler| match handler.catches {
        None => !skips_finally || !body.is_doomed(handler.target),
        Some(name) => vm.load_for(site.method.class, name).is_ok_and(|caught| vm.is_subclass(class, caught)),
    })
}

/// Whether an exception of this class of the JDK, thrown now, would reach a handler that can carry on.
pub(super) fn is_recovered(machine: &mut Machine, exception: &str) -> bool {
    let Some(class) = machine.jdk_class(exception) else { return false };
    for entry in machine.stack.entries().iter().rev() {
        if let Some(handler) = find_handler(&mut machine.vm, entry.site, &entry.body, class, true) {
            return !entry.body.is_doomed(handler.target);
        }
    }
    false
}
