//! A bundle that imports what it exports may give its own copy up (Core 3.6.6), while others are being wired to it.
//!
//! Felix 4 overlooks that. The separate resolver settles it at the start of each trial.

use rustc_hash::{FxHashMap, FxHashSet};

use super::agenda::Choice;
use super::search::Trial;
use super::space::View;
use super::visit::Visit;
use super::{BundleId, Need, Offer};

/// An export of an unresolved bundle whose own import of the package could lead to another bundle.
struct Substitutable {
    export: Offer,
    import: Need,
    /// The requirements that it could meet.
    dependents: Vec<Need>,
}

#[derive(Default)]
pub(super) struct Substitutions {
    all: Vec<Substitutable>,
    position_of: FxHashMap<Offer, usize>,
}

impl Substitutions {
    pub(super) fn among(trial: Trial, root: BundleId) -> Self {
        let (candidates, catalogue) = (trial.candidates, trial.catalogue());
        let Visit { discovered, finished, .. } = Visit::from(root, candidates.resolution);
        let takes_part = |&id: &BundleId| candidates.is_viable(id) && !catalogue.is_fragment(id);
        let mut this = Self::default();
        for bundle in discovered.into_iter().filter(takes_part) {
            let exports = trial.declared_exports(bundle);
            let leads_away = |&need: &Need| candidates.of(need).iter().any(|offer| offer.bundle != bundle);
            for import in candidates.needs(bundle).into_iter().filter(leads_away) {
                let package = catalogue.capability(candidates.of(import)[0]).package();
                for &(_, export) in exports.iter().filter(|(name, _)| Some(*name) == package) {
                    this.position_of.insert(export, this.all.len());
                    this.all.push(Substitutable { export, import, dependents: Vec::new() });
                }
            }
        }
        for need in finished.into_iter().filter(takes_part).flat_map(|bundle| candidates.needs(bundle)) {
            for &position in candidates.of(need).iter().filter_map(|offer| this.position_of.get(offer)) {
                this.all[position].dependents.push(need);
            }
        }
        this
    }

    /// Whether `import` keeps its bundle's own export, which some requirement cannot do without.
    pub(super) fn pin(&self, import: Need, trial: Trial) -> bool {
        let current = trial.remaining(import).first().and_then(|offer| self.position_of.get(offer));
        let own = current.map(|&position| &self.all[position]).filter(|it| it.import == import);
        own.is_some_and(|own| own.dependents.iter().any(|&need| trial.remaining(need) == [own.export]))
    }

    /// Moves each requirement in `trial`'s choice past the exports that are given up.
    ///
    /// Each import that is not yet in `varied` gives an alternative in which it has its next candidate.
    pub(super) fn settle(&self, trial: Trial, varied: &mut FxHashSet<Need>) -> Settled {
        let given_up = self.given_up(trial);
        let mut settled = Settled { choice: trial.choice.clone(), alternatives: Vec::new(), stranded: None };
        for Substitutable { import, dependents, .. } in &self.all {
            let so_far = Trial { choice: &settled.choice, ..trial };
            if so_far.remaining(*import).len() > 1 && varied.insert(*import) {
                settled.alternatives.extend(so_far.advanced(*import));
            }
            for &need in dependents {
                let remaining = &trial.candidates.of(need)[settled.choice.passed_over(need)..];
                let lost = remaining.iter().take_while(|offer| given_up.contains(offer)).count();
                (0..lost).for_each(|_| settled.choice.skip(need));
                if lost == remaining.len() && !trial.catalogue().requirement(need).is_optional {
                    settled.stranded = Some(need);
                    return settled;
                }
            }
        }
        settled
    }

    /// An export is given up if its bundle's import meets an export that stays before it meets its own.
    fn given_up(&self, trial: Trial) -> FxHashSet<Offer> {
        // One that is still being decided stays, which breaks a cycle.
        let (mut met, mut given_up) = (FxHashSet::default(), FxHashSet::default());
        for first in &self.all {
            let mut deciding = Vec::from_iter(met.insert(first.export).then_some(first));
            while let Some(&Substitutable { export, import, .. }) = deciding.last().copied() {
                let mut others = trial.remaining(import).iter().take_while(|offer| offer.bundle != export.bundle);
                let best = others.find(|offer| !given_up.contains(*offer));
                match best.and_then(|offer| self.position_of.get(offer)).map(|&position| &self.all[position]) {
                    Some(undecided) if met.insert(undecided.export) => deciding.push(undecided),
                    _ => {
                        given_up.extend(best.map(|_| export));
                        deciding.pop();
                    }
                }
            }
        }
        given_up
    }
}

pub(super) struct Settled {
    pub(super) choice: Choice,
    pub(super) alternatives: Vec<Choice>,
    /// A mandatory requirement that has no candidate left.
    pub(super) stranded: Option<Need>,
}
