//! Tries changes on an overlay, and offers those that cure an error.

mod build_lines;
mod candidates;
mod model;
mod moves;
mod plan;
mod proposals;
mod rank;
mod rejected;
mod scope;
mod search;
pub(crate) mod unthrown;
mod wording;

use std::collections::BTreeSet;

use deployment::Application;
pub use model::{BuildLines, Edit, Fix, MovedClasses, Provenance, UntriedFix};
use rustc_hash::FxHashMap;

use crate::incidents::Fault;
use crate::survey::Survey;
use crate::trials::{Outcome, Trials};
use crate::{Finding, Severity, problems};
pub use candidates::missing_option;
pub use moves::moved_classes;
use rank::judge;
pub(crate) use rejected::offer_for_rejected_jars;
pub(crate) use scope::offer_for_packed_apis;
use search::FixSearch;

const MOST_OFFERED: usize = 3;
/// A fix may take several steps, as when a jar moves and then needs another.
const MOST_STEPS: usize = 3;
/// For each application. Every search looks through the repository, which may have thousands of jars.
const MOST_SEARCHES: usize = 100;
const CUT_SHORT: &str = "The deployment is too large to try every fix.";
const STAGE: &str = "trying fixes";

/// Adds fixes to the errors among `findings`. `reached` is all that fails in the deployment.
pub(crate) fn offer<'a>(
    survey: &Survey,
    trials: &mut Trials,
    reached: &[Fault],
    findings: impl Iterator<Item = (&'a Fault, &'a mut Finding)>,
) {
    let mut counts = FxHashMap::<_, usize>::default();
    let (searched, passed_over): (Vec<_>, Vec<_>) =
        findings.filter(|(fault, _)| fault.is_error()).partition(|(fault, _)| {
            *counts.entry(fault.application()).and_modify(|count| *count += 1).or_insert(1) <= MOST_SEARCHES
        });
    passed_over.into_iter().for_each(|(_, finding)| finding.details.push(CUT_SHORT.to_owned()));
    let (faults, findings): (Vec<_>, Vec<_>) = searched.into_iter().unzip();
    if faults.is_empty() {
        return;
    }
    let unthrown = unthrown::faults(survey, reached);
    let before: Vec<_> = reached.iter().chain(&unthrown).collect();
    let mut searches: Vec<_> = faults.iter().map(|fault| FixSearch::new(survey, trials.catalogue, fault)).collect();
    for _ in 0..MOST_STEPS {
        // Every error gets its likeliest candidate tried before any gets its second.
        let longest = searches.iter().map(|search| search.open.len()).max().unwrap_or(0);
        let in_turns = (0..longest).flat_map(|rank| searches.iter().filter_map(move |search| search.open.get(rank)));
        trials.run(STAGE, in_turns.map(|candidate| &candidate.changes));
        searches.iter_mut().for_each(|search| search.advance(survey, trials, &before));
    }

    let mut judged = FxHashMap::default();
    for (search, finding) in searches.iter().zip(findings) {
        let mut fixes = Vec::new();
        for cure in &search.cures {
            let Some(outcome) = trials.outcome(&cure.changes) else { continue };
            let judgement = || judge(survey, trials.catalogue, &before, &cure.changes, &outcome);
            let Some((rank, fix)) = judged.entry(&cure.changes).or_insert_with(judgement) else { continue };
            fixes.push((rank.of_proposal(cure.proposal), fix.clone()));
        }
        fixes.sort_by_key(|(rank, _)| *rank);
        finding.fixes = fixes.into_iter().take(MOST_OFFERED).map(|(_, fix)| fix).collect();
        finding.not_tried = search.not_tried();
        if search.cut_short && finding.fixes.is_empty() {
            finding.details.push(CUT_SHORT.to_owned());
        }
    }
}

/// Adds fixes to the errors that no followed code throws.
pub(crate) fn offer_for_unthrown(survey: &Survey, trials: &mut Trials, reached: &[Fault], all: &mut [Finding]) {
    let is_open = |it: &&mut Finding| it.severity == Severity::Error && it.route.is_none() && it.fixes.is_empty();
    let errors: Vec<_> = all.iter_mut().filter(is_open).collect();
    let faults = if errors.is_empty() { Vec::new() } else { unthrown::faults(survey, reached) };
    let with_faults = errors.into_iter().filter_map(|error| {
        let fault = faults.iter().find(|fault| unthrown::is_about(survey, error, fault))?;
        Some((fault, error))
    });
    offer(survey, trials, reached, with_faults);
}

/// The artifacts that the untried fixes of `findings` need.
pub(crate) fn wanted(findings: &[Finding]) -> Vec<String> {
    let untried = findings.iter().flat_map(Finding::with_folded).flat_map(|finding| &finding.not_tried);
    untried.flat_map(|fix| fix.wanted.clone()).collect::<BTreeSet<_>>().into_iter().collect()
}

/// How many of the application's files the container rejects. Those for a missing class count as faults.
fn refusals(application: &Application) -> usize {
    application.problems.iter().filter(|problem| problems::is_error(problem) && problem.missing.is_none()).count()
}

fn new_errors<'a>(before: &'a [&Fault], outcome: &'a Outcome) -> impl Iterator<Item = &'a Fault> {
    let was_error = |after: &Fault| before.iter().any(|old| old.is_error() && old.is_same(after));
    outcome.all_faults().filter(move |after| after.is_error() && !was_error(after))
}
