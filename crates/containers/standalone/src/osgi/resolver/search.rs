//! Backtracking over providers, in the order of Felix, which decides which of several solutions is found.

use std::collections::{BTreeMap, VecDeque};

use rustc_hash::FxHashMap;

use super::candidates::Candidates;
use super::consistency::Checker;
use super::space::View;
use super::{BundleId, Catalogue, Conflict, ConflictKind, Need, Wire, Wiring};
use crate::osgi::release::Release;

/// How many failed combinations of providers are tried for one bundle.
pub(crate) const TRIALS_PER_BUNDLE: usize = 5_000;

pub(super) enum Outcome {
    Consistent(Vec<(BundleId, Wiring)>),
    /// The limit was reached. These are the first choices.
    CutShort(Vec<(BundleId, Wiring)>),
    /// With the conflict of the last combination.
    Inconsistent(Box<Conflict>),
}

/// For each requirement, how many of its candidates are passed over.
type Choice = BTreeMap<Need, usize>;

#[derive(Clone, Copy)]
struct Trial<'a, 'c> {
    candidates: &'a Candidates<'a>,
    release: &'a Release,
    choice: &'c Choice,
}

/// The combinations still to try. Those that change what a provider uses come before those that change an import.
#[derive(Default)]
struct Permutations {
    uses: VecDeque<Choice>,
    imports: VecDeque<Choice>,
}

pub(super) fn run<'a>(
    candidates: &'a Candidates<'a>,
    root: BundleId,
    release: &'a Release,
    trials_left: &mut usize,
) -> Outcome {
    let (mut permutations, mut choice) = (Permutations::default(), Choice::new());
    for _ in 0..TRIALS_PER_BUNDLE {
        let trial = Trial { candidates, release, choice: &choice };
        let Some((conflict, path)) = trial.first_conflict(root) else {
            return Outcome::Consistent(trial.wirings(root));
        };
        trial.propose(&conflict, &path, &mut permutations);
        match permutations.uses.pop_front().or_else(|| permutations.imports.pop_front()) {
            None => return Outcome::Inconsistent(Box::new(conflict)),
            Some(_) if *trials_left == 0 => break,
            Some(next) => (choice, *trials_left) = (next, *trials_left - 1),
        }
    }
    Outcome::CutShort(Trial { candidates, release, choice: &Choice::new() }.wirings(root))
}

impl Trial<'_, '_> {
    fn is_resolved(self, bundle: BundleId) -> bool {
        self.candidates.resolution.wirings[bundle].is_some()
    }

    /// The first conflict in `root` or in a bundle that it imports from, and the imports that lead back to `root`.
    fn first_conflict(self, root: BundleId) -> Option<(Conflict, Vec<Need>)> {
        let (mut checker, mut reached_by) = (Checker::new(self), FxHashMap::<BundleId, Option<Need>>::default());
        let mut pending = vec![(root, None)];
        while let Some((bundle, import)) = pending.pop() {
            if self.is_resolved(bundle) || reached_by.contains_key(&bundle) {
                continue;
            }
            reached_by.insert(bundle, import);
            if let Some(conflict) = checker.conflict(bundle) {
                return Some((conflict, std::iter::successors(import, |need| reached_by[&need.bundle]).collect()));
            }
            let wires = checker.imports(bundle).into_iter().flat_map(|(_, wires)| wires);
            pending.extend(wires.rev().map(|wire| (wire.offer.bundle, Some(wire.need))));
        }
        None
    }

    fn propose(self, conflict: &Conflict, path: &[Need], permutations: &mut Permutations) {
        let before = permutations.uses.len() + permutations.imports.len();
        let own = conflict.own.chain.first().map(|wire| wire.need);
        if conflict.kind == ConflictKind::Fragment {
            let needs = [conflict.others[0].chain[0].need].into_iter().chain(own);
            permutations.imports.extend(needs.filter_map(|need| self.advanced(&[need])));
        } else {
            // In each chain the farthest requirement that has another candidate takes it.
            let mut changed = Vec::new();
            for exposure in &conflict.others {
                let needs = exposure.chain.iter().rev().map(|wire| wire.need);
                let farthest = needs.take_while(|need| !changed.contains(need)).find(|&need| self.can_advance(need));
                changed.extend(farthest);
            }
            permutations.uses.extend(self.advanced(&changed));
            let is_planned =
                |need| permutations.imports.iter().any(|planned| planned.get(need) != self.choice.get(need));
            let own = own.as_ref().filter(|&need| !changed.contains(need) && !is_planned(need));
            permutations.imports.extend(own.and_then(|&need| self.advanced(&[need])));
        }
        if permutations.uses.len() + permutations.imports.len() == before {
            permutations.imports.extend(path.iter().find_map(|&need| self.advanced(&[need])));
        }
    }

    fn passed_over(self, need: Need) -> usize {
        self.choice.get(&need).copied().unwrap_or(0)
    }

    fn can_advance(self, need: Need) -> bool {
        let may_be_unwired = self.release.gives_up_optional && self.catalogue().requirement(need).is_optional;
        self.passed_over(need) + usize::from(!may_be_unwired) < self.candidates.of(need).len()
    }

    /// This choice with the next candidate for each of `needs`, if they have one.
    fn advanced(self, needs: &[Need]) -> Option<Choice> {
        (!needs.is_empty() && needs.iter().all(|&need| self.can_advance(need))).then(|| {
            let mut choice = self.choice.clone();
            needs.iter().for_each(|&need| *choice.entry(need).or_default() += 1);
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
        let wire = |need| Some(Wire { need, offer: *self.candidates.of(need).get(self.passed_over(need))? });
        self.candidates.needs(bundle).into_iter().filter_map(wire).collect()
    }
}
