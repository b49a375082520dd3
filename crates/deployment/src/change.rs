//! Changes that a person could make, tried on an overlay and never on disk.

use loader::{Loader, Location, Source, Unordered};

use crate::{Deployment, InputError};

/// A what-if. Loaders go by their names, such as `common` or `webapp:/shop`.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
#[non_exhaustive]
pub enum Change {
    /// Takes a jar or class folder out of every loader that has it.
    Remove(Location),
    /// Adds a jar to a loader, after its other jars. A move is a removal and an addition.
    Add { source: Source, loader: String },
    /// Has a jar searched before the others whose order is up to the disk.
    SearchFirst(Location),
    /// Makes the application at this path ask its parent first, or last.
    Delegate { application: String, delegate: bool },
    /// Adds a launcher option, such as `--add-opens=java.base/java.time=ALL-UNNAMED`.
    JvmOption(String),
}

impl Change {
    /// `loader` after those of `changes` that remove, add or reorder its sources.
    pub fn apply_to_loader(changes: &[Self], loader: Loader) -> Loader {
        // Each source keeps the number of its unordered run, so that the runs can be found again afterwards.
        let run_of = |index| loader.unordered.iter().position(|run| run.sources.contains(&index));
        let mut sources: Vec<_> = (0..).map(run_of).zip(loader.sources().iter().cloned()).collect();
        for change in changes {
            match change {
                Self::Remove(location) => sources.retain(|(_, source)| source.location() != location),
                Self::Add { source, loader: name } if *name == loader.name => sources.push((None, source.clone())),
                Self::SearchFirst(location) => {
                    let at = sources.iter().position(|(run, source)| run.is_some() && source.location() == location);
                    if let Some(at) = at {
                        let start = sources.iter().position(|(run, _)| *run == sources[at].0).unwrap_or(at);
                        sources[start..=at].rotate_right(1);
                    }
                }
                _ => {}
            }
        }
        let runs = loader.unordered.iter().enumerate().filter_map(|(number, run)| {
            let in_run = |(of, _): &(Option<usize>, Source)| *of == Some(number);
            Some(Unordered::new(sources.iter().position(in_run)?..sources.iter().rposition(in_run)? + 1, run.observed))
        });
        let unordered = runs.collect();
        let mut changed = loader.with_sources(sources.into_iter().map(|(_, source)| source).collect());
        changed.unordered = unordered;
        changed
    }
}

/// Something that deploys applications: a servlet container, a module layer, a graph of custom loaders.
pub trait Container: Send + Sync {
    /// The deployment as it would be after `changes`. Archives are parsed once for all calls.
    fn deploy(&self, changes: &[Change]) -> Result<Deployment, InputError>;

    /// As [`deploy`](Self::deploy), for callers that only ask who loads what: entry points may be left out.
    fn deploy_loaders(&self, changes: &[Change]) -> Result<Deployment, InputError> {
        self.deploy(changes)
    }
}
