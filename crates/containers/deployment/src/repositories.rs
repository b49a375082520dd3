//! What a loader searches.

use std::collections::HashSet;
use std::path::PathBuf;

use crate::{Change, Problem};
use loader::{Library, Loader, LoaderId, ParentFirst, Policy, Source, Unordered, image_root};

use crate::files::canonical;
use crate::problem::skipped_archive;

/// A loader's sources, in the order of search.
#[derive(Clone, Default, Debug)]
pub struct Repositories {
    pub sources: Vec<Source>,
    pub unordered: Vec<Unordered>,
}

impl Repositories {
    pub fn loader(&self, name: &str, parent: LoaderId, policy: impl Policy + 'static) -> Loader {
        let mut loader = Loader::new(name, parent, policy, self.sources.clone());
        loader.unordered.clone_from(&self.unordered);
        loader
    }

    /// These sources after the changes that remove or reorder some, or add to the system loader.
    pub fn after(&self, changes: &[Change]) -> Self {
        let loader = self.loader("system", LoaderId::PLATFORM, ParentFirst(LoaderId::PLATFORM));
        let loader = Change::apply_to_loader(changes, loader);
        Self { sources: loader.sources().to_vec(), unordered: loader.unordered }
    }

    /// Opens groups of paths. The paths of one group are in the order of the disk.
    pub fn open(groups: &[Vec<PathBuf>], release: u16, library: &Library, problems: &mut Vec<Problem>) -> Self {
        let (sources, unreadable) = library.class_path(&groups.concat(), release);
        problems.extend(unreadable.into_iter().map(skipped_archive));
        let (mut unordered, mut seen) = (Vec::<Unordered>::new(), HashSet::new());
        for group in groups {
            let new: HashSet<&PathBuf> = group.iter().filter(|&path| seen.insert(path)).collect();
            let is_new = |source: &Source| new.contains(&canonical(&source.location().path));
            if let (Some(first), Some(last)) = (sources.iter().position(is_new), sources.iter().rposition(is_new)) {
                let first = first.max(unordered.last().map_or(0, |run| run.sources.end));
                let observed = !group.iter().any(|path| image_root::contains(path));
                unordered.extend((first < last).then(|| Unordered { sources: first..last + 1, observed }));
            }
        }
        Self { sources, unordered }
    }
}
