//! Tries changes on an overlay, and offers those that cure an error.

mod candidates;
mod model;
mod moves;
mod rejected;
mod wording;

use deployment::{Application, Change, Deployment};
pub use model::{Edit, Fix, MovedClasses, Provenance};
use rustc_hash::FxHashMap;

use crate::incidents::Fault;
use crate::survey::Survey;
use crate::trials::{Outcome, Trials};
use crate::{Finding, problems};
use candidates::candidates;
pub use candidates::missing_option;
use moves::Moves;
pub use moves::moved_classes;
pub(crate) use rejected::offer_for_rejected_jars;
use wording::Effect;

const MOST_OFFERED: usize = 3;
/// A fix may take several steps, as when a jar moves and then needs another.
const MOST_STEPS: usize = 3;
const STAGE: &str = "trying fixes";

/// Adds fixes to the errors among `findings`, which go with `faults`.
pub(crate) fn offer(survey: &Survey, trials: &mut Trials, faults: &[Fault], findings: &mut [Finding]) {
    let errors = faults.iter().zip(findings).filter(|(fault, _)| fault.is_error());
    let mut searches: Vec<_> = errors.map(|(fault, finding)| FixSearch::new(survey, fault, finding)).collect();
    for _ in 0..MOST_STEPS {
        // Every error gets its likeliest candidate tried before any gets its second.
        let longest = searches.iter().map(|search| search.open.len()).max().unwrap_or(0);
        trials
            .run(STAGE, (0..longest).flat_map(|rank| searches.iter().filter_map(move |search| search.open.get(rank))));
        searches.iter_mut().for_each(|search| search.advance(survey, trials, faults));
    }
    let mut judged = FxHashMap::default();
    for search in searches {
        let mut fixes = Vec::new();
        for changes in &search.cures {
            let Some(outcome) = trials.outcome(changes) else { continue };
            fixes.push(
                judged.entry(changes.clone()).or_insert_with(|| judge(survey, faults, changes, &outcome)).clone(),
            );
        }
        fixes.sort_by_key(|(rank, _)| *rank);
        search.finding.fixes = fixes.into_iter().take(MOST_OFFERED).map(|(_, fix)| fix).collect();
        if search.cut_short && search.finding.fixes.is_empty() {
            search.finding.details.push("The deployment is too large to try every fix.".to_owned());
        }
    }
}

/// The search for the cures of one error.
struct FixSearch<'a> {
    fault: &'a Fault,
    finding: &'a mut Finding,
    /// The candidates to try next.
    open: Vec<Vec<Change>>,
    cures: Vec<Vec<Change>>,
    cut_short: bool,
}

impl<'a> FixSearch<'a> {
    fn new(survey: &Survey, fault: &'a Fault, finding: &'a mut Finding) -> Self {
        Self { fault, finding, open: candidates(survey, fault), cures: Vec::new(), cut_short: false }
    }

    /// Keeps the candidates that cure the error. If there is none, extends those that turned it into another.
    fn advance(&mut self, survey: &Survey, trials: &Trials, before: &[Fault]) {
        let mut longer = Vec::new();
        for changes in std::mem::take(&mut self.open) {
            self.cut_short |= !trials.was_tried(&changes);
            let Some(outcome) = trials.outcome(&changes) else { continue };
            let persists = outcome.faults.iter().any(|after| after.is_same(self.fault) && self.is_left_as(after));
            if persists || !self.still_starts(survey.deployment, &outcome.deployment) {
                continue;
            }
            match new_errors(before, &outcome).find(|error| error.application() == self.fault.application()) {
                None => self.cures.push(changes),
                Some(next) => {
                    let further = candidates(&Survey::new(&outcome.deployment), next);
                    longer.extend(further.iter().filter_map(|further| candidates::combine(survey, &changes, further)));
                }
            }
        }
        if self.cures.is_empty() {
            self.open = longer;
        }
    }

    /// Whether `after`, which has the same cause, is still this error and not a neighbour that was only a warning.
    fn is_left_as(&self, after: &Fault) -> bool {
        after.is_error() || after.items.contains(&self.fault.items[0])
    }

    /// An error also goes away if its webapp is refused earlier, or if its entry point was in a jar that is removed.
    fn still_starts(&self, before: &Deployment, after: &Deployment) -> bool {
        let entry = &self.fault.incident.entry;
        let entries = match self.fault.application() {
            Some(index) => after.applications.get(index).map_or(&[][..], |application| &application.entries),
            None => &after.entries,
        };
        let declared = |deployment: &Deployment| {
            let mut all = deployment.applications.iter().flat_map(|it| &it.entries).chain(&deployment.entries);
            all.any(|other| other.class == entry.class)
        };

        (!declared(before) || entries.iter().any(|other| other.class == entry.class))
            && before.applications.len() == after.applications.len()
            && before.applications.iter().zip(&after.applications).all(|(old, new)| refusals(new) <= refusals(old))
    }
}

/// How many of the application's files the container rejects.
fn refusals(application: &Application) -> usize {
    application.problems.iter().filter(|problem| problems::is_error(problem)).count()
}

fn new_errors<'a>(before: &'a [Fault], outcome: &'a Outcome) -> impl Iterator<Item = &'a Fault> {
    let was_error = |after: &Fault| before.iter().any(|old| old.is_error() && old.is_same(after));
    outcome.faults.iter().filter(move |after| after.is_error() && !was_error(after))
}

/// The least is the best fix.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    errors_caused: usize,
    warnings_caused: usize,
    errors_left: usize,
    loses_classes: bool,
    /// Whether it changes what other webapps see, and so may break what was not followed.
    changes_server: bool,
    /// Whether it moves far more classes than those of the jars concerned, or will once a jar is added.
    flips_delegation: bool,
    /// Whether it adds a second copy, which leaves the next such error waiting.
    adds_copy: bool,
    moved: usize,
}

fn judge(survey: &Survey, before: &[Fault], changes: &[Change], outcome: &Outcome) -> (Rank, Fix) {
    let after = Survey::new(&outcome.deployment);
    let remains = |old: &Fault| outcome.faults.iter().any(|new| new.is_error() && new.is_same(old));
    let errors: Vec<_> = before.iter().filter(|old| old.is_error()).collect();
    let errors_left = errors.iter().filter(|old| remains(old)).count();
    let causes: Vec<_> = new_errors(before, outcome).map(|error| error.finding(&after).title_with_webapp()).collect();
    let is_new_warning = |new: &&Fault| !new.is_error() && !before.iter().any(|old| old.is_same(new));
    let refused = |it: &Deployment| it.applications.iter().map(refusals).sum::<usize>();
    let accepted = refused(survey.deployment).saturating_sub(refused(&outcome.deployment));
    let moves = Moves::between(survey, &after);
    let rank = Rank {
        errors_caused: causes.len(),
        warnings_caused: outcome.faults.iter().filter(is_new_warning).count() + outcome.left_to_disk,
        errors_left,
        loses_classes: moves.lost > 0,
        changes_server: changes.iter().any(|change| moves::reaches_server(survey, change)),
        flips_delegation: changes.iter().any(|change| matches!(change, Change::Delegate { .. })),
        adds_copy: changes.iter().any(|change| matches!(change, Change::Add { .. })),
        moved: moves.moved,
    };
    let cures = errors.len() - errors_left + accepted;
    let effect = Effect { cures, causes, warnings: rank.warnings_caused, is_unfinished: outcome.is_unfinished };
    (rank, wording::fix(survey, changes, effect, &moves))
}
