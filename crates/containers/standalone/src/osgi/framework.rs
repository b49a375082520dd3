//! A framework as wholoads.toml describes it.

use std::fs;
use std::path::{Path, PathBuf};

use deployment::{InputError, Place};
use loader::{Jdk, JvmOptions, Library, LoaderId, Location};
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use settings::{Located, OsgiSettings, Overrides, Settings};
use wildmatch::WildMatch;

use crate::osgi::install::Archive;
use crate::osgi::manifest;
use crate::osgi::system::SystemBundle;

/// An OSGi framework whose bundles have been opened. Deploy it as a [`Container`](deployment::Container).
#[derive(Debug)]
pub struct Framework {
    pub(crate) root: PathBuf,
    pub(crate) jdk: Jdk,
    pub(crate) options: JvmOptions,
    pub(crate) library: Library,
    pub(crate) system: SystemBundle,
    pub(crate) parent: LoaderId,
    pub(crate) has_boot_parent: bool,
    /// Dotted, and each either a package or a prefix followed by `*`.
    pub(crate) boot_delegation: Vec<String>,
    /// In the order of installation.
    pub(crate) archives: Vec<Archive>,
}

impl Framework {
    /// Opens the bundles that the `[osgi]` section of `settings` lists.
    pub fn open(settings: &Settings, overrides: &Overrides, library: &Library) -> Result<Self, InputError> {
        if overrides.tomcat.is_some() || overrides.home.is_some() || overrides.against.is_some() {
            return Err(InputError::new("--tomcat, --home and --against do not apply to OSGi")
                .with_help("name the framework's jar as `framework` under [osgi]"));
        }
        let Some(osgi) = settings.osgi.as_ref().filter(|osgi| !osgi.bundles.is_empty()) else {
            let error = settings.error(&settings.container.clone().unwrap_or_default(), "no bundles are listed");
            return Err(error.with_help("add [osgi] with bundles = [\"bundles\"], a folder of jars"));
        };
        let (jdk, mut options) = (settings.choose_jdk(overrides, library)?, JvmOptions::default());
        settings.apply_jvm_options(overrides, &mut options)?;
        let system = SystemBundle::read(settings, osgi, jdk.release(), library)?;

        let listed = osgi.bundles.iter().map(|entry| bundles_at(settings, entry)).collect::<Result<Vec<_>, _>>()?;
        // A link and its target are one file, and the framework may lie among the bundles.
        let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let mut seen: FxHashSet<_> = osgi.framework.iter().map(|jar| real(&settings.resolve(&**jar))).collect();
        let paths: Vec<_> = listed.into_iter().flatten().filter(|path| seen.insert(real(path))).collect();
        let archives = paths.par_iter().map(|path| Archive::open(path, system.release, library)).collect();

        let boot_delegation = osgi.boot_delegation.iter().flat_map(|entry| entry.split([',', ' ']));
        Ok(Self {
            root: settings.root().to_owned(),
            parent: parent(settings, osgi, jdk.release())?,
            has_boot_parent: osgi.parent.as_ref().is_none_or(|name| name.trim().eq_ignore_ascii_case("boot")),
            boot_delegation: boot_delegation.filter(|it| !it.is_empty()).map(str::to_owned).collect(),
            jdk,
            options,
            library: library.clone(),
            system,
            archives,
        })
    }
}

/// The bundles that one entry stands for, sorted by name.
fn bundles_at(settings: &Settings, entry: &Located<String>) -> Result<Vec<PathBuf>, InputError> {
    let path = settings.resolve(entry.trim());
    let is_unpacked = |path: &Path| path.join(manifest::PATH).is_file();
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let (folder, pattern) = match path.parent() {
        Some(folder) if name.contains('*') => (folder, &*name),
        _ if path.is_file() || is_unpacked(&path) => return Ok(vec![path.clone()]),
        _ => (path.as_path(), "*"),
    };
    let fault = |problem: String| {
        let help = format!("paths start at {}", settings.root().display());
        settings.error(entry, format!("`{}` {problem}", **entry)).with_help(help)
    };
    let listing = fs::read_dir(folder).map_err(|error| fault(format!("cannot be read: {error}")))?;
    let pattern = WildMatch::new_case_insensitive(pattern);
    let is_bundle = |path: &PathBuf| {
        pattern.matches(&path.file_name().unwrap_or_default().to_string_lossy())
            && (path.extension().is_some_and(|it| it.eq_ignore_ascii_case("jar")) || is_unpacked(path))
    };
    let unreadable =
        |error: std::io::Error| InputError::new(error.to_string()).at(Place::new(Location::new(folder), None));
    let mut paths = listing.map(|file| file.map(|it| it.path())).collect::<Result<Vec<_>, _>>().map_err(unreadable)?;
    paths.retain(is_bundle);
    paths.sort();
    if paths.is_empty() { Err(fault("has no jar and no unpacked bundle".to_owned())) } else { Ok(paths) }
}

fn parent(settings: &Settings, osgi: &OsgiSettings, java: u16) -> Result<LoaderId, InputError> {
    let name = osgi.parent.clone().unwrap_or_else(|| "boot".to_owned().into());
    match name.trim().to_lowercase().as_str() {
        "boot" if java == 8 => Ok(LoaderId::BOOTSTRAP),
        // From Java 9 on, the platform loader has some of `java.*`.
        "boot" | "ext" => Ok(LoaderId::PLATFORM),
        "app" | "framework" => Ok(LoaderId::SYSTEM),
        _ => Err(settings
            .error(&name, format!("unknown parent `{}`", *name))
            .with_help("choose one of: boot, ext, app, framework")),
    }
}
