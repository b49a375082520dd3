//! The single failures that one finding stands for.

use artifacts::without_version;
use deployment::{OnFailure, Phase, Problem, ProblemKind};
use rustc_hash::FxHashMap;

use crate::Finding;
use crate::failure::{Item, Key, parties};
use crate::incidents::{Fault, root};
use crate::simulation::Incident;
use crate::survey::Survey;

/// One thing that fails at one entry point, or one fault in a file.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub(crate) struct Occurrence {
    /// The same on every machine and for every version of a jar: `org.fop.Driver from shop.Export`.
    pub(super) what: String,
    pub(super) stops_webapp: bool,
    /// The names of the jars and class folders that take part.
    pub(super) sources: Vec<String>,
}

impl Occurrence {
    pub(crate) fn of_problem(survey: &Survey, problem: &Problem) -> Self {
        let summary = problem.summary.replace(&*survey.deployment.root.to_string_lossy(), "");
        let words: Vec<_> = summary.split_whitespace().filter_map(lasting_part).collect();
        Self { what: words.join(" "), stops_webapp: problem.kind == ProblemKind::Fatal, sources: Vec::new() }
    }

    fn of_incident(incident: &Incident) -> Self {
        let entry = &incident.entry;
        let (culprit, user) = parties(&root(incident).cause);
        let caller = incident.escape.route.last().map(|frame| &frame.class);
        let sources = [culprit, user, caller].into_iter().flatten().filter_map(|class| class.source.as_ref());
        Self {
            what: format!("{} from {}", Item::of(root(incident)).describe(), entry.class.dotted()),
            stops_webapp: entry.phase == Phase::Startup && entry.on_failure == OnFailure::Fatal,
            sources: sources.map(|source| source.location().file_name().to_owned()).collect(),
        }
    }
}

/// What is left of a word without a jar's version. Nothing is left of a position in a file, such as `12:7`.
fn lasting_part(word: &str) -> Option<&str> {
    if word.chars().all(|c| c.is_ascii_digit() || c == ':') {
        return None;
    }
    Some(if word.contains(".jar") || word.contains(".war") { without_version(word) } else { word })
}

/// Gives each of `findings`, which go with `faults`, those of the `incidents` that are as grave as it is.
pub(crate) fn note_occurrences(survey: &Survey, incidents: &[Incident], faults: &[Fault], findings: &mut [Finding]) {
    let by_cause: FxHashMap<_, usize> = faults.iter().map(|it| (it.application(), it.key.clone())).zip(0..).collect();
    for incident in incidents {
        let Some(&index) = by_cause.get(&(incident.application, Key::of(survey, root(incident)))) else { continue };
        if faults[index].is_error() == incident.depends_on.is_none() {
            findings[index].occurrences.push(Occurrence::of_incident(incident));
        }
    }
    for finding in findings {
        finding.occurrences.sort();
        finding.occurrences.dedup();
    }
}
