//! The packages that a bundle sees, and from whom.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::{BundleId, Catalogue, Offer, Wire};
use crate::osgi::manifest::BUNDLE;

/// Wires that are final, or that are being tried.
pub(super) trait View<'a>: Copy {
    fn catalogue(self) -> &'a Catalogue;
    fn fragments(self, bundle: BundleId) -> Vec<BundleId>;
    fn wires(self, bundle: BundleId) -> Vec<Wire>;

    /// What a bundle and its fragments declare as exports, substituted or not.
    fn declared_exports(self, bundle: BundleId) -> Vec<(&'a str, Offer)> {
        let (catalogue, declarers) = (self.catalogue(), [bundle].into_iter().chain(self.fragments(bundle)));
        let offers = declarers.flat_map(|declarer| catalogue.offers(bundle, declarer));
        offers.filter_map(|offer| Some((catalogue.capability(offer).package()?, offer))).collect()
    }
}

#[derive(Default)]
pub(crate) struct Space<'a> {
    /// Without those that it also imports. A package may be exported more than once.
    pub(crate) exported: BTreeMap<&'a str, Vec<Offer>>,
    /// A host and its fragments may import the same package.
    pub(crate) imported: BTreeMap<&'a str, Vec<Wire>>,
    /// For each package of a required bundle: the wire to that bundle, and the export, which may be a re-export.
    pub(crate) required: BTreeMap<&'a str, Vec<(Wire, Offer)>>,
    /// The wires of other namespaces.
    pub(super) generic: Vec<Wire>,
}

impl<'a> Space<'a> {
    pub(super) fn of(view: impl View<'a>, bundle: BundleId) -> Self {
        let (catalogue, mut space) = (view.catalogue(), Self::default());
        for wire in view.wires(bundle) {
            let capability = catalogue.capability(wire.offer);
            match capability.package() {
                Some(package) => space.imported.entry(package).or_default().push(wire),
                None if capability.namespace == BUNDLE => space.require(view, wire),
                None => space.generic.push(wire),
            }
        }
        for (package, offer) in view.declared_exports(bundle) {
            if !space.imported.contains_key(package) {
                space.exported.entry(package).or_default().push(offer);
            }
        }
        space
    }

    /// Core 3.13.1: a required bundle gives its exports, and those of the bundles that it re-exports.
    fn require(&mut self, view: impl View<'a>, wire: Wire) {
        let (mut pending, mut seen) = (vec![wire.offer.bundle], FxHashSet::default());
        while let Some(provider) = pending.pop() {
            if seen.insert(provider) {
                for (package, offer) in view.declared_exports(provider) {
                    self.required.entry(package).or_default().push((wire, offer));
                }
                let onward =
                    view.wires(provider).into_iter().filter(|it| view.catalogue().requirement(it.need).reexports);
                pending.extend(onward.rev().map(|it| it.offer.bundle));
            }
        }
    }
}
