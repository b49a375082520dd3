//! What a cure does beside curing, and which of several is the best.

use artifacts::Catalogue;
use deployment::{Change, Deployment};

use super::moves::{self, Moves};
use super::wording::{self, Effect};
use super::{Fix, new_errors, refusals};
use crate::incidents::Fault;
use crate::planning::{Risks, risks_of_sharing};
use crate::survey::Survey;
use crate::trials::Outcome;

/// The least is the best fix.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Rank {
    errors_caused: usize,
    warnings_caused: usize,
    errors_left: usize,
    is_risky: bool,
    loses_classes: bool,
    /// Whether it changes what other webapps see, and so may break what was not followed.
    changes_server: bool,
    /// Whether it moves far more classes than those of the jars concerned, or will once a jar is added.
    flips_delegation: bool,
    /// Whether it adds a second copy, which leaves the next such error waiting.
    adds_copy: bool,
    /// Its place among the proposals of artifacts.
    proposal: Option<usize>,
    moved: usize,
}

impl Rank {
    /// Another version of a library always has other classes, so that says nothing against it.
    pub(super) fn of_proposal(self, proposal: Option<usize>) -> Self {
        match proposal {
            Some(_) => Self { loses_classes: false, adds_copy: false, proposal, ..self },
            None => self,
        }
    }
}

/// `None` for a cure that is not to be offered.
pub(super) fn judge(
    survey: &Survey,
    catalogue: &Catalogue,
    before: &[&Fault],
    changes: &[Change],
    outcome: &Outcome,
) -> Option<(Rank, Fix)> {
    let after = Survey::new(&outcome.deployment);
    let Risks { all: risks, is_reckless: false } = risks_of_sharing(&after, changes) else { return None };
    let remains = |old: &Fault| outcome.all_faults().any(|new| new.is_error() && new.is_same(old));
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
        is_risky: !risks.is_empty(),
        loses_classes: moves.lost > 0,
        changes_server: changes.iter().any(|change| moves::reaches_server(survey, change)),
        flips_delegation: changes.iter().any(|change| matches!(change, Change::Delegate { .. })),
        adds_copy: changes.iter().any(|change| matches!(change, Change::Add { .. })),
        proposal: None,
        moved: moves.moved,
    };
    let cures = errors.len() - errors_left + accepted;
    let effect = Effect { cures, causes, risks, warnings: rank.warnings_caused, is_unfinished: outcome.is_unfinished };
    Some((rank, wording::fix(survey, catalogue, changes, effect, &moves)))
}
