//! The archive that holds a launcher, packed or extracted, and the class path that is made from it.

use std::collections::HashSet;
use std::path::PathBuf;

use deployment::problem::{broken_archive, fatal, skipped, skipped_archive, throwing};
use deployment::{Place, Problem};
use loader::{Location, Name, Source, SourceKind, image_root};

use super::{ILLEGAL_STATE, Kind, Process};

const MANIFEST: &str = "META-INF/MANIFEST.MF";
/// It has had the index since Boot 3.3, when PropertiesLauncher began to read that too.
const BASE_LAUNCHER: &str = "org/springframework/boot/loader/launch/Launcher";

pub(super) struct Archive {
    /// One jar, one folder, or the folders of layers that are to be copied over each other.
    pub(super) roots: Vec<Source>,
    pub(super) is_classic: bool,
}

impl Archive {
    /// The archive whose launcher is in `home`.
    pub(super) fn new(home: &Source, is_classic: bool, process: &Process) -> Self {
        let layers = process.class_path.iter().filter(|source| process.layers.contains(&source.location().path));
        let roots = if process.layers.is_empty() { vec![home.clone()] } else { layers.cloned().collect() };
        Self { roots, is_classic }
    }

    pub(super) fn is_packed(&self) -> bool {
        self.roots.iter().all(|root| root.kind() == SourceKind::Jar)
    }

    pub(super) fn root_with(&self, path: &str) -> Option<&Source> {
        self.roots.iter().find(|root| root.has_entry(path))
    }

    pub(super) fn location_of(&self, path: &str) -> Location {
        self.root_with(path).unwrap_or(&self.roots[0]).location_of(path)
    }

    pub(super) fn attribute(&self, name: &str) -> Option<&str> {
        self.root_with(MANIFEST)?.manifest()?.get(name)
    }

    pub(super) fn manifest_place(&self) -> Place {
        Place::new(self.location_of(MANIFEST), None)
    }

    /// Adds the folder of classes and the jars that a launcher of this kind takes from its own archive.
    pub(super) fn add_own_entries(&self, kind: Kind, class_path: &mut ClassPath) {
        let classes = format!("{}/classes/", kind.folder());
        let libs: &[&str] =
            if kind == Kind::War { &["WEB-INF/lib/", "WEB-INF/lib-provided/"] } else { &["BOOT-INF/lib/"] };
        let is_wanted = |entry: &str| {
            if entry.ends_with('/') { entry == classes } else { libs.iter().any(|lib| entry.starts_with(lib)) }
        };
        // A packed archive has an order of its own, and the launcher does not read the index.
        if self.is_packed() {
            self.report_unlisted_folder(&classes, class_path);
            return class_path.add_nested(&self.roots[0], self.is_classic, is_wanted);
        }
        let index = self.index(kind, &mut class_path.problems);
        let indexed: HashSet<&str> = index.iter().map(String::as_str).collect();
        let entries = self.roots.iter().flat_map(Source::entries);
        let mut others: Vec<_> = entries.filter(|entry| is_wanted(entry) && !indexed.contains(entry)).collect();
        others.sort_by_key(|&entry| entry.split('/').collect::<Vec<_>>());
        others.dedup();
        let mut files = Vec::new();
        for entry in others.into_iter().chain(index.iter().map(String::as_str)) {
            let roots = self.roots.iter().filter(|root| root.has_entry(entry));
            files.extend(roots.map(|root| image_root::join(&root.location().path, entry)));
        }
        class_path.add_files(&files);
    }

    /// `zip -D` and some build tools leave out the entries of folders, and the launcher goes by those.
    fn report_unlisted_folder(&self, folder: &str, class_path: &mut ClassPath) {
        let jar = &self.roots[0];
        if !jar.has_entry(folder) && jar.subfolder(folder).is_some() {
            let summary = format!("the launcher skips {folder}, since the archive has no entry for that folder");
            class_path.problems.push(skipped(summary, Some(Place::new(jar.location().clone(), None))));
        }
    }

    /// The entries that classpath.idx lists.
    fn index(&self, kind: Kind, problems: &mut Vec<Problem>) -> Vec<String> {
        if kind == Kind::Properties && !self.has_index_in_every_launcher() {
            return Vec::new();
        }
        let default = format!("{}/classpath.idx", kind.folder());
        let path = self.attribute("Spring-Boot-Classpath-Index").unwrap_or(&default);
        let bytes = match self.root_with(path).map(|root| root.read(path)) {
            Some(Ok(Some(bytes))) => bytes,
            Some(Err(error)) => {
                problems.push(skipped_archive(error));
                return Vec::new();
            }
            _ => return Vec::new(),
        };
        let mut entries = Vec::new();
        for (line, number) in String::from_utf8_lossy(&bytes).lines().zip(1..) {
            match line.strip_prefix("- \"").and_then(|rest| rest.strip_suffix('"')) {
                Some(entry) => entries.push(entry.to_owned()),
                None if line.trim().is_empty() => {}
                None => {
                    let place = Place::new(self.location_of(path), Some(number));
                    let problem = fatal("the launcher cannot read this line of its index", Some(place));
                    problems.push(throwing(problem, ILLEGAL_STATE, format!("Malformed classpath index line [{line}]")));
                    break;
                }
            }
        }
        entries
    }

    fn has_index_in_every_launcher(&self) -> bool {
        let launcher = self.roots.iter().find_map(|root| root.class(Name::new(BASE_LAUNCHER))?.ok());
        launcher.is_some_and(|class| class.fields.iter().any(|field| &*field.name == "classPathIndex"))
    }
}

/// What the launcher's loader is to search.
pub(super) struct ClassPath<'a> {
    process: &'a Process<'a>,
    pub(super) sources: Vec<Source>,
    pub(super) problems: Vec<Problem>,
    seen: HashSet<Location>,
}

impl<'a> ClassPath<'a> {
    pub(super) fn new(process: &'a Process<'a>) -> Self {
        Self { process, sources: Vec::new(), problems: Vec::new(), seen: HashSet::new() }
    }

    fn add(&mut self, source: Source) {
        if self.seen.insert(source.location().clone()) {
            self.sources.push(source);
        }
    }

    /// Files on disk are opened by the JDK, which also follows their `Class-Path`.
    pub(super) fn add_files(&mut self, files: &[PathBuf]) {
        let (sources, unreadable) = self.process.library.class_path(files, self.process.release);
        sources.into_iter().for_each(|source| self.add(source));
        self.problems.extend(unreadable.into_iter().map(skipped_archive));
    }

    /// Adds the wanted folders and jars inside `outer`, in its order.
    pub(super) fn add_nested(&mut self, outer: &Source, is_classic: bool, is_wanted: impl Fn(&str) -> bool) {
        let release = self.process.release;
        for entry in outer.entries().filter(|entry| is_wanted(entry)) {
            if entry.ends_with('/') {
                outer.subfolder(entry).into_iter().for_each(|folder| self.add(folder));
                continue;
            }
            if outer.is_compressed(entry) {
                self.problems.push(compressed(outer.location_of(entry), entry, is_classic));
                continue;
            }
            match outer.nested_archive(entry) {
                Ok(jar) => self.add(jar.for_release(release)),
                // The classic launcher opens every jar before it starts anything.
                Err(error) if is_classic => {
                    let message = format!("Failed to get nested archive for entry {entry}");
                    self.problems.push(throwing(broken_archive(&error, release), ILLEGAL_STATE, message));
                }
                Err(error) => self.problems.push(skipped_archive(error)),
            }
        }
    }
}

/// Boot reads a nested jar in place, which `zip -u` and `jar -u` make impossible unless they are told to store it.
fn compressed(location: Location, entry: &str, is_classic: bool) -> Problem {
    let name = location.file_name().to_owned();
    let place = Some(Place::new(location, None));
    let mut problem = if is_classic {
        let problem = fatal(format!("the launcher cannot open {name}, since it is compressed"), place);
        throwing(problem, ILLEGAL_STATE, format!("Failed to get nested archive for entry {entry}"))
    } else {
        skipped(format!("the launcher skips {name}, since it is compressed"), place)
    };
    problem.details.push("Store it without compression, as `jar -0` and `zip -0` do.".to_owned());
    problem
}
