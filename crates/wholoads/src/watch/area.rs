//! Which files are watched, and what tells their states apart.

use std::collections::BTreeMap;
use std::fs::Metadata;
#[cfg(unix)]
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use walkdir::{DirEntry, WalkDir};

const ARCHIVES: &[&str] = &["jar", "war", "ear", "zip"];
const CONFIGURATION: &[&str] = &["toml", "xml", "properties", "ini", "sh", "bat"];
/// What a running server keeps writing.
const LOGS: &[&str] = &["log", "out"];
const SCRATCH_FOLDERS: &[&str] = &["logs", "work", "temp", "node_modules"];
/// As deep as `conf/Catalina/localhost/shop.xml` and `webapps/shop/WEB-INF/web.xml`.
const SERVER_DEPTH: usize = 4;

#[derive(Clone, PartialEq, Eq)]
pub(super) struct Stamp {
    size: u64,
    modified: Option<SystemTime>,
    /// The time of the inode, which no tool can set back.
    #[cfg(unix)]
    status_changed: (i64, i64),
}

impl Stamp {
    fn of(metadata: &Metadata) -> Self {
        Self {
            size: metadata.len(),
            modified: metadata.modified().ok(),
            #[cfg(unix)]
            status_changed: (metadata.ctime(), metadata.ctime_nsec()),
        }
    }
}

pub(super) type Stamps = BTreeMap<PathBuf, Stamp>;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Area {
    File(PathBuf),
    /// A file, or a folder with everything in it.
    Whole(PathBuf),
    /// The archives that are directly in a folder.
    Jars(PathBuf),
    /// The archives and configuration near the top of a folder, which is where new webapps and jars appear.
    Server(PathBuf),
}

impl Area {
    pub(super) fn path(&self) -> &Path {
        let (Self::File(path) | Self::Whole(path) | Self::Jars(path) | Self::Server(path)) = self;
        path
    }

    /// What cannot be listed is left out, which counts as a change once it can be.
    pub(super) fn stamps(&self) -> impl Iterator<Item = (PathBuf, Stamp)> {
        let (path, depth) = match self {
            Self::File(path) => (path, 0),
            Self::Whole(path) => (path, usize::MAX),
            Self::Jars(path) => (path, 1),
            Self::Server(path) => (path, SERVER_DEPTH),
        };
        let walk = WalkDir::new(path).follow_links(true).max_depth(depth).into_iter();
        let entries = walk.filter_entry(|entry| entry.depth() == 0 || self.covers(entry)).flatten();
        entries.filter(|entry| entry.file_type().is_file()).filter_map(|entry| {
            let stamp = Stamp::of(&entry.metadata().ok()?);
            Some((entry.into_path(), stamp))
        })
    }

    fn covers(&self, entry: &DirEntry) -> bool {
        let name = entry.file_name().to_string_lossy();
        let is_folder = entry.file_type().is_dir();
        let is = |kinds| has_extension(entry.path(), kinds);
        match self {
            // Such as `.git`, and an editor's swap file.
            _ if name.starts_with('.') => false,
            Self::File(_) | Self::Whole(_) => is_folder || !is(LOGS),
            Self::Jars(_) => is(ARCHIVES),
            Self::Server(_) if is_folder => entry.depth() > 1 || !SCRATCH_FOLDERS.contains(&&*name),
            Self::Server(_) => is(ARCHIVES) || is(CONFIGURATION),
        }
    }
}

fn has_extension(path: &Path, kinds: &[&str]) -> bool {
    path.extension().is_some_and(|extension| kinds.iter().any(|kind| extension.eq_ignore_ascii_case(kind)))
}
