//! What the Common, Server and Shared loaders search: `Bootstrap.createClassLoader` and `ClassLoaderFactory`.

use std::path::{Path, PathBuf};

use deployment::files::{canonical, jars_in, place_of, unlistable};
use deployment::problem::{not_understood, skipped};
use deployment::{InputError, Place, Problem};
use loader::image_root;

use crate::element::is_unexpanded;
use crate::properties::file_of_url;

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
    // A URL is never quoted, since it may hold a password.
    if is_unexpanded(item) && (!item.contains("://") || item.starts_with("file:")) {
        return Err(not_understood(format!("`{item}` uses a property that no file sets"), place));
    }
    if let Some(url) = item.strip_prefix("jar:").map(|url| url.trim_end_matches("!/")).or(Some(item))
        && let Some(path) = file_of_url(url)
    {
        return match image_root::join(base, path) {
            path if path.is_dir() && !url.ends_with('/') => skip("the URL of a folder must end in a slash"),
            path if !path.exists() => skip("it does not exist"),
            path => Ok(vec![canonical(&path)]),
        };
    }
    if item.contains("://") || ["http:", "https:", "ftp:", "jar:"].iter().any(|scheme| item.starts_with(scheme)) {
        return Err(not_understood("a loader searches a remote URL, which wholoads does not fetch", place));
    }
    if let Some(problem) = unlistable(&image_root::join(base, item.strip_suffix("*.jar").unwrap_or(item))) {
        return Err(problem);
    }
    let Some(folder) = item.strip_suffix("*.jar") else {
        return match (image_root::join(base, item), item.ends_with(".jar")) {
            (path, _) if !path.exists() && item.contains('*') => skip("the only wildcard is a final `/*.jar`"),
            (path, _) if !path.exists() => skip("it does not exist"),
            (path, false) if !path.is_dir() => skip("it is not a folder, and its name does not end in `.jar`"),
            (path, _) => Ok(vec![canonical(&path)]),
        };
    };
    match image_root::join(base, folder) {
        path if path.is_dir() => Ok(jars_in(&path)),
        _ if !folder.ends_with(['/', '\\']) => skip("the only wildcard is a final `/*.jar`"),
        _ => skip("the folder does not exist"),
    }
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
