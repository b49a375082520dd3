//! Spring Boot's launchers: which loader they make, what it searches, and which class they start.

mod archive;
mod properties_launcher;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use deployment::problem::{fatal, not_understood, throwing};
use deployment::{Change, JarFolder, Layout, Listing, Place, Problem};
use loader::{JvmOptions, Library, Loader, LoaderId, Location, Name, ParentFirst, Source, SourceKind};

use self::archive::{Archive, ClassPath};
use self::properties_launcher::LauncherProperties;

/// The name of the launcher's loader in reports.
pub(crate) const LOADER_NAME: &str = "launched";
const PACKAGE: &str = "org/springframework/boot/loader/";
/// The loader since Boot 3.2. The launchers of its `CLASSIC` option have the new names, and make the old loader.
const LOADER: &str = "org/springframework/boot/loader/launch/LaunchedClassLoader";
const CLASSIC_LOADER: &str = "org/springframework/boot/loader/LaunchedURLClassLoader";
const ILLEGAL_STATE: &str = "java.lang.IllegalStateException";
/// A subclass of a launcher is no further from it.
const MOST_SUPERCLASSES: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
enum Kind {
    Jar,
    War,
    Properties,
}

impl Kind {
    fn of(class: Name) -> Option<Self> {
        let name = class.as_str().strip_prefix(PACKAGE)?;
        [Self::Jar, Self::War, Self::Properties]
            .into_iter()
            .find(|kind| kind.name() == name.strip_prefix("launch/").unwrap_or(name))
    }

    fn name(self) -> &'static str {
        match self {
            Self::Jar => "JarLauncher",
            Self::War => "WarLauncher",
            Self::Properties => "PropertiesLauncher",
        }
    }

    fn folder(self) -> &'static str {
        if self == Self::War { "WEB-INF" } else { "BOOT-INF" }
    }
}

/// The JVM in which a launcher runs.
pub(crate) struct Process<'a> {
    pub(crate) class_path: &'a [Source],
    /// The folders that together are the extracted archive, if it was extracted in layers.
    pub(crate) layers: &'a [PathBuf],
    pub(crate) options: &'a JvmOptions,
    pub(crate) environment: &'a BTreeMap<String, String>,
    pub(crate) directory: &'a Path,
    pub(crate) release: u16,
    pub(crate) library: &'a Library,
}

/// A launcher that has read its archive.
#[derive(Debug)]
pub(crate) struct Launcher {
    kind: Kind,
    is_classic: bool,
    /// The archive, or each of the layers that it was extracted to.
    pub(crate) roots: Vec<Source>,
    pub(crate) version: Option<String>,
    /// `None` if nothing names one, which is among the problems.
    pub(crate) start_class: Option<Name>,
    pub(crate) named_at: Place,
    /// What `loader.args` puts before the program's arguments.
    pub(crate) arguments: Vec<String>,
    sources: Vec<Source>,
    /// Where the archive has its jars.
    lib: Location,
    pub(crate) problems: Vec<Problem>,
}

impl Launcher {
    /// The launcher that `main` is, if it is one of Boot's.
    pub(crate) fn open(main: Name, process: &Process) -> Option<Self> {
        let source_of = |class: Name| process.class_path.iter().find(|source| source.has_class(class));
        let superclass = |&class: &Name| source_of(class)?.class(class)?.ok()?.superclass;
        let mut lineage = std::iter::successors(Some(main), superclass).take(MOST_SUPERCLASSES);
        let (launcher, kind) = lineage.find_map(|class| Some((class, Kind::of(class)?)))?;
        let home = source_of(launcher)?;
        let is_classic = !home.has_class(Name::new(LOADER));
        let archive = Archive::new(home, is_classic, process);

        let mut class_path = ClassPath::new(process);
        let manifest = archive.manifest_place();
        let mut start_class = archive.attribute("Start-Class").map(str::to_owned);
        let mut arguments = Vec::new();
        if kind == Kind::Properties {
            let properties = LauncherProperties::read(&archive, process, &mut class_path.problems);
            properties.add_loader_path(&mut class_path);
            start_class = properties.main_class();
            arguments = properties.arguments();
        }
        archive.add_own_entries(kind, &mut class_path);

        let ClassPath { sources, mut problems, .. } = class_path;
        if start_class.is_none() {
            let problem =
                fatal("the manifest has no Start-Class, so the launcher starts nothing", Some(manifest.clone()));
            problems.push(throwing(problem, ILLEGAL_STATE, "No 'Start-Class' manifest entry specified"));
        }
        if launcher != main {
            let summary = format!("{} is taken to load classes as {} does", main.dotted(), kind.name());
            problems.push(not_understood(summary, Some(manifest.clone())));
        }
        Some(Self {
            kind,
            is_classic,
            version: archive.attribute("Spring-Boot-Version").map(str::to_owned),
            start_class: start_class.map(|name| Name::from_dotted(name.trim())),
            named_at: manifest,
            arguments,
            sources,
            lib: archive.location_of(&format!("{}/lib", kind.folder())),
            roots: archive.roots,
            problems,
        })
    }

    pub(crate) fn name(&self) -> &'static str {
        self.kind.name()
    }

    pub(crate) fn sources(&self) -> &[Source] {
        &self.sources
    }

    /// Its loader after `changes`.
    pub(crate) fn loader(&self, changes: &[Change]) -> Loader {
        let mut loader =
            Loader::new(LOADER_NAME, LoaderId::SYSTEM, ParentFirst(LoaderId::SYSTEM), self.sources.clone());
        loader.java_class = Name::new(if self.is_classic { CLASSIC_LOADER } else { LOADER }).dotted();
        // Boot reads nested jars with code of its own, which does not hold classes to their digests.
        loader.checks_signatures = self.roots.iter().all(|root| root.kind() == SourceKind::Folder);
        // The build decides where a new jar goes. The last place is the one that moves no class.
        let end = self.sources.len();
        let folder = JarFolder::new(self.lib.clone(), end..end, Listing::ByName);
        Layout::new(Some(folder)).apply(changes, loader)
    }
}
