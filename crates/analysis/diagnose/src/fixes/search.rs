//! The search for the cures of one error.

use artifacts::Catalogue;
use deployment::{Change, Deployment};

use super::candidates::{candidates, combine};
use super::plan::Plan;
use super::proposals::{Proposals, proposals};
use super::{UntriedFix, new_errors, refusals};
use crate::incidents::Fault;
use crate::survey::Survey;
use crate::trials::{Outcome, Trials};

const MOST_NOT_TRIED: usize = 2;

pub(super) struct Candidate {
    pub(super) changes: Vec<Change>,
    /// Which of the error's proposals it starts with, the likeliest first; `None` if it starts within the deployment.
    pub(super) proposal: Option<usize>,
}

pub(super) struct FixSearch<'a> {
    fault: &'a Fault,
    /// The candidates to try next.
    pub(super) open: Vec<Candidate>,
    /// Those to try if the first ones fail.
    guesses: Vec<Candidate>,
    likely: Vec<Plan>,
    pub(super) cures: Vec<Candidate>,
    pub(super) cut_short: bool,
}

impl<'a> FixSearch<'a> {
    pub(super) fn new(survey: &Survey, catalogue: &Catalogue, fault: &'a Fault) -> Self {
        let Proposals { likely, guesses } = proposals(survey, catalogue, fault);
        let numbered = |plans: &[Plan], first: usize| -> Vec<_> {
            let candidate =
                |(plan, at): (&Plan, _)| Some(Candidate { changes: plan.changes.clone()?, proposal: Some(at) });
            plans.iter().zip(first..).filter_map(candidate).collect()
        };
        let within = candidates(survey, fault).into_iter().map(|changes| Candidate { changes, proposal: None });
        let mut open: Vec<_> = within.collect();
        for proposed in numbered(&likely, 0) {
            if open.iter().all(|earlier| earlier.changes != proposed.changes) {
                open.push(proposed);
            }
        }
        let mut guesses = numbered(&guesses, likely.len());
        guesses.retain(|guess| open.iter().all(|earlier| earlier.changes != guess.changes));
        if open.is_empty() {
            open = std::mem::take(&mut guesses);
        }
        Self { fault, open, guesses, likely, cures: Vec::new(), cut_short: false }
    }

    /// Keeps the candidates that cure the error. If there is none, extends those that turned it into another.
    pub(super) fn advance(&mut self, survey: &Survey, trials: &Trials, before: &[&Fault]) {
        let mut halfway = Vec::new();
        for candidate in std::mem::take(&mut self.open) {
            self.cut_short |= !trials.was_tried(&candidate.changes);
            let Some(outcome) = trials.outcome(&candidate.changes) else { continue };
            let persists = outcome.all_faults().any(|after| after.is_same(self.fault) && self.is_left_as(after));
            if persists || !self.still_starts(survey.deployment, &outcome) {
                continue;
            }
            if new_errors(before, &outcome).any(|error| error.application() == self.fault.application()) {
                halfway.push((candidate, outcome));
            } else if self.cures.iter().all(|cure| cure.changes != candidate.changes) {
                self.cures.push(candidate);
            }
        }
        if !self.cures.is_empty() {
            return;
        }
        for (candidate, outcome) in halfway {
            let after = Survey::new(&outcome.deployment);
            let next = new_errors(before, &outcome).find(|error| error.application() == self.fault.application());
            for further in next.into_iter().flat_map(|next| next_steps(&after, trials.catalogue, next)) {
                let changes = combine(survey, trials.catalogue, &candidate.changes, &further);
                self.open.extend(changes.map(|changes| Candidate { changes, proposal: candidate.proposal }));
            }
        }
        // One step that nothing asks for is a better fix than several.
        self.open.splice(..0, std::mem::take(&mut self.guesses));
    }

    /// The likely fixes that lack a jar, unless one as likely has been tried and cures the error.
    pub(super) fn not_tried(&self) -> Vec<UntriedFix> {
        let best_cure = self.cures.iter().map(|cure| cure.proposal.unwrap_or(0)).min();
        let likelier = self.likely.iter().take(best_cure.unwrap_or(usize::MAX));
        likelier.filter_map(|plan| plan.untried.clone()).take(MOST_NOT_TRIED).collect()
    }

    /// Whether `after`, which has the same cause, is still this error and not a neighbour that was only a warning.
    fn is_left_as(&self, after: &Fault) -> bool {
        after.is_error() || after.items.contains(&self.fault.items[0])
    }

    /// An error also goes away if its webapp is refused earlier, or if its entry point was in a jar that is removed.
    fn still_starts(&self, before: &Deployment, outcome: &Outcome) -> bool {
        let (class, after) = (self.fault.incident.entry.class, &outcome.deployment);
        let is_left = match self.fault.application() {
            Some(index) => outcome.entry_classes.get(index).is_some_and(|classes| classes.contains(&class)),
            None => after.entries.iter().any(|entry| entry.class == class),
        };
        let mut declared = before.applications.iter().flat_map(|it| &it.entries).chain(&before.entries);

        (is_left || !declared.any(|entry| entry.class == class))
            && before.applications.len() == after.applications.len()
            && before.applications.iter().zip(&after.applications).all(|(old, new)| refusals(new) <= refusals(old))
    }
}

/// What is tried for an error that a first change has brought about.
fn next_steps(survey: &Survey, catalogue: &Catalogue, error: &Fault) -> Vec<Vec<Change>> {
    let Proposals { likely, guesses } = proposals(survey, catalogue, error);
    let likeliest = likely.into_iter().chain(guesses).find_map(|plan| plan.changes);
    candidates(survey, error).into_iter().chain(likeliest).collect()
}
