//! Changes that a person could make, tried on an overlay and never on disk.

use loader::{Location, Source};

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

/// Something that deploys applications: a servlet container, a module layer, a graph of custom loaders.
pub trait Container: Send + Sync {
    /// The deployment as it would be after `changes`. Archives are parsed once for all calls.
    fn deploy(&self, changes: &[Change]) -> Result<Deployment, InputError>;
}
