//! The errors that come and go between two deployments.

use deployment::InputError;
use diagnose::{Finding, Options, Severity};
use schemars::JsonSchema;
use serde::Serialize;

use super::text::print_finding;
use crate::open::Opened;
use crate::output::{Output, Text, counted, style};

/// The errors of `check` that only one of two deployments has.
#[derive(Serialize, JsonSchema)]
pub(crate) struct ErrorChanges {
    /// Those of the old deployment that the new one does not have.
    gone: Vec<Finding>,
    new: Vec<Finding>,
    /// How many both have.
    unchanged: usize,
}

impl ErrorChanges {
    pub(crate) fn between(old: &Opened, new: &Opened) -> Result<Self, InputError> {
        let (mut gone, mut new) = (errors_of(old, false)?, errors_of(new, true)?);
        // What was checked on neither side is not known to be the same.
        gone.retain(|old| old.rule != "not-checked" || new.iter().all(|it| it.fingerprint != old.fingerprint));
        let had = gone.len();
        // Messages and fingerprints name loaders, which differ between containers.
        let identity = |it: &Finding| (it.webapp.clone(), it.rule.clone(), it.subject.clone());
        new.retain(|error| {
            gone.iter().position(|old| identity(old) == identity(error)).map(|at| gone.remove(at)).is_none()
        });
        Ok(Self { unchanged: had - gone.len(), gone, new })
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.gone.is_empty() && self.new.is_empty()
    }

    pub(crate) fn print(&self, out: &mut Output) {
        out.line("");
        for error in &self.new {
            print_finding(error, false, out);
            out.line("");
        }
        for error in &self.gone {
            out.wrapped(
                Text::styled(style::GOOD, format_args!("gone[{}]", error.rule)).then(": "),
                error.title_with_webapp(),
            );
        }
        let (new, gone) = (counted(self.new.len(), "new error"), self.gone.len());
        out.line(format!("{new}, {gone} gone, {} unchanged.", self.unchanged));
        out.line("");
    }
}

fn errors_of(opened: &Opened, try_fixes: bool) -> Result<Vec<Finding>, InputError> {
    let options = Options { try_fixes, link_everything: false, seen: opened.seen()?, ..opened.options() };
    let findings = diagnose::check(opened, &[], &options, &|_| ())?.into_single_findings();
    Ok(findings.filter(|finding| finding.severity == Severity::Error).collect())
}
