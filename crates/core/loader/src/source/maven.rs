//! The Maven artifacts that a jar says it holds.

use super::Source;

/// A Maven artifact.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub struct Coordinates {
    pub group: String,
    pub artifact: String,
    pub version: String,
}

/// A shaded jar holds several; the one that the file is named after comes first.
pub(super) fn coordinates(source: &Source) -> Vec<Coordinates> {
    let read = |path: &str| {
        let folder = path.strip_prefix("META-INF/maven/")?.strip_suffix("/pom.properties")?;
        let (group, artifact) = folder.split_once('/')?;
        let bytes = source.read(path).ok()??;
        let text = String::from_utf8_lossy(&bytes);
        let (_, version) = text.lines().filter_map(|line| line.split_once('=')).find(|it| it.0.trim() == "version")?;
        Some(Coordinates { group: group.to_owned(), artifact: artifact.to_owned(), version: version.trim().to_owned() })
    };
    let mut all: Vec<_> = source.entries().filter_map(read).collect();
    all.sort();
    let file_name = source.location().file_name();
    all.sort_by_key(|it| std::cmp::Reverse(if file_name.starts_with(&it.artifact) { it.artifact.len() } else { 0 }));
    all
}
