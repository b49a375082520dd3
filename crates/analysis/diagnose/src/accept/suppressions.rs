//! Applies the `[[suppress]]` tables of the settings.

use std::cmp::Reverse;

use deployment::InputError;
use settings::{Settings, Suppression, did_you_mean};
use wildmatch::WildMatch;

use super::Occurrence;
use crate::words::listed;
use crate::{FilePlace, Finding, Report, Rule, Severity, rules};

impl Report {
    /// Moves the findings that the settings suppress to [`suppressed`](Self::suppressed), and adds a warning for each
    /// suppression that matches nothing. A rule that does not exist is an error.
    pub fn apply_suppressions(&mut self, settings: &Settings) -> Result<(), InputError> {
        let suppressions = &settings.suppressions;
        if let Some(unknown) = suppressions.iter().find(|it| Rule::named(it.rule.trim()).is_none()) {
            let error = settings.error(&unknown.rule, format!("there is no rule `{}`", *unknown.rule));
            let help = did_you_mean(&unknown.rule, Rule::all().map(|rule| rule.id));
            return Err(help.into_iter().fold(error, InputError::with_help));
        }
        let is_used = |suppression: &&Suppression| self.open_findings().any(|finding| matches(suppression, finding));
        let unused: Vec<_> = suppressions.iter().filter(|it| !is_used(it)).collect();
        self.accept(|finding| reason_for(suppressions, finding));
        for suppression in unused {
            let limits = [&suppression.webapp, &suppression.subject, &suppression.jar].into_iter().flatten();
            let subject =
                [&*suppression.rule].into_iter().chain(limits).map(|it| it.trim()).collect::<Vec<_>>().join(" ");
            let title = format!("the suppression of {subject} matches no finding");
            let mut finding = Finding::new(&rules::UNUSED_SUPPRESSION, Severity::Warning, None, subject, title);
            let place = settings.place(&suppression.rule);
            finding.place = place.map(|place| FilePlace { file: place.file.relative_to(&self.root), line: place.line });
            self.findings.push(finding);
        }
        self.findings.sort_by_key(|finding| Reverse(finding.severity));
        Ok(())
    }
}

/// A suppression that names a jar is about that jar's failures, and not those of other code with the same cause.
fn reason_for(suppressions: &[Suppression], finding: &mut Finding) -> Option<String> {
    let matching: Vec<_> = suppressions.iter().filter(|it| matches(it, finding)).collect();
    let reason = matching.first()?.reason.to_string();
    let covers = |suppression: &Suppression, occurrence: &Occurrence| {
        let Some(pattern) = &suppression.jar else { return true };
        // A jar that takes part in no failure, such as a hidden copy, picks out the finding as a whole.
        takes_part(pattern, occurrence) || !finding.occurrences.iter().any(|any| takes_part(pattern, any))
    };
    let others = finding.occurrences.iter().filter(|it| !matching.iter().any(|suppression| covers(suppression, it)));
    let others: Vec<_> = others.map(|occurrence| occurrence.what.clone()).collect();
    if others.is_empty() {
        return Some(reason);
    }
    finding.details.push(format!("Its suppression names a jar, and so leaves out {}.", listed(others)));
    None
}

fn takes_part(pattern: &str, occurrence: &Occurrence) -> bool {
    occurrence.sources.iter().any(|source| fits(pattern, source))
}

fn fits(pattern: &str, text: &str) -> bool {
    WildMatch::new(pattern.trim()).matches(text)
}

fn matches(suppression: &Suppression, finding: &Finding) -> bool {
    let mut jars = finding.sides.iter().filter_map(|side| side.source.as_deref()?.rsplit('/').next());
    suppression.rule.trim() == finding.rule
        && suppression.context_path().is_none_or(|path| finding.webapp.as_ref().is_some_and(|it| fits(&path, it)))
        && suppression.subject.as_ref().is_none_or(|subject| fits(subject, &finding.subject))
        && suppression.jar.as_ref().is_none_or(|pattern| {
            jars.any(|jar| fits(pattern, jar)) || finding.occurrences.iter().any(|it| takes_part(pattern, it))
        })
}
