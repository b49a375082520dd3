//! Whether a WAR or folder is laid out as a webapp. A container serves any other as static files, without a word.

use deployment::{Place, Problem};
use loader::{Source, SourceKind};

use deployment::files::unlistable;
use deployment::problem::unchecked;

pub(super) fn has_web_inf(root: &Source) -> bool {
    root.entries().any(|path| path.starts_with("WEB-INF/"))
}

/// What keeps the code under `root`, a document root, from being checked.
pub(super) fn problems(root: &Source, must_hold_code: bool) -> Vec<Problem> {
    let refusal = |summary: String| vec![unchecked(summary, Some(Place::new(root.location().clone(), None)))];
    let name = root.location().file_name();
    let hidden = unlistable_folders(root);
    if !hidden.is_empty() {
        return hidden;
    }
    if has_web_inf(root) {
        let is_empty = root.entries().all(|path| path.ends_with('/') || path.starts_with("META-INF/"));
        if is_empty && must_hold_code && root.location().path.is_file() {
            return refusal(format!("{name} has no classes, jars or pages, so there is nothing to check"));
        }
        return Vec::new();
    }
    match (misplaced_code(root), must_hold_code) {
        (Some(found), _) => {
            refusal(format!("{name} has no WEB-INF at its top, so none of its code runs: it has {found}"))
        }
        (None, true) => refusal(format!("{name} has no WEB-INF, so there is no webapp in it to check")),
        (None, false) => Vec::new(),
    }
}

fn unlistable_folders(root: &Source) -> Vec<Problem> {
    let location = root.location();
    if root.kind() != SourceKind::Folder || location.inner.is_some() {
        return Vec::new();
    }
    // Elsewhere there may be uploads and the like, which only the server's user may read.
    let bears_on_loading = |path: &&str| {
        matches!(*path, "META-INF/" | "WEB-INF/" | "WEB-INF/lib/")
            || (path.starts_with("WEB-INF/classes/") && path.ends_with('/'))
    };
    let mut folders: Vec<_> = root.entries().filter(bears_on_loading).collect();
    folders.sort_unstable();
    [""].into_iter().chain(folders).filter_map(|path| unlistable(&location.path.join(path))).collect()
}

/// `shop/WEB-INF` in a WAR that was packed from one folder up, `web-inf`, or the `BOOT-INF` of an executable jar.
fn misplaced_code(root: &Source) -> Option<&str> {
    let up_to_marker = |path: &'_ str| {
        let mut ends = path.match_indices('/').map(|(end, _)| end).take(2);
        ends.find(|&end| {
            let folder = path[..end].rsplit('/').next().unwrap_or_default();
            folder.eq_ignore_ascii_case("WEB-INF") || folder == "BOOT-INF"
        })
    };
    root.entries().filter_map(|path| Some(&path[..up_to_marker(path)?])).min()
}
