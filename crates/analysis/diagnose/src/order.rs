//! Finds out whether another order of the jars on disk would change what fails.

use deployment::Change;
use loader::{LoaderId, Name, Source};
use rustc_hash::FxHashSet;

use crate::failure::parties;
use crate::hazards::Overlap;
use crate::incidents::Fault;
use crate::simulation::Simulation;
use crate::survey::Survey;
use crate::trials::Trials;
use crate::{Finding, Severity};

/// Qualifies the errors that another order avoids, and gives a warning for each that another order causes.
/// `findings` go with `faults`.
pub(crate) fn try_other_orders(
    survey: &Survey,
    (simulation, overlaps): (&Simulation, &[Overlap]),
    trials: &mut Trials,
    faults: &[Fault],
    findings: &mut [Finding],
) -> Vec<Finding> {
    let open_orders = open_orders(survey, simulation, overlaps);
    let orders: Vec<_> = open_orders.iter().map(|it| vec![Change::SearchFirst(it.loser.location().clone())]).collect();
    trials.run("trying other orders of jars", &orders);
    let mut caused: Vec<Finding> = Vec::new();
    for (overlap, order) in open_orders.iter().zip(&orders) {
        let Some(outcome) = trials.outcome(order) else { continue };
        let (winner, loser) = (survey.short_name(&overlap.winner.source), survey.short_name(&overlap.loser));
        let is_observed = overlap.unordered(survey).is_some_and(|run| run.observed);
        let new_errors =
            || outcome.faults.iter().filter(|it| it.is_error() && !faults.iter().any(|old| old.is_same(it)));
        for (fault, finding) in faults.iter().zip(findings.iter_mut()) {
            if finding.severity != Severity::Error || outcome.faults.iter().any(|other| other.is_same(fault)) {
                continue;
            }
            if new_errors().any(|other| other.application() == fault.application()) {
                finding.details.push(format!("If the disk lists {loser} before {winner}, it fails in another way."));
            } else if is_observed {
                finding.details.push(format!("This disk lists {winner} before {loser}. In the other order it works."));
            } else {
                finding.warn_if(format!("the server's disk lists {winner} before {loser}, which cannot be known here"));
            }
        }
        let changed = Survey::new(&outcome.deployment);
        for mut finding in new_errors().map(|fault| fault.finding(&changed)) {
            let here = if is_observed { "which this one does not" } else { "which cannot be known here" };
            finding.warn_if(format!("the server's disk lists {loser} before {winner}, {here}"));
            if caused.iter().all(|known| known.fingerprint != finding.fingerprint) {
                caused.push(finding);
            }
        }
    }
    caused
}

/// The pairs of jars whose order is up to the disk, and which differ in a class that is used.
fn open_orders<'a>(survey: &Survey, simulation: &Simulation, overlaps: &'a [Overlap]) -> Vec<&'a Overlap> {
    let culprits = simulation.incidents.iter().flat_map(|incident| {
        let (target, user) = parties(&incident.escape.failure.cause);
        target.into_iter().chain(user)
    });
    let culprits: FxHashSet<(LoaderId, Name)> = culprits.map(|origin| (origin.loader, origin.name)).collect();
    let to_blame = |it: &Overlap| it.differing.iter().any(|&class| culprits.contains(&(it.loader, class)));
    let mut open_orders: Vec<_> = overlaps.iter().filter(|overlap| overlap.unordered(survey).is_some()).collect();
    open_orders.retain(|overlap| to_blame(overlap) || overlap.differs_in_use(&simulation.loaded));
    open_orders.sort_by_key(|overlap| !to_blame(overlap));
    let mut losers = FxHashSet::<&Source>::default();
    open_orders.retain(|overlap| losers.insert(&overlap.loser));
    open_orders
}
