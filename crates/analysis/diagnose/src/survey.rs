//! What rules ask of a deployment: which loader has what, and what to call things.

use std::collections::BTreeMap;
use std::ops::Bound;
use std::sync::OnceLock;

use artifacts::{Identity, without_version};
use deployment::{Application, Deployment, Entry, Place};
use flow::Frame;
use loader::{Library, Loader, LoaderId, Location, Name, Source, SourceKind, Unordered, World};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::needs::Needs;
use crate::{Artifact, EntryPoint, FilePlace, Route, RouteFrame, Side, SideRole};

/// The sources of one loader that have classes in each package.
type Packages = BTreeMap<&'static str, Vec<Source>>;

pub(crate) struct Survey<'a> {
    pub(crate) deployment: &'a Deployment,
    pub(crate) world: &'a World,
    provided: FxHashSet<&'a Source>,
    packages: FxHashMap<LoaderId, OnceLock<Packages>>,
    /// Opens what no loader searches.
    other_files: Library,
    pub(crate) needs: Needs,
}

impl<'a> Survey<'a> {
    pub(crate) fn new(deployment: &'a Deployment) -> Self {
        let world = &deployment.world;
        let packages = world.loaders().map(|(id, _)| (id, OnceLock::new())).collect();
        Self {
            deployment,
            world,
            provided: deployment.provided.iter().collect(),
            packages,
            other_files: Library::new(),
            needs: Needs::default(),
        }
    }

    /// Whether the source belongs to the JDK or the container, and so is not the user's to check or move.
    pub(crate) fn is_platform(&self, source: &Source) -> bool {
        source.is_jdk() || self.provided.contains(source)
    }

    /// Whether a fix may move or remove the source.
    pub(crate) fn is_movable(&self, source: &Source) -> bool {
        source.kind() == SourceKind::Jar && !self.is_platform(source)
    }

    /// The sources of a loader that the user has put there.
    pub(crate) fn user_sources(&self, loader: LoaderId) -> impl Iterator<Item = &'a Source> {
        self.world.loader(loader).sources().iter().filter(|source| !self.is_platform(source))
    }

    /// The application that runs in this loader, or in one of its parents.
    pub(crate) fn application_of(&self, loader: LoaderId) -> Option<&'a Application> {
        self.world.lineage(loader).find_map(|id| self.deployment.applications.iter().find(|it| it.loader == id))
    }

    pub(crate) fn webapp_of(&self, loader: LoaderId) -> Option<&'a str> {
        self.application_of(loader).map(|application| application.path.as_str())
    }

    pub(crate) fn webapp(&self, application: Option<usize>) -> Option<&'a str> {
        application.map(|index| self.deployment.applications[index].path.as_str())
    }

    pub(crate) fn packages(&self, loader: LoaderId) -> &Packages {
        self.packages[&loader].get_or_init(|| {
            let mut packages = Packages::new();
            for source in self.world.loader(loader).sources() {
                source.packages().iter().for_each(|it| packages.entry(it.as_str()).or_default().push(source.clone()));
            }
            packages
        })
    }

    /// Whether the loader or a parent has a class in `package`, or in a package below it.
    pub(crate) fn has_anything_under(&self, loader: LoaderId, package: &str) -> bool {
        let below = format!("{package}/");
        self.world.lineage(loader).map(|id| self.packages(id)).any(|packages| {
            let mut later = packages.range::<str, _>((Bound::Included(below.as_str()), Bound::Unbounded));
            packages.contains_key(package) || later.next().is_some_and(|(next, _)| next.starts_with(&below))
        })
    }

    /// The run of jars in which the disk decides which of these two is searched first.
    pub(crate) fn shared_run(&self, loader: LoaderId, first: &Source, second: &Source) -> Option<&'a Unordered> {
        let loader: &'a Loader = self.world.loader(loader);
        loader.unordered.iter().find(|run| {
            let sources = &loader.sources()[run.sources.clone()];
            first != second && sources.contains(first) && sources.contains(second)
        })
    }

    /// The archive at a place that no loader searches.
    pub(crate) fn skipped_archive(&self, location: &Location) -> Option<Source> {
        let name = location.file_name().to_ascii_lowercase();
        (name.ends_with(".jar") || name.ends_with(".zip")).then_some(())?;
        let outer = self.other_files.archive(&location.path).ok()?;
        location.inner.as_ref().map_or(Some(outer.clone()), |inner| outer.nested_archive(inner).ok())
    }

    /// The files of an application that is a folder or an archive.
    pub(crate) fn document_root(&self, application: usize) -> Option<Source> {
        let Location { path, inner } = &self.deployment.applications[application].location;
        let outer = if path.is_dir() { self.other_files.folder(path, false) } else { self.other_files.archive(path) };
        let outer = outer.ok()?;
        inner.as_ref().map_or(Some(outer.clone()), |inner| outer.nested_archive(inner).ok().or(outer.subfolder(inner)))
    }

    pub(crate) fn web_inf(&self, application: usize) -> Option<Source> {
        self.document_root(application)?.subfolder("WEB-INF")
    }

    /// The files that configure the server, where it has a folder of them.
    pub(crate) fn server_configuration(&self) -> Option<Source> {
        let folders = ["conf", "etc"].map(|name| self.deployment.root.join(name));
        folders.iter().find_map(|folder| self.other_files.folder(folder, true).ok())
    }

    /// The loader's name in data.
    pub(crate) fn loader_name(&self, loader: LoaderId) -> String {
        self.world.loader(loader).name.clone()
    }

    /// The loader's name in a sentence: `/shop`, `Common`, `the JDK`.
    pub(crate) fn label(&self, loader: LoaderId) -> String {
        let name = &self.world.loader(loader).name;
        match self.deployment.applications.iter().find(|application| application.loader == loader) {
            Some(application) => application.path.clone(),
            None if matches!(loader, LoaderId::BOOTSTRAP | LoaderId::PLATFORM) => "the JDK".to_owned(),
            None if !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_lowercase()) => {
                name[..1].to_uppercase() + &name[1..]
            }
            None => name.clone(),
        }
    }

    pub(crate) fn path(&self, source: &Source) -> String {
        source.location().relative_to(&self.deployment.root)
    }

    /// The source's name in a sentence: `guava-33.jar`, `WEB-INF/classes`, `Java 17`.
    pub(crate) fn short_name(&self, source: &Source) -> String {
        let platform = &self.deployment.platform;
        match source.kind() {
            _ if source.is_jdk() => format!("Java {}", self.world.jdk().release()),
            _ if self.is_platform(source) => format!("{} {}", platform.name, platform.version),
            SourceKind::Jar => source.location().file_name().to_owned(),
            _ if self.path(source).ends_with("WEB-INF/classes") => "WEB-INF/classes".to_owned(),
            _ => format!("{}/", source.location().file_name()),
        }
    }

    /// What the source is a version of. It is the same on every machine, and for an index and an installation.
    pub(crate) fn library(&self, source: &Source) -> String {
        match source.is_jdk() {
            true => "jdk".to_owned(),
            false if self.is_platform(source) => self.deployment.platform.name.to_lowercase(),
            false => without_version(source.location().file_name()).to_owned(),
        }
    }

    pub(crate) fn place(&self, place: &Place) -> FilePlace {
        FilePlace { file: place.file.relative_to(&self.deployment.root), line: place.line }
    }

    pub(crate) fn route(&self, entry: Option<&Entry>, frames: &[Frame]) -> Route {
        let point = |role: &String, class: Name, place: &Option<Place>| EntryPoint {
            role: role.clone(),
            class: class.dotted(),
            place: place.as_ref().map(|place| self.place(place)),
        };
        let starter =
            entry.and_then(|entry| entry.starter.as_ref()).map(|it| point(&it.role, it.class, &it.declared_at));
        let named = entry.map(|entry| point(&entry.role, entry.class, &entry.declared_at));
        let (entry, through) = if starter.is_some() { (starter, named) } else { (named, None) };
        let frames = frames.iter().map(|frame| RouteFrame {
            class: frame.class.name.dotted(),
            method: frame.method.to_string(),
            file: frame.file.map(|file| file.to_string()),
            line: frame.line,
            loader: self.loader_name(frame.class.loader),
            source: frame.class.source.as_ref().map(|source| self.path(source)),
        });
        Route { entry, through, frames: frames.collect() }
    }

    /// A row that says that `loader` holds `source`.
    pub(crate) fn side(&self, loader: LoaderId, role: SideRole, source: &Source, class: Option<Name>) -> Side {
        Side {
            loader: self.loader_name(loader),
            role,
            source: Some(self.path(source)),
            class: class.map(Name::dotted),
            defined_by: self.loader_name(loader),
            coordinates: self.artifact(source),
            same_bytes: None,
        }
    }

    /// The artifact that the jar is, as opposed to those that were shaded into it.
    pub(crate) fn artifact(&self, source: &Source) -> Option<Artifact> {
        Some(source).filter(|source| self.is_movable(source)).and_then(|jar| Identity::of(jar).artifact())
    }
}

/// Whether two sources have the same file at `path`; `None` where an index stands for one of them.
pub(crate) fn same_file(first: &Source, second: &Source, path: &str) -> Option<bool> {
    let comparable = |source: &Source| source.has_code() && !source.is_jdk();
    (comparable(first) && comparable(second)).then_some(())?;
    Some(first.fingerprint(path)? == second.fingerprint(path)?)
}

pub(crate) fn same_class(first: &Source, second: &Source, class: Name) -> Option<bool> {
    same_file(first, second, &format!("{class}.class"))
}
