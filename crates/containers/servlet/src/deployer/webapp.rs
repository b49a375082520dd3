//! A webapp that has been read.

use deployment::{Delegate, JarFolder, Listing, Problem, Repositories};
use loader::{Loader, Location, Source, SourceKind};

use super::Planned;

/// What the name of a webapp's loader has before the context path.
pub const LOADER_PREFIX: &str = "webapp:";

/// A webapp whose configuration has been read and whose archives are open. It is deployed once for each what-if.
#[derive(Debug)]
pub struct Webapp<C> {
    /// The context path, which is unique in the server.
    pub path: String,
    /// The WAR or folder that the container runs.
    pub location: Location,
    /// The document root, unless it cannot be read.
    pub root: Option<Source>,
    /// Whether a document root without code is a mistake. A folder that the container has come across may hold only
    /// static pages.
    pub must_hold_code: bool,
    /// What its loader searches.
    pub repositories: Repositories,
    pub delegate: Delegate,
    /// The Java class of its loader, where its configuration names one.
    pub loader_class: Option<String>,
    /// Whether the container rewrites its classes, so that their bytes do not say what runs.
    pub is_rewritten: bool,
    pub problems: Vec<Problem>,
    /// What only this kind of container knows of it.
    pub context: C,
}

impl<C> Webapp<C> {
    /// A webapp that searches nothing yet. One whose `root` cannot be read does not start.
    pub fn new<D>(planned: &Planned<D>, root: Result<Source, Problem>, delegate: Delegate, context: C) -> Self {
        let is_named = planned.described.as_ref().is_some_and(|described| described.source.is_some());
        let (location, root, problems) = match root {
            Ok(root) => (root.location().clone(), Some(root), Vec::new()),
            Err(problem) => (Location::new(&planned.file), None, vec![problem]),
        };
        Self {
            path: planned.path.clone(),
            location,
            root,
            must_hold_code: is_named || planned.file.is_file(),
            repositories: Repositories::default(),
            delegate,
            loader_class: None,
            is_rewritten: false,
            problems,
            context,
        }
    }
}

/// WEB-INF/lib of `root`, whose jars are in the order of their names unless `loader` has them unordered.
pub(super) fn web_inf_lib(root: &Source, loader: &Loader) -> JarFolder {
    let location = root.location_of("WEB-INF/lib");
    if let Some(run) = loader.unordered.first() {
        return JarFolder::new(location, run.sources.clone(), Listing::Unknown);
    }
    let is_in_lib =
        |jar: &Source| jar.kind() == SourceKind::Jar && *jar.location() == location.join(jar.location().file_name());
    let jars = JarFolder::span(loader, is_in_lib, loader.sources().len());
    JarFolder::new(location, jars, Listing::ByName)
}
