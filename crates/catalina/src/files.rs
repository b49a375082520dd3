//! Where a server's configuration files come from: the disk, or a snapshot.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use deployment::{InputError, Place};
use loader::Location;

const MAX_BYTES: u64 = 16 << 20;

#[derive(Debug)]
pub(crate) enum ConfigFiles {
    OnDisk,
    /// By their paths on the server. With none, the server has Tomcat's defaults.
    Stored(BTreeMap<PathBuf, Arc<[u8]>>),
}

impl ConfigFiles {
    /// The contents of a file, if it exists.
    pub(crate) fn read(&self, path: &Path) -> Result<Option<Arc<[u8]>>, InputError> {
        match self {
            Self::Stored(files) => Ok(files.get(path).cloned()),
            Self::OnDisk => match read_limited(path, MAX_BYTES) {
                Ok(bytes) => Ok(Some(bytes.into())),
                Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
                    Ok(None)
                }
                Err(error) => Err(InputError::new(format!("cannot be read: {error}")).at(place_of(path))),
            },
        }
    }

    /// The names in a folder, sorted.
    pub(crate) fn list(&self, folder: &Path) -> Vec<String> {
        let mut names = match self {
            Self::OnDisk => list_in_disk_order(folder),
            Self::Stored(files) => {
                files.keys().filter(|it| it.parent() == Some(folder)).map(|it| name_of(it)).collect()
            }
        };
        names.sort();
        names
    }
}

pub(crate) fn read_limited(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    // Opening a pipe would wait for ever.
    if !fs::metadata(path)?.is_file() {
        return Err(io::Error::other("it is not a file"));
    }
    let mut bytes = Vec::new();
    if fs::File::open(path)?.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit {
        return Err(io::Error::other(format!("it is larger than {} MiB, the limit", limit >> 20)));
    }
    Ok(bytes)
}

/// As `File.list`, with no names for a folder that cannot be read.
pub(crate) fn list_in_disk_order(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect()
}

/// As `File.getCanonicalFile`, which also accepts a path that does not exist.
pub(crate) fn canonical(path: &Path) -> PathBuf {
    dunce::canonicalize(path).unwrap_or_else(|_| path.components().collect())
}

pub(crate) fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

pub(crate) fn place_of(path: &Path) -> Place {
    Place::new(Location::new(path), None)
}
