//! Reading and writing the files that a user names, whatever they turn out to be.

use std::fs;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;

use loader::{Location, image_root};

use crate::problem::unchecked;
use crate::{InputError, Place, Problem};

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

/// The contents of a regular file of at most `limit` bytes.
pub fn read_limited(file: &Path, limit: u64) -> io::Result<Vec<u8>> {
    // Opening a pipe would wait for ever.
    let metadata = fs::metadata(file)?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a file"));
    }
    if metadata.len() > limit {
        return Err(too_large(limit));
    }
    read_to_limit(fs::File::open(file)?, limit)
}

/// All of a stream of at most `limit` bytes.
pub fn read_to_limit(stream: impl Read, limit: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if stream.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit {
        return Err(too_large(limit));
    }
    Ok(bytes)
}

fn too_large(limit: u64) -> io::Error {
    io::Error::other(format!("it is larger than {} MiB, the limit", limit >> 20))
}

/// The text of a TOML file of at most `limit` bytes.
pub fn read_toml(file: &Path, limit: u64) -> Result<String, InputError> {
    let unreadable = |problem: &dyn std::fmt::Display| InputError::in_file(file, format!("cannot be read: {problem}"));
    let bytes = read_limited(file, limit).map_err(|error| unreadable(&error))?;
    String::from_utf8(bytes).map_err(|_| unreadable(&"the text is not UTF-8").with_help("TOML must be saved as UTF-8"))
}

/// Enough of a regular file to tell its kind; nothing of anything else.
pub fn start_of(file: &Path) -> Vec<u8> {
    const ENOUGH: u64 = 64 << 10;
    let mut start = Vec::new();
    if file.is_file() {
        _ = fs::File::open(file).and_then(|file| file.take(ENOUGH).read_to_end(&mut start));
    }
    start
}

/// Whether to write `file` would cost something that is there: anything but an empty regular file.
pub fn is_occupied(file: &Path) -> bool {
    file.metadata().is_ok_and(|old| !old.is_file() || old.len() > 0)
}

/// Writes `file` whole or not at all. A link stays a link, and a file keeps its permissions. What is no regular file,
/// such as a pipe or a device, is refused.
pub fn replace(file: &Path, contents: &[u8]) -> Result<(), InputError> {
    let write = || {
        if file.metadata().is_ok_and(|old| !old.is_file()) {
            return Err(io::Error::other("it is not a regular file"));
        }
        let mut replacement = AtomicWriteFile::open(end_of_links(file)?)?;
        replacement.write_all(contents)?;
        replacement.commit()
    };
    write().map_err(|error| InputError::in_file(file, format!("cannot be written: {error}")))
}

/// Unlike `canonicalize`, this also follows a link to a file that is yet to be made.
fn end_of_links(file: &Path) -> io::Result<PathBuf> {
    let mut path = file.to_owned();
    for _ in 0..MOST_LINKS {
        let Ok(target) = fs::read_link(&path) else { return Ok(path) };
        path.pop();
        path.push(target);
    }
    Err(io::Error::other("its symbolic links form a loop"))
}

/// The largest configuration file that is read.
pub const MAX_CONFIGURATION_BYTES: u64 = 16 << 20;

/// The problem with a folder that is there, and that this user may not look into. The server's user probably may.
pub fn unlistable(folder: &Path) -> Option<Problem> {
    // To list the names takes one permission, and to reach the files another.
    let error = fs::read_dir(folder).and_then(|_| fs::metadata(folder.join("."))).err()?;
    if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) {
        return None;
    }
    let summary = format!("what is in the folder {} is not checked: {error}", name_of(folder));
    Some(unchecked(summary, Some(place_of(folder))))
}

/// As `File.list`, with no names for a folder that cannot be read: [`unlistable`] tells that.
pub fn list_in_disk_order(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut names: Vec<_> = entries.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect();
    // This disk's order says nothing about the disk that an image will run on.
    if image_root::contains(folder) {
        names.sort();
    }
    names
}

/// As `File.getCanonicalFile`, which also accepts a path that does not exist.
pub fn canonical(path: &Path) -> PathBuf {
    dunce::canonicalize(path).unwrap_or_else(|_| path.components().collect())
}

pub fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

pub fn place_of(path: &Path) -> Place {
    Place::new(Location::new(path), None)
}

/// In the order of the disk, by their real paths.
pub fn jars_in(folder: &Path) -> Vec<PathBuf> {
    let names = list_in_disk_order(folder).into_iter().filter(|name| name.to_lowercase().ends_with(".jar"));
    names.map(|name| canonical(&folder.join(name))).collect()
}

/// In milliseconds, as Java has it.
pub fn modified(path: &Path) -> Option<u128> {
    let time = fs::metadata(path).and_then(|metadata| metadata.modified()).ok()?;
    Some(time.duration_since(std::time::UNIX_EPOCH).map_or(0, |since| since.as_millis()))
}
