//! The class paths that the file lists, and the JVM that it describes.

use std::path::PathBuf;

use deployment::files::{canonical, jars_in, unlistable};
use deployment::{Host, InputError, Platform};
use loader::{JvmOptions, Library, Source};

use crate::{Located, Overrides, Settings};

/// The paths that a list in the TOML stands for, a group for each item: a folder of classes, a jar, or `folder/*.jar`.
pub fn listed_paths(settings: &Settings, items: &[Located<String>]) -> Result<Vec<Vec<PathBuf>>, InputError> {
    let resolve = |item: &Located<String>| {
        let folder = item.strip_suffix("*.jar").filter(|folder| folder.is_empty() || folder.ends_with(['/', '\\']));
        let path = settings.resolve(folder.unwrap_or(item));
        if let Some(problem) = unlistable(&path) {
            return Err(settings.error(item, problem.summary));
        }
        let reason = match folder {
            Some(_) if path.is_dir() => return Ok(jars_in(&path)),
            None if path.exists() => return Ok(vec![canonical(&path)]),
            None if item.contains('*') => "the only wildcard is a final `/*.jar`",
            _ => "it does not exist",
        };
        let error = settings.error(item, format!("cannot search `{}`: {reason}", **item));
        Err(error.with_help(format!("paths start at {}", settings.root().display())))
    };
    items.iter().map(resolve).collect()
}

/// The JVM of a container other than Tomcat.
pub fn open_host(
    platform: Platform,
    paths: [&[Vec<PathBuf>]; 2],
    stand_ins: Vec<Source>,
    settings: &Settings,
    overrides: &Overrides,
    library: &Library,
) -> Result<Host, InputError> {
    if overrides.against.is_some() {
        return Err(InputError::new("--against takes the snapshot of a Tomcat, and another container is chosen"));
    }
    if overrides.tomcat.is_some() {
        let message = format!("--tomcat does not apply, since the container is: {}", platform.name);
        return Err(InputError::new(message)
            .with_help("leave it out, or name a WAR with --container tomcat; Tomcat does not deploy EARs"));
    }
    let (jdk, mut options) = (settings.choose_jdk(overrides, library)?, JvmOptions::default());
    settings.apply_jvm_options(overrides, &mut options)?;
    Ok(Host::new(platform, paths, stand_ins, jdk, options, settings.root().to_owned(), library))
}
