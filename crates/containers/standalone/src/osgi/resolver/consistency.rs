//! `uses` constraints (Core 3.7.6): no bundle may be exposed to one package from two providers.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::space::{Space, View};
use super::{BundleId, Offer, Wire};
use crate::osgi::hash_order;
use crate::osgi::release::Release;

/// How a bundle comes to meet an export.
#[derive(Clone, Debug)]
pub(crate) struct Exposure {
    /// From the bundle outwards. Empty for its own export.
    pub(crate) chain: Vec<Wire>,
    pub(crate) export: Offer,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum ConflictKind {
    /// A host and its fragments import the package from different bundles.
    Fragment,
    Export,
    Import,
}

#[derive(Clone, Debug)]
pub(crate) struct Conflict {
    pub(crate) kind: ConflictKind,
    pub(crate) bundle: BundleId,
    pub(crate) package: String,
    /// What the bundle itself exports or imports.
    pub(crate) own: Exposure,
    /// At least one.
    pub(crate) others: Vec<Exposure>,
}

impl Conflict {
    pub(super) fn fragment_to_detach(&self, release: &Release) -> Option<BundleId> {
        let firsts = [&self.others[0], &self.own].into_iter().filter_map(|exposure| exposure.chain.first());
        let mut fragments = firsts.map(|wire| wire.need.declarer).filter(|&declarer| declarer != self.bundle);
        fragments.next().filter(|_| self.kind == ConflictKind::Fragment || release.gives_up_optional)
    }
}

/// A package that a bundle sees, and its parts.
type Visible<'a> = (&'a str, Vec<Exposure>);

/// A wire, and the position of the link before it.
type Link = (Option<usize>, Wire);

/// What a bundle meets through the `uses` of its providers.
#[derive(Default)]
struct Used<'a> {
    links: Vec<Link>,
    /// Each export with the last link that leads to it.
    by_package: FxHashMap<&'a str, Vec<(Offer, usize)>>,
}

impl Used<'_> {
    fn link(&mut self, link: Link) -> usize {
        self.links.push(link);
        self.links.len() - 1
    }

    fn exposure(&self, (export, last): (Offer, usize)) -> Exposure {
        let positions = std::iter::successors(Some(last), |&at| self.links[at].0);
        let mut chain: Vec<_> = positions.map(|at| self.links[at].1).collect();
        chain.reverse();
        Exposure { chain, export }
    }
}

/// Checks bundles under one choice of wires.
pub(super) struct Checker<'a, V> {
    view: V,
    release: &'a Release,
    spaces: FxHashMap<BundleId, Rc<Space<'a>>>,
}

impl<'a, V: View<'a>> Checker<'a, V> {
    pub(super) fn new(view: V, release: &'a Release) -> Self {
        Self { view, release, spaces: FxHashMap::default() }
    }

    fn space(&mut self, bundle: BundleId) -> Rc<Space<'a>> {
        self.spaces.entry(bundle).or_insert_with(|| Rc::new(Space::of(self.view, bundle))).clone()
    }

    /// The bundle's imports, in the order in which Felix looks at them.
    pub(super) fn imports(&mut self, bundle: BundleId) -> Vec<(&'a str, Vec<Wire>)> {
        let mut imports: Vec<_> = self.space(bundle).imported.clone().into_iter().collect();
        imports.sort_by_key(|(_, wires)| (wires[0].need.declarer != bundle, wires[0].need));
        self.sort_as_felix(&mut imports);
        imports
    }

    /// The packages of the bundles that it requires, in the same way.
    fn required(&mut self, bundle: BundleId) -> Vec<(&'a str, Vec<(Wire, Offer)>)> {
        let mut required: Vec<_> = self.space(bundle).required.clone().into_iter().collect();
        required.sort_by_key(|(_, parts)| (parts[0].0.need, parts[0].1.bundle != parts[0].0.offer.bundle, parts[0].1));
        self.sort_as_felix(&mut required);
        required
    }

    /// The separate resolver keeps packages in the order of their declaration.
    fn sort_as_felix<T>(&self, packages: &mut [(&str, T)]) {
        if !self.release.has_separate_resolver {
            hash_order::sort(packages, |(package, _)| package);
        }
    }

    pub(super) fn conflict(&mut self, bundle: BundleId) -> Option<Conflict> {
        let direct = |wire: &Wire| Exposure { chain: vec![*wire], export: wire.offer };
        let conflict =
            |kind, package: &str, own, others| Conflict { kind, bundle, package: package.into(), own, others };
        let imports = self.imports(bundle);
        for (package, wires) in &imports {
            if let Some(other) = wires.iter().find(|wire| wire.offer.bundle != wires[0].offer.bundle) {
                return Some(conflict(ConflictKind::Fragment, package, direct(&wires[0]), vec![direct(other)]));
            }
        }
        let (used, space) = (self.used(bundle, &imports), self.space(bundle));
        let own = |export| vec![Exposure { chain: Vec::new(), export }];
        let mut exports: Vec<_> = space.exported.iter().map(|(&name, offers)| (name, own(offers[0]))).collect();
        exports.sort_by_key(|(_, own)| (own[0].export.declarer != bundle, own[0].export));
        self.sort_as_felix(&mut exports);
        let imports = imports.iter().map(|(package, wires)| (*package, wires.iter().map(direct).collect()));
        let visible = self.with_required(bundle, imports.collect());
        exports.into_iter().chain(visible).find_map(|(package, mut parts)| {
            let disagrees = |(other, _): &&(Offer, usize)| !parts.iter().any(|own| self.agree(own.export, *other));
            let others = used.by_package.get(package)?.iter().filter(disagrees).map(|&other| used.exposure(other));
            let mut others: Vec<_> = others.collect();
            let own = parts.swap_remove(0);
            let kind = if own.chain.is_empty() { ConflictKind::Export } else { ConflictKind::Import };
            let first = others.first()?.export.bundle;
            // The separate resolver takes on one rival of an import at a time.
            if self.release.has_separate_resolver && kind == ConflictKind::Import {
                others.retain(|other| other.export.bundle == first);
            }
            Some(conflict(kind, package, own, others))
        })
    }

    /// Adds the packages of required bundles, which the separate resolver checks first, unless they are imported.
    fn with_required(&mut self, bundle: BundleId, imports: Vec<Visible<'a>>) -> Vec<Visible<'a>> {
        if !self.release.has_separate_resolver {
            return imports;
        }
        let exposure = |(wire, export)| Exposure { chain: vec![wire], export };
        let required = self.required(bundle).into_iter();
        let mut visible: Vec<Visible> =
            required.map(|(it, parts)| (it, parts.into_iter().map(exposure).collect())).collect();
        for import in imports {
            match visible.iter_mut().find(|(package, _)| *package == import.0) {
                Some(required) => *required = import,
                None => visible.push(import),
            }
        }
        visible
    }

    /// Follows `uses` depth first from each of the bundle's wires.
    fn used(&mut self, bundle: BundleId, imports: &[(&'a str, Vec<Wire>)]) -> Used<'a> {
        let (space, mut used, mut seen) = (self.space(bundle), Used::default(), FxHashSet::default());
        let required = self.required(bundle);
        let wires = space.generic.iter().chain(imports.iter().flat_map(|(_, wires)| wires));
        let starts = wires.map(|&wire| (wire, wire.offer)).chain(required.into_iter().flat_map(|(_, parts)| parts));
        let mut pending: Vec<_> = starts.map(|(wire, offer)| (None, offer, used.link((None, wire)))).collect();
        pending.reverse();
        while let Some((package, offer, link)) = pending.pop() {
            if let Some(package) = package {
                used.by_package.entry(package).or_default().push((offer, link));
            }
            if offer.bundle == bundle || !seen.insert(offer) {
                continue;
            }
            let first_new = pending.len();
            for source in self.sources(offer) {
                let theirs = self.space(source.bundle);
                for package in self.view.catalogue().capability(source).uses.iter().map(String::as_str) {
                    let mut onward = |wire, offer| (Some(package), offer, used.link((Some(link), wire)));
                    if let Some(offers) = theirs.exported.get(package) {
                        pending.push((Some(package), offers[0], link));
                    } else if let Some(required) = theirs.required.get(package) {
                        pending.extend(required.iter().map(|&(wire, offer)| onward(wire, offer)));
                    } else if let Some(wires) = theirs.imported.get(package) {
                        pending.extend(wires.iter().map(|&wire| onward(wire, wire.offer)));
                    }
                }
            }
            pending[first_new..].reverse();
        }
        used
    }

    /// The exports that make up a package, which is split if its exporter also gets it from bundles that it requires.
    fn sources(&mut self, offer: Offer) -> Vec<Offer> {
        let Some(package) = self.view.catalogue().capability(offer).package() else { return vec![offer] };
        let (mut sources, mut next) = (vec![offer], 0);
        while let Some(source) = sources.get(next) {
            let space = self.space(source.bundle);
            let required = space.required.get(package).into_iter().flatten().map(|(_, offer)| offer);
            for offer in space.exported.get(package).into_iter().flatten().chain(required) {
                if !sources.contains(offer) {
                    sources.push(*offer);
                }
            }
            next += 1;
        }
        sources
    }

    /// Whether one export is the other, or a part of it.
    fn agree(&mut self, first: Offer, second: Offer) -> bool {
        first.bundle == second.bundle || self.sources(first).contains(&second) || self.sources(second).contains(&first)
    }
}
