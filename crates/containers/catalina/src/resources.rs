//! What a webapp's loader searches: `StandardRoot` and its resource sets.

use std::collections::{BTreeMap, HashSet};
use std::io::ErrorKind;
use std::path::Path;

use deployment::Repositories;
use deployment::files::{canonical, list_in_disk_order, name_of, place_of, read_limited};
use deployment::java::hash_map_bucket;
use deployment::problem::{ILLEGAL_ARGUMENT, broken_archive, fatal, not_understood, skipped, throwing};
use deployment::{Place, Problem};
use loader::{Library, ReadError, Source, SourceKind, Unordered, image_root};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::element::{Element, is_unexpanded};

const CLASSES: &str = "WEB-INF/classes";
const LIB: &str = "WEB-INF/lib";
/// As for any other file on a class path.
const MAX_MOUNTED_BYTES: u64 = 128 << 20;

/// The resource sets of another machine, by [`key_of`] their element.
pub(crate) type StoredSets = BTreeMap<String, ResourceSet>;

/// Why the jars of a set are in the order that they are in.
#[derive(Clone, Copy, PartialEq, Eq, Default, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum JarOrder {
    #[default]
    Fixed,
    /// A disk listed them so.
    Observed,
    /// A disk will list them, once they are unpacked.
    Unknown,
}

/// What one tree adds to a webapp.
#[derive(Clone, Default, Debug)]
pub(crate) struct ResourceSet {
    /// The tree, if it is mounted at `/`.
    pub(crate) root: Option<Source>,
    pub(crate) classes: Option<Source>,
    /// By their names in WEB-INF/lib.
    pub(crate) jars: Vec<(String, Result<Source, ReadError>)>,
    pub(crate) order: JarOrder,
    /// How many jars at the start are in a fixed order, whatever `order` says.
    pub(crate) pinned: usize,
    /// What is wrong with a set that `<Resources>` adds.
    pub(crate) problems: Vec<Problem>,
}

impl ResourceSet {
    /// `tree`, mounted at `mount`, which has no slash at either end.
    pub(crate) fn mounted(tree: &Source, mount: &str, release: u16, problems: &mut Vec<Problem>) -> Self {
        let mut set = Self { root: mount.is_empty().then(|| tree.clone()), ..Self::default() };
        if let Some(path) = below(CLASSES, mount) {
            set.classes = subfolder(tree, path);
        } else if let Some(prefix) = below(mount, CLASSES) {
            let read = |path: &str| Some((format!("{prefix}/{path}"), tree.read(path).ok()??));
            let files = tree.entries().filter(|path| !path.ends_with('/')).filter_map(read).collect();
            set.classes = Some(Source::in_memory(&tree.location().to_string(), files));
        }
        let Some(lib) = below(LIB, mount) else { return set };
        let folder = if lib.is_empty() { String::new() } else { format!("{lib}/") };
        let (mut names, others): (Vec<_>, Vec<_>) = tree.list(lib).into_iter().partition(|it| it.ends_with(".jar"));
        for name in others.iter().filter(|name| name.to_lowercase().ends_with(".jar")) {
            let summary = format!("Tomcat skips {name}, because its name does not end in a lower-case `.jar`");
            problems.push(skipped(summary, Some(Place::new(tree.location().join(&format!("{folder}{name}")), None))));
        }
        if tree.kind() == SourceKind::Folder && tree.location().inner.is_none() {
            let is_in_image = image_root::contains(&tree.location().path);
            set.order = if is_in_image { JarOrder::Unknown } else { JarOrder::Observed };
        } else {
            // Tomcat lists an archive from a `HashMap` of all its entries.
            let entries = tree.entries().count();
            names.sort_by_cached_key(|name| hash_map_bucket(&format!("{folder}{name}"), entries));
        }
        let open = |name: &str| tree.nested_archive(&format!("{folder}{name}")).map(|jar| jar.for_release(release));
        set.jars = names.par_iter().map(|name| (name.clone(), open(name))).collect();
        set
    }

    /// Puts the jars that `names` has first, in its order, and says how many they are.
    pub(crate) fn sort_by_names(&mut self, names: &[String]) -> usize {
        self.jars.sort_by_cached_key(|(jar, _)| names.iter().position(|name| name == jar).unwrap_or(usize::MAX));
        self.jars.iter().take_while(|(jar, _)| names.contains(jar)).count()
    }
}

/// The rest of `path`, if it is `folder` or lies in it.
fn below<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    let rest = path.strip_prefix(folder)?;
    if folder.is_empty() || rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
}

fn subfolder(tree: &Source, path: &str) -> Option<Source> {
    if path.is_empty() { Some(tree.clone()) } else { tree.subfolder(path) }
}

/// Reports the links in a folder that is mounted at `mount` which Tomcat does not follow to classes or jars.
pub(crate) fn report_links(folder: &Path, mount: &str, problems: &mut Vec<Problem>) {
    let mut paths: Vec<_> = ["WEB-INF", CLASSES, LIB].iter().filter_map(|path| below(path, mount)).collect();
    paths.retain(|path| !path.is_empty());
    let mut paths: Vec<_> = paths.iter().map(|path| folder.join(path)).collect();
    if let Some(lib) = below(LIB, mount).map(|lib| folder.join(lib)) {
        paths.extend(list_in_disk_order(&lib).iter().filter(|it| it.ends_with(".jar")).map(|name| lib.join(name)));
    }
    paths.sort();
    for link in paths.iter().filter(|path| path.is_symlink()) {
        let name = link.strip_prefix(folder).unwrap_or(link).display();
        let summary = format!("Tomcat skips the symbolic link {name}, unless <Resources> has allowLinking=\"true\"");
        problems.push(skipped(summary, Some(place_of(link))));
    }
}

/// Reports what a webapp's folder hides from its loader: links among its classes that are not followed
/// or lead nowhere. [`report_links`] has the links further up.
pub(crate) fn report_hidden(folder: &Path, follow_links: bool, problems: &mut Vec<Problem>) {
    for (part, depth) in [(CLASSES, usize::MAX), (LIB, 1)] {
        let root = folder.join(part);
        if !root.is_dir() || (root.is_symlink() && !follow_links) {
            continue;
        }
        let mut hidden = Vec::new();
        for entry in walkdir::WalkDir::new(&root).follow_links(follow_links).max_depth(depth) {
            let (path, why) = match &entry {
                Ok(entry) if part == CLASSES && entry.file_type().is_symlink() => {
                    (entry.path(), "it is a symbolic link, and <Resources> lacks allowLinking=\"true\"".to_owned())
                }
                Ok(_) => continue,
                // The deployer reports this, as an error.
                Err(error) if error.io_error().is_some_and(|it| it.kind() == ErrorKind::PermissionDenied) => continue,
                Err(error) => {
                    let why = error.io_error().map_or("it links to a folder above it".to_owned(), ToString::to_string);
                    (error.path().unwrap_or(&root), why)
                }
            };
            hidden.push((path.to_owned(), why));
        }
        hidden.sort();
        for (path, why) in &hidden {
            let name = path.strip_prefix(folder).unwrap_or(path).display();
            problems.push(skipped(format!("{name} is skipped: {why}"), Some(place_of(path))));
        }
    }
}

/// What tells one `<PreResources>` or its like from another.
pub(crate) fn key_of(element: &Element) -> String {
    ["className", "base", "internalPath", "webAppMount"].map(|name| element.get(name).unwrap_or_default()).join("|")
}

/// Opens the sets that a `<Resources>` element adds.
pub(crate) struct SetReader<'a> {
    pub(crate) base: &'a Path,
    pub(crate) stored: Option<&'a StoredSets>,
    pub(crate) allow_linking: bool,
    pub(crate) release: u16,
    pub(crate) library: &'a Library,
}

impl SetReader<'_> {
    pub(crate) fn read(&self, element: &Element, problems: &mut Vec<Problem>) -> ResourceSet {
        let mut met = Vec::new();
        let mut set = self.try_read(element, &mut met).map_err(|problem| met.push(problem)).unwrap_or_default();
        set.problems.append(&mut met);
        problems.extend_from_slice(&set.problems);
        set
    }

    fn try_read(&self, element: &Element, problems: &mut Vec<Problem>) -> Result<ResourceSet, Problem> {
        let get = |attribute| element.get(attribute).unwrap_or_default();
        let (base, internal, mount) = (get("base"), get("internalPath"), get("webAppMount").trim_matches('/'));
        let unknown = |why: &str| not_understood(format!("<{}> is left out: {why}", element.name), element.place());
        let refused = |message: String| throwing(fatal(&message, element.place()), ILLEGAL_ARGUMENT, message);
        if is_unexpanded(base) {
            return Err(unknown(&format!("`{base}` uses a property that no file sets")));
        }
        if let Some(stored) = self.stored {
            let set = stored.get(&key_of(element)).cloned();
            return set.ok_or_else(|| unknown(&format!("`{base}` is on the server, which wholoads has not seen")));
        }
        let path = canonical(&image_root::join(self.base, base));
        let inside = canonical(&image_root::join(&path, internal.trim_matches('/')));
        let shown = format!("[{base}]/[{}]", internal.trim_start_matches('/'));
        match get("className").strip_prefix("org.apache.catalina.webresources.") {
            Some("DirResourceSet") if !inside.is_dir() => {
                Err(refused(format!("The directory specified by base and internal path {shown} does not exist.")))
            }
            Some("FileResourceSet") if !inside.is_file() => {
                Err(refused(format!("The file specified by base and internal path {shown} does not exist.")))
            }
            Some("DirResourceSet") if !overlaps_web_inf(mount) => Ok(ResourceSet::default()),
            Some("DirResourceSet") => {
                let allow_linking = element.flag("allowLinking").unwrap_or(self.allow_linking);
                if !allow_linking {
                    report_links(&inside, mount, problems);
                }
                let tree = self.library.folder(&inside, allow_linking).map_err(|error| refused(error.to_string()))?;
                Ok(ResourceSet::mounted(&tree, mount, self.release, problems))
            }
            Some("FileResourceSet")
                if below(mount, LIB)
                    .is_some_and(|name| name != name_of(&self.base.join(base).join(internal.trim_matches('/')))) =>
            {
                Err(skipped("Tomcat skips a jar that is mounted under another name than its own", element.place()))
            }
            Some("FileResourceSet") => Ok(self.file(&inside, mount)),
            Some("JarResourceSet") => {
                let jar = self.library.archive(&path).map_err(|error| broken_archive(&error, self.release))?;
                let tree = subfolder(&jar.for_release(self.release), internal.trim_matches('/'));
                Ok(tree.map(|tree| ResourceSet::mounted(&tree, mount, self.release, problems)).unwrap_or_default())
            }
            _ => Err(unknown(&format!("wholoads does not know what `{}` serves", get("className")))),
        }
    }

    fn file(&self, path: &Path, mount: &str) -> ResourceSet {
        let mut set = ResourceSet::default();
        if let Some(name) = below(mount, LIB).filter(|name| name.ends_with(".jar") && !name.contains('/')) {
            set.jars.push((name.to_owned(), self.library.archive(path).map(|jar| jar.for_release(self.release))));
        } else if let Some(name) = below(mount, CLASSES) {
            let file = read_limited(path, MAX_MOUNTED_BYTES).ok().map(|bytes| (name.to_owned(), bytes));
            set.classes = Some(Source::in_memory(&path.display().to_string(), file.into_iter().collect()));
        }
        set
    }
}

/// A folder of uploads or pictures may be huge, and holds no classes.
fn overlaps_web_inf(mount: &str) -> bool {
    mount.is_empty() || below(mount, "WEB-INF").is_some()
}

/// Tomcat reads the manifest of each jar as it mounts it.
fn broken_manifest(jar: &Source, error: &ReadError, release: u16) -> Problem {
    let mut error = error.clone();
    (error.location, error.problem) = (jar.location().clone(), format!("its manifest is malformed: {}", error.problem));
    broken_archive(&error, release)
}

/// The order of search: the classes of `before`, the jars of all sets, and the classes of `after`.
pub(crate) fn merge(
    before: &[&ResourceSet],
    after: &[&ResourceSet],
    release: u16,
    problems: &mut Vec<Problem>,
) -> Repositories {
    let mut merged = Repositories::default();
    merged.sources.extend(before.iter().filter_map(|set| set.classes.clone()));
    let mut names = HashSet::new();
    for set in before.iter().chain(after) {
        let mut start = merged.sources.len();
        for (index, (_, jar)) in set.jars.iter().enumerate().filter(|(_, (name, _))| names.insert(name)) {
            match jar {
                Ok(jar) => {
                    problems.extend(jar.manifest_error().map(|error| broken_manifest(jar, error, release)));
                    merged.sources.push(jar.clone());
                }
                Err(error) => problems.push(broken_archive(error, release)),
            }
            if index < set.pinned {
                start = merged.sources.len();
            }
        }
        let run = start..merged.sources.len();
        if set.order != JarOrder::Fixed && run.len() > 1 {
            merged.unordered.push(Unordered { sources: run, observed: set.order == JarOrder::Observed });
        }
    }
    merged.sources.extend(after.iter().filter_map(|set| set.classes.clone()));
    merged
}
