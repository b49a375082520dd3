//! Findings for what the container meets while it reads files.

use deployment::{Problem, ProblemKind};

use crate::survey::{Survey, without_version};
use crate::{Finding, Severity, rules};

/// Past this many problems of one kind in a webapp, the last finding stands for the rest.
const MOST_OF_ONE_KIND: usize = 3;

pub(crate) fn is_error(problem: &Problem) -> bool {
    matches!(problem.kind, ProblemKind::Fatal | ProblemKind::Broken)
}

/// The findings for `problems`. What is of the wrong namespace is left to that hazard.
pub(crate) fn findings(survey: &Survey, webapp: Option<&str>, problems: &[Problem]) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (kind, rule, severity) in [
        (ProblemKind::Fatal, &rules::DEPLOYMENT_FAILS, Severity::Error),
        (ProblemKind::Broken, &rules::DEPLOYMENT_FAILS, Severity::Error),
        (ProblemKind::Skipped, &rules::SKIPPED, Severity::Warning),
        (ProblemKind::NotUnderstood, &rules::INCOMPLETE, Severity::Warning),
    ] {
        let of_kind: Vec<_> = problems.iter().filter(|problem| problem.kind == kind).collect();
        for (index, problem) in of_kind.iter().enumerate().take(MOST_OF_ONE_KIND) {
            let file = problem.place.as_ref().map_or("", |place| without_version(place.file.file_name()));
            let mut finding = Finding::new(rule, severity, webapp, file.to_owned(), problem.summary.clone());
            finding.phase = problem.phase.into();
            finding.place = problem.place.as_ref().map(|place| survey.place(place));
            finding.exception = problem.failure.as_ref().map(|failure| failure.exception.to_string());
            finding.message = problem.failure.as_ref().and_then(|failure| failure.message.clone());
            finding.details.clone_from(&problem.details);
            if index + 1 == MOST_OF_ONE_KIND && of_kind.len() > MOST_OF_ONE_KIND {
                let others = of_kind[MOST_OF_ONE_KIND..].iter().map(|other| other.summary.clone());
                finding = finding.standing_for(of_kind.len() - index, others);
            }
            findings.push(finding);
        }
    }
    findings
}

/// Says that not all of a webapp's code was followed.
pub(crate) fn cut_short(webapp: Option<&str>) -> Finding {
    let title = "there is more code than wholoads follows, so some notes may be reachable".to_owned();
    Finding::new(&rules::INCOMPLETE, Severity::Note, webapp, "step limit".to_owned(), title)
}
