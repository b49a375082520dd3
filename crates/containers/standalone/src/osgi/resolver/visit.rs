//! The walk in which the separate resolver collects candidates. Its order shows in what it tries and in what it blames.

use rustc_hash::{FxHashMap, FxHashSet};

use super::catalogue::Declared;
use super::{BundleId, Need, Resolution};

#[derive(Default)]
pub(super) struct Visit {
    /// The unresolved bundles, depth first.
    pub(super) discovered: Vec<BundleId>,
    /// Those of which it looked at every requirement, in the order in which it was done with them.
    pub(super) finished: Vec<BundleId>,
    /// For each of the others, the requirement that it knew to be missing as soon as it got there.
    pub(super) left_at: FxHashMap<BundleId, Need>,
}

impl Visit {
    pub(super) fn from(root: BundleId, resolution: &Resolution) -> Self {
        let (catalogue, mut visit) = (&resolution.catalogue, Self::default());
        let (mut pending, mut needs_left, mut done) = (vec![root], FxHashMap::default(), FxHashSet::default());
        while let Some(id) = pending.pop() {
            if done.contains(&id) || resolution.wirings[id].is_some() {
                continue;
            }
            let needs = needs_left.entry(id).or_insert_with(|| {
                visit.discovered.push(id);
                catalogue.needs(id, id)
            });
            let Some(need) = needs.next() else {
                done.insert(id);
                visit.finished.push(id);
                pending.extend(catalogue.fragments_of[id].iter().chain(&catalogue.hosts_of[id]));
                continue;
            };
            let may_provide = |&&(declarer, index): &&Declared| match resolution.wirings[declarer] {
                Some(_) => resolution.offers((declarer, index)).next().is_some(),
                None => !visit.left_at.contains_key(&declarer),
            };
            let providers: Vec<_> = catalogue.matches(need).iter().filter(may_provide).map(|it| it.0).collect();
            if providers.is_empty() && !catalogue.requirement(need).is_optional {
                done.insert(id);
                visit.left_at.insert(id, need);
            }
            pending.push(id);
            pending.extend(providers.into_iter().rev().filter(|&provider| provider != id));
        }
        visit
    }
}
