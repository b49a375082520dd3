//! A record of what the JVM does, for callers that show it step by step.

use super::{ClassId, Vm};
use crate::Name;

/// One thing that has happened to a class.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Milestone {
    /// The class was defined because someone asked for it.
    Loaded(ClassId),
    /// The class was defined on the way to defining this subtype.
    LoadedAsSupertype(ClassId, Name),
    /// The class was defined because the verifier needed it to check the second.
    LoadedToVerify(ClassId, ClassId),
    Verified(ClassId),
    Prepared(ClassId),
}

impl Vm {
    /// Starts to record milestones.
    pub fn keep_journal(&mut self) {
        self.journal.get_or_insert_default();
    }

    /// The milestones since the last call.
    pub fn take_journal(&mut self) -> Vec<Milestone> {
        self.journal.as_mut().map(std::mem::take).unwrap_or_default()
    }

    pub(super) fn record(&mut self, milestone: Milestone) {
        if let Some(journal) = &mut self.journal {
            journal.push(milestone);
        }
    }

    pub(super) fn record_definition(&mut self, id: ClassId) {
        self.record(match (self.deriving.last(), self.verifying) {
            (Some(&(_, subtype)), _) => Milestone::LoadedAsSupertype(id, subtype),
            (None, Some(verified)) => Milestone::LoadedToVerify(id, verified),
            (None, None) => Milestone::Loaded(id),
        });
    }
}
