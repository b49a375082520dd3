//! What the Common, Server and Shared loaders search: `Bootstrap.createClassLoader` and `ClassLoaderFactory`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use deployment::{Change, InputError, Place, Problem};
use loader::{Library, Loader, LoaderId, ParentFirst, Policy, Source, Unordered};

use crate::element::is_unexpanded;
use crate::files::{canonical, list_in_disk_order, place_of};
use crate::problem::{not_understood, skipped};
use crate::properties::file_of_url;

/// A loader's sources, in the order of search.
#[derive(Clone, Default, Debug)]
pub(crate) struct Repositories {
    pub(crate) sources: Vec<Source>,
    pub(crate) unordered: Vec<Unordered>,
}

impl Repositories {
    pub(crate) fn loader(&self, name: &str, parent: LoaderId, policy: impl Policy + 'static) -> Loader {
        let mut loader = Loader::new(name, parent, policy, self.sources.clone());
        loader.unordered.clone_from(&self.unordered);
        loader
    }

    /// These sources after the changes that remove or reorder some, or add to the system loader.
    pub(crate) fn after(&self, changes: &[Change]) -> Self {
        let loader = self.loader("system", LoaderId::PLATFORM, ParentFirst(LoaderId::PLATFORM));
        let loader = Change::apply_to_loader(changes, loader);
        Self { sources: loader.sources().to_vec(), unordered: loader.unordered }
    }

    /// Opens groups of paths. The paths of one group are in the order of the disk.
    pub(crate) fn open(groups: &[Vec<PathBuf>], release: u16, library: &Library, problems: &mut Vec<Problem>) -> Self {
        let (sources, unreadable) = library.class_path(&groups.concat(), release);
        for error in unreadable {
            let summary = format!("{} is skipped: {}", error.location.file_name(), error.problem);
            problems.push(skipped(summary, Some(Place::new(error.location, None))));
        }
        let (mut unordered, mut seen) = (Vec::<Unordered>::new(), HashSet::new());
        for group in groups {
            let new: HashSet<&PathBuf> = group.iter().filter(|&path| seen.insert(path)).collect();
            let is_new = |source: &Source| new.contains(&canonical(&source.location().path));
            if let (Some(first), Some(last)) = (sources.iter().position(is_new), sources.iter().rposition(is_new)) {
                let first = first.max(unordered.last().map_or(0, |run| run.sources.end));
                unordered.extend((first < last).then(|| Unordered::new(first..last + 1, true)));
            }
        }
        Self { sources, unordered }
    }
}

/// Splits the value of `common.loader` or its like, as `Bootstrap.getPaths` does.
pub(crate) fn split(mut list: &str) -> Result<Vec<&str>, InputError> {
    let mut items = Vec::new();
    while !list.is_empty() {
        let quoted = list.strip_prefix('"').and_then(|rest| rest.find('"')).map(|end| end + 2);
        let (item, rest) = list.split_at(quoted.or_else(|| list.find(',')).unwrap_or(list.len()));
        list = rest.strip_prefix(',').unwrap_or(rest);
        let item = item.trim();
        let bare = match item.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
            Some(bare) => bare.trim(),
            None if item.contains('"') => {
                return Err(InputError::new(format!("Tomcat does not start, because of the stray quote in `{item}`"))
                    .with_help("put quotes around a whole path, with no space before them if it has a comma"));
            }
            None => item,
        };
        items.extend((!bare.is_empty()).then_some(bare));
    }
    Ok(items)
}

/// The folders and jars that one item of a loader's list stands for, or why Tomcat skips it.
pub(crate) fn resolve(item: &str, base: &Path, place: Option<Place>) -> Result<Vec<PathBuf>, Problem> {
    let skip = |reason: &str| Err(skipped(format!("Tomcat skips `{item}`: {reason}"), place.clone()));
    if is_unexpanded(item) {
        return Err(not_understood(format!("`{item}` uses a property that no file sets"), place));
    }
    if let Some(url) = item.strip_prefix("jar:").map(|url| url.trim_end_matches("!/")).or(Some(item))
        && let Some(path) = file_of_url(url)
    {
        return match base.join(path) {
            path if path.is_dir() && !url.ends_with('/') => skip("the URL of a folder must end in a slash"),
            path if !path.exists() => skip("it does not exist"),
            path => Ok(vec![canonical(&path)]),
        };
    }
    if ["http:", "https:", "ftp:", "jar:"].iter().any(|scheme| item.starts_with(scheme)) {
        // Not quoted, since a URL may hold a password.
        return Err(not_understood("a loader searches a remote URL, which wholoads does not fetch", place));
    }
    let Some(folder) = item.strip_suffix("*.jar") else {
        return match (base.join(item), item.ends_with(".jar")) {
            (path, _) if !path.exists() && item.contains('*') => skip("the only wildcard is a final `/*.jar`"),
            (path, _) if !path.exists() => skip("it does not exist"),
            (path, false) if !path.is_dir() => skip("it is not a folder, and its name does not end in `.jar`"),
            (path, _) => Ok(vec![canonical(&path)]),
        };
    };
    match base.join(folder) {
        path if path.is_dir() => Ok(jars_in(&path)),
        _ if !folder.ends_with(['/', '\\']) => skip("the only wildcard is a final `/*.jar`"),
        _ => skip("the folder does not exist"),
    }
}

/// In the order of the disk, by their real paths.
pub(crate) fn jars_in(folder: &Path) -> Vec<PathBuf> {
    let names = list_in_disk_order(folder).into_iter().filter(|name| name.to_lowercase().ends_with(".jar"));
    names.map(|name| canonical(&folder.join(name))).collect()
}

/// Takes out what does not exist, such as a link whose target is gone.
pub(crate) fn drop_missing(paths: &mut Vec<PathBuf>, problems: &mut Vec<Problem>) {
    for path in paths.extract_if(.., |path| !path.exists()) {
        problems.push(skipped(format!("{} is skipped: it leads to no file", path.display()), Some(place_of(&path))));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn splits_as_bootstrap_does() {
        assert_eq!(split(r#""a,b", c ,, "d","""#).unwrap(), ["a,b", "c", "d"]);
        assert!(split(r#"a, "b,c""#).is_err());
        assert!(split(r#"a"b"#).is_err());
    }
}
