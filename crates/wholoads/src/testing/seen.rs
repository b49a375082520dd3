//! The test that comes with the evidence of a good run.

use deployment::InputError;
use diagnose::{Options, Severity};
use expect::{TestResult, Verdict};

use crate::open::Opened;
use crate::output::{Progress, counted};

pub(super) const NAME: &str = "what ran in the good run still works";

/// Fails on the errors that `check` has in the webapps that the evidence covers. `None` without evidence.
pub(super) fn run(opened: &Opened) -> Result<Option<TestResult>, InputError> {
    if opened.seen()?.is_none() {
        return Ok(None);
    }
    let options = Options { try_fixes: false, link_everything: false, ..Options::default() };
    let report = opened.check(&options, &Progress::new())?;
    let has_run = |webapp: &String| report.seen.iter().any(|file| file.webapps.contains(webapp));
    let errors =
        report.findings.iter().filter(|it| it.severity == Severity::Error && it.webapp.as_ref().is_none_or(has_run));
    let details: Vec<_> = errors.map(|error| format!("error[{}]: {}", error.rule, error.title_with_webapp())).collect();
    let verdict = if details.is_empty() { Verdict::Passed } else { Verdict::Failed };
    let result = TestResult::new(NAME.to_owned(), verdict, counted(0, "error"), counted(details.len(), "error"));
    Ok(Some(TestResult { details, ..result }))
}
