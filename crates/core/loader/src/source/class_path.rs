//! A class path as `URLClassPath` opens it.

use std::path::{Component, Path, PathBuf};

use percent_encoding::percent_decode_str;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Library, ReadError, Source, SourceKind, image_root, manifest};

/// A loop of links gives one file endless names.
const MOST_SPELLINGS: usize = 4;

/// A URL that ends in a slash is a folder, and any other is a jar.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Element {
    path: PathBuf,
    is_folder: bool,
}

impl Library {
    /// The folders and jars of a `URLClassLoader` or class path, for Java `release`: each jar is followed by those that
    /// its manifest's `Class-Path` names. What is missing is skipped, and what is unreadable is skipped and returned.
    pub fn class_path(&self, entries: &[PathBuf], release: u16) -> (Vec<Source>, Vec<ReadError>) {
        let to_element = |path: &PathBuf| (Element { path: path.clone(), is_folder: path.is_dir() }, true);
        self.open_class_path(entries.iter().rev().map(to_element).collect(), release)
    }

    /// `pending` has the last element first, each with whether it is listed and not named by a manifest.
    fn open_class_path(&self, mut pending: Vec<(Element, bool)>, release: u16) -> (Vec<Source>, Vec<ReadError>) {
        let mut opened: FxHashMap<_, _> =
            pending.par_iter().map(|(element, _)| (element.clone(), self.open_element(element, release))).collect();
        let mut sources = Vec::new();
        let mut errors = Vec::new();
        let mut seen = FxHashSet::default();
        let mut spellings = FxHashMap::<PathBuf, usize>::default();
        while let Some((element, is_listed)) = pending.pop() {
            let Ok(real) = element.path.canonicalize() else { continue };
            // Launchers resolve links, but a manifest's URL stays as it is spelt, so one file can be there twice.
            let url = if is_listed { real.clone() } else { element.path.clone() };
            if element.is_folder != real.is_dir() || !seen.insert(url.clone()) {
                continue;
            }
            let spelt = spellings.entry(real).or_default();
            *spelt += 1;
            if *spelt > MOST_SPELLINGS {
                continue;
            }
            match opened.remove(&element).unwrap_or_else(|| self.open_element(&element, release)) {
                Ok(source) => {
                    pending.extend(source.named_in_manifest(&url));
                    sources.push(source);
                }
                Err(error) => errors.push(error),
            }
        }
        (sources, errors)
    }

    fn open_element(&self, element: &Element, release: u16) -> Result<Source, ReadError> {
        if element.is_folder {
            return self.folder(&element.path, true);
        }
        let jar = self.archive(&element.path)?;
        if let Some(refusal) = jar.refusal(self.opening, release) {
            return Err(refusal);
        }
        // The JDK parses the manifest this early only if it sees the attribute, and then drops a jar that it
        // cannot parse.
        match jar.manifest_error() {
            Some(error) if manifest::mentions_class_path(&jar) => Err(error.clone()),
            _ => Ok(jar.for_release(release)),
        }
    }
}

impl Source {
    /// The folders and jars that this jar's `Class-Path` brings onto a class path, directly or through other jars.
    pub fn class_path(&self, release: u16) -> Vec<Source> {
        let named = self.named_in_manifest(&self.location().path);
        Library::of(&self.0.place).open_class_path(named, release).0
    }

    /// What `Class-Path` names when the jar is at `url`, the last first.
    fn named_in_manifest(&self, url: &Path) -> Vec<(Element, bool)> {
        let manifest = if self.kind() == SourceKind::Jar { self.manifest() } else { None };
        let urls = manifest.and_then(|manifest| manifest.get("Class-Path")).unwrap_or_default();
        let named = urls.split_ascii_whitespace().rev().filter_map(|reference| resolve(url, reference));
        named.map(|element| (element, false)).collect()
    }
}

/// What a `Class-Path` URL in the manifest of `jar` stands for, unless it is not on this machine's disk.
fn resolve(jar: &Path, reference: &str) -> Option<Element> {
    let reference = match reference.split_once(':') {
        Some((scheme, rest)) if scheme.eq_ignore_ascii_case("file") => rest,
        Some((scheme, _)) if !scheme.contains('/') => return None,
        _ => reference,
    };
    let reference = match reference.strip_prefix("//") {
        Some(rest) => Some(rest.strip_prefix("localhost").unwrap_or(rest)).filter(|path| path.starts_with('/'))?,
        None => reference,
    };
    let decoded = percent_decode_str(reference).decode_utf8().ok()?;
    let has_drive = cfg!(windows) && decoded.get(2..3) == Some(":");
    // A URL drops `..` with the part before it, whatever that part is on disk.
    let mut path = PathBuf::new();
    for part in jar.parent()?.join(if has_drive { decoded.get(1..)? } else { &decoded }).components() {
        match part {
            Component::ParentDir => drop(path.pop()),
            part => path.push(part),
        }
    }
    if let Some(root) = image_root::of(jar) {
        path = image_root::join(root, path);
    }
    Some(Element { path, is_folder: matches!(decoded.rsplit('/').next(), Some("" | "." | "..")) })
}
