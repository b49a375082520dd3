//! Files and folders, as Java sees them.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

pub use deployment::files::read_limited;
use deployment::{Place, Problem};
use loader::Location;

use crate::ContextName;
use crate::problem::unchecked;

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
    entries.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect()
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

/// The WARs, and then the folders.
pub fn webapps_in(app_base: &Path) -> Vec<(ContextName, PathBuf)> {
    let mut names = list_in_disk_order(app_base);
    names.sort();
    names.retain(|name| !name.eq_ignore_ascii_case("META-INF") && !name.eq_ignore_ascii_case("WEB-INF"));
    let paths = || names.iter().map(|name| (name, app_base.join(name)));
    let wars = paths().filter(|(_, path)| path.is_file());
    let wars = wars.filter_map(|(name, path)| Some((ContextName::of_file(name, "war")?, path)));
    wars.chain(paths().filter(|(_, path)| path.is_dir()).map(|(name, path)| (ContextName::new(name), path))).collect()
}

/// In milliseconds, as Java has it.
pub fn modified(path: &Path) -> Option<u128> {
    let time = fs::metadata(path).and_then(|metadata| metadata.modified()).ok()?;
    Some(time.duration_since(std::time::UNIX_EPOCH).map_or(0, |since| since.as_millis()))
}
