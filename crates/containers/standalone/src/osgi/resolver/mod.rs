//! Wires requirements to capabilities, one bundle after another, as starting them in order does (Core 3.8).

mod agenda;
mod candidates;
mod catalogue;
mod consistency;
mod search;
mod space;
mod substitution;
mod visit;

use std::collections::BTreeSet;

use self::candidates::Candidates;
pub(crate) use self::catalogue::Catalogue;
pub(crate) use self::consistency::{Conflict, ConflictKind, Exposure};
use self::search::Outcome;
pub(crate) use self::search::TRIALS_PER_BUNDLE;
use self::space::{Space, View};
use crate::osgi::manifest::PACKAGE;
use crate::osgi::release::Release;

/// A position in the [`Catalogue`], which is also Felix's id of the bundle.
pub(crate) type BundleId = usize;
pub(crate) const SYSTEM_BUNDLE: BundleId = 0;

/// How many failed combinations of providers are tried for all bundles together.
const TRIALS_IN_ALL: usize = 50_000;

/// A requirement of `bundle`, which `declarer` (itself or one of its fragments) has at `index`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub(crate) struct Need {
    pub(crate) bundle: BundleId,
    pub(crate) declarer: BundleId,
    index: usize,
}

/// A capability of `bundle`, which `declarer` (itself or one of its fragments) has at `index`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub(crate) struct Offer {
    pub(crate) bundle: BundleId,
    pub(crate) declarer: BundleId,
    pub(crate) index: usize,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Wire {
    pub(crate) need: Need,
    pub(crate) offer: Offer,
}

/// A resolved bundle.
#[derive(Clone, Default, Debug)]
pub(crate) struct Wiring {
    pub(crate) fragments: Vec<BundleId>,
    /// A bundle has no wire to itself.
    pub(crate) wires: Vec<Wire>,
    /// The packages that it imports from another bundle, and so does not export (Core 3.6.6).
    imported: BTreeSet<String>,
}

#[derive(Clone, Debug)]
pub(crate) enum Obstacle {
    /// A requirement that nothing meets, then that of its best candidate, and so on.
    Missing(Vec<Need>),
    Conflict(Box<Conflict>),
    /// A requirement whose candidates all import the package from a bundle that does not meet it.
    Stranded(Need),
    /// Another version of this singleton is chosen.
    Singleton(BundleId),
}

#[derive(Debug)]
pub(crate) struct Resolution {
    pub(crate) catalogue: Catalogue,
    /// `None` for a fragment, and for a bundle that does not resolve.
    pub(crate) wirings: Vec<Option<Wiring>>,
    /// What stopped each bundle or fragment when it was tried.
    pub(crate) obstacles: Vec<Option<Obstacle>>,
    /// The bundles for which the search was cut short. They have their first choices.
    pub(crate) undecided: Vec<BundleId>,
}

impl Resolution {
    pub(crate) fn of(catalogue: Catalogue, release: &Release) -> Self {
        let count = catalogue.bundles.len();
        let mut this = Self { catalogue, wirings: vec![None; count], obstacles: vec![None; count], undecided: vec![] };
        let extensions = this.catalogue.fragments_of[SYSTEM_BUNDLE].clone();
        this.wirings[SYSTEM_BUNDLE] = Some(Wiring { fragments: extensions, ..Wiring::default() });
        let mut trials_left = TRIALS_IN_ALL;
        for id in 0..count {
            if let Some(&winner) = this.catalogue.rivals.get(&id) {
                this.obstacles[id] = Some(Obstacle::Singleton(winner));
            } else if this.wirings[id].is_none() && !this.catalogue.is_fragment(id) {
                this.obstacles[id] = this.resolve(id, release, &mut trials_left).err();
            }
        }
        for id in 0..count {
            if this.catalogue.is_fragment(id) && this.obstacles[id].is_none() && this.hosts(id).next().is_none() {
                let missing = Candidates::around(&this, id, &[]).missing(id, release);
                this.obstacles[id] = (!missing.is_empty()).then_some(Obstacle::Missing(missing));
            }
        }
        this
    }

    fn resolve(&mut self, root: BundleId, release: &Release, trials_left: &mut usize) -> Result<(), Obstacle> {
        let mut detached = Vec::new();
        loop {
            let candidates = Candidates::around(self, root, &detached);
            if !candidates.is_viable(root) {
                return Err(Obstacle::Missing(candidates.missing(root, release)));
            }
            let (wirings, is_decided) = match search::run(&candidates, root, release, trials_left) {
                Outcome::Consistent(wirings) => (wirings, true),
                Outcome::CutShort(wirings) => (wirings, false),
                Outcome::Inconsistent(Obstacle::Conflict(conflict)) => {
                    let Some(fragment) = conflict.fragment_to_detach(release) else {
                        return Err(Obstacle::Conflict(conflict));
                    };
                    detached.push(fragment);
                    self.obstacles[fragment] = Some(Obstacle::Conflict(conflict));
                    continue;
                }
                Outcome::Inconsistent(obstacle) => return Err(obstacle),
            };
            self.undecided.extend((!is_decided).then_some(root));
            wirings.into_iter().for_each(|(id, wiring)| self.wirings[id] = Some(wiring));
            return Ok(());
        }
    }

    /// The resolved bundles to which a fragment is attached.
    pub(crate) fn hosts(&self, fragment: BundleId) -> impl Iterator<Item = BundleId> {
        let has_it =
            move |&host: &BundleId| self.wirings[host].as_ref().is_some_and(|it| it.fragments.contains(&fragment));
        self.catalogue.hosts_of[fragment].iter().copied().filter(has_it)
    }

    pub(crate) fn is_resolved(&self, id: BundleId) -> bool {
        self.wirings[id].is_some() || self.hosts(id).next().is_some()
    }

    /// Whether it was resolved when its turn came.
    pub(crate) fn is_started(&self, id: BundleId) -> bool {
        self.wirings[id].is_some() && self.obstacles[id].is_none()
    }

    /// The resolved bundles that offer a declared capability: its own, or the hosts of its fragment.
    pub(crate) fn offers(&self, (declarer, index): catalogue::Declared) -> impl Iterator<Item = Offer> {
        let bundles = self.hosts(declarer).chain([declarer]).filter(|&id| self.wirings[id].is_some());
        bundles.map(move |bundle| Offer { bundle, declarer, index }).filter(|&offer| !self.is_substituted(offer))
    }

    pub(crate) fn is_substituted(&self, offer: Offer) -> bool {
        let (package, wiring) = (self.catalogue.capability(offer).package(), &self.wirings[offer.bundle]);
        package.zip(wiring.as_ref()).is_some_and(|(package, wiring)| wiring.imported.contains(package))
    }

    /// The export that a dynamic import of `package` finds (Core 3.9.2). Only the first clause that fits counts.
    pub(crate) fn dynamic_import(&self, bundle: BundleId, package: &str) -> Option<Offer> {
        let declarers = [bundle].into_iter().chain(self.wirings[bundle].as_ref()?.fragments.iter().copied());
        declarers.flat_map(|id| &self.catalogue.bundles[id].dynamic_imports).find_map(|requirement| {
            let mut offers = self.catalogue.named(PACKAGE, package).flat_map(|declared| self.offers(declared));
            offers.find(|&offer| requirement.accepts(self.catalogue.capability(offer)))
        })
    }

    /// The packages that a resolved bundle sees.
    pub(crate) fn space(&self, bundle: BundleId) -> Space<'_> {
        Space::of(self, bundle)
    }
}

impl<'a> View<'a> for &'a Resolution {
    fn catalogue(self) -> &'a Catalogue {
        &self.catalogue
    }

    fn fragments(self, bundle: BundleId) -> Vec<BundleId> {
        self.wirings[bundle].as_ref().map(|wiring| wiring.fragments.clone()).unwrap_or_default()
    }

    fn wires(self, bundle: BundleId) -> Vec<Wire> {
        self.wirings[bundle].as_ref().map(|wiring| wiring.wires.clone()).unwrap_or_default()
    }
}
