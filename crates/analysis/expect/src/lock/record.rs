//! Makes the lock of a deployment.

use std::collections::{BTreeMap, BTreeSet};

use deployment::{Deployment, Problem, ProblemKind};
use loader::{LoaderId, Name, Source, SourceKind};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::sources::{checksum_of_classes, hidden_version, portable_names};
use super::{CONTAINER, FORMAT_VERSION, JDK, Lock, LockedLoader, Package, Provenance, outermost, simple_name};
use crate::{Target, Winner};

/// The classes of one loader's own sources, by package.
type Classes = FxHashMap<&'static str, Vec<Name>>;

struct Recorder<'a> {
    deployment: &'a Deployment,
    /// The names of the sources that are neither the JDK's nor the container's.
    names: FxHashMap<(LoaderId, &'a Source), String>,
    classes: BTreeMap<LoaderId, Classes>,
}

impl Lock {
    /// Records every class but the JDK's and the container's own, so that an index and an installation agree.
    pub fn of(deployment: &Deployment) -> Self {
        let world = &deployment.world;
        let recorder = Recorder::new(deployment);
        let version: Vec<_> = deployment.platform.version.split('.').take(2).collect();
        let mut lock = Self {
            version: FORMAT_VERSION,
            rejected: rejected_files(deployment),
            java: world.jdk().release(),
            container: format!("{} {}", deployment.platform.name, version.join(".")).trim().to_owned(),
            loaders: BTreeMap::new(),
            live: BTreeMap::new(),
        };
        let mut loaders: Vec<_> = world.loaders().collect();
        // Parents come first, since a loader records only how it differs from its parent.
        loaders.sort_by_key(|&(id, _)| world.lineage(id).count());
        for (id, loader) in loaders {
            let mut locked = recorder.outline(id);
            for (name, is_own, package) in recorder.packages(id) {
                let inherited = locked.parent.as_ref().and_then(|parent| lock.package(parent, &name));
                if is_own || package != *inherited.unwrap_or(&Package::Whole(None)) {
                    locked.packages.insert(name, package);
                }
            }
            // The bootstrap and platform loaders are recorded only where they have more than the JDK.
            if id < LoaderId::SYSTEM && locked.sources.is_empty() && locked.packages.is_empty() {
                continue;
            }
            lock.loaders.insert(loader.name.clone(), locked);
        }
        for ((id, source), name) in recorder.names {
            lock.live.insert((world.loader(id).name.clone(), name), source.clone());
        }
        lock
    }
}

impl<'a> Recorder<'a> {
    fn new(deployment: &'a Deployment) -> Self {
        let mut names = FxHashMap::default();
        let mut classes = BTreeMap::new();
        for (id, loader) in deployment.world.loaders() {
            let is_the_users = |source: &&Source| deployment.is_users(source);
            // A folder with no classes may be there on one machine and not on another: git keeps no empty ones.
            let counts = |source: &&Source| source.kind() == SourceKind::Jar || !source.class_names().is_empty();
            let sources: Vec<_> = loader.sources().par_iter().filter(is_the_users).filter(counts).collect();
            let by_package: &mut Classes = classes.entry(id).or_default();
            for &class in sources.par_iter().flat_map_iter(|source| source.class_names()).collect::<Vec<_>>() {
                by_package.entry(class.package()).or_default().push(class);
            }
            for (&source, name) in sources.iter().zip(portable_names(deployment, id, &sources)) {
                names.insert((id, source), name);
            }
        }
        Self { deployment, names, classes }
    }

    /// All but the packages.
    fn outline(&self, id: LoaderId) -> LockedLoader {
        let world = &self.deployment.world;
        let loader = self.deployment.world.loader(id);
        let source = |source| self.names.get(&(id, source)).map(|name| (name.clone(), hidden_version(source, name)));
        let checksum = |source| self.names.get(&(id, source)).cloned().zip(checksum_of_classes(source));
        let delegate = self.deployment.application_with_loader(id).and_then(|it| it.delegate);
        LockedLoader {
            parent: loader.parent.map(|parent| world.loader(parent).name.clone()),
            // `delegate` says it for a webapp, and the Java release for the JVM's own loaders.
            policy: if delegate.is_none() && id > LoaderId::SYSTEM { Some(loader.policy.describe()) } else { None },
            delegate,
            sources: loader.sources().iter().filter_map(source).collect(),
            packages: BTreeMap::new(),
            checksums: loader.sources().iter().filter_map(checksum).collect(),
        }
    }

    /// Each package that `asked` may see, and whether it has classes in it itself.
    fn packages(&self, asked: LoaderId) -> Vec<(String, bool, Package)> {
        let world = &self.deployment.world;
        let parents: Vec<_> = world.lineage(asked).collect();
        let mut candidates = FxHashMap::<&str, Vec<Name>>::default();
        for (id, by_package) in &self.classes {
            // A bundle or module may be wired to a loader that is no parent. One class tells for its package.
            let reaches = |(_, classes): &(&&str, &Vec<Name>)| {
                let first = classes.iter().min().and_then(|&class| world.locate(asked, class));
                parents.contains(id) || first.is_some_and(|found| !parents.contains(&found.loader))
            };
            for (package, classes) in by_package.par_iter().filter(reaches).collect::<Vec<_>>() {
                candidates.entry(package).or_default().extend(classes);
            }
        }
        let record = |(package, classes): (&str, Vec<Name>)| {
            let is_own = self.classes[&asked].contains_key(package);
            (package.replace('/', "."), is_own, self.package(asked, &classes))
        };
        candidates.into_par_iter().map(record).collect()
    }

    fn package(&self, asked: LoaderId, classes: &[Name]) -> Package {
        let winner = |&class: &Name| Winner::of(&self.deployment.world, asked, &Target::Class(class));
        let winners: Vec<_> = classes.iter().map(winner).collect();
        let provenance = |winner: &Option<Winner>| winner.as_ref().map(|winner| self.provenance(winner));
        if winners.iter().all(|winner| *winner == winners[0]) {
            return Package::Whole(provenance(&winners[0]));
        }
        let all: BTreeMap<_, _> =
            classes.iter().map(|&it| simple_name(it)).zip(winners.iter().map(provenance)).collect();
        // Copies in two of the container's jars have one name here.
        if let Some(only) = all.values().next().filter(|&first| all.values().all(|other| other == first)) {
            return Package::Whole(only.clone());
        }
        let is_implied = |name: &str| outermost(name) != name && all.get(outermost(name)) == all.get(name);
        let stated = all.iter().filter(|(name, _)| !is_implied(name));
        Package::Split(stated.map(|(&name, provenance)| (name.to_owned(), provenance.clone())).collect())
    }

    fn provenance(&self, winner: &Winner) -> Provenance {
        let name = |source| match self.names.get(&(winner.loader, source)) {
            Some(name) => name.as_str(),
            None if source.is_jdk() => JDK,
            None => CONTAINER,
        };
        let sources: BTreeSet<_> = winner.sources.iter().map(name).collect();
        let loader = self.deployment.world.loader(winner.loader).name.clone();
        Provenance { loader, sources: sources.into_iter().map(str::to_owned).collect() }
    }
}

fn rejected_files(deployment: &Deployment) -> BTreeSet<String> {
    let name = |(owner, problem): (&str, &Problem)| {
        let file = problem.place.as_ref()?.file.file_name();
        let is_rejected = match problem.kind {
            ProblemKind::Fatal => true,
            // A shared loader passes over a jar that it cannot open.
            ProblemKind::Skipped => file.ends_with(".jar"),
            _ => false,
        };
        if is_rejected { Some(format!("{file} in {owner}")) } else { None }
    };
    let of_server = deployment.problems.iter().map(|problem| ("the server", problem));
    let applications = deployment.applications.iter();
    let of_applications = applications.flat_map(|it| it.problems.iter().map(|problem| (it.path.as_str(), problem)));
    of_server.chain(of_applications).filter_map(name).collect()
}
