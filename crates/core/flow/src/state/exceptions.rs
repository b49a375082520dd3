//! Exceptions in flight.

use loader::{Cause, ClassId, Failure};

use super::{Doubted, ObjectId, Site};
use crate::DoubtKind;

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
    /// Innermost first. Both grow as the exception leaves one method after another.
    pub(crate) route: Vec<Site>,
    pub(crate) doubts: Vec<Doubted>,
    /// Whether `route` and `doubts` cover the running method already.
    pub(crate) placed: bool,
}

impl Thrown {
    pub(crate) fn new(class: ClassId, object: Option<ObjectId>, failure: Option<Failure>) -> Self {
        Self { class, object, failure, caused_by: None, route: Vec::new(), doubts: Vec::new(), placed: false }
    }

    pub(crate) fn strongest_doubt(&self) -> Option<DoubtKind> {
        self.doubts.iter().map(|doubt| doubt.kind).max()
    }

    /// Whether it is a failure, or the outcome of a test for a class or member.
    pub(crate) fn bears_on_loading(&self) -> bool {
        self.failure.is_some() || self.strongest_doubt() == Some(DoubtKind::Probe)
    }
}

/// How a caught exception got to its handler.
#[derive(Debug)]
pub(crate) struct Caught {
    pub(crate) thrown: Thrown,
    /// The activation that caught it.
    pub(crate) serial: u64,
    /// Whether the handler can only throw.
    pub(crate) doomed: bool,
}

/// A test for a class or a type, on a sure path, that has failed because of what is deployed.
#[derive(Clone, Debug)]
pub(crate) struct FailedTest {
    pub(crate) cause: Cause,
    pub(crate) step: u64,
}

/// What one instruction has thrown so far, on any of its paths.
#[derive(Clone, Default, Debug)]
pub(crate) struct Pending {
    pub(crate) thrown: Vec<Thrown>,
    pub(crate) may_throw: MayThrow,
}

/// A point in time within one instruction, which tells the exceptions thrown since from earlier ones.
#[derive(Clone, Copy)]
pub(crate) struct Mark(usize);

#[derive(Clone, Default, Debug)]
pub(crate) struct Exceptions {
    /// Empty between instructions. With no method running, it has what the container or launcher gets.
    pending: Pending,
    /// The failures that have ended other threads.
    on_other_threads: Vec<Thrown>,
    /// The latest, until an exception is thrown that it may explain.
    pub(crate) failed_test: Option<FailedTest>,
}

impl Exceptions {
    pub(crate) fn raise(&mut self, thrown: Thrown) {
        self.pending.thrown.push(thrown);
    }

    pub(crate) fn raise_all(&mut self, thrown: impl IntoIterator<Item = Thrown>) {
        self.pending.thrown.extend(thrown);
    }

    pub(crate) fn note_may_throw(&mut self, kind: MayThrow) {
        self.pending.may_throw = self.pending.may_throw.max(kind);
    }

    pub(crate) fn may_throw(&self) -> MayThrow {
        self.pending.may_throw
    }

    pub(crate) fn reset_may_throw(&mut self, earlier: MayThrow) {
        self.pending.may_throw = earlier;
    }

    pub(crate) fn has_pending(&self) -> bool {
        !self.pending.thrown.is_empty() || self.pending.may_throw != MayThrow::No
    }

    pub(crate) fn take_pending(&mut self) -> Pending {
        std::mem::take(&mut self.pending)
    }

    /// Puts back what was taken to let a called method start with nothing pending.
    pub(crate) fn restore(&mut self, pending: Pending) {
        debug_assert!(!self.has_pending(), "each instruction's exceptions are dispatched before the next");
        self.pending = pending;
    }

    pub(crate) fn mark(&self) -> Mark {
        Mark(self.pending.thrown.len())
    }

    pub(crate) fn since(&self, mark: Mark) -> &[Thrown] {
        &self.pending.thrown[mark.0..]
    }

    pub(crate) fn since_mut(&mut self, mark: Mark) -> &mut [Thrown] {
        &mut self.pending.thrown[mark.0..]
    }

    pub(crate) fn take_since(&mut self, mark: Mark) -> Vec<Thrown> {
        self.pending.thrown.split_off(mark.0)
    }

    pub(crate) fn discard_since(&mut self, mark: Mark) {
        self.pending.thrown.truncate(mark.0);
    }

    /// Keeps what a thread has thrown since `mark` from the handlers of its starter, who got there by `route`.
    pub(crate) fn end_thread(&mut self, mark: Mark, route: &[Site]) {
        for mut thrown in self.take_since(mark).into_iter().filter(|thrown| thrown.failure.is_some()) {
            thrown.route.extend(route.iter().rev());
            self.on_other_threads.push(thrown);
        }
    }

    /// Whether a failure is pending on every path.
    pub(crate) fn has_sure_failure(&self) -> bool {
        self.pending.thrown.iter().any(|thrown| thrown.failure.is_some() && thrown.doubts.is_empty())
    }

    /// All that nothing has caught, on any thread.
    pub(crate) fn take_uncaught(&mut self) -> Vec<Thrown> {
        let Self { pending, on_other_threads, .. } = std::mem::take(self);
        pending.thrown.into_iter().chain(on_other_threads).collect()
    }
}
