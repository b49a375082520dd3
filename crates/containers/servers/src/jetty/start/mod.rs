//! What the start.jar of Jetty 12 works out: the enabled modules, their properties, and the class paths.

mod ini;
mod module;
mod selection;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use deployment::InputError;
use deployment::files::{canonical, list_in_disk_order};
use deployment::java::expand_once;

pub(super) use self::ini::Ini;
use super::context::Properties;
use super::installation::jars_below;

/// A server as start.jar would start it.
#[derive(Default)]
pub(super) struct Start {
    modules: Vec<String>,
    pub(super) properties: Properties,
    pub(super) class_path: Vec<PathBuf>,
    /// By the name of the environment.
    pub(super) environments: BTreeMap<String, EnvironmentStart>,
}

#[derive(Default)]
pub(super) struct EnvironmentStart {
    /// The server's, with those of the environment's modules on top.
    pub(super) properties: Properties,
    pub(super) class_path: Vec<PathBuf>,
}

/// Where a file of the configuration is looked for: in the base, and then in the home.
#[derive(Clone, Copy)]
pub(super) struct Folders<'a> {
    pub(super) base: &'a Path,
    pub(super) home: &'a Path,
}

impl Start {
    /// `number` is Jetty's version, which the names of its jars have.
    pub(super) fn of(ini: &Ini, folders: Folders, number: &str) -> Result<Self, InputError> {
        let modules = selection::enabled(ini, folders)?;
        let mut start = Self { modules: modules.iter().map(|it| it.name.clone()).collect(), ..Self::default() };
        start.properties.insert("jetty.version".to_owned(), number.to_owned());
        for (name, folder) in [("jetty.base", folders.base), ("jetty.home", folders.home)] {
            start.properties.insert(name.to_owned(), folder.display().to_string());
            start.properties.insert(format!("{name}.uri"), format!("file:{}", folder.display()));
        }

        ini.assignments.iter().for_each(|assignment| assignment.apply(&mut start.properties));
        let of_server = modules.iter().filter(|module| module.environment.is_none());
        for assignment in of_server.clone().flat_map(|module| &module.ini.assignments) {
            assignment.apply(&mut start.properties);
        }
        for pattern in ini.libs.iter().chain(of_server.flat_map(|module| &module.ini.libs)) {
            start.class_path.extend(folders.find(pattern, &start.properties));
        }

        let mut appended = BTreeSet::new();
        for module in &modules {
            let Some(name) = &module.environment else { continue };
            let new = || EnvironmentStart { properties: start.properties.clone(), class_path: Vec::new() };
            let environment = start.environments.entry(name.clone()).or_insert_with(new);
            for assignment in &module.ini.assignments {
                // `+=` does not see the server's value, so with ee10-jndi Jetty's logging is no longer hidden.
                if let Some(key) = assignment.appends_to().filter(|&key| appended.insert((name, key))) {
                    environment.properties.remove(key);
                }
                assignment.apply(&mut environment.properties);
            }
            for pattern in &module.ini.libs {
                environment.class_path.extend(folders.find(pattern, &environment.properties));
            }
        }
        Ok(start)
    }

    pub(super) fn has_module(&self, name: &str) -> bool {
        self.modules.iter().any(|module| module == name)
    }
}

impl Folders<'_> {
    /// What a line of `[lib]` names: a jar, a folder of classes, `folder/*.jar`, or at any depth `folder/**.jar`.
    fn find(self, pattern: &str, properties: &Properties) -> Vec<PathBuf> {
        let pattern = expand_once(pattern, |name| properties.get(name).map(String::as_str));
        let roots = [self.base, self.home].into_iter();
        let Some((prefix, wildcard)) = pattern.split_once('*') else {
            let found = roots.map(|root| root.join(&pattern)).find(|path| path.exists());
            return found.iter().map(|path| canonical(path)).collect();
        };
        let (folder, stem) = prefix.rsplit_once('/').unwrap_or(("", prefix));
        let mut jars = Vec::new();
        for folder in roots.map(|root| root.join(folder)) {
            if wildcard.starts_with('*') {
                jars.extend(jars_below(&folder));
            } else {
                let mut names = list_in_disk_order(&folder);
                names.retain(|name| name.starts_with(stem) && name.ends_with(wildcard));
                names.sort();
                jars.extend(names.iter().map(|name| canonical(&folder.join(name))));
            }
        }
        jars
    }
}
