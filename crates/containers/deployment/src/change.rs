//! Changes that a person could make, tried on an overlay and never on disk.

use loader::{Loader, Location, Source};

use crate::{Deployment, InputError, JarFolder, Layout};

/// A what-if. Loaders go by their names, such as `common` or `webapp:/shop`.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub enum Change {
    /// Takes a jar or class folder out of every loader that has it.
    Remove(Location),
    /// Copies a jar into a loader's [`JarFolder`], over one of its name, and later changes know it by its place there.
    /// A class folder, or a jar for a loader without such a folder, stays where it is and is searched last. A move is
    /// a removal and then an addition.
    Add { source: Source, loader: String },
    /// Has a jar searched before the others whose order is up to the disk.
    SearchFirst(Location),
    /// Makes the application at this path ask its parent first, or last.
    Delegate { application: String, delegate: bool },
    /// Gives the webapp at this path an `<absolute-ordering>` of all fragments, unless it has one.
    AbsoluteOrdering { application: String },
    /// Renames `javax` to `jakarta` in the webapp at this path and in its jars, as Tomcat's migration tool does.
    Convert { application: String },
    /// Adds a file name to the server's list of jars that are not scanned: Tomcat's `jarsToSkip`.
    SkipScan(String),
    /// Adds a launcher option, such as `--add-opens=java.base/java.time=ALL-UNNAMED`.
    JvmOption(String),
}

impl Change {
    /// `loader` after those of `changes` that remove, add or reorder its sources. An added jar goes into the first
    /// folder whose order is up to the disk. A container that knows more of the loader's files has a [`Layout`].
    pub fn apply_to_loader(changes: &[Self], loader: Loader) -> Loader {
        Layout::new(JarFolder::first_listed(&loader)).apply(changes, loader)
    }

    /// The sources that `loader`, to which `changes` were applied, has from them.
    pub fn added_to<'a>(changes: &'a [Self], loader: &'a Loader) -> impl Iterator<Item = &'a Source> {
        let is_copied = move |change: &Self, present: &Source| match change {
            Self::Add { source, loader: name } if *name == loader.name => {
                source.location().file_name() == present.location().file_name()
                    && source.content_id() == present.content_id()
            }
            _ => false,
        };
        loader.sources().iter().filter(move |present| changes.iter().any(|change| is_copied(change, present)))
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
