//! Where a server's configuration files come from: the disk, or a snapshot.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use deployment::InputError;
use deployment::files::{MAX_CONFIGURATION_BYTES, list_in_disk_order, name_of, place_of, read_limited};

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
            Self::OnDisk => match read_limited(path, MAX_CONFIGURATION_BYTES) {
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
