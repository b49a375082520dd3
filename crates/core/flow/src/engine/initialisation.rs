//! Initialisation of classes (JVMS 5.5).

use loader::{Cause, ClassId, Exception, Failure, name};

use super::Thrown;
use crate::state::RegionId;
use crate::{EventKind, Machine, Trigger};

#[derive(Clone, Default, Debug)]
pub(crate) enum Initialisation {
    #[default]
    NotBegun,
    /// Running or done: on one thread, both let the user of the class go on.
    Begun,
    /// `seen` is whether the first failure has happened on a path that is surely taken.
    Failed { first: Box<Thrown>, seen: bool },
}

impl Machine {
    /// Links and initialises the class, unless that has been done.
    pub(crate) fn initialise_class(&mut self, class: ClassId) -> Option<()> {
        self.initialise_for(class, Trigger::Use)
    }

    pub(crate) fn initialise_for(&mut self, class: ClassId, trigger: Trigger) -> Option<()> {
        match self.initialisation.get(class.index()) {
            Some(Initialisation::Begun) => return Some(()),
            Some(Initialisation::Failed { .. }) => return self.fail_again(class),
            _ => {}
        }
        if self.is_followed(class) {
            let linked = self.vm.link(class);
            self.succeed(linked)?;
        }
        self.set_initialisation(class, Initialisation::Begun);
        if !self.is_followed(class) {
            return Some(());
        }
        // Whoever uses the class later finds it initialised, so what the initialiser does is sure for them.
        let (seen, mark) = (self.is_certain(), self.raised.len());
        let doubts = self.all_doubts().into_iter().rev().collect();
        let doubts_outside = std::mem::replace(&mut self.doubts_outside, doubts);
        let has_presumed = std::mem::take(&mut self.has_presumed);
        let outer = (self.region, self.speculating, self.sure_from, self.may_throw);
        (self.region, self.speculating, self.sure_from) = (RegionId::ROOT, !seen, self.stack.len());
        let completed = self.under_lock(class, seen, |machine| machine.run_initialisers(class, trigger));
        (self.region, self.speculating, self.sure_from, self.may_throw) = outer;
        self.doubts_outside = doubts_outside;
        // An ordinary exception may be the result of a wrong presumption.
        let is_ordinary = |thrown: &Thrown| thrown.caused_by.as_ref().is_some_and(|it| it.cause == Cause::Other);
        if std::mem::replace(&mut self.has_presumed, has_presumed) && self.raised[mark..].iter().all(is_ordinary) {
            self.raised.truncate(mark);
        }
        if completed.is_none() && self.halt.is_none() {
            // An initialiser that ends only in exceptions that we have lost track of is taken to complete.
            let Some(first) = self.raised[mark..].iter().min_by_key(|thrown| thrown.strongest_doubt()) else {
                return Some(());
            };
            self.set_initialisation(class, Initialisation::Failed { first: Box::new(first.clone()), seen });
            if self.is_exact() {
                self.vm.mark_erroneous(class);
            }
        }
        completed
    }

    fn run_initialisers(&mut self, class: ClassId, trigger: Trigger) -> Option<()> {
        for supertype in self.vm.initialised_before(class) {
            self.initialise_for(supertype, Trigger::SupertypeOf(self.vm.class(class).name()))?;
        }
        self.note_milestones(Trigger::Use);
        self.note_event(EventKind::Initialise, class, trigger);
        let Some(initialiser) = self.vm.declared_method(class, name!("<clinit>"), name!("()V")) else {
            return Some(());
        };
        let blame = Cause::Initialiser { class: self.vm.origin(class) };
        self.wrap_thrown(
            ("java/lang/ExceptionInInitializerError", None),
            Some(blame),
            |machine, thrown| !machine.extends(thrown, "java/lang/Error"),
            |machine| machine.call_method(initialiser, Vec::new()).map(drop),
        )
    }

    fn fail_again(&mut self, class: ClassId) -> Option<()> {
        let is_certain = self.is_certain();
        let Initialisation::Failed { first, seen } = &mut self.initialisation[class.index()] else { return Some(()) };
        let first = Thrown::clone(first);
        if !*seen {
            // The path that failed first may not be taken, which would make this use the first.
            *seen = is_certain;
            self.raised.push(first);
            return None;
        }
        let root = first.caused_by.or(first.failure);
        let cause = match root.as_ref().map(|root| &root.cause) {
            Some(Cause::Other) | None => Cause::Initialiser { class: self.vm.origin(class) },
            Some(cause) => cause.clone(),
        };
        let message = format!("Could not initialize class {}", self.vm.class(class).name().dotted());
        self.fail::<()>(Failure::new(Exception::NO_CLASS_DEF_FOUND, message, cause));
        let thrown = self.raised.last_mut()?;
        (thrown.caused_by, thrown.doubts) = (root, first.doubts);
        None
    }

    fn set_initialisation(&mut self, class: ClassId, state: Initialisation) {
        if self.initialisation.len() <= class.index() {
            self.initialisation.resize(class.index() + 1, Initialisation::NotBegun);
        }
        self.initialisation[class.index()] = state;
    }
}
