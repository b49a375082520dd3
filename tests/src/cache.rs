//! Results kept on disk by content, shared by every checkout and safe for concurrent runs.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result};
use tempfile::TempDir;

/// `WHOLOADS_TEST_CACHE`, or `wholoads-tests` in the temporary folder.
pub fn root() -> Result<PathBuf> {
    let root =
        std::env::var_os("WHOLOADS_TEST_CACHE").map_or_else(|| std::env::temp_dir().join("wholoads-tests"), Into::into);
    fs::create_dir_all(&root).with_context(|| format!("cannot create {}", root.display()))?;
    Ok(root.canonicalize()?)
}

/// A folder that goes when it is dropped. What a JVM that outlives its test leaves behind stays within the cache.
pub fn scratch() -> Result<TempDir> {
    let parent = root()?.join("scratch");
    fs::create_dir_all(&parent)?;
    Ok(tempfile::tempdir_in(parent)?)
}

/// The folder that `fill` makes once for each `recipe`, which must cover everything that `fill` reads.
pub fn folder(label: &str, recipe: impl Hash, fill: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    let mut hasher = DefaultHasher::new();
    recipe.hash(&mut hasher);
    let name = format!("{label}-{:016x}", hasher.finish());
    let root = root()?;
    let (folder, ready) = (root.join(&name), root.join(format!("{name}.ready")));
    let is_ready = || ready.exists() && folder.exists();
    if !is_ready() {
        fs::create_dir_all(folder.parent().unwrap_or(&root))?;
        let _lock = lock(&folder)?;
        if !is_ready() {
            for leftover in [fs::remove_file(&ready), fs::remove_dir_all(&folder)] {
                leftover
                    .or_else(|error| if error.kind() == std::io::ErrorKind::NotFound { Ok(()) } else { Err(error) })?;
            }
            fs::create_dir(&folder)?;
            fill(&folder)?;
            File::create(&ready)?;
        }
    }
    Ok(folder)
}

/// Keeps other threads and processes that ask for the same lock waiting until the result is dropped.
pub fn lock(folder: &Path) -> Result<File> {
    let file = File::create(folder.with_added_extension("lock"))?;
    file.lock()?;
    Ok(file)
}

/// Stands in a recipe for an installed file, which is too large to hash on every run.
pub fn stamp(file: &Path) -> Result<(PathBuf, u64, SystemTime)> {
    let metadata = fs::metadata(file).with_context(|| format!("cannot read {}", file.display()))?;
    Ok((file.canonicalize()?, metadata.len(), metadata.modified()?))
}
