//! Accepting findings, so that they fail nothing: by a suppression with its reason, or by a baseline.

mod baseline;
mod suppressions;

pub use baseline::Baseline;

use crate::{Finding, Report, Suppressed};

impl Report {
    /// Sets aside each finding for which there is a reason.
    fn accept(&mut self, mut reason: impl FnMut(&Finding) -> Option<String>) {
        for finding in std::mem::take(&mut self.findings) {
            match reason(&finding) {
                Some(reason) => self.suppressed.push(Suppressed { reason, finding }),
                None => self.findings.push(finding),
            }
        }
    }
}
