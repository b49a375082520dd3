//! Accepting findings, so that they fail nothing: by a suppression with its reason, or by a baseline.

mod baseline;
mod occurrence;
mod releases;
mod suppressions;

pub use baseline::Baseline;
pub(crate) use occurrence::{Occurrence, note_occurrences};

use crate::{Finding, Report, Suppressed};

impl Report {
    /// Sets aside each finding for which there is a reason. Those that were folded into one are judged one by one.
    fn accept(&mut self, mut reason: impl FnMut(&mut Finding) -> Option<String>) {
        for group in std::mem::take(&mut self.findings) {
            let mut left = Vec::new();
            for mut finding in group.unfolded() {
                match reason(&mut finding) {
                    Some(reason) => self.suppressed.push(Suppressed { reason, finding }),
                    None => left.push(finding),
                }
            }
            let mut left = left.into_iter();
            if let Some(mut first) = left.next() {
                first.fold_in(left.collect());
                self.findings.push(first);
            }
        }
    }

    /// Each finding that is not accepted by itself, where the report shows several as one.
    pub fn into_single_findings(self) -> impl Iterator<Item = Finding> {
        self.findings.into_iter().flat_map(Finding::unfolded)
    }

    /// The findings that are not accepted, with those that are folded into others.
    fn open_findings(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().flat_map(Finding::with_folded)
    }
}
