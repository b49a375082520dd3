//! Where an instruction's exceptions go: to a handler, or out of the method (JVMS 2.10).

use loader::{ClassId, Name};

use super::activation::{Activation, Path};
use super::{MayThrow, Thrown};
use crate::code::{Body, Handler};
use crate::state::{Doubted, RegionId, Site, Value};
use crate::{DoubtKind, Machine};

/// More failures than this do not leave one method; the least doubtful are kept.
const MOST_ESCAPING: usize = 24;

/// How many calls may lie between a handler and the look-up that it is there for.
const DEEPEST_TEST: usize = 2;

/// What only class loading and reflection throw. Handlers for these run only when such a failure is seen.
const LOADING_EXCEPTIONS: [&str; 4] = [
    "java/lang/Error",
    "java/lang/ReflectiveOperationException",
    "java/lang/SecurityException",
    "java/lang/reflect/InaccessibleObjectException",
];

impl Machine {
    /// Sends what the instruction raised on its way. `completes` says whether it may also complete normally.
    pub(super) fn dispatch_exceptions(&mut self, activation: &mut Activation, path: &mut Path, completes: bool) {
        let (site, before) = (activation.site(path.pc), path.region);
        let raised = std::mem::take(&mut self.raised);
        let is_sure = !completes && raised.len() == 1;
        let mut continuation: Option<Option<Doubted>> = None;
        for mut thrown in raised {
            // If the instruction cannot complete, then one of its exceptions is thrown whatever the branches.
            if completes && thrown.doubts.is_empty() {
                thrown.doubts.push(Doubted { kind: DoubtKind::Branch, site: Some(site) });
            }
            let own_doubt = thrown.strongest_doubt().filter(|_| !is_sure);
            let is_probe = own_doubt.is_some() && self.extends(thrown.class, "java/lang/ReflectiveOperationException")
                || own_doubt == Some(DoubtKind::Probe) && thrown.failure.is_none();
            // What follows a test is guarded by it if the handler is right here, and the test is not deep in other work.
            let handler =
                is_probe.then(|| self.handler_for(site, &activation.body.clone(), thrown.class, true)).flatten();
            let is_test = handler.is_some_and(|it| !activation.body.is_doomed(it.target));
            if is_probe && is_test && thrown.route.len() <= DEEPEST_TEST && self.is_recovered(thrown.class) {
                continuation = Some(Some(Doubted { kind: DoubtKind::Probe, site: Some(site) }));
            }
            if !std::mem::take(&mut thrown.placed) {
                thrown.route.push(site);
                thrown.doubts.extend(self.heap.regions.doubts(before, activation.entry));
            }
            // A `finally` block throws its exception on, and is followed on the normal path too.
            let skips_finally = !self.is_exact() && !thrown.doubts.is_empty();
            match self.handler_for(site, &activation.body.clone(), thrown.class, skips_finally) {
                Some(handler) => {
                    let kind = if thrown.failure.is_some() || is_probe { DoubtKind::Probe } else { DoubtKind::Handler };
                    let region = if is_sure {
                        before
                    } else {
                        self.heap.regions.fork(before, Some(Doubted { kind, site: Some(site) }))
                    };
                    if !activation.body.is_doomed(handler.target) {
                        continuation = continuation.or(Some(None));
                    }
                    self.catch(activation, path, handler, Some(thrown), region);
                }
                None => {
                    if is_probe && continuation.flatten().is_some() {
                        activation.exits.push(self.heap.regions.fork(before, continuation.flatten()));
                    }
                    self.let_escape(activation, thrown);
                }
            }
        }
        let may_throw = std::mem::take(&mut self.may_throw);
        if may_throw != MayThrow::No && !self.is_exact() {
            activation.may_throw = true;
            continuation = continuation.max(self.enter_handlers_on_suspicion(activation, path, may_throw));
        }
        if let Some(doubt) = continuation {
            path.region = self.heap.regions.fork(before, doubt);
        }
    }

    /// Enters the handlers that can carry on, for an exception that unfollowed code may throw. Gives the doubt that
    /// this casts on the normal path, if the path forks.
    fn enter_handlers_on_suspicion(
        &mut self,
        activation: &mut Activation,
        path: &Path,
        may_throw: MayThrow,
    ) -> Option<Option<Doubted>> {
        let (body, site) = (activation.body.clone(), activation.site(path.pc));
        let mut continuation = None;
        for handler in body.handlers_at(path.pc).filter(|handler| !body.is_doomed(handler.target)) {
            let Some(caught) = handler.catches.and_then(|name| self.catch_type(site, name)) else { continue };
            let is_about_loading = LOADING_EXCEPTIONS.iter().any(|name| self.extends(caught, name));
            if is_about_loading && may_throw != MayThrow::Anything {
                continue;
            }
            let doubt = Doubted {
                kind: if is_about_loading { DoubtKind::Probe } else { DoubtKind::Handler },
                site: Some(site),
            };
            if is_about_loading || !activation.is_pending(handler.target) {
                // A handler for errors expects that the code may not link. Any other leaves the normal path normal.
                let guards = is_about_loading && self.extends(caught, "java/lang/LinkageError");
                continuation = continuation.max(Some(Some(doubt).filter(|_| guards)));
            }
            let region = self.heap.regions.fork(path.region, Some(doubt));
            self.catch(activation, path, handler, None, region);
        }
        continuation
    }

    fn catch(
        &mut self,
        activation: &mut Activation,
        path: &Path,
        handler: Handler,
        thrown: Option<Thrown>,
        region: RegionId,
    ) {
        let doomed = activation.body.is_doomed(handler.target);
        let object = thrown.as_ref().map(|thrown| self.materialise(thrown, activation.serial, doomed));
        if let Some(failure) = thrown.and_then(|thrown| thrown.failure).filter(|_| !doomed) {
            self.note_caught(failure);
        }
        let mut catching = path.clone();
        catching.pc = handler.target;
        catching.stack = vec![object.map_or(Value::SOMETHING, Value::Object)];
        catching.region = region;
        catching.handling = object.filter(|_| doomed);
        self.schedule(activation, path.pc, catching);
    }

    fn catch_type(&mut self, site: Site, name: Name) -> Option<ClassId> {
        self.vm.load_for(site.method.class, name).ok()
    }

    fn handler_for(&mut self, site: Site, body: &Body, class: ClassId, skips_finally: bool) -> Option<Handler> {
        body.handlers_at(site.pc).find(|handler| match handler.catches {
            None => !skips_finally || !body.is_doomed(handler.target),
            Some(name) => self.catch_type(site, name).is_some_and(|caught| self.vm.is_subclass(class, caught)),
        })
    }

    /// Whether an exception of this class, thrown now, would reach a handler that can carry on.
    pub(crate) fn is_recovered(&mut self, class: ClassId) -> bool {
        for depth in (0..self.stack.len()).rev() {
            let (site, body) = (self.stack[depth].site, self.stack[depth].body.clone());
            if let Some(handler) = self.handler_for(site, &body, class, true) {
                return !body.is_doomed(handler.target);
            }
        }
        false
    }

    fn let_escape(&mut self, activation: &mut Activation, thrown: Thrown) {
        let escaping = &mut activation.escaping;
        let is_ordinary = thrown.failure.is_none() && thrown.strongest_doubt() != Some(DoubtKind::Probe);
        if is_ordinary && !(thrown.doubts.is_empty() && escaping.is_empty()) {
            // Argument checks are everywhere; callers need to know only that something may be thrown.
            activation.may_throw = true;
            return;
        }
        let weight = |thrown: &Thrown| (thrown.strongest_doubt(), thrown.doubts.len());
        let twin = escaping.iter().position(|other| other.class == thrown.class && other.failure == thrown.failure);
        let rival = twin.or_else(|| {
            (0..escaping.len())
                .filter(|_| escaping.len() >= MOST_ESCAPING)
                .max_by_key(|&index| weight(&escaping[index]))
        });
        match rival {
            Some(index) if weight(&thrown) < weight(&escaping[index]) => escaping[index] = thrown,
            Some(_) => {}
            None => escaping.push(thrown),
        }
    }
}
