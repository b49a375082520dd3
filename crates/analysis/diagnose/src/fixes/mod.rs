//! Tries changes on an overlay, and offers those that cure an error.

mod candidates;
mod model;
mod moves;
mod rejected;
mod wording;

use deployment::{Application, Change, Deployment};
pub use model::{Edit, Fix, MovedClasses, Provenance};
use rustc_hash::FxHashMap;

use crate::incidents::Trouble;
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

/// Adds fixes to the errors among `findings`, which go with `troubles`.
pub(crate) fn offer(survey: &Survey, trials: &mut Trials, troubles: &[Trouble], findings: &mut [Finding]) {
    let errors = troubles.iter().zip(findings).filter(|(trouble, _)| trouble.is_error());
    let mut quests: Vec<_> = errors.map(|(trouble, finding)| Quest::new(survey, trouble, finding)).collect();
    for _ in 0..MOST_STEPS {
        // Every error gets its likeliest candidate tried before any gets its second.
        let longest = quests.iter().map(|quest| quest.open.len()).max().unwrap_or(0);
        trials.run(STAGE, (0..longest).flat_map(|rank| quests.iter().filter_map(move |quest| quest.open.get(rank))));
        quests.iter_mut().for_each(|quest| quest.advance(survey, trials, troubles));
    }
    let mut judged = FxHashMap::default();
    for quest in quests {
        let mut fixes = Vec::new();
        for changes in &quest.cures {
            let Some(outcome) = trials.outcome(changes) else { continue };
            fixes.push(
                judged.entry(changes.clone()).or_insert_with(|| judge(survey, troubles, changes, &outcome)).clone(),
            );
        }
        fixes.sort_by_key(|(rank, _)| *rank);
        quest.finding.fixes = fixes.into_iter().take(MOST_OFFERED).map(|(_, fix)| fix).collect();
        if quest.cut_short && quest.finding.fixes.is_empty() {
            quest.finding.details.push("The deployment is too large to try every fix.".to_owned());
        }
    }
}

/// The search for the cures of one error.
struct Quest<'a> {
    trouble: &'a Trouble,
    finding: &'a mut Finding,
    /// The candidates to try next.
    open: Vec<Vec<Change>>,
    cures: Vec<Vec<Change>>,
    cut_short: bool,
}

impl<'a> Quest<'a> {
    fn new(survey: &Survey, trouble: &'a Trouble, finding: &'a mut Finding) -> Self {
        Self { trouble, finding, open: candidates(survey, trouble), cures: Vec::new(), cut_short: false }
    }

    /// Keeps the candidates that cure the error. If there is none, extends those that turned it into another.
    fn advance(&mut self, survey: &Survey, trials: &Trials, before: &[Trouble]) {
        let mut longer = Vec::new();
        for changes in std::mem::take(&mut self.open) {
            self.cut_short |= !trials.was_tried(&changes);
            let Some(outcome) = trials.outcome(&changes) else { continue };
            let persists = outcome.troubles.iter().any(|after| after.is_same(self.trouble) && self.is_left_as(after));
            if persists || !self.still_starts(survey.deployment, &outcome.deployment) {
                continue;
            }
            match new_errors(before, &outcome).find(|error| error.application() == self.trouble.application()) {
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
    fn is_left_as(&self, after: &Trouble) -> bool {
        after.is_error() || after.items.contains(&self.trouble.items[0])
    }

    /// An error also goes away if its webapp is refused earlier, or if its entry point was in a jar that is removed.
    fn still_starts(&self, before: &Deployment, after: &Deployment) -> bool {
        let entry = &self.trouble.incident.entry;
        let entries = match self.trouble.application() {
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

fn new_errors<'a>(before: &'a [Trouble], outcome: &'a Outcome) -> impl Iterator<Item = &'a Trouble> {
    let was_error = |after: &Trouble| before.iter().any(|old| old.is_error() && old.is_same(after));
    outcome.troubles.iter().filter(move |after| after.is_error() && !was_error(after))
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

fn judge(survey: &Survey, before: &[Trouble], changes: &[Change], outcome: &Outcome) -> (Rank, Fix) {
    let after = Survey::new(&outcome.deployment);
    let remains = |old: &Trouble| outcome.troubles.iter().any(|new| new.is_error() && new.is_same(old));
    let errors: Vec<_> = before.iter().filter(|old| old.is_error()).collect();
    let errors_left = errors.iter().filter(|old| remains(old)).count();
    let causes: Vec<_> = new_errors(before, outcome).map(|error| error.finding(&after).title_with_webapp()).collect();
    let is_new_warning = |new: &&Trouble| !new.is_error() && !before.iter().any(|old| old.is_same(new));
    let refused = |it: &Deployment| it.applications.iter().map(refusals).sum::<usize>();
    let accepted = refused(survey.deployment).saturating_sub(refused(&outcome.deployment));
    let moves = Moves::between(survey, &after);
    let rank = Rank {
        errors_caused: causes.len(),
        warnings_caused: outcome.troubles.iter().filter(is_new_warning).count() + outcome.left_to_disk,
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
