//! Keeps one cause from filling the report, where it shows as failures of several kinds.

use std::collections::BTreeSet;

use loader::Cause;
use rustc_hash::FxHashMap;

use crate::failure::family;
use crate::incidents::Fault;
use crate::words::{counted, listed};
use crate::{Finding, Severity};

const MOST_ERRORS_OF_ONE_CAUSE: usize = 3;

/// What makes two errors of one webapp related.
#[derive(PartialEq, Eq, Hash)]
enum Relation {
    Subject(String),
    /// They are about one project's classes.
    Project(Option<&'static str>),
    ClassVersion,
    /// They go away together, through the fix with this title.
    Fix(String),
}

/// Folds errors into the first related one, once three related ones are shown. `findings` go with `faults`.
pub(crate) fn fold_related(faults: &[Fault], findings: Vec<Finding>) -> Vec<Finding> {
    let mut shown: Vec<(Finding, Vec<Finding>)> = Vec::new();
    let mut shown_by_relation = FxHashMap::<_, Vec<usize>>::default();
    for (fault, finding) in faults.iter().zip(findings) {
        if let Some((_, folded)) = shown.iter_mut().find(|(first, _)| first.is_of_same_mix(&finding)) {
            folded.push(finding);
            continue;
        }
        let relations: Vec<_> =
            relations(fault, &finding).into_iter().map(|relation| (fault.application(), relation)).collect();
        let related: BTreeSet<_> =
            relations.iter().filter_map(|relation| shown_by_relation.get(relation)).flatten().copied().collect();
        match related.first() {
            Some(&first) if related.len() >= MOST_ERRORS_OF_ONE_CAUSE => shown[first].1.push(finding),
            _ => {
                relations
                    .into_iter()
                    .for_each(|relation| shown_by_relation.entry(relation).or_default().push(shown.len()));
                shown.push((finding, Vec::new()));
            }
        }
    }
    let finish = |(mut finding, folded): (Finding, _)| {
        finding.fold_in(folded);
        finding
    };
    shown.into_iter().map(finish).collect()
}

fn relations(fault: &Fault, finding: &Finding) -> Vec<Relation> {
    if finding.severity != Severity::Error {
        return Vec::new();
    }
    let project = fault.items[0].class.map(family).map(|it| if it.starts_with("javax/") { "javax" } else { it });
    let origin = match fault.root().cause {
        Cause::Version { .. } => Relation::ClassVersion,
        _ => Relation::Project(project),
    };
    let fix = finding.fixes.first().map(|fix| Relation::Fix(fix.title.clone()));
    [origin, Relation::Subject(fault.key.subject.clone())].into_iter().chain(fix).collect()
}

impl Finding {
    /// A mixed family is one finding, however many failures it causes.
    fn is_of_same_mix(&self, other: &Self) -> bool {
        self.mixed_family.is_some()
            && (&self.mixed_family, &self.webapp, self.severity) == (&other.mixed_family, &other.webapp, other.severity)
    }

    /// Lets this finding stand for `others`, which stay whole so that each can be accepted by itself.
    pub(crate) fn fold_in(&mut self, others: Vec<Finding>) {
        self.folded = others;
        self.details.extend(self.mention_of_folded());
    }

    /// This finding by itself, then each that it stood for.
    pub(crate) fn unfolded(mut self) -> impl Iterator<Item = Finding> {
        let mention = self.mention_of_folded();
        self.details.retain(|sentence| Some(sentence) != mention.as_ref());
        let folded = std::mem::take(&mut self.folded);
        std::iter::once(self).chain(folded)
    }

    /// This finding, and those that it stands for.
    pub(crate) fn with_folded(&self) -> impl Iterator<Item = &Finding> {
        std::iter::once(self).chain(&self.folded)
    }

    fn mention_of_folded(&self) -> Option<String> {
        if self.folded.is_empty() {
            return None;
        }
        let more = counted(self.folded.len(), &format!("more {}", self.severity));
        let mut subjects: Vec<_> =
            self.folded.iter().map(|it| it.subject.as_str()).filter(|it| !it.is_empty()).collect();
        subjects.dedup();
        let about = if subjects.is_empty() { String::new() } else { format!(", about {}", listed(subjects)) };
        Some(format!("It also stands for {more} of the same origin{about}."))
    }
}
