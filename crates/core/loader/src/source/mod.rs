//! Where classes and resources come from: folders, jars, jars inside archives, JDK images and indexes.

mod archive;
mod bytes;
mod class_path;
mod classes;
mod directory;
mod error;
mod folder;
pub mod image_root;
mod library;
pub(crate) mod limits;
mod location;
mod manifest;
mod maven;
mod objections;
mod properties;
mod signature;
mod store;
mod window;

use std::collections::BTreeSet;
use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError, Weak};
use std::{fmt, io};

use rustc_hash::{FxBuildHasher, FxHashSet};

pub(crate) use self::archive::inflate;
pub(crate) use self::bytes::Bytes;
pub(crate) use self::classes::class_name;
pub use self::classes::summarise_all;
pub(crate) use self::directory::number;
pub(crate) use self::error::Fault;
pub use self::error::ReadError;
pub use self::library::Library;
pub use self::location::Location;
pub use self::manifest::Manifest;
pub use self::maven::Coordinates;
pub use self::objections::Reading;
pub use self::properties::{PropertiesError, parse_properties};
pub(crate) use self::store::{Catalogue, Nested, Paths, Store, Summary, summarise, unreadable};

const FIRST_RELEASE_THAT_TAKES_VERSION_8: u16 = 15;

/// What a [`Source`] is, or is a part of.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum SourceKind {
    /// A folder on disk or in an archive.
    Folder,
    Jar,
    JdkModule,
}

/// Which part of a store a source shows, and under which name.
#[derive(Clone)]
pub(crate) struct Place {
    location: Location,
    kind: SourceKind,
    is_jdk: bool,
    /// Empty, or ending in a slash.
    folder: String,
    /// The oldest and the newest folder of `META-INF/versions` that apply, if any does.
    versions: Option<(u16, u16)>,
    /// How many archives this is in, itself included.
    nesting: u8,
    library: Weak<library::Caches>,
}

impl Place {
    pub(crate) fn new(location: Location, kind: SourceKind) -> Self {
        let is_jdk = kind == SourceKind::JdkModule;
        Self { location, kind, is_jdk, folder: String::new(), versions: None, nesting: 0, library: Weak::new() }
    }
}

struct View {
    place: Place,
    store: Arc<dyn Store>,
    hash: u64,
    layout: OnceLock<Arc<classes::Layout>>,
    content_id: OnceLock<u64>,
    manifest: OnceLock<Result<Option<Manifest>, ReadError>>,
    coordinates: OnceLock<Vec<Coordinates>>,
}

/// A tree of classes and resources. Cheap to clone; equal when it is the same view of the same place.
#[derive(Clone)]
pub struct Source(Arc<View>);

impl Source {
    pub(crate) fn new(place: Place, store: Arc<dyn Store>) -> Self {
        Self(Arc::new(View {
            hash: hash_of(&place.location),
            place,
            store,
            layout: OnceLock::new(),
            content_id: OnceLock::new(),
            manifest: OnceLock::new(),
            coordinates: OnceLock::new(),
        }))
    }

    fn with_place(&self, place: Place) -> Self {
        Self::new(place, self.0.store.clone())
    }

    /// A jar that exists only in memory.
    pub fn in_memory(label: &str, entries: Vec<(String, Vec<u8>)>) -> Self {
        Self::new(Place::new(Location::new(label), SourceKind::Jar), Arc::new(store::Memory::new(entries)))
    }

    /// Some files of the folder at `path`, which have been read already.
    pub fn folder_in_memory(path: &Path, entries: Vec<(String, Vec<u8>)>) -> Self {
        Self::new(Place::new(Location::new(path), SourceKind::Folder), Arc::new(store::Memory::new(entries)))
    }

    /// The same contents, said to be at `location`.
    pub fn relocated(&self, location: Location) -> Self {
        self.with_place(Place { location, ..self.0.place.clone() })
    }

    /// The same contents as a part of the JDK, whose code is never looked at.
    pub(crate) fn in_jdk(&self) -> Self {
        self.with_place(Place { is_jdk: true, ..self.0.place.clone() })
    }

    /// Where the source is.
    pub fn location(&self) -> &Location {
        &self.0.place.location
    }

    /// Where the entry `path` is, or would be.
    pub fn location_of(&self, path: &str) -> Location {
        self.location().below(path, self.kind() == SourceKind::Jar)
    }

    /// Whether this is a folder, a jar or a module of the JDK.
    pub fn kind(&self) -> SourceKind {
        self.0.place.kind
    }

    /// Whether this is part of the JDK.
    pub fn is_jdk(&self) -> bool {
        self.0.place.is_jdk
    }

    /// Whether class files can be read back; an index holds only names and signatures.
    pub fn has_code(&self) -> bool {
        self.0.store.has_code()
    }

    /// Equal for identical sources of one [`Library`], wherever they are. It costs nothing for an archive or a part of
    /// one; a folder on disk is read once.
    pub fn content_id(&self) -> u64 {
        *self.0.content_id.get_or_init(|| {
            let place = &self.0.place;
            let store = &self.0.store;
            if let Some(id) = store.content_id() {
                return hash_of((id, &place.folder, place.versions));
            }
            let files = self.numbered_entries().filter(|(_, path)| !path.ends_with('/'));
            let mut files: Vec<_> = files.map(|(entry, path)| (path, store.fingerprint(entry))).collect();
            files.sort_unstable();
            hash_of((files, place.versions))
        })
    }

    /// The folder `path` inside this source, such as `WEB-INF/classes`, if there is one.
    pub fn subfolder(&self, path: &str) -> Option<Source> {
        let prefix = as_prefix(path);
        if prefix.is_empty() {
            return Some(self.clone());
        }
        if !self.entries().any(|entry| entry.starts_with(&prefix)) {
            return None;
        }
        Some(self.with_place(Place {
            location: self.location_of(path),
            folder: format!("{}{prefix}", self.0.place.folder),
            kind: SourceKind::Folder,
            versions: None,
            ..self.0.place.clone()
        }))
    }

    /// The jar at `path` inside this folder or archive, read in place.
    pub fn nested_archive(&self, path: &str) -> Result<Source, ReadError> {
        let location = self.location_of(path);
        match self.find_file(path) {
            Some(entry) => Library::of(&self.0.place).nested(self, entry, location),
            None => Err(Fault::from(io::Error::from(io::ErrorKind::NotFound)).at(location)),
        }
    }

    /// This jar as Java `release` sees it, if its manifest says `Multi-Release: true`.
    pub fn for_release(&self, release: u16) -> Source {
        // Versions are meant to start at 9, but the JDK has also taken 8 since it began to index them.
        let oldest = if release >= FIRST_RELEASE_THAT_TAKES_VERSION_8 { 8 } else { 9 };
        self.with_versions(oldest..=release)
    }

    /// This jar with these folders of `META-INF/versions` in effect, if its manifest says `Multi-Release: true`.
    pub fn with_versions(&self, wanted: RangeInclusive<u16>) -> Source {
        let present = self.entries().filter_map(classes::split_version).map(|(version, _)| version);
        let present: BTreeSet<u16> = present.filter(|version| wanted.contains(version)).collect();
        let says_so =
            |manifest: &Manifest| manifest.get("Multi-Release").is_some_and(|it| it.eq_ignore_ascii_case("true"));
        let applies = |_: &(u16, u16)| self.kind() == SourceKind::Jar && self.manifest().is_some_and(says_so);
        let versions = present.first().copied().zip(present.last().copied()).filter(applies);
        if versions == self.0.place.versions {
            self.clone()
        } else {
            self.with_place(Place { versions, ..self.0.place.clone() })
        }
    }

    /// Whether a file or folder has this path. As in the JDK, a folder of an archive needs an entry of its own.
    pub fn has_entry(&self, path: &str) -> bool {
        if path.is_empty() {
            return self.kind() == SourceKind::Folder;
        }
        self.find(path).is_some() || (!path.ends_with('/') && self.find(&format!("{path}/")).is_some())
    }

    /// The paths of all entries, in the order of the archive or the disk. A folder's path ends in a slash.
    pub fn entries(&self) -> impl Iterator<Item = &str> {
        self.numbered_entries().map(|(_, path)| path)
    }

    /// The names of the files and (ending in a slash) folders directly in `folder`, in the order of the archive or the disk.
    pub fn list(&self, folder: &str) -> Vec<String> {
        let prefix = as_prefix(folder);
        let mut seen = FxHashSet::default();
        let children = self.entries().filter_map(|path| path.strip_prefix(&prefix)?.split_inclusive('/').next());
        children.filter(|&child| seen.insert(child)).map(str::to_owned).collect()
    }

    /// The contents of a file, if there is one. An index has none for the files that it knows only by name.
    pub fn read(&self, path: &str) -> Result<Option<Vec<u8>>, ReadError> {
        let entry = self.find_file(path).filter(|&entry| self.0.store.has_contents(entry));
        let bytes = entry.map(|entry| self.0.store.read(entry, limits::of_file(path))).transpose();
        bytes.map_err(|fault| fault.at(self.location_of(path)))
    }

    pub(crate) fn module_info(&self) -> Option<Vec<u8>> {
        self.0.store.module_info().or_else(|| self.read("module-info.class").ok()?)
    }

    /// The length of the archive that this is, or is a part of.
    pub fn archive_size(&self) -> Option<u64> {
        self.0.store.archive_size()
    }

    /// Whether an archive holds the file at `path` compressed.
    pub fn is_compressed(&self, path: &str) -> bool {
        self.find_file(path).is_some_and(|entry| self.0.store.is_compressed(entry))
    }

    /// The CRC-32 and size of a file: equal for equal contents, in any kind of source.
    pub fn fingerprint(&self, path: &str) -> Option<(u32, u64)> {
        self.0.store.fingerprint(self.find_file(path)?)
    }

    /// The manifest, if there is one that the JDK can parse.
    pub fn manifest(&self) -> Option<&Manifest> {
        self.parsed_manifest().as_ref().ok()?.as_ref()
    }

    /// Why the JDK cannot parse the manifest.
    pub fn manifest_error(&self) -> Option<&ReadError> {
        self.parsed_manifest().as_ref().err()
    }

    fn parsed_manifest(&self) -> &Result<Option<Manifest>, ReadError> {
        self.0.manifest.get_or_init(|| Manifest::of(self))
    }

    /// The Maven artifacts that the source says it holds, first the one that it is named after.
    pub fn coordinates(&self) -> &[Coordinates] {
        self.0.coordinates.get_or_init(|| maven::coordinates(self))
    }

    fn numbered_entries(&self) -> impl Iterator<Item = (usize, &str)> {
        let folder = self.0.place.folder.as_str();
        let paths = self.0.store.catalogue().paths.iter().enumerate();
        paths.filter_map(move |(entry, path)| {
            // An empty `String` points at no memory, which makes glibc's `memcmp` for AVX-512 very slow.
            let below = if folder.is_empty() { path } else { path.strip_prefix(folder)? };
            (!below.is_empty()).then_some((entry, below))
        })
    }

    fn find(&self, path: &str) -> Option<usize> {
        let place = &self.0.place;
        let paths = &self.0.store.catalogue().paths;
        let versioned = place.versions.and_then(|_| self.versioned().get(path).copied());
        versioned.or_else(|| match place.folder.as_str() {
            "" => paths.find(path),
            folder => paths.find(&format!("{folder}{path}")),
        })
    }

    fn find_file(&self, path: &str) -> Option<usize> {
        if path.is_empty() || path.ends_with('/') { None } else { self.find(path) }
    }
}

impl PartialEq for Source {
    fn eq(&self, other: &Self) -> bool {
        let this = &self.0.place;
        let that = &other.0.place;
        Arc::ptr_eq(&self.0, &other.0)
            || Arc::ptr_eq(&self.0.store, &other.0.store)
                && (&this.location, this.versions, this.is_jdk) == (&that.location, that.versions, that.is_jdk)
    }
}

impl Eq for Source {}

impl Hash for Source {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.0.hash);
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Source({})", self.location())
    }
}

/// What the paths below `folder` start with.
fn as_prefix(folder: &str) -> String {
    match folder.trim_matches('/') {
        "" => String::new(),
        folder => format!("{folder}/"),
    }
}

pub(crate) fn hash_of(value: impl Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}

/// The caches that are locked here stay sound if a holder panics.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
