//! Paths in the unpacked file system of a container image.
//!
//! A file in an image may name another by an absolute path, which must never lead to this machine's file. The image's
//! root is known by the name of its folder, so any path in the image says where the root is.

use std::borrow::Cow;
use std::path::{Component, Path, PathBuf};

/// The name of the folder that stands for an image's `/`.
pub const FOLDER_NAME: &str = "wholoads-image-root";

/// The root of the image that `path` is in. The outermost counts, since an image may hold a folder of any name.
pub fn of(path: &Path) -> Option<&Path> {
    path.ancestors().filter(|folder| folder.ends_with(FOLDER_NAME)).last()
}

/// Whether `path` is in an image.
pub fn contains(path: &Path) -> bool {
    of(path).is_some()
}

/// The file that a program means by `written` when it works in `folder`. It is in the same image as `folder`, if any.
pub fn join(folder: &Path, written: impl AsRef<Path>) -> PathBuf {
    let joined = folder.join(written);
    let Some(root) = of(folder) else { return joined };
    // A path that was made from a property such as `catalina.base` has the root already.
    let mut inside = root.to_owned();
    for part in joined.strip_prefix(root).unwrap_or(&joined).components() {
        match part {
            Component::Normal(name) => inside.push(name),
            Component::ParentDir if inside != root => {
                // `..` after a link leads to the parent of its target, and every link in an image stays inside it.
                inside = inside.canonicalize().ok().filter(|real| real.starts_with(root)).unwrap_or(inside);
                if inside != root {
                    inside.pop();
                }
            }
            _ => {}
        }
    }
    inside
}

/// `path` as people know it: one in an image as it is written there.
pub fn shown(path: &Path) -> Cow<'_, Path> {
    match of(path).and_then(|root| path.strip_prefix(root).ok()) {
        Some(inside) => Path::new("/").join(inside).into(),
        None => path.into(),
    }
}

/// `text` with each path in an image as it is written there.
pub fn shown_in(text: &str) -> String {
    let Some((before, _)) = text.split_once(FOLDER_NAME) else { return text.to_owned() };
    // The root is the longest end of that which is a folder.
    let starts = before.match_indices(std::path::is_separator).map(|(start, _)| start);
    let mut roots = starts.map(|start| format!("{}{FOLDER_NAME}", &before[start..]));
    roots.find(|root| Path::new(root).is_dir()).map_or(text.to_owned(), |root| text.replace(&root, ""))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_path_leads_out_of_an_image() {
        let root = Path::new("/scratch").join(FOLDER_NAME);
        let folder = root.join("opt/app");
        let expanded = root.join("opt/x.jar");
        for (written, inside) in [
            ("lib/a.jar", "/opt/app/lib/a.jar"),
            ("/etc/a", "/etc/a"),
            ("../../../../etc/a", "/etc/a"),
            ("/../etc/./a", "/etc/a"),
            (expanded.to_str().unwrap(), "/opt/x.jar"),
        ] {
            let joined = join(&folder, written);
            assert!(joined.starts_with(&root), "{written}");
            assert_eq!(shown(&joined), Path::new(inside));
        }
        assert_eq!(join(Path::new("/opt"), "/etc/a"), Path::new("/etc/a"));
    }
}
