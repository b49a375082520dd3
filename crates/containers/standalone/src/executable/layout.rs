//! The `java` command for an executable jar or WAR, or for a folder that one was extracted to.

use std::path::{Path, PathBuf};

use deployment::InputError;
use deployment::files::{jars_in, list_in_disk_order, name_of, start_of};
use loader::Library;

use crate::launcher::{CommandLine, Main};

/// The layer with the application itself, where Boot has extracted a jar in layers.
const APPLICATION_LAYER: &str = "application";
const LAUNCHER_LAYER: &str = "spring-boot-loader";

/// Whether `path` is a jar, or a folder in one of the layouts that Boot extracts a jar to. A WAR is for a container.
pub fn is_executable(path: &Path) -> bool {
    if path.is_file() {
        let name = name_of(path).to_ascii_lowercase();
        // A jar with a launch script in front is often installed under the name of its service.
        return name.ends_with(".jar") || (!name.ends_with(".war") && has_launch_script(path));
    }
    let is_server = ["WEB-INF", "conf", "webapps", "wholoads.toml"].iter().any(|entry| path.join(entry).exists());
    !is_server && (path.join("BOOT-INF").is_dir() || !layers_in(path).is_empty() || jar_beside_lib(path).is_some())
}

fn has_launch_script(file: &Path) -> bool {
    let start = start_of(file);
    start.starts_with(b"#!") && start.windows(4).any(|bytes| bytes == b"PK\x03\x04")
}

pub(super) fn command_for(path: &Path, library: &Library) -> Result<CommandLine, InputError> {
    if !path.is_dir() {
        return of_jar(path, library);
    }
    let layers = layers_in(path);
    let top = layers.first().map_or(path, PathBuf::as_path);
    if top.join("META-INF/MANIFEST.MF").is_file() {
        let folder = library.folder(top, true)?;
        let main = folder.manifest().and_then(|manifest| manifest.get("Main-Class"));
        let main = main.ok_or_else(|| InputError::in_file(top, "its manifest has no Main-Class"))?;
        let roots = if layers.is_empty() { vec![path.to_owned()] } else { layers.clone() };
        let class_path = roots.into_iter().map(|root| vec![root]).collect();
        return Ok(CommandLine { layers, ..CommandLine::new(path, class_path, Main::Class(main.trim().to_owned())) });
    }
    let Some(jar) = only_archive_in(top) else {
        let help = "name an executable jar or WAR, or the folder that one was extracted to";
        return Err(InputError::in_file(path, "there is nothing here that `java -jar` starts").with_help(help));
    };
    let mut command = of_jar(&jar, library)?;
    // The jar's `Class-Path` names files that are still in the other layers.
    let archive = library.archive(&jar)?;
    let named = archive.manifest().and_then(|manifest| manifest.get("Class-Path")).unwrap_or_default();
    for entry in named.split_ascii_whitespace() {
        let file = layers.iter().map(|layer| layer.join(entry)).find(|file| file.exists());
        command.class_path.extend(file.map(|file| vec![file]));
    }
    Ok(command)
}

fn of_jar(jar: &Path, library: &Library) -> Result<CommandLine, InputError> {
    let archive = library.archive(jar)?;
    if let Some(error) = archive.manifest_error() {
        return Err(error.clone().into());
    }
    if archive.manifest().and_then(|manifest| manifest.get("Main-Class")).is_none() {
        let help = "name the jar that Boot's plugin has repackaged, or describe the class path in wholoads.toml";
        return Err(
            InputError::in_file(jar, "`java -jar` cannot start this, since it has no Main-Class").with_help(help)
        );
    }
    let directory = jar.parent().unwrap_or(jar);
    Ok(CommandLine::new(directory, vec![vec![jar.to_owned()]], Main::Jar(jar.to_owned())))
}

/// The folders of `extract --layers`, the application's first. None if `folder` is something else.
fn layers_in(folder: &Path) -> Vec<PathBuf> {
    if ![APPLICATION_LAYER, LAUNCHER_LAYER].iter().all(|layer| folder.join(layer).is_dir()) {
        return Vec::new();
    }
    let mut names = list_in_disk_order(folder);
    names.sort_by_key(|name| (name != APPLICATION_LAYER, name.clone()));
    names.iter().map(|name| folder.join(name)).filter(|layer| layer.is_dir()).collect()
}

/// What `extract` leaves: a thin jar, and the jars that its manifest names.
fn jar_beside_lib(folder: &Path) -> Option<PathBuf> {
    only_archive_in(folder).filter(|jar| name_of(jar).ends_with(".jar") && folder.join("lib").is_dir())
}

fn only_archive_in(folder: &Path) -> Option<PathBuf> {
    let mut archives = jars_in(folder);
    archives.extend(list_in_disk_order(folder).iter().filter(|it| it.ends_with(".war")).map(|it| folder.join(it)));
    archives.pop().filter(|_| archives.is_empty())
}
