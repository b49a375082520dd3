//! Runs the deployment again with something changed, within a fixed budget.

use std::sync::Arc;

use artifacts::Catalogue;
use deployment::{Application, Change, Container, Deployment};
use loader::{Digest, Name, Source};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Progress;
use crate::fixes::unthrown;
use crate::incidents::{Fault, faults};
use crate::seen::{Review, Seen};
use crate::simulation::{Incident, Scope, Simulation, simulate};
use crate::survey::{Survey, same_class};

/// The budget is counted in loaded classes and not in seconds, so that every machine gives the same report.
const BUDGET: usize = 160_000;
/// Each webapp that has an error brings a budget, up to this many. On one machine every trial runs all of them.
const MOST_BUDGETS_APART: usize = 32;
const MOST_BUDGETS_TOGETHER: usize = 4;
/// What even the smallest trial is charged, which bounds their number.
const LEAST_COST: usize = 300;
/// How many run at once. It is not the number of threads, on which the report must not depend.
const BATCH: usize = 4;

/// What happens after some changes.
pub(crate) struct Outcome {
    /// Without its applications' entry points, which are most of its memory.
    pub(crate) deployment: Deployment,
    /// For each application, the classes of its entry points.
    pub(crate) entry_classes: Vec<FxHashSet<Name>>,
    pub(crate) faults: Vec<Fault>,
    /// The errors that no followed code throws.
    unthrown: Vec<Fault>,
    /// How many jars a jar that is added disagrees with, where the disk will decide between them.
    pub(crate) left_to_disk: usize,
    /// Whether the step limit kept an entry point from being followed to its end.
    pub(crate) is_unfinished: bool,
    /// Those of its simulations.
    costs: Vec<(Option<Digest>, usize)>,
}

impl Outcome {
    pub(crate) fn all_faults(&self) -> impl Iterator<Item = &Fault> {
        self.faults.iter().chain(&self.unthrown)
    }
}

type MoreIncidents<'a> = dyn Fn(&Survey) -> Vec<Incident> + Sync + 'a;

pub(crate) struct Trials<'a> {
    container: &'a dyn Container,
    users_changes: &'a [Change],
    progress: &'a (dyn Fn(Progress) + Sync),
    /// The jars that a fix can add.
    pub(crate) catalogue: &'a Catalogue,
    /// `None` where the container refuses the changes.
    outcomes: FxHashMap<Vec<Change>, Option<Arc<Outcome>>>,
    /// Gives what fails beside the entry points, in each trial.
    pub(crate) also_run: Option<&'a MoreIncidents<'a>>,
    /// The good runs against which each trial is held.
    pub(crate) seen: Option<&'a Seen>,
    scope: Scope<'a>,
    /// The runs of webapps that have been paid for, and that any later trial gets from the memo.
    paid: FxHashSet<Digest>,
    has_broken_copies: bool,
    budget: usize,
    spent: usize,
}

impl<'a> Trials<'a> {
    pub(crate) fn new(
        container: &'a dyn Container,
        users_changes: &'a [Change],
        catalogue: &'a Catalogue,
        before: &Simulation,
        progress: &'a (dyn Fn(Progress) + Sync),
    ) -> Self {
        let errors = before.incidents.iter().filter(|incident| incident.depends_on.is_none());
        let broken: FxHashSet<_> = errors.map(|incident| incident.application).collect();
        let most_budgets = if before.is_together { MOST_BUDGETS_TOGETHER } else { MOST_BUDGETS_APART };
        let paid: FxHashSet<_> = before.costs.iter().filter_map(|&(run, _)| run).collect();
        Self {
            container,
            users_changes,
            progress,
            catalogue,
            outcomes: FxHashMap::default(),
            also_run: None,
            seen: None,
            scope: Scope { together: before.is_together, ..Scope::default() },
            has_broken_copies: broken.len() > 1 && !before.is_together && paid.len() < before.costs.len(),
            paid,
            budget: BUDGET * broken.len().clamp(1, most_budgets),
            spent: 0,
        }
    }

    /// Gives the next phase a budget of its own.
    pub(crate) fn renew(&mut self) {
        self.spent = 0;
    }

    /// Tries as many of `candidates` as the budget allows, the earliest first.
    pub(crate) fn run<'c>(&mut self, stage: &'static str, candidates: impl IntoIterator<Item = &'c Vec<Change>>) {
        let mut seen = FxHashSet::default();
        let fresh = candidates.into_iter().filter(|&it| !self.outcomes.contains_key(it) && seen.insert(it));
        let fresh: Vec<_> = fresh.collect();
        for (index, batch) in fresh.chunks(BATCH).enumerate() {
            if self.spent >= self.budget {
                return;
            }
            (self.progress)(Progress { stage, done: index * BATCH, total: fresh.len() });
            let attempt = |&changes: &&Vec<Change>| (changes.clone(), self.attempt(changes));
            // Copies of a broken webapp get the same fix, and take the run of the first from the memo.
            let (first, others) = batch.split_at(usize::from(index == 0 && self.has_broken_copies));
            let mut outcomes: Vec<_> = first.iter().map(attempt).collect();
            outcomes.par_extend(others.par_iter().map(attempt));
            for (_, outcome) in &outcomes {
                let costs = outcome.iter().flat_map(|outcome| &outcome.costs);
                let unpaid = costs.filter(|(run, _)| run.is_none_or(|run| self.paid.insert(run)));
                self.spent += LEAST_COST.max(unpaid.map(|(_, classes)| classes).sum());
            }
            self.outcomes.extend(outcomes);
        }
    }

    pub(crate) fn was_tried(&self, changes: &[Change]) -> bool {
        self.outcomes.contains_key(changes)
    }

    pub(crate) fn outcome(&self, changes: &[Change]) -> Option<Arc<Outcome>> {
        self.outcomes.get(changes)?.clone()
    }

    fn attempt(&self, changes: &[Change]) -> Option<Arc<Outcome>> {
        tracing::debug!(?changes, "trying");
        let all_changes = [self.users_changes, changes].concat();
        let mut deployment = self.container.deploy(&all_changes).ok()?;
        let mut runs = vec![self.simulate(&deployment)];
        let survey = Survey::new(&deployment);
        // Nobody knows where the disk will list a new file, so what fails in either order counts.
        for loser in losers_of_added_jars(&survey, changes) {
            let reordered = [&all_changes[..], &[Change::SearchFirst(loser.location().clone())]].concat();
            runs.push(self.simulate(&self.container.deploy(&reordered).ok()?));
        }
        let incidents: Vec<_> = runs.iter().flat_map(|run| &run.incidents).cloned().collect();
        let faults = faults(&survey, &incidents);
        let unthrown = unthrown::faults(&survey, &faults);
        drop(survey);
        Some(Arc::new(Outcome {
            entry_classes: deployment.applications.iter_mut().map(take_entry_classes).collect(),
            unthrown,
            faults,
            left_to_disk: runs.len() - 1,
            is_unfinished: runs.iter().flat_map(|run| &run.unfinished).any(|(_, entries)| !entries.is_empty()),
            costs: runs.into_iter().flat_map(|run| run.costs).collect(),
            deployment,
        }))
    }

    fn simulate(&self, deployment: &Deployment) -> Simulation {
        let mut simulation = simulate(deployment, self.scope, &|_, _| ());
        let survey = Survey::new(deployment);
        simulation.incidents.extend(self.also_run.into_iter().flat_map(|run| run(&survey)));
        if let Some(seen) = self.seen {
            Review::of(&survey, seen, &mut simulation);
        }
        simulation
    }
}

fn take_entry_classes(application: &mut Application) -> FxHashSet<Name> {
    application.registrations = Vec::new();
    std::mem::take(&mut application.entries).iter().map(|entry| entry.class).collect()
}

/// For each pair of an added jar and another whose order is not known, and that differ in a class, the later one.
fn losers_of_added_jars<'a>(survey: &Survey<'a>, changes: &'a [Change]) -> Vec<&'a Source> {
    let mut losers = Vec::new();
    for (id, loader) in survey.world.loaders() {
        for added in Change::added_to(changes, loader) {
            for &class in added.class_names() {
                let mut copies = loader.sources_with_class(class);
                let Some(winner) = copies.next() else { continue };
                for loser in copies.filter(|&loser| winner == added || loser == added) {
                    let is_open = survey.shared_run(id, winner, loser).is_some_and(|run| !run.observed);
                    if is_open && !losers.contains(&loser) && same_class(winner, loser, class) == Some(false) {
                        losers.push(loser);
                    }
                }
            }
        }
    }
    losers
}
