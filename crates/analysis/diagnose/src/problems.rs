//! Findings for what the container meets while it reads files.

use artifacts::without_version;
use deployment::{Problem, ProblemKind};

use crate::accept::Occurrence;
use crate::survey::Survey;
use crate::{Finding, Rule, Severity, rules};

/// Past this many problems of one kind in a webapp, the last finding stands for the rest.
const MOST_OF_ONE_KIND: usize = 3;

pub(crate) fn is_error(problem: &Problem) -> bool {
    matches!(problem.kind, ProblemKind::Fatal | ProblemKind::Broken | ProblemKind::Unchecked)
}

/// The findings for `problems`. What is of the wrong namespace is left to that hazard.
pub(crate) fn findings(survey: &Survey, webapp: Option<&str>, problems: &[Problem]) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (kind, rule, severity) in [
        (ProblemKind::Fatal, &rules::DEPLOYMENT_FAILS, Severity::Error),
        (ProblemKind::Broken, &rules::DEPLOYMENT_FAILS, Severity::Error),
        (ProblemKind::Unchecked, &rules::NOT_CHECKED, Severity::Error),
        (ProblemKind::Skipped, &rules::SKIPPED, Severity::Warning),
        (ProblemKind::NotUnderstood, &rules::INCOMPLETE, Severity::Warning),
    ] {
        let of_kind = problems.iter().filter(|problem| problem.kind == kind);
        let mut shown: Vec<_> = of_kind.map(|problem| finding(survey, webapp, problem, rule, severity)).collect();
        if shown.len() > MOST_OF_ONE_KIND {
            let others = shown.split_off(MOST_OF_ONE_KIND);
            shown[MOST_OF_ONE_KIND - 1].fold_in(others);
        }
        findings.append(&mut shown);
    }
    findings
}

fn finding(survey: &Survey, webapp: Option<&str>, problem: &Problem, rule: &Rule, severity: Severity) -> Finding {
    let file = problem.place.as_ref().map_or("", |place| without_version(place.file.file_name()));
    let mut finding = Finding::new(rule, severity, webapp, file.to_owned(), problem.summary.clone());
    finding.phase = problem.phase.into();
    finding.place = problem.place.as_ref().map(|place| survey.place(place));
    finding.exception = problem.failure.as_ref().map(|failure| failure.exception.to_string());
    finding.message = problem.failure.as_ref().and_then(|failure| failure.message.clone());
    finding.details.clone_from(&problem.details);
    finding.occurrences.push(Occurrence::of_problem(survey, problem));
    finding
}
