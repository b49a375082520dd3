//! Backtracking over providers, until every `uses` constraint holds.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::agenda::{Agenda, Choice};
use super::candidates::Candidates;
use super::consistency::Checker;
use super::space::View;
use super::substitution::Substitutions;
use super::{BundleId, Catalogue, Conflict, Need, Obstacle, Offer, Wire, Wiring};
use crate::osgi::release::Release;

/// How many failed combinations of providers are tried for one bundle.
pub(crate) const TRIALS_PER_BUNDLE: usize = 5_000;

pub(super) enum Outcome {
    Consistent(Vec<(BundleId, Wiring)>),
    /// The limit was reached. These are the first choices.
    CutShort(Vec<(BundleId, Wiring)>),
    /// With what stopped the last combination.
    Inconsistent(Obstacle),
}

#[derive(Clone, Copy)]
pub(super) struct Trial<'a, 'c> {
    pub(super) candidates: &'a Candidates<'a>,
    pub(super) release: &'a Release,
    pub(super) substitutions: &'c Substitutions,
    pub(super) choice: &'c Choice,
}

pub(super) fn run<'a>(
    candidates: &'a Candidates<'a>,
    root: BundleId,
    release: &'a Release,
    trials_left: &mut usize,
) -> Outcome {
    let first = Trial { candidates, release, substitutions: &Substitutions::default(), choice: &Choice::default() };
    let substitutions =
        &if release.has_separate_resolver { Substitutions::among(first, root) } else { Default::default() };
    let (mut agenda, mut varied, mut choice) = (Agenda::default(), FxHashSet::default(), Choice::default());
    for _ in 0..TRIALS_PER_BUNDLE {
        let settled = substitutions.settle(Trial { substitutions, choice: &choice, ..first }, &mut varied);
        agenda.add_substitutions(settled.alternatives);
        let trial = Trial { substitutions, choice: &settled.choice, ..first };
        let obstacle = if let Some(need) = settled.stranded {
            Obstacle::Stranded(need)
        } else if let Some((conflict, path)) = trial.first_conflict(root) {
            agenda.add_ways_around(&conflict, &path, trial);
            Obstacle::Conflict(Box::new(conflict))
        } else {
            return Outcome::Consistent(trial.wirings(root));
        };
        match agenda.next_after(trial) {
            None => return Outcome::Inconsistent(obstacle),
            Some(_) if *trials_left == 0 => break,
            Some(next) => (choice, *trials_left) = (next, *trials_left - 1),
        }
    }
    Outcome::CutShort(first.wirings(root))
}

impl<'a> Trial<'a, '_> {
    fn is_resolved(self, bundle: BundleId) -> bool {
        self.candidates.resolution.wirings[bundle].is_some()
    }

    /// The first conflict in `root` or in a bundle that it depends on, and the requirements that lead back to `root`.
    fn first_conflict(self, root: BundleId) -> Option<(Conflict, Vec<Need>)> {
        let mut checker = Checker::new(self, self.release);
        let mut reached_by = FxHashMap::<BundleId, Option<Need>>::default();
        let mut pending = vec![(root, None)];
        while let Some((bundle, import)) = pending.pop() {
            if self.is_resolved(bundle) || reached_by.contains_key(&bundle) {
                continue;
            }
            reached_by.insert(bundle, import);
            if let Some(conflict) = checker.conflict(bundle) {
                return Some((conflict, std::iter::successors(import, |need| reached_by[&need.bundle]).collect()));
            }
            let wires = match self.release.has_separate_resolver {
                true => self.wires(bundle),
                false => checker.imports(bundle).into_iter().flat_map(|(_, wires)| wires).collect(),
            };
            pending.extend(wires.iter().rev().map(|wire| (wire.offer.bundle, Some(wire.need))));
        }
        None
    }

    /// The candidate that is chosen, and those after it.
    pub(super) fn remaining(self, need: Need) -> &'a [Offer] {
        &self.candidates.of(need)[self.choice.passed_over(need)..]
    }

    pub(super) fn can_advance(self, need: Need) -> bool {
        let may_be_unwired = self.release.gives_up_optional && self.catalogue().requirement(need).is_optional;
        self.remaining(need).len() > usize::from(!may_be_unwired) && !self.substitutions.pin(need, self)
    }

    /// This choice with the next candidate for `need`, if it has one.
    pub(super) fn advanced(self, need: Need) -> Option<Choice> {
        self.can_advance(need).then(|| {
            let mut choice = self.choice.clone();
            choice.give_up(need);
            choice
        })
    }

    /// The wirings of `root` and of the unresolved bundles that it depends on.
    fn wirings(self, root: BundleId) -> Vec<(BundleId, Wiring)> {
        let (mut wirings, mut pending) = (BTreeMap::new(), vec![root]);
        while let Some(bundle) = pending.pop() {
            if !self.is_resolved(bundle) && !wirings.contains_key(&bundle) {
                let mut wires = self.wires(bundle);
                wires.retain(|wire| wire.offer.bundle != bundle);
                pending.extend(wires.iter().map(|wire| wire.offer.bundle));
                let packages = wires.iter().filter_map(|wire| self.catalogue().capability(wire.offer).package());
                let imported = packages.map(str::to_owned).collect();
                wirings.insert(bundle, Wiring { fragments: self.fragments(bundle), wires, imported });
            }
        }
        wirings.into_iter().collect()
    }
}

impl<'a> View<'a> for Trial<'a, '_> {
    fn catalogue(self) -> &'a Catalogue {
        &self.candidates.resolution.catalogue
    }

    fn fragments(self, bundle: BundleId) -> Vec<BundleId> {
        match self.is_resolved(bundle) {
            true => self.candidates.resolution.fragments(bundle),
            false => self.candidates.fragments(bundle).to_vec(),
        }
    }

    fn wires(self, bundle: BundleId) -> Vec<Wire> {
        if self.is_resolved(bundle) {
            return self.candidates.resolution.wires(bundle);
        }
        let wire = |need| Some(Wire { need, offer: *self.remaining(need).first()? });
        self.candidates.needs(bundle).into_iter().filter_map(wire).collect()
    }
}
