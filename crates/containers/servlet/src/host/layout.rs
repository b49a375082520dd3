//! Whether a WAR or folder is laid out as a webapp. A container serves any other as static files, without a word.

use deployment::{Place, Problem};
use loader::{Source, SourceKind};

use deployment::files::unlistable;
use deployment::problem::unchecked;

/// What a WAR or folder is taken for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Meant {
    /// It is a WAR, or the user has named it.
    AsWebapp,
    /// The container has come across a folder, which may hold only static pages.
    Unknown,
}

pub fn has_web_inf(root: &Source) -> bool {
    root.entries().any(|path| path.starts_with("WEB-INF/"))
}

/// What keeps the code under `root`, a document root, from being checked.
pub fn problems(root: &Source, meant: Meant) -> Vec<Problem> {
    let refusal = |summary: String| vec![unchecked(summary, Some(Place::new(root.location().clone(), None)))];
    let name = root.location().file_name();
    let hidden = unlistable_folders(root);
    if !hidden.is_empty() {
        return hidden;
    }
    if has_web_inf(root) {
        let is_empty = root.entries().all(|path| path.ends_with('/') || path.starts_with("META-INF/"));
        if is_empty && meant == Meant::AsWebapp && root.location().path.is_file() {
            return refusal(format!("{name} has no classes, jars or pages, so there is nothing to check"));
        }
        return Vec::new();
    }
    match (misplaced_code(root), meant) {
        (Some(found), _) => {
            refusal(format!("{name} has no WEB-INF at its top, so none of its code runs: it has {found}"))
        }
        (None, Meant::AsWebapp) => refusal(format!("{name} has no WEB-INF, so there is no webapp in it to check")),
        (None, Meant::Unknown) => Vec::new(),
    }
}

/// The problem with a server whose `roots` are all folders of static pages.
pub fn only_static_pages<'a>(roots: impl IntoIterator<Item = (Option<&'a Source>, &'a [Problem])>) -> Option<Problem> {
    let mut roots = roots.into_iter().peekable();
    roots.peek()?;
    let is_static = |(root, problems): (Option<&Source>, &[Problem])| {
        problems.is_empty() && root.is_some_and(|root| !has_web_inf(root))
    };
    roots.all(is_static).then(|| unchecked("no webapp has a WEB-INF, so there is nothing to check", None))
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
