//! The temporary folders that images are unpacked in.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{fs, io};

use tempfile::TempDir;

static IN_USE: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// A folder that only this user may enter, since an image may hold secrets.
#[derive(Debug)]
pub(crate) struct Scratch {
    /// Free of links, as the paths are that it is compared with.
    path: PathBuf,
    _folder: TempDir,
}

impl Scratch {
    pub(crate) fn new() -> io::Result<Self> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder.prefix("wholoads-").tempdir();
        let folder =
            folder.map_err(|error| io::Error::other(format!("cannot make a folder to unpack it in: {error}")))?;
        let path = dunce::canonicalize(folder.path())?;
        in_use().push(path.clone());
        Ok(Self { path, _folder: folder })
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        in_use().retain(|path| *path != self.path);
    }
}

/// For a process that is about to end without dropping its images.
pub fn remove_all_unpacked() {
    // After Ctrl-C, another thread may still be adding files.
    const ATTEMPTS: usize = 3;
    for path in in_use().drain(..) {
        let aside = path.with_added_extension("removed");
        let path = fs::rename(&path, &aside).map_or(path, |()| aside);
        if !(0..ATTEMPTS).any(|_| fs::remove_dir_all(&path).is_ok()) {
            tracing::warn!("cannot remove {}", path.display());
        }
    }
}

fn in_use() -> MutexGuard<'static, Vec<PathBuf>> {
    IN_USE.lock().unwrap_or_else(PoisonError::into_inner)
}
