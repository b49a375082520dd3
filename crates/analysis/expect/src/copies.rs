//! Which copy of a name a loader gets, without trusting the order of a disk.

use loader::{LoaderId, Source, World};

use crate::Target;

/// The copies of which one wins. There are several if the order of jars on a disk decides among them.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct Winner {
    pub loader: LoaderId,
    /// Sorted by location.
    pub sources: Vec<Source>,
}

impl Winner {
    /// What the search of `asked` for `target` ends in, if it finds anything.
    pub fn of(world: &World, asked: LoaderId, target: &Target) -> Option<Self> {
        let found = match target {
            Target::Class(name) => world.locate(asked, *name),
            Target::Resource(path) => world.locate_resource(asked, path),
        }?;
        let loader = world.loader(found.loader);
        let mut sources: Vec<_> = match target {
            // Most loaders have a fixed order, and then no other copy can win.
            _ if loader.unordered.is_empty() => Vec::new(),
            Target::Class(name) => loader.sources_with_class(*name).cloned().collect(),
            Target::Resource(path) => {
                loader.sources().iter().filter(|it| it.has_entry(path.trim_start_matches('/'))).cloned().collect()
            }
        };
        if sources.len() > 1 {
            // Of runs that overlap, the last is the widest.
            let mut runs = loader.unordered.iter().map(|run| &loader.sources()[run.sources.clone()]);
            let run = runs.rfind(|run| run.contains(&found.source)).unwrap_or_default();
            sources.retain(|source| run.contains(source));
            sources.sort_by(|one, other| one.location().cmp(other.location()));
        }
        if sources.len() <= 1 {
            sources = vec![found.source];
        }
        Some(Self { loader: found.loader, sources })
    }
}
