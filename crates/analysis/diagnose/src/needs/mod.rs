//! Whether a library needs a class that is missing, or can do without it, going by what its jar declares.

mod import_package;

use std::sync::{Arc, LazyLock, Mutex};

use artifacts::Dependency;
use deployment::is_published;
use loader::{Cause, Name, Origin, Source, World};
use rustc_hash::FxHashMap;
use serde::Deserialize;

static LIBRARIES: LazyLock<Vec<Library>> = LazyLock::new(|| {
    #[derive(Deserialize)]
    struct File {
        library: Vec<Library>,
    }
    toml::from_str::<File>(include_str!("libraries.toml")).expect("libraries.toml is valid").library
});

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Library {
    package: String,
    #[serde(default)]
    modelled: bool,
    requires: Option<Vec<String>>,
    /// Packages without which it does not work, although its jar calls them optional.
    #[serde(default)]
    requires_anyway: Vec<String>,
    /// Classes whose code runs only if an application asks for it, in a way that following does not see.
    #[serde(default)]
    opt_in: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Need {
    Required,
    Optional,
    /// The jar does not say.
    Undeclared,
}

/// What one jar says of its dependencies.
struct Declarations {
    imports: FxHashMap<String, Need>,
    dependencies: Vec<Dependency>,
}

impl Declarations {
    fn read(source: &Source) -> Self {
        let mut dependencies = Dependency::all_inside(source);
        dependencies.retain(|dependency| dependency.need != artifacts::Need::InProfile);
        Self { imports: import_package::read(source), dependencies }
    }

    /// What the pom says, if all the dependencies that may have the package agree.
    fn need_in_pom(&self, package: &str) -> Option<Need> {
        let likely = Dependency::likely_with(package, &self.dependencies);
        let first = likely.first()?.need;
        let need = if first == artifacts::Need::Required { Need::Required } else { Need::Optional };
        likely.iter().all(|dependency| dependency.need == first).then_some(need)
    }
}

/// Reads each jar's declarations once.
#[derive(Default)]
pub(crate) struct Needs(Mutex<FxHashMap<Source, Arc<Declarations>>>);

impl Needs {
    /// For the class that is missing in `cause`, if one is.
    pub(crate) fn of_cause(&self, world: &World, cause: &Cause) -> Need {
        match cause {
            Cause::MissingClass { name, user: Some(user), .. } => self.of(world, user, *name),
            _ => Need::Undeclared,
        }
    }

    /// Whether `cause` is a missing class that the library `source` can do without.
    pub(crate) fn is_dispensable(&self, world: &World, source: &Source, cause: &Cause) -> bool {
        is_published(source) && self.of_cause(world, cause) == Need::Optional
    }

    fn of(&self, world: &World, user: &Origin, missing: Name) -> Need {
        let Some(source) = user.source.as_ref().filter(|source| is_published(source)) else { return Need::Undeclared };
        let (package, declarations) = (missing.package().replace('/', "."), self.declarations(source));
        let library = library_of(user.name);
        if library.is_some_and(|library| library.requires_anyway.iter().any(|it| is_below(&package, it))) {
            return Need::Required;
        }
        let imported = declarations.imports.get(&package).copied();
        let in_pom = declarations.need_in_pom(&package);
        // Build tools import whatever the code names unless they are told otherwise, so "optional" is the better word.
        if [imported, in_pom].contains(&Some(Need::Optional)) {
            return Need::Optional;
        }
        let is_deployed = |it: &Source| !it.is_jdk() && it.packages().iter().any(|it| it.as_str() == missing.package());
        // The package is there without the class, so two jars are of versions that do not fit.
        if world.lineage(user.loader).any(|id| world.loader(id).sources().iter().any(is_deployed)) {
            return Need::Required;
        }
        match library.and_then(|library| library.requires.as_ref()) {
            Some(required) if required.iter().any(|it| is_below(&package, it)) => Need::Required,
            Some(_) => Need::Optional,
            None => imported.or(in_pom).unwrap_or(Need::Undeclared),
        }
    }

    fn declarations(&self, source: &Source) -> Arc<Declarations> {
        let read = || Arc::new(Declarations::read(source));
        let mut known = self.0.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        known.entry(source.clone()).or_insert_with(read).clone()
    }
}

/// Whether a framework rule accounts for the classes that this one loads by name.
pub(crate) fn is_modelled(class: Name) -> bool {
    library_of(class).is_some_and(|library| library.modelled)
}

/// Whether the class's code runs only for the few applications that ask for it.
pub(crate) fn is_opt_in(class: Name) -> bool {
    library_of(class).is_some_and(|library| library.opt_in.contains(&class.dotted()))
}

fn library_of(class: Name) -> Option<&'static Library> {
    let package = class.package().replace('/', ".");
    LIBRARIES.iter().find(|library| is_below(&package, &library.package))
}

fn is_below(package: &str, ancestor: &str) -> bool {
    package.strip_prefix(ancestor).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}
