//! Which files are watched, and what tells their states apart.

use std::collections::BTreeMap;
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

/// A file's size and time, and where the system has it, the time of its inode, which no tool can set back.
pub(super) type Stamp = (u64, Option<SystemTime>, (i64, i64));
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
            let metadata = entry.metadata().ok()?;
            #[cfg(unix)]
            let touched = {
                use std::os::unix::fs::MetadataExt;
                (metadata.ctime(), metadata.ctime_nsec())
            };
            #[cfg(not(unix))]
            let touched = (0, 0);
            Some((entry.into_path(), (metadata.len(), metadata.modified().ok(), touched)))
        })
    }

    fn covers(&self, entry: &DirEntry) -> bool {
        let (name, is_folder) = (entry.file_name().to_string_lossy(), entry.file_type().is_dir());
        let is = |kinds| has_extension(entry.path(), kinds);
        match self {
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
