//! All that is known of artifacts in one check: from the jars, the build and the repository.

use std::cmp::Reverse;
use std::collections::{BTreeSet, VecDeque};
use std::path::Path;
use std::sync::Arc;

use loader::{Library, Name, Source};
use rayon::prelude::*;

use crate::build::Written;
use crate::pom::Pom;
use crate::{Build, Dependency, Identity, Need, Repository, StoredJar, Tool, version};

/// How many jars are opened in search of one class.
const MOST_OPENED: usize = 1500;
/// Parts of a package that say nothing about its artifact.
const COMMON_WORDS: [&str; 8] = ["api", "com", "core", "impl", "internal", "net", "org", "util"];

#[derive(Default, Debug)]
pub struct Catalogue {
    repository: Repository,
    build: Option<Build>,
    library: Library,
}

/// How a library gets into the build.
#[derive(Clone, PartialEq, Eq, Debug)]
pub enum Place {
    /// The build's file declares it.
    Direct,
    /// These direct dependencies bring it in.
    Under(Vec<Identity>),
    Unknown,
}

impl Catalogue {
    pub fn new(repository: Repository, build: Option<Build>) -> Self {
        Self { repository, build, library: Library::new() }
    }

    pub fn tool(&self) -> Option<Tool> {
        self.build.as_ref().map(|build| build.tool)
    }

    /// Which artifact the jar is: as the build says, or else the jar itself, or else the repository.
    pub fn identify(&self, jar: &Source) -> Identity {
        let file_name = jar.location().file_name();
        if let Some(artifact) = self.build.as_ref().and_then(|build| build.artifact_named(file_name)) {
            return artifact.clone().into();
        }
        let own = Identity::of(jar);
        if own.group.is_some() {
            return own;
        }
        let stored = self.repository.versions_of(&own);
        let mut namesakes = stored.iter().filter(|it| it.identity.group.is_some() && it.file.ends_with(file_name));
        // Artifacts of different groups have names like `core-1.0.jar`.
        let is_same = |stored: &&&StoredJar| self.open(stored).is_some_and(|it| it.class_names() == jar.class_names());
        namesakes.find(is_same).map_or(own, |stored| stored.identity.clone())
    }

    /// What the pom of `jar` declares: the one in the repository, or else the one in the jar.
    pub fn dependencies_of(&self, jar: &Source) -> Vec<Dependency> {
        let stored = self.identify(jar).artifact().and_then(|artifact| self.repository.pom(&artifact));
        let pom = stored.or_else(|| Pom::inside(jar, &self.repository).map(Arc::new));
        pom.map(|pom| pom.dependencies.clone()).unwrap_or_default()
    }

    /// Whether the repository has the artifact's pom, which is all that some artifacts consist of.
    pub fn has_pom(&self, identity: &Identity) -> bool {
        identity.artifact().is_some_and(|artifact| self.repository.pom(&artifact).is_some())
    }

    /// The versions of the library that are at hand, the closest to the one that is asked for first, or else the newest.
    pub fn at_hand(&self, wanted: &Identity) -> Vec<Source> {
        let mut stored = self.repository.versions_of(wanted);
        stored.sort_by(|first, second| {
            let [first, second] = [first, second].map(|jar| jar.identity.version.as_deref().unwrap_or_default());
            match &wanted.version {
                Some(wanted) => version::closeness(wanted, first, second),
                None => version::compare(second, first),
            }
        });
        let jars = stored.into_iter().filter_map(|stored| self.open(stored));
        jars.filter(|jar| Identity::of(jar).group.is_none_or(|it| wanted.group.as_ref().is_none_or(|own| it == *own)))
            .collect()
    }

    /// The jars at hand that have the class. In a large repository only those are opened whose coordinates are most
    /// like its package.
    pub fn jars_with(&self, class: Name) -> Vec<Source> {
        let words: BTreeSet<_> = class.package().split('/').filter(|word| !COMMON_WORDS.contains(word)).collect();
        let likeness = |jar: &StoredJar| {
            let coordinates = jar.identity.to_string().to_ascii_lowercase();
            words.iter().filter(|word| coordinates.contains(**word)).count()
        };
        let mut stored: Vec<_> = self.repository.jars().map(|jar| (likeness(jar), jar)).collect();
        if stored.len() > MOST_OPENED {
            stored.retain(|&(likeness, _)| likeness > 0);
        }
        stored.sort_by_key(|&(likeness, _)| Reverse(likeness));
        stored.truncate(MOST_OPENED);
        let entry = format!("{class}.class");
        stored.par_iter().filter_map(|(_, jar)| self.open(jar)).filter(|jar| jar.has_entry(&entry)).collect()
    }

    /// The jar at this path, if it is one of the repository's.
    pub fn jar_at(&self, file: &Path) -> Option<Source> {
        self.open(self.repository.jars().find(|stored| stored.file == file)?)
    }

    fn open(&self, stored: &StoredJar) -> Option<Source> {
        self.library.archive(&stored.file).ok()
    }

    pub fn place_in_build(&self, library: &Identity) -> Place {
        let Some(build) = &self.build else { return Place::Unknown };
        let mut bringers = Vec::new();
        for resolved in &build.resolved {
            if library.is_same_library(&resolved.artifact.0.clone().into()) {
                let Some(Written(direct)) = resolved.via.first() else { return Place::Direct };
                bringers.push(direct.clone().into());
            }
        }
        for direct in &build.declared {
            if library.is_same_library(&direct.identity) {
                return Place::Direct;
            }
            if direct.need == Need::Required && self.brings_in(direct, library) {
                bringers.push(direct.identity.clone());
            }
        }
        bringers.sort();
        bringers.dedup();
        if bringers.is_empty() { Place::Unknown } else { Place::Under(bringers) }
    }

    fn brings_in(&self, direct: &Dependency, library: &Identity) -> bool {
        let mut seen = BTreeSet::new();
        let mut open = VecDeque::from([direct.clone()]);
        while let Some(Dependency { identity, exclusions, .. }) = open.pop_front() {
            if identity.is_same_library(library) {
                return true;
            }
            let Some(pom) = self.nearest_pom(&identity) else { continue };
            let is_excluded = |name: &String| exclusions.iter().any(|excluded| excluded == name || excluded == "*");
            for next in pom.dependencies.iter().filter(|next| next.need == Need::Required) {
                if !is_excluded(&next.identity.name) && seen.insert(next.identity.clone()) {
                    let exclusions = [&exclusions[..], &next.exclusions].concat();
                    open.push_back(Dependency { exclusions, ..next.clone() });
                }
            }
        }
        false
    }

    /// A build may have chosen another version than the one that is declared, and Gradle's files often state none.
    fn nearest_pom(&self, identity: &Identity) -> Option<Arc<Pom>> {
        let others = || self.repository.versions_of(identity).into_iter().rev().map(|stored| &stored.identity);
        let pom = |identity: &Identity| self.repository.pom(&identity.artifact()?);
        pom(identity).or_else(|| others().find_map(pom))
    }
}
