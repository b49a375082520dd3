//! The unresolved bundles that may take part in resolving one, and the candidates for each of their requirements.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};

use super::visit::Visit;
use super::{BundleId, Need, Offer, Resolution};
use crate::osgi::release::Release;

/// How far a missing requirement is traced through the bundles that could have met it.
const LONGEST_CHAIN: usize = 16;

pub(super) struct Candidates<'a> {
    pub(super) resolution: &'a Resolution,
    /// Everything that the root can reach, in the order of discovery.
    members: Vec<BundleId>,
    /// The members whose mandatory requirements can all be met, `uses` aside.
    viable: FxHashSet<BundleId>,
    attached: FxHashMap<BundleId, Vec<BundleId>>,
    by_need: FxHashMap<Need, Vec<Offer>>,
}

impl<'a> Candidates<'a> {
    pub(super) fn around(resolution: &'a Resolution, root: BundleId, detached: &[BundleId]) -> Self {
        let catalogue = &resolution.catalogue;
        let (mut members, mut next) = (vec![root], 0);
        let mut seen: FxHashSet<_> = detached.iter().copied().chain([root]).collect();
        while let Some(&id) = members.get(next) {
            let providers = catalogue.needs(id, id).flat_map(|need| catalogue.matches(need)).map(|(id, _)| id);
            let reached = providers.chain(&catalogue.hosts_of[id]).chain(&catalogue.fragments_of[id]);
            members.extend(reached.filter(|&&id| resolution.wirings[id].is_none() && seen.insert(id)));
            next += 1;
        }
        let (viable, attached, by_need) = Default::default();
        let mut candidates = Self { resolution, members, viable, attached, by_need };
        candidates.settle(&[]);
        for &bundle in candidates.viable.iter().filter(|&&id| !catalogue.is_fragment(id)) {
            for need in candidates.needs(bundle) {
                let mut offers: Vec<_> = candidates.offers(need).collect();
                // Core 3.8: what is resolved already is preferred to any higher version.
                let preference = |&it: &Offer| {
                    (resolution.wirings[it.bundle].is_none(), Reverse(catalogue.capability(it).rank()), it.bundle)
                };
                offers.sort_by_key(preference);
                candidates.by_need.insert(need, offers);
            }
        }
        candidates
    }

    /// Strikes out members until the rest can meet each other's needs. Those that are `assumed` stay.
    fn settle(&mut self, assumed: &[BundleId]) {
        let catalogue = &self.resolution.catalogue;
        self.viable = self.members.iter().copied().collect();
        let hosts: Vec<_> = self.members.iter().copied().filter(|&id| !catalogue.fragments_of[id].is_empty()).collect();
        loop {
            // Which version of a fragment attaches is decided only among those that can.
            self.attached = hosts.iter().map(|&host| (host, catalogue.fragments_of[host].clone())).collect();
            while self.strike_out(assumed, |candidates, id| candidates.first_unmet(id).is_some()) {}
            self.attached = hosts.iter().map(|&host| (host, self.best_fragments(host))).collect();
            let is_passed_over = |candidates: &Self, id: BundleId| {
                let takes_it =
                    |&host: &BundleId| candidates.is_viable(host) && candidates.fragments(host).contains(&id);
                catalogue.is_fragment(id) && !catalogue.hosts_of[id].iter().any(takes_it)
            };
            if !self.strike_out(assumed, is_passed_over) {
                return;
            }
        }
    }

    /// One pass, from the farthest member inwards. Says whether any was struck out.
    fn strike_out(&mut self, assumed: &[BundleId], fails: impl Fn(&Self, BundleId) -> bool) -> bool {
        let before = self.viable.len();
        for index in (0..self.members.len()).rev() {
            let id = self.members[index];
            if self.is_viable(id) && !assumed.contains(&id) && fails(self, id) {
                self.viable.remove(&id);
            }
        }
        self.viable.len() < before
    }

    /// Of the fragments that share a name, the highest version attaches (Core 3.14.1).
    fn best_fragments(&self, host: BundleId) -> Vec<BundleId> {
        let catalogue = &self.resolution.catalogue;
        let mut fragments: Vec<_> =
            catalogue.fragments_of[host].iter().copied().filter(|&id| self.is_viable(id)).collect();
        fragments.sort_by_key(|&id| (&catalogue.bundles[id].symbolic_name, Reverse(&catalogue.bundles[id].version)));
        fragments.dedup_by_key(|id| &catalogue.bundles[*id].symbolic_name);
        fragments.sort_unstable();
        fragments
    }

    fn first_unmet(&self, id: BundleId) -> Option<Need> {
        let catalogue = &self.resolution.catalogue;
        let is_met = |need| {
            catalogue.requirement(need).is_optional
                || catalogue.matches(need).iter().any(|&(declarer, _)| declarer == id)
                || self.offers(need).next().is_some()
        };
        catalogue.needs(id, id).find(|&need| !is_met(need))
    }

    fn offers(&self, need: Need) -> impl Iterator<Item = Offer> {
        let catalogue = &self.resolution.catalogue;
        catalogue.matches(need).iter().flat_map(move |&(declarer, index)| {
            let hosts =
                catalogue.hosts_of[declarer].iter().filter(move |&&host| self.fragments(host).contains(&declarer));
            let bundles = hosts.copied().chain((!catalogue.is_fragment(declarer)).then_some(declarer));
            let unresolved = bundles.filter(move |&bundle| self.is_viable(bundle) && self.is_viable(declarer));
            let unresolved = unresolved.map(move |bundle| Offer { bundle, declarer, index });
            self.resolution.offers((declarer, index)).chain(unresolved)
        })
    }

    pub(super) fn is_viable(&self, id: BundleId) -> bool {
        self.viable.contains(&id)
    }

    pub(super) fn fragments(&self, host: BundleId) -> &[BundleId] {
        self.attached.get(&host).map_or(&[], Vec::as_slice)
    }

    /// The requirements of an unresolved bundle and of the fragments that would attach to it.
    pub(super) fn needs(&self, bundle: BundleId) -> Vec<Need> {
        let declarers = [bundle].into_iter().chain(self.fragments(bundle).iter().copied());
        declarers.flat_map(|declarer| self.resolution.catalogue.needs(bundle, declarer)).collect()
    }

    /// The best first. There are none for a bundle that is resolved.
    pub(super) fn of(&self, need: Need) -> &[Offer] {
        self.by_need.get(&need).map_or(&[], Vec::as_slice)
    }

    /// Why `root` is not viable. Each bundle of the chain is assumed to be, so that a cycle is not blamed on itself.
    pub(super) fn missing(mut self, root: BundleId, release: &Release) -> Vec<Need> {
        let left_at = if release.has_separate_resolver {
            Visit::from(root, self.resolution).left_at
        } else {
            FxHashMap::default()
        };
        let (mut chain, mut assumed, mut next) = (Vec::new(), Vec::new(), Some(root));
        while let Some(id) = next.filter(|_| chain.len() < LONGEST_CHAIN) {
            assumed.push(id);
            self.settle(&assumed);
            let Some(need) = left_at.get(&id).copied().or_else(|| self.first_unmet(id)) else { break };
            chain.push(need);
            let mut candidates = self.resolution.catalogue.matches(need).iter().map(|&(declarer, _)| declarer);
            next = candidates.find(|id| !self.is_viable(*id) && self.members.contains(id));
        }
        chain
    }
}
