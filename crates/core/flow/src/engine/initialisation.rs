//! Initialisation of classes (JVMS 5.5).

use loader::{Cause, ClassId, Exception, Failure, name};

use super::{Wrapper, Wraps, events};
use crate::completion::{Abrupt, Completion};
use crate::state::{ClassState, RegionId, Thrown};
use crate::{EventKind, Machine, Trigger};

impl Machine {
    /// Links and initialises the class, unless that has been done.
    pub(crate) fn initialise_class(&mut self, class: ClassId) -> Completion<()> {
        self.initialise_for(class, Trigger::Use)
    }

    pub(crate) fn initialise_for(&mut self, class: ClassId, trigger: Trigger) -> Completion<()> {
        match self.initialisation.state(class) {
            ClassState::Begun => Ok(()),
            ClassState::NotBegun => initialise(self, class, trigger),
            &ClassState::Erroneous { ref first, is_certain } => {
                fail_again(self, class, Thrown::clone(first), is_certain)
            }
        }
    }
}

fn initialise(machine: &mut Machine, class: ClassId, trigger: Trigger) -> Completion<()> {
    if !machine.is_followed(class) {
        machine.initialisation.begin(class);
        return Ok(());
    }
    let linked = machine.vm.link(class);
    machine.or_throw(linked)?;
    machine.initialisation.begin(class);

    let is_certain = machine.is_certain();
    let mark = machine.exceptions.mark();
    let may_throw = machine.exceptions.may_throw();
    // Whoever uses the class later finds it initialised, so what the initialiser does is sure for them.
    let outer_scope = machine.stack.enter_initialiser(is_certain, &machine.heap);
    let outer_region = std::mem::replace(&mut machine.heap.region, RegionId::ROOT);
    machine.initialisation.lock(class, &machine.stack, is_certain, machine.jdk.retention.is_on_own_thread());
    let completion = run_initialisers(machine, class, trigger);
    machine.initialisation.unlock(class);
    machine.heap.region = outer_region;
    let scope = machine.stack.leave_initialiser(outer_scope);
    machine.exceptions.reset_may_throw(may_throw);

    // An ordinary exception may be the result of a wrong presumption.
    let is_ordinary = |thrown: &Thrown| thrown.caused_by.as_ref().is_some_and(|it| it.cause == Cause::Other);
    if scope.has_presumed && machine.exceptions.since(mark).iter().all(is_ordinary) {
        machine.exceptions.discard_since(mark);
    }
    if completion.is_ok() || machine.budget.has_halted() {
        return completion;
    }
    // An initialiser that ends only in exceptions that we have lost track of is taken to complete.
    let Some(first) = machine.exceptions.since(mark).iter().min_by_key(|thrown| thrown.strongest_doubt()) else {
        return Ok(());
    };
    machine.initialisation.fail(class, first.clone(), is_certain);
    // The `Vm` is shared by all paths, so it can be told only if there is no other.
    if !machine.strategy.forks {
        machine.vm.mark_erroneous(class);
    }
    Err(Abrupt::Threw)
}

/// Steps 7 to 11.
fn run_initialisers(machine: &mut Machine, class: ClassId, trigger: Trigger) -> Completion<()> {
    for supertype in machine.vm.initialised_before(class) {
        machine.initialise_for(supertype, Trigger::SupertypeOf(machine.vm.class(class).name()))?;
    }
    events::note_milestones(machine, Trigger::Use);
    events::note(machine, EventKind::Initialise, class, trigger);
    let Some(initialiser) = machine.vm.declared_method(class, name!("<clinit>"), name!("()V")) else {
        return Ok(());
    };
    let blame = Some(Cause::Initialiser { class: machine.vm.origin(class) });
    let wrapper = Wrapper { blame, ..Wrapper::new("java/lang/ExceptionInInitializerError", Wraps::AllButErrors) };
    machine.wrap_thrown(wrapper, |machine| machine.call_method(initialiser, Vec::new()).map(drop))
}

/// A use of an erroneous class (step 5), whose initialiser has thrown `first`.
fn fail_again(machine: &mut Machine, class: ClassId, first: Thrown, was_certain: bool) -> Completion<()> {
    if !was_certain {
        // The path that failed first may not be taken, which would make this use the first.
        if machine.is_certain() {
            machine.initialisation.fail(class, first.clone(), true);
        }
        machine.exceptions.raise(first);
        return Err(Abrupt::Threw);
    }
    let root = first.caused_by.or(first.failure);
    let cause = match root.as_ref().map(|root| &root.cause) {
        Some(Cause::Other) | None => Cause::Initialiser { class: machine.vm.origin(class) },
        Some(cause) => cause.clone(),
    };
    let message = format!("Could not initialize class {}", machine.vm.class(class).name().dotted());
    let thrown = machine.thrown_for(Failure::new(Exception::NO_CLASS_DEF_FOUND, message, cause))?;
    machine.exceptions.raise(Thrown { caused_by: root, doubts: first.doubts, ..thrown });
    Err(Abrupt::Threw)
}
