//! Holds a deployment against the classes that a good run loaded.
//!
//! Up to the first class that it gets otherwise, a changed deployment does just what the good run did. So the
//! questions are who first asked for a class that is now lost ([`lost`]), and what fails in the methods that are known
//! to have run ([`following`]).

mod by_name;
mod comparison;
mod disproof;
mod fit;
mod following;
mod handlers;
mod lost;
mod mentions;
mod moved;
mod requests;
pub(crate) mod rules;

use deployment::Phase;
use loader::Name;
use logs::Order;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::incidents::Fault;
use crate::simulation::Simulation;
use crate::survey::Survey;
use crate::{Finding, Ground, Severity};
use comparison::Comparison;

/// Evidence from good runs, matched with the webapps of a deployment.
#[derive(Default, Debug)]
pub struct Seen {
    runs: Vec<Run>,
    files: Vec<SeenFile>,
}

/// What one file of evidence covers.
#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize, JsonSchema)]
pub struct SeenFile {
    pub file: String,
    /// The webapps of the deployment that ran in it.
    pub webapps: Vec<String>,
    /// How many classes it has of those webapps, the server and the JDK.
    pub classes: usize,
}

/// One good run, as one webapp saw it.
#[derive(Debug)]
struct Run {
    /// `None` where there are no webapps, as in a plain JVM.
    webapp: Option<String>,
    order: Order,
    loads: Vec<Load>,
}

#[derive(Clone, Copy, Debug)]
struct Load {
    class: Name,
    phase: Phase,
    owner: Owner,
    /// The file name of its jar or class folder, if the evidence has it.
    jar: Option<Name>,
    /// Equal for the loads from one jar, or by one loader if there are no jars.
    source: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
enum Owner {
    Jdk,
    Server,
    Webapp,
}

impl Seen {
    pub fn files(&self) -> &[SeenFile] {
        &self.files
    }

    /// For each good run of a webapp: its path, and the classes that it loaded with the phase of each.
    pub(crate) fn classes_by_run(&self) -> impl Iterator<Item = (Option<&str>, Vec<(Name, crate::Phase)>)> {
        let classes = |run: &Run| run.loads.iter().map(|load| (load.class, load.phase.into())).collect();
        self.runs.iter().map(move |run| (run.webapp.as_deref(), classes(run)))
    }
}

/// What the evidence says about one deployment.
pub(crate) struct Review<'a> {
    comparisons: Vec<Comparison<'a>>,
    /// The findings that are no failures.
    changes: Vec<Finding>,
}

impl<'a> Review<'a> {
    /// Adds to `simulation` the failures that only the evidence shows.
    pub(crate) fn of(survey: &'a Survey<'a>, seen: &'a Seen, simulation: &mut Simulation) -> Self {
        let comparisons: Vec<_> = seen.runs.iter().filter_map(|run| Comparison::new(survey, run)).collect();
        disproof::doubt_errors(&comparisons, &mut simulation.incidents);
        let mut changes = Vec::new();
        for comparison in &comparisons {
            let losses = lost::judge(comparison, simulation);
            simulation.incidents.extend(losses.incidents);
            changes.extend(losses.features_off);
            let followed = following::follow(comparison, simulation, &losses.after_probe);
            simulation.incidents.extend(followed.incidents);
            if followed.is_cut_short {
                simulation.cut_short.extend(comparison.application.filter(|it| !simulation.cut_short.contains(it)));
            }
        }
        Self { comparisons, changes }
    }

    /// Says what each of `findings`, which go with `faults`, rests on, and takes back the warnings that are disproved.
    pub(crate) fn ground_failures(&self, faults: &[Fault], findings: &mut [Finding]) {
        for (fault, finding) in faults.iter().zip(findings) {
            finding.rests_on = Some(fault.incident.ground);
            let of_its_webapp = || self.comparisons.iter().filter(|it| it.application == fault.application());
            if fault.incident.ground == Ground::Model {
                if !fault.is_error() && of_its_webapp().any(|it| disproof::disproves(it, &fault.incident)) {
                    disproof::take_back(finding);
                }
            } else if finding.phase == crate::Phase::Start && of_its_webapp().all(|it| it.run.order != Order::Whole) {
                finding.details.push("jcmd does not say when a class loaded, so this may be after the start.".into());
            }
        }
    }

    /// Does the same for all other findings, and adds those about what has changed since the good run.
    pub(crate) fn complete(self, findings: &mut Vec<Finding>) {
        for finding in findings.iter_mut().filter(|finding| finding.rests_on.is_none()) {
            finding.rests_on = Some(Ground::Model);
            if finding.severity == Severity::Warning && self.comparisons.iter().any(|it| disproof::settles(it, finding))
            {
                disproof::take_back(finding);
            }
        }
        let mut added = self.changes;
        for comparison in &self.comparisons {
            added.extend(moved::findings(comparison));
            added.extend(disproof::disagreement(comparison, findings));
        }
        // Each run, and each webapp's view of the server, may show the same change.
        for finding in added {
            if findings.iter().all(|known| known.fingerprint != finding.fingerprint || known.title != finding.title) {
                findings.push(Finding { rests_on: Some(Ground::Evidence), ..finding });
            }
        }
    }
}
