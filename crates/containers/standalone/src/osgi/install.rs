//! Installing: each archive gets a name and an id, and Felix accepts or refuses it.

use std::path::Path;
use std::sync::Arc;

use deployment::{Change, Place};
use loader::{Library, Location, Source};
use rustc_hash::FxHashMap;

use crate::osgi::manifest::{self, Declaration, Refusal};
use crate::osgi::release::Release;
use crate::osgi::resolver::BundleId;

/// A jar or folder that is meant as a bundle.
#[derive(Clone, Debug)]
pub(crate) struct Archive {
    pub(crate) location: Location,
    /// `None` if it cannot be opened.
    pub(crate) source: Option<Source>,
    declaration: Result<Arc<Declaration>, Refusal>,
}

impl Archive {
    pub(crate) fn open(path: &Path, release: &Release, library: &Library) -> Self {
        match if path.is_dir() { library.folder(path, true) } else { library.archive(path) } {
            Ok(source) => Self::of(source, release),
            Err(error) => {
                let refusal = Refusal { reason: error.problem, message: "Unable to cache bundle".to_owned() };
                Self { location: Location::new(path), source: None, declaration: Err(refusal) }
            }
        }
    }

    fn of(source: Source, release: &Release) -> Self {
        let declaration = match source.manifest_error() {
            Some(error) => Err(error.problem.clone().into()),
            None => manifest::read(&|name| source.manifest()?.get(name), release).map(Arc::new),
        };
        Self { location: source.location().clone(), source: Some(source), declaration }
    }

    pub(crate) fn header(&self, name: &str) -> Option<&str> {
        self.source.as_ref()?.manifest()?.get(name)
    }

    /// The manifest, or the archive if that cannot be opened.
    pub(crate) fn place(&self) -> Place {
        Place::new(self.source.as_ref().map_or(self.location.clone(), |it| it.location_of(manifest::PATH)), None)
    }

    /// Taken from the bare header, so that a bundle that is refused has its name too.
    fn symbolic_name(&self) -> Option<&str> {
        self.header("Bundle-SymbolicName")?.split([';', ',']).next().map(str::trim).filter(|name| !name.is_empty())
    }
}

#[derive(Debug)]
pub(crate) enum State {
    Installed(BundleId),
    Refused(Refusal),
    /// A what-if takes it out. It keeps its place, so that the other applications keep theirs.
    LeftOut,
}

#[derive(Debug)]
pub(crate) struct Bundle {
    /// Unique among the bundles.
    pub(crate) name: String,
    pub(crate) archive: Archive,
    pub(crate) state: State,
}

#[derive(Debug)]
pub(crate) struct Installation {
    pub(crate) bundles: Vec<Bundle>,
    /// By id, with the system bundle first.
    pub(crate) declarations: Vec<Arc<Declaration>>,
    /// For each id after the system bundle's, a position in `bundles`.
    positions: Vec<usize>,
}

impl Installation {
    /// A bundle that a change adds is installed last, whichever loader the change names.
    pub(crate) fn new(system: Declaration, archives: &[Archive], changes: &[Change], release: &Release) -> Self {
        let mut archives: Vec<_> = archives.iter().map(|archive| (archive.clone(), true)).collect();
        for change in changes {
            let (location, is_present) = match change {
                Change::Remove(location) => (location, false),
                Change::Add { source, .. } if is_bundle(source) => (source.location(), true),
                _ => continue,
            };
            match (archives.iter_mut().find(|(archive, _)| archive.location == *location), change) {
                (Some(known), _) => known.1 = is_present,
                (None, Change::Add { source, .. }) => archives.push((Archive::of(source.clone(), release), true)),
                (None, _) => {}
            }
        }
        let names = unique_names(&archives.iter().map(|(archive, _)| archive).collect::<Vec<_>>());
        let mut this = Self { bundles: Vec::new(), declarations: vec![Arc::new(system)], positions: Vec::new() };
        for ((archive, is_present), name) in archives.into_iter().zip(names) {
            let state = if is_present { this.install(&archive) } else { State::LeftOut };
            if matches!(state, State::Refused(_)) {
                // Felix has spent an id by the time it refuses a bundle.
                this.positions.push(this.bundles.len());
                this.declarations.push(Arc::default());
            }
            this.bundles.push(Bundle { name, archive, state });
        }
        this
    }

    fn install(&mut self, archive: &Archive) -> State {
        let new = match &archive.declaration {
            Ok(declaration) => declaration,
            Err(refusal) => return State::Refused(refusal.clone()),
        };
        let is_twin = |old: &Arc<Declaration>| (&old.symbolic_name, &old.version) == (&new.symbolic_name, &new.version);
        if let (Some(name), Some(twin)) = (&new.symbolic_name, self.declarations.iter().position(is_twin)) {
            let twin = self.bundle(twin).map_or("the framework", |bundle| bundle.archive.location.file_name());
            return State::Refused(Refusal {
                reason: format!("{twin} is {name} {} too", new.version),
                message: format!("Bundle symbolic name and version are not unique: {name}:{}", new.version),
            });
        }
        self.positions.push(self.bundles.len());
        self.declarations.push(new.clone());
        State::Installed(self.positions.len())
    }

    /// `None` for the system bundle.
    pub(crate) fn bundle(&self, id: BundleId) -> Option<&Bundle> {
        Some(&self.bundles[self.positions[id.checked_sub(1)?]])
    }
}

pub(crate) fn is_bundle(source: &Source) -> bool {
    source.manifest().is_some_and(|manifest| manifest.get("Bundle-SymbolicName").is_some())
}

/// The symbolic name; with the version if that is not enough, and then with a number.
fn unique_names(archives: &[&Archive]) -> Vec<String> {
    let mut counts = FxHashMap::<_, usize>::default();
    archives.iter().for_each(|archive| *counts.entry(archive.symbolic_name()).or_default() += 1);
    let mut seen = FxHashMap::<String, usize>::default();
    let name = |archive: &&Archive| {
        let name = match (archive.symbolic_name(), &archive.declaration) {
            (Some(name), Ok(declaration)) if counts[&Some(name)] > 1 => format!("{name}@{}", declaration.version),
            (name, _) => name.unwrap_or(archive.location.file_name()).to_owned(),
        };
        match *seen.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1) {
            1 => name,
            number => format!("{name}#{number}"),
        }
    };
    archives.iter().map(name).collect()
}
