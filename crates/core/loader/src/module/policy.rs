//! How the loaders of modules delegate: by package, straight to the module that has it.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Observable;
use super::descriptor::Descriptor;
use crate::name::package_of;
use crate::{LoaderId, Lookup, Policy, Source, Steps};

/// Where a module's sources are among those of its loader.
#[derive(Clone)]
struct Home {
    loader: LoaderId,
    sources: Range<usize>,
    descriptor: Arc<Descriptor>,
}

impl Home {
    fn steps(&self, steps: &mut Steps) {
        for index in self.sources.clone() {
            let is_patch = index + 1 < self.sources.end;
            let reason = if is_patch { "patch of the package's module" } else { "the package is in this module" };
            steps.then(Lookup::Source(self.loader, index), reason);
        }
    }
}

#[derive(Default)]
pub(super) struct PackageMap(FxHashMap<&'static str, Home>);

impl PackageMap {
    /// Appends the sources of `module` to those of its `loader`.
    pub(super) fn add(&mut self, module: &Observable, loader: LoaderId, sources: &mut Vec<Source>) {
        let range = sources.len()..sources.len() + module.sources.len();
        let home = Home { loader, sources: range, descriptor: module.descriptor.clone() };
        sources.extend_from_slice(&module.sources);
        self.0.extend(module.descriptor.packages.iter().map(|package| (package.as_str(), home.clone())));
    }

    fn home_of(&self, path: &str) -> Option<&Home> {
        self.0.get(package_of(path))
    }

    fn hides(&self, loader: LoaderId, path: &str) -> bool {
        self.home_of(path).is_some_and(|home| home.loader == loader && !home.descriptor.reveals(path))
    }
}

impl fmt::Debug for PackageMap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} packages", self.0.len())
    }
}

/// `jdk.internal.loader.BuiltinClassLoader`.
#[derive(Debug)]
pub(super) struct BuiltIn {
    pub(super) id: LoaderId,
    pub(super) parent: Option<LoaderId>,
    /// Of the whole boot layer.
    pub(super) packages: Arc<PackageMap>,
    pub(super) class_path: Range<usize>,
}

impl Policy for BuiltIn {
    fn describe(&self) -> String {
        if self.parent.is_some() { "modules by package, then parent-first" } else { "modules by package" }.to_owned()
    }

    fn class_steps(&self, class: &str, steps: &mut Steps) {
        // HotSpot's own loader knows only its own modules.
        let home = self.packages.home_of(class).filter(|home| self.parent.is_some() || home.loader == self.id);
        if let Some(home) = home {
            return home.steps(steps);
        }
        if let Some(parent) = self.parent {
            steps.then(Lookup::Ask(parent), "parent first");
        }
        if self.id == LoaderId::SYSTEM || !self.class_path.is_empty() {
            steps.then(Lookup::Own, "class path");
        }
    }

    fn resource_steps(&self, path: &str, steps: &mut Steps) {
        if let Some(parent) = self.parent {
            steps.then(Lookup::Ask(parent), "parent first");
        }
        if self.packages.hides(self.id, path) {
            self.class_path.clone().for_each(|at| _ = steps.then(Lookup::Source(self.id, at), "class path"));
            return;
        }
        let has_class_path = self.id == LoaderId::SYSTEM || !self.class_path.is_empty();
        match self.packages.home_of(path) {
            // Spares listing every module of the JDK for each probe of a class file.
            Some(home) if !has_class_path && home.loader == self.id => home.steps(steps),
            Some(_) if !has_class_path => {}
            _ => _ = steps.then(Lookup::Own, "own sources"),
        }
    }
}

/// `jdk.internal.loader.Loader`, which `ModuleLayer` makes for the modules of a child layer.
#[derive(Debug)]
pub(super) struct OfLayer {
    pub(super) id: LoaderId,
    pub(super) parent: LoaderId,
    pub(super) local: PackageMap,
    /// The loaders of the packages that its modules can see in others.
    pub(super) remote: FxHashMap<&'static str, LoaderId>,
}

impl Policy for OfLayer {
    fn describe(&self) -> String {
        "modules by package, then the parent".to_owned()
    }

    fn class_steps(&self, class: &str, steps: &mut Steps) {
        match (self.local.home_of(class), self.remote.get(package_of(class))) {
            (Some(home), _) => home.steps(steps),
            (None, Some(&exporter)) => {
                _ = steps.then(Lookup::Ask(exporter), "a module that it reads exports the package")
            }
            (None, None) => _ = steps.then(Lookup::Ask(self.parent), "no module that it reads exports the package"),
        }
    }

    fn resource_steps(&self, path: &str, steps: &mut Steps) {
        if !self.local.hides(self.id, path) {
            steps.then(Lookup::Own, "own modules first");
        }
        steps.then(Lookup::Ask(self.parent), "parent");
    }
}
