//! Where classes and resources come from: folders, jars, jars inside archives, JDK images and indexes.
#![allow(unused, clippy::all)]

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, io};

use crate::{ClassSummary, Malformed, Name};

/// A file that cannot be read as what it should be.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{location}: {problem}")]
#[non_exhaustive]
pub struct ReadError {
    pub location: Location,
    pub problem: String,
}

/// A path on disk, and a path inside the archive there. Displays as `shop.war!/WEB-INF/lib/x.jar`.
#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord, Debug)]
#[non_exhaustive]
pub struct Location {
    /// For a JDK module `jrt:/java.base`, and for a built-in index a label: neither is on disk.
    pub path: PathBuf,
    pub inner: Option<String>,
}

impl Location {
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), inner: None }
    }
    /// The last part, such as `x.jar`.
    pub fn file_name(&self) -> &str {
        todo!()
    }
    /// The location of an entry below this one.
    pub fn join(&self, entry: &str) -> Self {
        todo!()
    }
    /// For display: with forward slashes, and relative to `root` if it is below it.
    pub fn relative_to(&self, root: &Path) -> String {
        todo!()
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        todo!()
    }
}

/// Opens sources, and remembers them, so that a what-if or a second webapp parses nothing twice. Cheap to clone.
#[derive(Clone, Default, Debug)]
pub struct Library {}

impl Library {
    pub fn new() -> Self {
        Self::default()
    }
    /// A folder; with `follow_links` false, symbolic links below it are invisible.
    pub fn folder(&self, path: &Path, follow_links: bool) -> Result<Source, ReadError> {
        todo!()
    }
    /// A jar or WAR on disk, as it is stored: see [`Source::for_release`].
    pub fn archive(&self, path: &Path) -> Result<Source, ReadError> {
        todo!()
    }
    /// The folders and jars of a `URLClassLoader` or class path, for Java `release`: each jar is followed by those that
    /// its manifest's `Class-Path` names. What is missing is skipped, and what is unreadable is skipped and returned.
    pub fn class_path(&self, entries: &[PathBuf], release: u16) -> (Vec<Source>, Vec<ReadError>) {
        todo!()
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum SourceKind {
    Folder,
    Jar,
    JdkModule,
}

/// A tree of classes and resources. Cheap to clone; equal when it is the same view of the same place.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct Source(Arc<()>);

impl Source {
    /// A source that exists only in memory, for tests.
    pub fn in_memory(label: &str, entries: Vec<(String, Vec<u8>)>) -> Self {
        todo!()
    }
    pub fn location(&self) -> &Location {
        todo!()
    }
    pub fn kind(&self) -> SourceKind {
        todo!()
    }
    /// Whether this is part of the JDK.
    pub fn is_jdk(&self) -> bool {
        todo!()
    }
    /// Whether class files can be read back; an index holds only names and signatures.
    pub fn has_code(&self) -> bool {
        todo!()
    }

    /// The folder `path` inside this source, such as `WEB-INF/classes`, if there is one.
    pub fn subfolder(&self, path: &str) -> Option<Source> {
        todo!()
    }
    /// The jar at `path` inside this folder or archive, read in place.
    pub fn nested_archive(&self, path: &str) -> Result<Source, ReadError> {
        todo!()
    }
    /// This jar as Java `release` sees it, if its manifest says `Multi-Release: true`.
    pub fn for_release(&self, release: u16) -> Source {
        todo!()
    }

    /// Whether a file or folder has this path.
    pub fn has_entry(&self, path: &str) -> bool {
        todo!()
    }
    /// The paths of all entries, in the order of the archive or the disk. A folder's path ends in a slash.
    pub fn entries(&self) -> impl Iterator<Item = &str> {
        std::iter::empty()
    }
    /// The names of the files and (ending in a slash) folders directly in `folder`, in the order of the archive or the disk.
    pub fn list(&self, folder: &str) -> Vec<String> {
        todo!()
    }
    /// The contents of a file, if there is one.
    pub fn read(&self, path: &str) -> Result<Option<Vec<u8>>, ReadError> {
        todo!()
    }
    /// The CRC-32 and size of a file: equal for equal contents, in any kind of source.
    pub fn fingerprint(&self, path: &str) -> Option<(u32, u64)> {
        todo!()
    }
    pub fn manifest(&self) -> Option<&Manifest> {
        todo!()
    }
    /// The Maven artifacts that the source says it holds.
    pub fn coordinates(&self) -> &[Coordinates] {
        todo!()
    }
    /// Who signed the class: equal for equal sets of certificates, and `None` if it is unsigned.
    pub fn signers(&self, class: Name) -> Option<u64> {
        todo!()
    }

    /// The packages that hold a class, in internal form.
    pub fn packages(&self) -> &[Name] {
        todo!()
    }
    /// Every class, in a fixed order, without `module-info` and what is under `META-INF`.
    pub fn class_names(&self) -> &[Name] {
        todo!()
    }
    pub fn has_class(&self, class: Name) -> bool {
        todo!()
    }
    /// The summary of a class, which is parsed on first use.
    pub fn class(&self, class: Name) -> Option<Result<Arc<ClassSummary>, Arc<Malformed>>> {
        todo!()
    }
    /// The bytes of a class, read again.
    pub fn class_bytes(&self, class: Name) -> Option<Vec<u8>> {
        todo!()
    }
}

/// Parses every class of `sources` on all cores. `progress` is told of each batch of classes that is done.
pub fn summarise_all(sources: &[Source], progress: &(dyn Fn(usize) + Sync)) {
    todo!()
}

/// A jar's `META-INF/MANIFEST.MF`.
#[derive(Clone, Default, Debug)]
pub struct Manifest {}

impl Manifest {
    /// A main attribute; names ignore case.
    pub fn get(&self, attribute: &str) -> Option<&str> {
        todo!()
    }
    /// Whether the package, in internal form, is sealed.
    pub fn seals(&self, package: &str) -> bool {
        todo!()
    }
}

/// A Maven artifact.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Debug)]
#[non_exhaustive]
pub struct Coordinates {
    pub group: String,
    pub artifact: String,
    pub version: String,
}
