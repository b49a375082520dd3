//! Which WARs and EARs a domain deploys, and the web modules in them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use deployment::InputError;
use deployment::files::{list_in_disk_order, name_of};
use deployment::problem::fatal;
use loader::{Library, Location};
use rayon::prelude::*;
use servlet::archive::open_tree;
use servlet::deployer::{Planned, plan};
use settings::{Settings, WebappSettings};

use super::ear::{self, Ear};
use super::web_module::{WebModule, context_path};

pub(super) const EXTENSIONS: [&str; 2] = ["war", "ear"];
/// Where a domain's applications lie. The second is for a server of another kind that is tried as a WebLogic.
pub(super) const FOLDERS: [&str; 2] = ["autodeploy", "webapps"];

#[derive(Default)]
pub(super) struct Found {
    pub(super) ears: Vec<Ear>,
    /// Those of the EARs, and the WARs that stand alone.
    pub(super) modules: Vec<Planned<WebModule>>,
}

/// A module's context path is in its descriptors, so this opens every application.
pub(super) fn discover(
    single: Option<&Path>,
    settings: &Settings,
    release: u16,
    library: &Library,
) -> Result<Found, InputError> {
    let files = files(single, settings)?;
    let opened: Vec<_> = files.par_iter().map(|(file, described)| open(file, *described, release, library)).collect();
    let mut found = Found::default();
    for (ear, mut modules) in opened {
        if let Some(ear) = ear {
            modules.iter_mut().for_each(|module| module.declaration.ear = Some(found.ears.len()));
            found.ears.push(ear);
        }
        found.modules.extend(modules);
    }
    make_names_unique(&mut found);
    describe(&mut found.modules, settings)?;
    Ok(found)
}

/// The sources that the TOML names or, if it names none, the one application or those of the domain.
fn files<'a>(
    single: Option<&Path>,
    settings: &'a Settings,
) -> Result<Vec<(PathBuf, Option<&'a WebappSettings>)>, InputError> {
    let mut files = Vec::new();
    for described in &settings.webapps {
        files.extend(plan::source_of(settings, described)?.map(|file| (file, Some(described))));
    }
    let in_folder = |folder: &Path| {
        let mut found = sorted(list_in_disk_order(folder).iter().map(|name| folder.join(name)).collect());
        let is_unpacked = |file: &Path| EXTENSIONS.iter().any(|it| file.with_added_extension(it).is_file());
        found.retain(|file| !name_of(file).starts_with('.') && !is_unpacked(file));
        found.into_iter().filter(|file| file.is_dir() || extension_of(file).is_some())
    };
    if files.is_empty() {
        let in_domain = || FOLDERS.iter().flat_map(|folder| in_folder(&settings.resolve(folder))).collect();
        files.extend(single.map_or_else(in_domain, |file| vec![file.to_owned()]).into_iter().map(|file| (file, None)));
    }
    Ok(files)
}

/// An EAR with its web modules, or a WAR. The path of a `[[webapp]]` is the context path of a WAR, and the name of an EAR.
fn open(
    file: &Path,
    described: Option<&WebappSettings>,
    release: u16,
    library: &Library,
) -> (Option<Ear>, Vec<Planned<WebModule>>) {
    let by_name = extension_of(file).and(file.file_stem()).map_or(name_of(file), |stem| stem.display().to_string());
    let stated = described.map(WebappSettings::context_path);
    let is_ear = extension_of(file) == Some("ear") || ear::MARKERS.iter().any(|marker| file.join(marker).exists());
    match open_tree(file, library) {
        Ok(tree) if is_ear => {
            let path = stated.unwrap_or_else(|| context_path(&by_name));
            let (ear, modules) = Ear::read(&path[1..], &tree, release);
            let planned = modules.into_iter().map(|(path, module)| Planned::found(path, file.to_owned(), module));
            (Some(ear), planned.collect())
        }
        root => {
            let module = WebModule::open(Location::new(file), root);
            let path = stated.or_else(|| module.context_root()).unwrap_or_else(|| context_path(&by_name));
            (None, vec![Planned::found(path, file.to_owned(), module)])
        }
    }
}

/// Gives every loader a name of its own. A second module at one context path does not start.
fn make_names_unique(found: &mut Found) {
    let mut taken = BTreeSet::new();
    let mut claim = |name: &mut String| {
        while !taken.insert(name.clone()) {
            name.push('\'');
        }
    };
    found.ears.iter_mut().for_each(|ear| claim(&mut ear.name));
    for module in &mut found.modules {
        let wanted = module.path.clone();
        claim(&mut module.path);
        if module.path != wanted {
            module.declaration.problems.push(fatal(format!("another module has the context path {wanted}"), None));
        }
    }
}

/// Gives each `[[webapp]]` to the module at its path.
fn describe(modules: &mut [Planned<WebModule>], settings: &Settings) -> Result<(), InputError> {
    for described in &settings.webapps {
        match modules.iter_mut().find(|module| module.path == described.context_path()) {
            Some(module) => module.described = Some(described.clone()),
            // It names an EAR.
            None if described.source.is_some() && described.delegate.is_none() => {}
            None => return Err(plan::not_deployed(settings, described, modules.iter().map(|it| it.path.as_str()))),
        }
    }
    Ok(())
}

fn extension_of(file: &Path) -> Option<&'static str> {
    EXTENSIONS.into_iter().find(|known| file.extension().is_some_and(|it| it.eq_ignore_ascii_case(known)))
}

pub(super) fn sorted(mut paths: Vec<PathBuf>) -> Vec<PathBuf> {
    paths.sort_by(|one, other| one.file_name().cmp(&other.file_name()));
    paths
}
