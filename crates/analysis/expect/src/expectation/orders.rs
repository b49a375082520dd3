//! The other orders in which a disk could list the jars, as far as they give other classes.

use std::collections::BTreeMap;

use deployment::{Change, Container, Deployment};
use loader::{Loader, Name, Source, Vm};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

/// Up to this many rival jars, every order of them is tried. Beyond, each is tried in the first place.
const MOST_PERMUTED: usize = 4;

pub(super) struct Orders {
    /// Each jar that a disk may list before a rival, with the classes in which they differ.
    rivals: Vec<(Source, FxHashSet<Name>)>,
    /// The rivals that come first, by their indices, and the deployment in that order.
    others: Vec<(Vec<usize>, Deployment)>,
}

impl Orders {
    pub(super) fn of(container: &dyn Container, deployment: &Deployment) -> Self {
        let mut rivals = BTreeMap::new();
        for (source, classes) in deployment.world.loaders().flat_map(|(_, loader)| rivals_in(loader)) {
            // Several loaders may have one jar.
            let (_, known) = rivals.entry(source.location()).or_insert_with(|| (source.clone(), FxHashSet::default()));
            known.extend(classes);
        }
        let rivals: Vec<_> = rivals.into_values().collect();
        let mut others = Vec::new();
        for order in orders_to_try(rivals.len()) {
            // Each change puts a jar before all others, so the first jar's comes last.
            let search_first = |&index: &usize| Change::SearchFirst(rivals[index].0.location().clone());
            let changes: Vec<_> = order.iter().rev().map(search_first).collect();
            // A container that cannot reorder its jars has no other order.
            if let Ok(deployment) = container.deploy_loaders(&changes) {
                others.push((order, deployment));
            }
        }
        Self { rivals, others }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.others.is_empty()
    }

    /// The orders that may change what came of an operation on `class`, each with the jar that it puts first. A failure
    /// may lie in a class that never got into `vm`, so then all of them may.
    pub(super) fn that_bear_on(&self, vm: &Vm, class: Name, failed: bool) -> Vec<(&Source, &Deployment)> {
        let used = || vm.classes().map(|id| vm.class(id).name()).chain([class]);
        let bears = |&index: &usize| failed || used().any(|name| self.rivals[index].1.contains(&name));
        let bearing: Vec<_> = (0..self.rivals.len()).filter(bears).collect();
        let first = |order: &[usize]| order.iter().find(|index| bearing.contains(index)).map(|&it| &self.rivals[it].0);
        self.others.iter().filter_map(|(order, deployment)| Some((first(order)?, deployment))).collect()
    }
}

/// Every permutation of `0..count` or, if there are too many, each index alone.
fn orders_to_try(count: usize) -> Vec<Vec<usize>> {
    let length = if count <= MOST_PERMUTED { count } else { 1 };
    let mut orders: Vec<_> = (0..count).map(|first| vec![first]).collect();
    for _ in 1..length {
        let mut longer = Vec::new();
        for order in &orders {
            for next in (0..count).filter(|next| !order.contains(next)) {
                longer.push([&order[..], &[next]].concat());
            }
        }
        orders = longer;
    }
    orders
}

/// The loader's jars that a disk may list before another with a different copy of a class, each with those classes.
fn rivals_in(loader: &Loader) -> Vec<(&Source, Vec<Name>)> {
    let runs = loader.unordered.iter().map(|run| &loader.sources()[run.sources.clone()]);
    let with_widest_run = |source| Some((runs.clone().rfind(|run| run.contains(source))?, source));
    let members: Vec<_> = loader.sources().iter().filter_map(with_widest_run).collect();
    let contested = members.into_par_iter().map(|(run, source)| {
        let differs = |&class: &Name| {
            let fingerprint = |source: &Source| source.fingerprint(&format!("{class}.class"));
            let mut others = loader.sources_with_class(class).filter(|&other| other != source && run.contains(other));
            others.any(|other| fingerprint(other).is_none() || fingerprint(other) != fingerprint(source))
        };
        (source, source.class_names().iter().copied().filter(differs).collect::<Vec<_>>())
    });
    contested.filter(|(_, classes)| !classes.is_empty()).collect()
}
