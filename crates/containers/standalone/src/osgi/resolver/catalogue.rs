//! The installed bundles, and which capabilities match which requirements, whatever is resolved.

use std::cmp::Reverse;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{BundleId, Need, Offer};
use crate::osgi::manifest::{Capability, Declaration, HOST, Requirement};

/// A capability, by its bundle and its position there.
pub(crate) type Declared = (BundleId, usize);

#[derive(Debug)]
pub(crate) struct Catalogue {
    pub(crate) bundles: Vec<Arc<Declaration>>,
    /// By namespace and then by name, the best first. The empty name has them all.
    index: FxHashMap<String, FxHashMap<String, Vec<Declared>>>,
    /// For each bundle and each of its requirements.
    matches: Vec<Vec<Vec<Declared>>>,
    pub(crate) hosts_of: Vec<Vec<BundleId>>,
    pub(crate) fragments_of: Vec<Vec<BundleId>>,
    /// For a singleton that loses, the one that wins.
    pub(crate) rivals: FxHashMap<BundleId, BundleId>,
}

impl Catalogue {
    pub(crate) fn new(bundles: Vec<Arc<Declaration>>) -> Self {
        let mut all: Vec<_> = (0..bundles.len())
            .flat_map(|id| bundles[id].capabilities.iter().enumerate().map(move |(at, it)| ((id, at), it)))
            .collect();
        // Core 3.8: a higher version is preferred, and then a lower id.
        all.sort_by_key(|(_, capability)| Reverse(capability.rank()));
        let mut index = FxHashMap::<String, FxHashMap<String, Vec<_>>>::default();
        for (declared, capability) in all {
            let by_name = index.entry(capability.namespace.clone()).or_default();
            capability.names().chain([""]).for_each(|name| by_name.entry(name.to_owned()).or_default().push(declared));
        }
        let (rivals, none) = (rivals(&bundles), vec![Vec::new(); bundles.len()]);
        let mut this = Self { bundles, index, matches: Vec::new(), hosts_of: none.clone(), fragments_of: none, rivals };
        for (id, bundle) in this.bundles.clone().iter().enumerate() {
            let matches = bundle.requirements.iter().map(|it| this.matching(it).collect()).collect();
            this.matches.push(matches);
            let hosts = bundle.host.iter().filter(|_| !this.rivals.contains_key(&id)).flat_map(|it| this.matching(it));
            this.hosts_of[id] = hosts.map(|(host, _)| host).collect();
            this.hosts_of[id].iter().for_each(|&host| this.fragments_of[host].push(id));
        }
        this
    }

    fn matching(&self, requirement: &Requirement) -> impl Iterator<Item = Declared> {
        let accepted = |&(id, at): &Declared| requirement.accepts(&self.bundles[id].capabilities[at]);
        self.near(requirement).filter(accepted).filter(|(id, _)| !self.rivals.contains_key(id))
    }

    /// The capabilities that have the name that `requirement` asks for.
    pub(crate) fn near(&self, requirement: &Requirement) -> impl Iterator<Item = Declared> {
        self.named(&requirement.namespace, requirement.name().unwrap_or_default())
    }

    pub(crate) fn named<'a>(&'a self, namespace: &str, name: &str) -> impl Iterator<Item = Declared> + use<'a> {
        self.index.get(namespace).and_then(|by_name| by_name.get(name)).into_iter().flatten().copied()
    }

    pub(crate) fn matches(&self, need: Need) -> &[Declared] {
        &self.matches[need.declarer][need.index]
    }

    /// The requirements that `declarer` gives `bundle`, which is itself or its host.
    pub(crate) fn needs(&self, bundle: BundleId, declarer: BundleId) -> impl Iterator<Item = Need> + use<> {
        (0..self.bundles[declarer].requirements.len()).map(move |index| Need { bundle, declarer, index })
    }

    /// The capabilities that `declarer` gives `bundle`, which is itself or its host.
    pub(crate) fn offers(&self, bundle: BundleId, declarer: BundleId) -> impl Iterator<Item = Offer> {
        let all = self.bundles[declarer].capabilities.iter().enumerate();
        all.filter(|(_, it)| it.namespace != HOST).map(move |(index, _)| Offer { bundle, declarer, index })
    }

    pub(crate) fn requirement(&self, need: Need) -> &Requirement {
        &self.bundles[need.declarer].requirements[need.index]
    }

    pub(crate) fn capability(&self, offer: Offer) -> &Capability {
        &self.bundles[offer.declarer].capabilities[offer.index]
    }

    pub(crate) fn is_fragment(&self, id: BundleId) -> bool {
        self.bundles[id].host.is_some()
    }
}

/// Of the singletons that share a name, only one may resolve, and Felix takes the lowest version.
fn rivals(bundles: &[Arc<Declaration>]) -> FxHashMap<BundleId, BundleId> {
    let mut singletons: Vec<_> = (0..bundles.len()).filter(|&id| bundles[id].is_singleton).collect();
    singletons.sort_by_key(|&id| (&bundles[id].symbolic_name, &bundles[id].version));
    let groups = singletons.chunk_by(|&a, &b| bundles[a].symbolic_name == bundles[b].symbolic_name);
    groups.flat_map(|group| group[1..].iter().map(|&loser| (loser, group[0]))).collect()
}
