//! What is on the server's class path.

use std::path::{Path, PathBuf};

use deployment::files::{canonical, jars_in, list_in_disk_order, place_of};
use deployment::{InputError, Platform};
use loader::Library;
use settings::{Overrides, Settings};

use super::version::{VERSIONS, Version};

/// Folders of jars are no deeper than this, and links may lead in a circle.
const DEEPEST: usize = 4;

/// The Jetty that is emulated.
pub(super) struct Installation {
    pub(super) version: &'static Version,
    pub(super) platform: Platform,
}

/// The Jetty that the flags or the file name, or that the base is itself.
pub(super) fn choose(
    settings: &Settings,
    overrides: &Overrides,
    library: &Library,
) -> Result<Installation, InputError> {
    let mut version = &VERSIONS[0];
    let mut platform = Platform::new("Jetty", version.line);
    let described = settings.jetty.home.as_ref().filter(|_| overrides.home.is_none());
    let itself = Some(settings.root().to_owned()).filter(|base| server_jar(base).is_some());
    let Some(home) = overrides.home.clone().or(described.map(|home| settings.resolve(&**home))).or(itself) else {
        platform.stand_in = Some("no --home: the APIs in the index of Tomcat 9 stand in for its jars".to_owned());
        return Ok(Installation { version, platform });
    };
    let home = canonical(&home);
    let refuse = |message: String| match described {
        Some(described) => settings.error(described, message),
        None => InputError::new(message).at(place_of(&home)),
    };
    let jar = server_jar(&home).ok_or_else(|| refuse("this is not a Jetty: it has no lib/jetty-server*.jar".into()))?;
    if let Some(number) = library.archive(&jar)?.manifest().and_then(|it| it.get("Implementation-Version")) {
        let Some(known) = VERSIONS.iter().find(|known| number.starts_with(&format!("{}.", known.line))) else {
            let lines = VERSIONS.iter().map(|known| known.line).collect::<Vec<_>>().join(", ");
            return Err(refuse(format!("this is Jetty {number}, and wholoads knows how Jetty {lines} loads classes")));
        };
        version = known;
        // `9.4.57.v20241219`
        platform.version = number.split(".v").next().unwrap_or(number).to_owned();
    }
    platform.home = Some(home);
    Ok(Installation { version, platform })
}

/// What the modules `resources` and `ext` put before Jetty's jars.
pub(super) fn added_by_user(base: &Path) -> Vec<PathBuf> {
    let resources = Some(base.join("resources")).filter(|folder| folder.is_dir());
    resources.into_iter().chain(jars_below(&base.join("lib/ext"))).collect()
}

fn server_jar(home: &Path) -> Option<PathBuf> {
    let names = list_in_disk_order(&home.join("lib")).into_iter();
    names
        .filter(|name| name.starts_with("jetty-server") && name.ends_with(".jar"))
        .min()
        .map(|it| home.join("lib").join(it))
}

/// The jars of a folder, and then those of the folders in it but `ext`, each sorted.
pub(super) fn jars_below(folder: &Path) -> Vec<PathBuf> {
    jars_to_depth(folder, DEEPEST)
}

fn jars_to_depth(folder: &Path, depth: usize) -> Vec<PathBuf> {
    let (mut jars, mut names) = (jars_in(folder), list_in_disk_order(folder));
    jars.retain(|jar| jar.is_file());
    jars.sort_by(|one, other| one.file_name().cmp(&other.file_name()));
    names.sort();
    for name in names.iter().filter(|name| depth > 0 && *name != "ext" && folder.join(name).is_dir()) {
        jars.extend(jars_to_depth(&folder.join(name), depth - 1));
    }
    jars
}
