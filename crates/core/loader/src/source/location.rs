//! Where a source is.

use std::fmt;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use super::image_root;

/// A path on disk, and a path inside the archive there. Displays as `shop.war!/WEB-INF/lib/x.jar`.
#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord, Debug)]
pub struct Location {
    /// For a JDK module `jrt:/java.base`, and for a built-in index a label: neither is on disk.
    pub path: PathBuf,
    pub inner: Option<String>,
}

impl Location {
    /// A file or folder on disk.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), inner: None }
    }

    /// The last part, such as `x.jar`.
    pub fn file_name(&self) -> &str {
        match &self.inner {
            Some(inner) => inner.trim_end_matches('/').rsplit('/').next().unwrap_or_default(),
            None => self.path.file_name().unwrap_or(self.path.as_os_str()).to_str().unwrap_or("?"),
        }
    }

    /// The location of an entry below this one. [`Source::location_of`](crate::Source::location_of) says the same
    /// without asking the disk whether this is an archive.
    pub fn join(&self, entry: &str) -> Self {
        let name = self.file_name().to_ascii_lowercase();
        let named_as_archive = [".jar", ".war", ".ear", ".zip"].iter().any(|suffix| name.ends_with(suffix));
        let is_archive = match (&self.inner, self.path.metadata()) {
            (None, Ok(metadata)) => metadata.is_file(),
            _ => named_as_archive,
        };
        self.below(entry, is_archive)
    }

    pub(crate) fn below(&self, entry: &str, is_archive: bool) -> Self {
        let entry = entry.trim_matches('/');
        let inner = match &self.inner {
            _ if entry.is_empty() => return self.clone(),
            None if !is_archive => return Self::new(self.path.join(entry)),
            None => entry.to_owned(),
            Some(inner) if is_archive => format!("{inner}!/{entry}"),
            Some(inner) => format!("{inner}/{entry}"),
        };
        Self { path: self.path.clone(), inner: Some(inner) }
    }

    /// For display: with forward slashes, and relative to `root` if it is below it.
    pub fn relative_to(&self, root: &Path) -> String {
        let path = match self.path.strip_prefix(root) {
            Ok(rest) if rest.as_os_str().is_empty() && self.inner.is_none() => Path::new("."),
            Ok(rest) if rest.as_os_str().is_empty() => self.path.file_name().map_or(rest, Path::new),
            Ok(rest) => rest,
            Err(_) => &self.path,
        };
        let path = image_root::shown(path).to_string_lossy().replace(MAIN_SEPARATOR, "/");
        match &self.inner {
            Some(inner) => format!("{path}!/{inner}"),
            None => path,
        }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", image_root::shown(&self.path).display())?;
        self.inner.iter().try_for_each(|inner| write!(f, "!/{inner}"))
    }
}
