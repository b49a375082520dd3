//! Reads a web or enterprise archive, packed or unpacked, in the way that most containers do.

use std::collections::HashSet;
use std::path::Path;

use deployment::files::{canonical, place_of};
use deployment::problem::{fatal, skipped_archive};
use deployment::xml::{self, Element};
use deployment::{InputError, Problem};
use loader::{Library, Location, Source};

/// The archive or folder of an application.
pub fn open_tree(path: &Path, library: &Library) -> Result<Source, Problem> {
    let opened = if path.is_dir() { library.folder(&canonical(path), true) } else { library.archive(path) };
    opened.map_err(|error| {
        fatal(format!("{} cannot be opened: {}", error.location.file_name(), error.problem), Some(place_of(path)))
    })
}

/// The XML file at `path` in `tree`, if there is one, and where it is.
pub fn read_descriptor(tree: &Source, path: &str) -> Result<Option<(Element, Location)>, Problem> {
    let location = tree.location_of(path);
    let parse = |bytes: Vec<u8>| xml::parse(&bytes, &location);
    match tree.read(path).map_err(InputError::from).and_then(|bytes| bytes.map(parse).transpose()) {
        Ok(root) => Ok(root.map(|root| (root, location))),
        Err(error) => Err(fatal(format!("{path} cannot be read: {}", error.message), error.place.map(|place| *place))),
    }
}

/// The paths in `tree` of what `folder` has with one of `extensions`, in any letter case, sorted as Java sorts names.
pub fn jars_of(tree: &Source, folder: &str, extensions: &[&str]) -> Vec<String> {
    let mut names: Vec<_> = tree.list(folder).iter().map(|name| name.trim_end_matches('/').to_owned()).collect();
    names.retain(|name| extensions.iter().any(|extension| name.to_lowercase().ends_with(extension)));
    names.sort_by(|one, other| one.encode_utf16().cmp(other.encode_utf16()));
    names.iter().map(|name| path_beside(&format!("{folder}/"), name).unwrap_or_default()).collect()
}

/// The folders and jars at `paths` in `tree`, each jar followed by those of `tree` that its `Class-Path` names.
pub fn class_path_in(tree: &Source, paths: Vec<String>, release: u16, problems: &mut Vec<Problem>) -> Vec<Source> {
    let mut pending: Vec<_> = paths.into_iter().rev().collect();
    let mut seen = HashSet::new();
    let mut sources = Vec::new();
    while let Some(path) = pending.pop() {
        if !seen.insert(path.clone()) {
            continue;
        }
        if let Some(folder) = tree.subfolder(&path) {
            sources.push(folder);
        } else if tree.has_entry(&path) {
            match tree.nested_archive(&path) {
                Ok(jar) => {
                    let urls = jar.manifest().and_then(|manifest| manifest.get("Class-Path")).unwrap_or_default();
                    pending.extend(urls.split_ascii_whitespace().rev().filter_map(|url| path_beside(&path, url)));
                    sources.push(jar.for_release(release));
                }
                Err(error) => problems.push(skipped_archive(error)),
            }
        }
    }
    sources
}

/// The path that `relative` stands for when the file at `path` names it, unless it leaves their tree.
pub fn path_beside(path: &str, relative: &str) -> Option<String> {
    let mut parts: Vec<&str> = Vec::new();
    let folder = path.rsplit_once('/').map_or("", |(folder, _)| folder);
    for part in folder.split('/').chain(relative.split('/')) {
        match part {
            "" | "." => {}
            ".." => _ = parts.pop()?,
            _ => parts.push(part),
        }
    }
    (!relative.starts_with('/')).then(|| parts.join("/"))
}
