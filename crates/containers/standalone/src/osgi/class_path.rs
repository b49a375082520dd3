//! `Bundle-ClassPath` (Core 3.9.1).

use deployment::{Problem, ProblemKind};
use loader::Source;

use crate::osgi::install::Archive;
use crate::osgi::manifest::items;

/// What a bundle's loader searches: its own class path, and then that of each fragment.
pub(crate) fn sources(
    host: &Archive,
    fragments: &[&Archive],
    java: Option<u16>,
    problems: &mut Vec<Problem>,
) -> Vec<Source> {
    let mut sources = Vec::new();
    for (archive, helpers) in [(host, fragments)].into_iter().chain(fragments.iter().map(|&it| (it, &[][..]))) {
        let before = sources.len();
        for entry in archive.header("Bundle-ClassPath").into_iter().flat_map(items) {
            // A fragment may supply what its host names.
            let mut roots = [archive].into_iter().chain(helpers.iter().copied()).flat_map(|it| &it.source);
            let path = entry.trim_matches('"').trim_start_matches('/');
            let reason = match roots.find_map(|root| inside(root, path)) {
                Some(Ok(source)) => {
                    sources.push(source);
                    continue;
                }
                Some(Err(reason)) => reason,
                None => "the bundle has no such jar or folder".to_owned(),
            };
            let summary = format!("`{entry}` on the Bundle-ClassPath is skipped: {reason}");
            problems.push(Problem::new(ProblemKind::Skipped, summary, Some(archive.place())));
        }
        if sources.len() == before {
            sources.extend(archive.source.clone());
        }
    }
    sources.iter().map(|source| source.for_release(java.unwrap_or(0))).collect()
}

fn inside(root: &Source, path: &str) -> Option<Result<Source, String>> {
    match root.subfolder(if path == "." { "" } else { path }) {
        Some(folder) => Some(Ok(folder)),
        None => root.has_entry(path).then(|| root.nested_archive(path).map_err(|error| error.problem)),
    }
}
