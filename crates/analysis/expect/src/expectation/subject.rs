//! The classes or resources that an expectation is about.

use deployment::InputError;
use loader::{LoaderId, Name, World};
use rayon::prelude::*;
use settings::Expectation;

use super::Examiner;
use super::pattern::Pattern;
use crate::Target;

pub(super) struct Subject {
    /// As it is written.
    pub(super) text: String,
    pub(super) is_pattern: bool,
    /// Sorted.
    pub(super) targets: Vec<Target>,
}

impl Subject {
    /// A pattern stands for the names that it matches in the sources of all loaders.
    pub(super) fn of(examiner: &Examiner, expectation: &Expectation) -> Result<Self, InputError> {
        let world = &examiner.deployment.world;
        let is_class = expectation.class.is_some();
        let written = expectation.class.as_ref().or(expectation.resource.as_ref());
        let written = written.ok_or_else(|| InputError::new("this expectation names no class and no resource"))?;
        let text = written.trim().to_owned();
        let path = if is_class {
            text.strip_suffix(".class").unwrap_or(&text).replace('.', "/")
        } else if let Some(path) = text.strip_prefix("classpath:") {
            path.trim_start_matches('/').to_owned()
        } else {
            text.clone()
        };
        let path = path.replace('\\', "/");
        if is_class && (path.contains(['[', ';']) || path.contains(char::is_whitespace)) {
            let error = examiner.settings.error(written, format!("`{text}` is not the name of a class"));
            return Err(error.with_help("write one class, such as org.slf4j.Logger, or a pattern such as org.slf4j.*"));
        }
        if !path.contains('*') {
            let target = if is_class { Target::Class(class_named(world, &path)) } else { Target::Resource(path) };
            if is_class && !exists(world, &target) && is_package(world, &text.replace('.', "/")) {
                let error = examiner.settings.error(written, format!("`{text}` is a package, not a class"));
                return Err(error.with_help(format!("write `{text}.*`, or `{text}.**` for the packages below it too")));
            }
            return Ok(Self { text, is_pattern: false, targets: vec![target] });
        }
        // A ban of `*JndiLookup` must not pass for want of a package.
        let is_in_any_package = is_class && expectation.is_for_every_webapp() && !path.contains('/');
        let pattern = if is_in_any_package { Pattern::for_end(&path) } else { Pattern::new(&path) };
        let pattern = pattern.map_err(|problem| examiner.settings.error(written, problem))?;
        let sources: Vec<_> = world.loaders().flat_map(|(_, loader)| loader.sources()).collect();
        let mut targets: Vec<_> = if is_class {
            let names = sources.par_iter().flat_map_iter(|source| source.class_names());
            names.filter(|name| pattern.matches(name)).map(|&name| Target::Class(name)).collect()
        } else {
            let paths = sources.par_iter().flat_map_iter(|source| source.entries());
            let files = paths.filter(|path| !path.ends_with('/') && pattern.matches(path));
            files.map(|path| Target::Resource(path.to_owned())).collect()
        };
        targets.par_sort_unstable();
        targets.dedup();
        Ok(Self { text, is_pattern: true, targets })
    }

    /// Leaves out of a pattern what none of `asked` can reach, such as another webapp's classes of the same package.
    pub(super) fn keep_visible(&mut self, world: &World, asked: &[LoaderId]) {
        if !self.is_pattern {
            return;
        }
        let sees = |loader, target: &Target| match target {
            Target::Class(name) => world.locate(loader, *name).is_some(),
            Target::Resource(path) => world.locate_resource(loader, path).is_some(),
        };
        self.targets.retain(|target| asked.iter().any(|&loader| sees(loader, target)));
    }
}

/// `a/Outer/Inner` is `a/Outer$Inner` if only that exists.
fn class_named(world: &World, path: &str) -> Name {
    let nested = |name: &String| name.rsplit_once('/').map(|(outer, inner)| format!("{outer}${inner}"));
    let mut readings = std::iter::successors(Some(path.to_owned()), nested).take(16).map(|name| Name::new(&name));
    readings.find(|&name| exists(world, &Target::Class(name))).unwrap_or_else(|| Name::new(path))
}

/// Whether any loader has a copy.
fn exists(world: &World, target: &Target) -> bool {
    world.loaders().any(|(_, loader)| match target {
        Target::Class(name) => loader.sources_with_class(*name).next().is_some(),
        Target::Resource(path) => loader.sources().iter().any(|source| source.has_entry(path.trim_start_matches('/'))),
    })
}

fn is_package(world: &World, path: &str) -> bool {
    let mut packages = world.loaders().flat_map(|(_, loader)| loader.sources()).flat_map(|source| source.packages());
    packages.any(|package| package.strip_prefix(path).is_some_and(|rest| rest.is_empty() || rest.starts_with('/')))
}
