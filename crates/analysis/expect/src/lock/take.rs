//! Makes the lock of a deployment.

use std::collections::{BTreeMap, BTreeSet};

use deployment::{Deployment, Problem, ProblemKind};
use loader::{LoaderId, Name, Source, SourceKind};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::causes::{artifact, has_version};
use super::{CONTAINER, JDK, Lock, LockedLoader, Package, Provenance, outermost, simple_name};
use crate::{Target, Winner};

/// The classes of one loader's own sources, by package.
type Classes = FxHashMap<&'static str, Vec<Name>>;

struct Taker<'a> {
    deployment: &'a Deployment,
    /// The names of the sources that are neither the JDK's nor the container's.
    names: FxHashMap<(LoaderId, &'a Source), String>,
    classes: BTreeMap<LoaderId, Classes>,
}

impl Lock {
    /// Records every class but the JDK's and the container's own, so that an index and an installation agree.
    pub fn of(deployment: &Deployment) -> Self {
        let (world, taker) = (&deployment.world, Taker::new(deployment));
        let version: Vec<_> = deployment.platform.version.split('.').take(2).collect();
        let mut lock = Self {
            version: super::file::FORMAT_VERSION,
            rejected: rejected_files(deployment),
            java: world.jdk().release(),
            container: format!("{} {}", deployment.platform.name, version.join(".")).trim().to_owned(),
            loaders: BTreeMap::new(),
            live: BTreeMap::new(),
        };
        let mut loaders: Vec<_> = world.loaders().collect();
        loaders.sort_by_key(|&(id, _)| world.lineage(id).count());
        for (id, loader) in loaders {
            let mut locked = taker.outline(id);
            let inherited = |package: &str| lock.package(locked.parent.as_ref()?, package);
            let packages = taker.packages(id).into_iter().filter(|(name, is_own, package)| {
                *is_own || package != inherited(name).unwrap_or(&Package::Whole(None))
            });
            locked.packages = packages.map(|(name, _, package)| (name, package)).collect();
            if is_the_jvms(id) && locked.sources.is_empty() && locked.packages.is_empty() && id != LoaderId::SYSTEM {
                continue;
            }
            lock.loaders.insert(loader.name.clone(), locked);
        }
        let live = taker.names.into_iter().map(|((id, it), name)| ((world.loader(id).name.clone(), name), it.clone()));
        Self { live: live.collect(), ..lock }
    }
}

impl<'a> Taker<'a> {
    fn new(deployment: &'a Deployment) -> Self {
        let (mut names, mut classes) = (FxHashMap::default(), BTreeMap::new());
        for (id, loader) in deployment.world.loaders() {
            let is_the_users = |source: &&Source| deployment.is_users(source);
            // A folder with no classes may be there on one machine and not on another: git keeps no empty ones.
            let counts = |source: &&Source| source.kind() == SourceKind::Jar || !source.class_names().is_empty();
            let sources: Vec<_> = loader.sources().par_iter().filter(is_the_users).filter(counts).collect();
            let by_package: &mut Classes = classes.entry(id).or_default();
            for &class in sources.par_iter().flat_map_iter(|source| source.class_names()).collect::<Vec<_>>() {
                by_package.entry(class.package()).or_default().push(class);
            }
            names.extend(sources.iter().map(|&source| (id, source)).zip(portable_names(deployment, id, &sources)));
        }
        Self { deployment, names, classes }
    }

    /// All but the packages.
    fn outline(&self, id: LoaderId) -> LockedLoader {
        let (world, loader) = (&self.deployment.world, self.deployment.world.loader(id));
        let source = |source| self.names.get(&(id, source)).map(|name| (name.clone(), hidden_version(source, name)));
        let checksum = |source| self.names.get(&(id, source)).cloned().zip(checksum_of_classes(source));
        let delegate = self.deployment.application_with_loader(id).and_then(|it| it.delegate);
        LockedLoader {
            parent: loader.parent.map(|parent| world.loader(parent).name.clone()),
            policy: (delegate.is_none() && !is_the_jvms(id)).then(|| loader.policy.describe()),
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
            (package.replace('/', "."), self.classes[&asked].contains_key(package), self.package(asked, &classes))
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

fn is_the_jvms(loader: LoaderId) -> bool {
    loader <= LoaderId::SYSTEM
}

/// The shortest ends of the paths that tell a loader's sources apart. They are the same for a WAR and its folder, and
/// wherever the deployment lies.
fn portable_names(deployment: &Deployment, loader: LoaderId, sources: &[&Source]) -> Vec<String> {
    let application = deployment.application_with_loader(loader);
    let home = application.map(|application| application.location.relative_to(&deployment.root));
    let paths: Vec<(bool, Vec<String>)> = sources
        .iter()
        .map(|source| {
            let path = source.location().relative_to(&deployment.root);
            let inner = match home.as_deref() {
                Some(".") => Some(&*path).filter(|_| source.location().path.starts_with(&deployment.root)),
                home => home.and_then(|home| path.strip_prefix(home)?.trim_start_matches('!').strip_prefix('/')),
            };
            let parts = inner.unwrap_or(&path).split('/').filter(|part| !part.is_empty()).map(str::to_owned);
            (inner.is_some() && source.kind() == SourceKind::Folder, parts.collect())
        })
        .collect();
    let end = |parts: &'_ [String], count: usize| parts.len().saturating_sub(count);
    let name = |(is_whole, parts): &(bool, Vec<String>)| {
        let is_unique = |&count: &usize| {
            let mut others = paths.iter().map(|other| &other.1).filter(|&other| other != parts);
            others.all(|other| other[end(other, count)..] != parts[end(parts, count)..])
        };
        let count = (1..parts.len()).find(is_unique).filter(|_| !is_whole).unwrap_or(parts.len());
        parts[end(parts, count)..].join("/")
    };
    paths.iter().map(name).collect()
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
        is_rejected.then(|| format!("{file} in {owner}"))
    };
    let of_server = deployment.problems.iter().map(|problem| ("the server", problem));
    let applications = deployment.applications.iter();
    let of_applications = applications.flat_map(|it| it.problems.iter().map(|problem| (it.path.as_str(), problem)));
    of_server.chain(of_applications).filter_map(name).collect()
}

/// The version that a jar states, if its name does not, so that a replacement under the same name is seen.
fn hidden_version(source: &Source, name: &str) -> Option<String> {
    let stated = stated_version(source)?;
    let in_name = name.trim_end_matches(".jar").strip_prefix(artifact(name)).unwrap_or_default();
    // A classifier may follow, as in `netty-epoll-4.1.0-linux.jar`.
    let rest = in_name.get(1..).and_then(|version| version.strip_prefix(stated));
    (!rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('-'))).then(|| stated.to_owned())
}

fn stated_version(source: &Source) -> Option<&str> {
    if source.kind() != SourceKind::Jar {
        return None;
    }
    let (name, all) = (source.location().file_name(), source.coordinates());
    // A shaded jar has the coordinates of all that went into it, and one without a version in its name takes the first.
    let own = all.iter().find(|it| it.artifact == artifact(name) && has_version(name)).or(all.first());
    own.map(|it| it.version.as_str()).or_else(|| source.manifest()?.get("Implementation-Version"))
}

/// For a jar that states no version, and that is not expected to change with every build. Repacking keeps it.
fn checksum_of_classes(source: &Source) -> Option<String> {
    let is_snapshot = source.location().file_name().contains("SNAPSHOT");
    if source.kind() != SourceKind::Jar || is_snapshot || stated_version(source).is_some() {
        return None;
    }
    let mut paths: Vec<_> = source.entries().filter(|path| path.ends_with(".class")).collect();
    paths.sort_unstable();
    let mut digest = xxhash_rust::xxh3::Xxh3::new();
    for path in paths {
        let (crc, size) = source.fingerprint(path).unwrap_or_default();
        digest.update(format!("{path} {crc} {size}\n").as_bytes());
    }
    Some(format!("{:016x}", digest.digest()))
}
