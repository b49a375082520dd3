//! Finds the modules on a module path, as `ModuleFinder.of` does.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::{Observable, find_failure};
use crate::{Failure, Library, Name};

/// Modules by name.
pub(super) type Found = BTreeMap<Name, Observable>;

pub(super) struct Finder<'a> {
    pub(super) library: &'a Library,
    pub(super) release: u16,
    /// The JVM's messages give paths as they were typed, which is mostly from here.
    pub(super) directory: &'a Path,
}

impl Finder<'_> {
    /// Of modules with one name, that of the first entry wins.
    pub(super) fn scan(&self, module_path: &[PathBuf]) -> Result<Found, Failure> {
        let mut found = Found::new();
        for entry in module_path.iter().filter(|entry| entry.exists()) {
            let modules = match self.read(entry)? {
                Some(module) => Found::from([(module.name(), module)]),
                None if entry.is_dir() => self.scan_folder(entry)?,
                None if entry.extension().is_some_and(|it| it == "jmod") => {
                    return Err(self.failure("JMOD format not supported at execution time:", entry));
                }
                None => return Err(self.failure("Module format not recognized:", entry)),
            };
            modules.into_iter().for_each(|(name, module)| _ = found.entry(name).or_insert(module));
        }
        Ok(found)
    }

    fn scan_folder(&self, folder: &Path) -> Result<Found, Failure> {
        let listing = folder.read_dir().map_err(|_| self.failure("Error reading module:", folder))?;
        let mut children: Vec<_> = listing.flatten().map(|child| child.path()).collect();
        children.sort();
        let mut found = Found::new();
        for child in children {
            let Some(module) = self.read(&child)? else { continue };
            if let Some(earlier) = found.insert(module.name(), module) {
                let (name, folder) = (earlier.name(), self.as_typed(folder).display());
                let (one, other) = (child.file_name().unwrap_or_default(), earlier.sources[0].location().file_name());
                let one = one.display();
                return Err(find_failure(format!(
                    "Two versions of module {name} found in {folder} ({one} and {other})"
                )));
            }
        }
        Ok(found)
    }

    fn read(&self, path: &Path) -> Result<Option<Observable>, Failure> {
        let source = if path.join("module-info.class").is_file() {
            self.library.folder(path, true)
        } else if path.is_file() && path.extension().is_some_and(|it| it == "jar") {
            self.library.archive(path).map(|jar| jar.for_release(self.release))
        } else {
            return Ok(None);
        };
        let source = source.map_err(|error| self.failure_because("Error reading", path, &error.problem))?;
        let (module, otherwise) = if source.has_entry("module-info.class") {
            (Observable::explicit(&source), "Error reading module:")
        } else {
            (Observable::automatic(&source), "Unable to derive module descriptor for")
        };
        module.map(Some).map_err(|reason| self.failure_because(otherwise, path, &reason))
    }

    fn as_typed<'p>(&self, path: &'p Path) -> &'p Path {
        path.strip_prefix(self.directory).unwrap_or(path)
    }

    fn failure(&self, words: &str, path: &Path) -> Failure {
        find_failure(format!("{words} {}", self.as_typed(path).display()))
    }

    /// The JVM gives the reason as a second exception, for which a [`Failure`] has no place.
    fn failure_because(&self, words: &str, path: &Path, reason: &str) -> Failure {
        tracing::warn!("{}: {reason}", path.display());
        self.failure(words, path)
    }
}
