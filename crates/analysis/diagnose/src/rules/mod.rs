//! The table of rules, from which their pages are made. A hazard's rule is in the file that looks for it.

mod failures;
mod setup;

pub(crate) use failures::*;
pub(crate) use setup::*;

use crate::{hazards, leaks, mixed_versions, seen};

/// A kind of finding. Its texts are Markdown that also reads well as it is.
#[derive(PartialEq, Eq, Debug)]
pub struct Rule {
    /// Such as `loader-constraint`.
    pub id: &'static str,
    /// One sentence.
    pub summary: &'static str,
    /// Why it happens.
    pub explanation: &'static str,
    /// A deployment in which it happens.
    pub example: &'static str,
    /// How to cure it.
    pub fix: &'static str,
}

impl Rule {
    /// Every rule: failures, then hazards, then leaks, then changes since a good run, then faults in files.
    pub fn all() -> impl Iterator<Item = &'static Self> {
        failures::ALL
            .iter()
            .copied()
            .chain(hazards::rules())
            .chain([&mixed_versions::RULE])
            .chain(leaks::RULES.iter().copied())
            .chain(seen::rules::ALL.iter().copied())
            .chain(setup::ALL.iter().copied())
    }

    /// The rule with this id.
    pub fn named(id: &str) -> Option<&'static Self> {
        Self::all().find(|rule| rule.id == id)
    }
}
