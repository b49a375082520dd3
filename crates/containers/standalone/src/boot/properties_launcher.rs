//! The settings of Boot's `PropertiesLauncher`, and what its `loader.path` adds to the class path.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use deployment::Problem;
use deployment::files::{MAX_CONFIGURATION_BYTES, list_in_disk_order, read_limited};
use deployment::java::{expand_once, read_properties};
use deployment::problem::{not_understood, unchecked};
use loader::{Location, image_root};

use super::Process;
use super::archive::{Archive, ClassPath};

/// Links may lead in a circle, and a folder such as `/` has no end of others in it.
const MOST_FOLDERS: usize = 10_000;
/// The classic launcher lists a folder and those directly in it.
const CLASSIC_DEPTH: usize = 2;
const DEEPEST: usize = 32;

pub(super) struct LauncherProperties<'a> {
    archive: &'a Archive,
    process: &'a Process<'a>,
    /// The contents of loader.properties.
    from_file: BTreeMap<String, String>,
    /// What relative paths start from.
    home: PathBuf,
}

impl<'a> LauncherProperties<'a> {
    pub(super) fn read(archive: &'a Archive, process: &'a Process<'a>, problems: &mut Vec<Problem>) -> Self {
        let mut properties = Self { archive, process, from_file: BTreeMap::new(), home: process.directory.to_owned() };
        if let Some(home) = properties.get("loader.home", "Loader-Home") {
            properties.home = image_root::join(process.directory, home);
        }
        if let Some((bytes, location)) = properties.first_file() {
            match read_properties(&bytes, &location) {
                Ok(lines) => properties.from_file.extend(lines.into_iter().map(|(key, value, _)| (key, value))),
                Err(error) => problems.push(unchecked(error.message, error.place.map(|place| *place))),
            }
        }
        if properties.get("loader.classLoader", "Loader-ClassLoader").is_some() {
            problems.push(not_understood("the loader that loader.classLoader names is left out", None));
        }
        properties
    }

    pub(super) fn main_class(&self) -> Option<String> {
        self.get("loader.main", "Start-Class")
    }

    pub(super) fn arguments(&self) -> Vec<String> {
        let text = self.get("loader.args", "Loader-Args").unwrap_or_default();
        text.split_whitespace().map(str::to_owned).collect()
    }

    fn first_file(&self) -> Option<(Vec<u8>, Location)> {
        let on_disk = |file: PathBuf| Some((read_limited(&file, MAX_CONFIGURATION_BYTES).ok()?, Location::new(file)));
        let in_archive = |path: &str| {
            let root = self.archive.root_with(path)?;
            Some((root.read(path).ok()??, root.location_of(path)))
        };
        if let Some(location) = self.get("loader.config.location", "Loader-Config-Location") {
            return match location.strip_prefix("classpath:") {
                Some(path) => in_archive(path.trim_start_matches('/')),
                None => on_disk(image_root::join(self.process.directory, without_scheme(&location))),
            };
        }
        let names = self.get("loader.config.name", "Loader-Config-Name").unwrap_or_else(|| "loader".to_owned());
        names.split(',').map(|name| format!("{name}.properties")).find_map(|file| {
            on_disk(image_root::join(&self.home, &file))
                .or_else(|| in_archive(&file))
                .or_else(|| in_archive(&format!("BOOT-INF/classes/{file}")))
        })
    }

    /// A system property or variable wins over the file, and that over the manifest's `attribute`.
    fn get(&self, name: &str, attribute: &str) -> Option<String> {
        let value = self.defined(name).or_else(|| self.archive.attribute(attribute))?;
        let with_defaults = deployment::java::referenced_properties(value).filter_map(|reference| {
            let (name, default) = reference.split_once(':')?;
            Some((reference, self.defined(name).unwrap_or(default)))
        });
        let with_defaults: BTreeMap<_, _> = with_defaults.collect();
        Some(expand_once(value, |reference| self.defined(reference).or(with_defaults.get(reference).copied())))
    }

    fn defined(&self, name: &str) -> Option<&str> {
        let with_underscores = name.replace('.', "_");
        let spellings = [name, &with_underscores, &with_underscores.to_uppercase()];
        let variable = spellings.into_iter().find_map(|spelling| self.process.environment.get(spelling));
        let directory = self.process.directory.to_str().filter(|_| name == "user.dir");
        self.process.options.property(name).or(directory).or(variable.or(self.from_file.get(name)).map(String::as_str))
    }

    pub(super) fn add_loader_path(&self, class_path: &mut ClassPath) {
        let Some(list) = self.get("loader.path", "Loader-Path") else { return };
        for item in list.split(',').map(str::trim) {
            if item.contains("${") {
                let summary = "a part of loader.path is not checked, since it uses a property that is not set";
                class_path.problems.push(unchecked(summary, Some(self.archive.manifest_place())));
                continue;
            }
            let item = without_scheme(item);
            let item = item.strip_prefix("./").unwrap_or(item);
            self.add_item(item.strip_suffix("/*").unwrap_or(item), class_path);
        }
    }

    /// An item may be on disk, in another archive after a `!`, and in the launcher's own archive.
    fn add_item(&self, item: &str, class_path: &mut ClassPath) {
        if let Some((outer, inner)) = item.split_once('!') {
            if let Ok(outer) = self.process.library.archive(&image_root::join(&self.home, outer)) {
                self.add_from(&outer, inner, class_path);
            }
            return;
        }
        let file = image_root::join(&self.home, item);
        if file.is_dir() && !matches!(item, "" | "/") {
            let mut files = vec![file.clone()];
            let depth = if self.archive.is_classic { CLASSIC_DEPTH } else { DEEPEST };
            if add_archives_below(&file, depth, &mut files, &mut 0).is_none() {
                let summary = format!("`{item}` in loader.path has more than {MOST_FOLDERS} folders, the limit");
                class_path.problems.push(unchecked(summary, None));
            }
            class_path.add_files(&files);
        } else if is_archive(item) && file.is_file() {
            class_path.add_files(std::slice::from_ref(&file));
            if let Some(jar) = self.process.library.archive(&file).ok().filter(|_| !item.starts_with('/')) {
                self.add_from(&jar, "", class_path);
            }
            return;
        }
        if item.starts_with('/') && item != "/" {
            return;
        }
        for root in &self.archive.roots {
            if self.archive.is_packed() {
                self.add_from(root, item, class_path);
            } else if root.location().path != self.home && root.has_entry(item) {
                let folder = image_root::join(&root.location().path, item);
                let mut files = vec![folder.clone()];
                add_archives_below(&folder, DEEPEST, &mut files, &mut 0);
                class_path.add_files(&files);
            }
        }
    }

    /// The folder at `path` in `outer`, and the archives at or below that.
    fn add_from(&self, outer: &loader::Source, path: &str, class_path: &mut ClassPath) {
        let prefix = match path.trim_matches('/') {
            "" | "." => String::new(),
            path if is_archive(path) => path.to_owned(),
            path => format!("{path}/"),
        };
        let is_wanted = |entry: &str| entry == prefix || (is_archive(entry) && entry.starts_with(&prefix));
        class_path.add_nested(outer, self.archive.is_classic, is_wanted);
    }
}

/// In the order of their names. `None` once too many folders have been listed.
fn add_archives_below(folder: &Path, depth: usize, files: &mut Vec<PathBuf>, listed: &mut usize) -> Option<()> {
    *listed += 1;
    if *listed > MOST_FOLDERS {
        return None;
    }
    let mut names = list_in_disk_order(folder);
    names.sort();
    for name in names {
        let path = folder.join(&name);
        if path.is_dir() && depth > 1 {
            add_archives_below(&path, depth - 1, files, listed)?;
        } else if is_archive(&name) {
            files.push(path);
        }
    }
    Some(())
}

fn is_archive(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    name.ends_with(".jar") || name.ends_with(".zip")
}

fn without_scheme(url: &str) -> &str {
    let path = url.strip_prefix("jar:file:").or(url.strip_prefix("file:"));
    path.map_or(url, |path| path.strip_prefix("//").unwrap_or(path))
}
