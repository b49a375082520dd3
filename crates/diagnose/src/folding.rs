//! Keeps one cause from filling the report, where it shows as failures of several kinds.

use loader::Cause;

use crate::failure::family;
use crate::incidents::Trouble;
use crate::words::{counted, listed};
use crate::{Finding, Severity, rules};

const MOST_ERRORS_OF_ONE_CAUSE: usize = 3;

/// Folds errors into the first of their kin, once three of that kin are shown. `findings` go with `troubles`.
pub(crate) fn fold_kindred(troubles: &[Trouble], findings: Vec<Finding>) -> Vec<Finding> {
    let mut kept: Vec<(&Trouble, Finding, Vec<String>)> = Vec::new();
    for (trouble, finding) in troubles.iter().zip(findings) {
        let mut kin: Vec<_> = kept.iter_mut().filter(|it| are_kin((it.0, &it.1), (trouble, &finding))).collect();
        if kin.len() < MOST_ERRORS_OF_ONE_CAUSE {
            kept.push((trouble, finding, Vec::new()));
        } else {
            kin[0].2.push(finding.subject);
        }
    }
    let finish = |(_, mut finding, folded): (_, Finding, Vec<String>)| {
        if !folded.is_empty() {
            let more = counted(folded.len(), "more error");
            finding.details.push(format!("It also stands for {more} of the same origin, about {}.", listed(folded)));
        }
        finding
    };
    kept.into_iter().map(finish).collect()
}

/// Whether two errors are about one project's classes, or go away together.
fn are_kin(first: (&Trouble, &Finding), second: (&Trouble, &Finding)) -> bool {
    let project = |trouble: &Trouble| match trouble.root().cause {
        Cause::Version { .. } => Some(rules::CLASS_VERSION.id),
        _ => trouble.items[0].class.map(family).map(|it| if it.starts_with("javax/") { "javax" } else { it }),
    };
    let same_fix = first.1.fixes.first().zip(second.1.fixes.first()).is_some_and(|(a, b)| a.edits == b.edits);
    [first.1.severity, second.1.severity] == [Severity::Error; 2]
        && first.1.webapp == second.1.webapp
        && (same_fix || first.0.key.subject == second.0.key.subject || project(first.0) == project(second.0))
}
