//! Failures that a library words itself: it tests for a class or a type, and throws its own exception if the test fails.

use loader::{Cause, ClassId, Failure};

use super::Thrown;
use crate::Machine;
use crate::state::{Hidden, ObjectId, Value};

/// An exception that comes more instructions after the test has another reason.
const MOST_STEPS_BETWEEN: u64 = 3000;

/// A test on a sure path that has failed because of what is deployed.
#[derive(Clone, Debug)]
pub(crate) struct Suspicion {
    cause: Cause,
    step: u64,
}

impl Machine {
    /// Notes a failure that a handler has caught.
    pub(crate) fn suspect_missing_class(&mut self, failure: &Failure) {
        if matches!(failure.cause, Cause::MissingClass { .. }) && self.is_certain() {
            self.suspicion = Some(Suspicion { cause: failure.cause.clone(), step: self.steps });
        }
    }

    /// Notes that reflection has found `actual` not to be an `expected`.
    pub(crate) fn suspect_type(&mut self, actual: ClassId, expected: ClassId) {
        if self.is_certain() && (self.has_namesake(actual, expected) || self.are_rivals(actual, expected)) {
            self.suspicion = Some(Suspicion { cause: self.cast_cause(actual, expected), step: self.steps });
        }
    }

    /// Whether two classes of different jars implement one interface of a third, as providers of one service do.
    pub(crate) fn are_rivals(&self, first: ClassId, second: ClassId) -> bool {
        let source = |id: ClassId| &self.vm.class(id).source;
        let is_service = |&id: &ClassId| self.vm.class(id).summary.access.is_abstract() && source(id) != source(second);
        let is_api = |&id: &ClassId| self.is_followed(id) || self.vm.class(id).name().starts_with("javax/");
        self.is_followed(first)
            && self.is_followed(second)
            && !self.vm.class(second).is_interface()
            && source(first) != source(second)
            && self
                .vm
                .supertypes(second)
                .filter(is_service)
                .filter(is_api)
                .any(|service| self.vm.is_subtype(first, service) || self.has_namesake(first, service))
    }

    /// Makes a failure of an exception that is surely thrown right after such a test.
    pub(super) fn blame_suspect(&mut self, thrown: &mut Thrown, object: ObjectId) {
        let Some(Suspicion { cause, step }) = self.suspicion.take() else { return };
        let message = self.hidden(object, Hidden::Message);
        let fits = match (&cause, message) {
            // Libraries do without many classes, so the message has to name this one.
            (Cause::MissingClass { name, .. }, Value::Text { text, .. }) => text.contains(&name.dotted()),
            (Cause::MissingClass { .. }, _) => false,
            _ => self.steps - step <= MOST_STEPS_BETWEEN,
        };
        if fits && self.is_certain() && !self.is_exact() {
            thrown.failure = Some(self.describe_throwable(object, cause, None));
        }
    }
}
