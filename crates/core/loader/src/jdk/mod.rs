//! A JDK, and the three loaders that a JVM starts with.

mod built_in;
mod image;
mod java8;
mod launch;
mod options;
mod string_sharing;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use self::options::JvmOptions;
use crate::module::Observable;
use crate::name::package_of;
use crate::{Library, Location, ReadError, Source};

/// A real installation or an index of one. Cheap to clone.
#[derive(Clone)]
pub struct Jdk(Arc<Installation>);

struct Installation {
    release: u16,
    version: String,
    home: Option<PathBuf>,
    parts: Parts,
}

enum Parts {
    /// Java 9 and later, sorted by name.
    Modules(Vec<Observable>),
    Jars(java8::Jars),
}

impl Jdk {
    /// Reads the JDK or JRE at `home`.
    pub fn open(home: &Path, library: &Library) -> Result<Self, ReadError> {
        // A macOS bundle, and a JDK 8, have the run-time in a folder below.
        let runtimes = ["", "jre", "Contents/Home", "Contents/Home/jre"].map(|below| home.join(below).join("lib"));
        let found = |file| runtimes.iter().find(|lib| lib.join(file).is_file());
        let parts = if let Some(lib) = found("modules") {
            let path = lib.join("modules");
            Parts::of_modules(&image::modules(&path).map_err(|fault| fault.at(Location::new(path)))?)?
        } else if let Some(lib) = found("rt.jar") {
            Parts::Jars(java8::Jars::open(lib, library)?)
        } else {
            let problem = if home.is_dir() { "not a JDK: it has no lib/modules or rt.jar" } else { "no such folder" };
            return Err(ReadError::new(Location::new(home), problem));
        };
        let unknown = || ReadError::new(Location::new(home), "the JDK does not say which version it is");
        let version = stated_version(home).or_else(|| parts.version()).ok_or_else(unknown)?;
        Self::new(version, Some(home.to_owned()), parts).ok_or_else(unknown)
    }

    fn new(version: String, home: Option<PathBuf>, parts: Parts) -> Option<Self> {
        Some(Self(Arc::new(Installation { release: release_of(&version)?, version, home, parts })))
    }

    /// The inverse of [`named_sources`](Self::named_sources).
    pub(crate) fn of_named_sources(version: &str, sources: Vec<(String, Source)>) -> Result<Option<Self>, ReadError> {
        let below = |folder| {
            let is_below = |name: &str| package_of(name) == folder;
            sources.iter().filter(|(name, _)| is_below(name)).map(|(_, source)| source.clone()).collect::<Vec<_>>()
        };
        let parts = match below("lib") {
            boot if boot.is_empty() => Parts::of_modules(&below(""))?,
            boot => Parts::Jars(java8::Jars { endorsed: below("lib/endorsed"), boot, extensions: below("lib/ext") }),
        };
        Ok(Self::new(version.to_owned(), None, parts))
    }

    /// The modules by their names, or the jars by their paths in the run-time.
    pub(crate) fn named_sources(&self) -> Vec<(String, Source)> {
        let named = |folder: &str, sources: &[Source]| {
            sources.iter().map(|it| (format!("{folder}{}", it.location().file_name()), it.clone())).collect::<Vec<_>>()
        };
        match &self.0.parts {
            Parts::Modules(modules) => modules.iter().flat_map(|module| named("", &module.sources)).collect(),
            Parts::Jars(jars) => {
                [named("lib/endorsed/", &jars.endorsed), named("lib/", &jars.boot), named("lib/ext/", &jars.extensions)]
                    .concat()
            }
        }
    }

    /// The feature release: 8, 17, 21.
    pub fn release(&self) -> u16 {
        self.0.release
    }

    /// The full version, such as `17.0.15`.
    pub fn version(&self) -> &str {
        &self.0.version
    }

    /// Where it is installed; `None` for an index.
    pub fn home(&self) -> Option<&Path> {
        self.0.home.as_deref()
    }

    /// Every module, resolved by default or not; for Java 8, the boot and extension jars.
    pub fn sources(&self) -> Vec<Source> {
        self.named_sources().into_iter().map(|(_, source)| source).collect()
    }
}

impl std::fmt::Debug for Jdk {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Jdk").field("version", &self.version()).field("home", &self.home()).finish()
    }
}

impl Parts {
    fn of_modules(sources: &[Source]) -> Result<Self, ReadError> {
        let read = |source: &Source| {
            Observable::explicit(source).map_err(|problem| ReadError::new(source.location().clone(), problem))
        };
        sources.iter().map(read).collect::<Result<_, _>>().map(Self::Modules)
    }

    /// For the distributions that leave out the `release` file.
    fn version(&self) -> Option<String> {
        match self {
            Self::Modules(modules) => modules.iter().find(|it| &*it.name() == "java.base")?.descriptor.version.clone(),
            Self::Jars(jars) => {
                let runtime = jars.boot.iter().find(|jar| jar.location().file_name() == "rt.jar")?;
                runtime.manifest()?.get("Implementation-Version").map(str::to_owned)
            }
        }
    }
}

fn stated_version(home: &Path) -> Option<String> {
    let text = std::fs::read_to_string(Some(home.join("release")).filter(|path| path.is_file())?).ok()?;
    Some(text.lines().find_map(|line| line.strip_prefix("JAVA_VERSION="))?.trim().trim_matches('"').to_owned())
}

fn release_of(version: &str) -> Option<u16> {
    version.strip_prefix("1.").unwrap_or(version).split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}
