//! Finding, copying and listing files.

use std::fs::{self, File};
use std::io::BufReader;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use walkdir::WalkDir;

/// The root of the checkout.
pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("the package is inside the workspace")
}

/// A file or folder that a Debian package installs.
pub fn installed(path: impl Into<PathBuf>) -> Result<PathBuf> {
    let path = path.into();
    ensure!(
        path.exists(),
        "{} is missing: name its package in tests/packages.txt and run tests/set-up",
        path.display()
    );
    Ok(path)
}

/// A jar in Debian's shared folder, such as `guava.jar`.
pub fn debian_jar(name: &str) -> Result<PathBuf> {
    installed(Path::new("/usr/share/java").join(name))
}

/// Creates the folder that `path` is to go in.
pub fn make_room(path: &Path) -> Result<()> {
    Ok(fs::create_dir_all(path.parent().context("a path needs a folder")?)?)
}

/// Writes a file, and the folders above it.
pub fn write(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    make_room(path)?;
    fs::write(path, content).with_context(|| format!("cannot write {}", path.display()))
}

/// Copies a file, or merges a folder into another. Symbolic links are followed.
pub fn copy(from: &Path, to: &Path) -> Result<()> {
    if from.is_file() {
        return write(to, fs::read(from)?);
    }
    for entry in WalkDir::new(from).follow_links(true).sort_by_file_name() {
        let entry = entry?;
        let target = to.join(entry.path().strip_prefix(from)?);
        if entry.file_type().is_dir() {
            fs::create_dir_all(target)?;
        } else {
            write(&target, fs::read(entry.path())?)?;
        }
    }
    Ok(())
}

/// The sorted names of the files in a folder, at any depth, or in an archive.
pub fn list(container: &Path) -> Result<Vec<String>> {
    let mut names = Vec::new();
    if container.is_file() {
        let archive = zip::ZipArchive::new(BufReader::new(File::open(container)?))?;
        names.extend(archive.file_names().filter(|name| !name.ends_with('/')).map(String::from));
    } else {
        for entry in WalkDir::new(container) {
            let entry = entry?;
            if !entry.file_type().is_dir() {
                names.push(text(entry.path().strip_prefix(container)?));
            }
        }
    }
    names.sort();
    Ok(names)
}

/// A path as an argument.
pub fn text(path: &Path) -> String {
    path.display().to_string()
}
