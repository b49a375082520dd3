//! Failures that a library words itself: it tests for a class or a type, and throws its own exception if the test
//! fails.

use loader::{Cause, ClassId, Failure};

use crate::Machine;
use crate::state::{FailedTest, Hidden, ObjectId, Value};

/// An exception that comes more instructions after the test has another reason.
const MOST_STEPS_BETWEEN: u64 = 3000;

/// Notes a failure that a handler has caught.
pub(super) fn note_caught(machine: &mut Machine, failure: &Failure) {
    if matches!(failure.cause, Cause::MissingClass { .. }) && machine.is_certain() {
        note(machine, failure.cause.clone());
    }
}

/// Notes that reflection has found `actual` not to be an `expected`.
pub(crate) fn note_wrong_type(machine: &mut Machine, actual: ClassId, expected: ClassId) {
    if machine.is_certain() && (machine.has_namesake(actual, expected) || are_rivals(machine, actual, expected)) {
        note(machine, machine.cast_cause(actual, expected));
    }
}

fn note(machine: &mut Machine, cause: Cause) {
    machine.exceptions.failed_test = Some(FailedTest { cause, step: machine.budget.steps() });
}

/// Whether two classes of different jars implement one interface of a third, as providers of one service do.
pub(super) fn are_rivals(machine: &Machine, first: ClassId, second: ClassId) -> bool {
    let vm = &machine.vm;
    let source = |id: ClassId| &vm.class(id).source;
    let is_service = |&id: &ClassId| vm.class(id).summary.access.is_abstract() && source(id) != source(second);
    let is_api = |&id: &ClassId| machine.is_followed(id) || vm.class(id).name().starts_with("javax/");
    let is_implemented = |service| vm.is_subtype(first, service) || machine.has_namesake(first, service);
    machine.is_followed(first)
        && machine.is_followed(second)
        && !vm.class(second).is_interface()
        && source(first) != source(second)
        && vm.supertypes(second).filter(is_service).filter(is_api).any(is_implemented)
}

/// The throwable `object` as a failure, if it is surely thrown right after such a test.
pub(super) fn explain(machine: &mut Machine, object: ObjectId) -> Option<Failure> {
    let FailedTest { cause, step } = machine.exceptions.failed_test.take()?;
    let fits = match (&cause, machine.heap.hidden(object, Hidden::Message)) {
        // Libraries do without many classes, so the message has to name this one.
        (Cause::MissingClass { name, .. }, Value::Text { text, .. }) => text.contains(&name.dotted()),
        (Cause::MissingClass { .. }, _) => false,
        _ => machine.budget.steps() - step <= MOST_STEPS_BETWEEN,
    };
    if !fits || !machine.strategy.diagnoses || !machine.is_certain() {
        return None;
    }
    Some(machine.describe_throwable(object, cause, None))
}
