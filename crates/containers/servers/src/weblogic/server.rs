//! A WebLogic domain as its files describe it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use deployment::Host;
use deployment::Repositories;
use deployment::changes;
use deployment::files::{canonical, jars_in, list_in_disk_order, name_of, place_of, unlistable};
use deployment::problem::fatal;
use deployment::{Change, Container, Deployment, InputError, Platform};
use loader::{Library, LoaderId, Location, ParentFirst, Source};
use rayon::prelude::*;
use servlet::host::layout::{self, Meant};
use servlet::host::open_tree;
use settings::listed_paths;
use settings::{Overrides, Settings, WebappSettings};

use crate::weblogic::ear::{self, Ear};
use crate::weblogic::web_module::{WebModule, context_path};

const EXTENSIONS: [&str; 2] = ["war", "ear"];
/// Where a domain's applications lie. The second is for a server of another kind that is tried as a WebLogic.
const FOLDERS: [&str; 2] = ["autodeploy", "webapps"];
const SERVER_JAR: &str = "server/lib/weblogic.jar";

/// A WebLogic domain whose descriptors have been read and whose archives are open. Deploy it as a [`Container`].
#[derive(Debug)]
pub struct WebLogic {
    host: Host,
    frameworks: Vec<settings::Framework>,
    domain: Repositories,
    units: Vec<Unit>,
}

#[derive(Debug)]
enum Unit {
    War(Box<WebModule>),
    Ear(Box<Ear>),
}

impl WebLogic {
    /// Reads a wholoads.toml, a domain's folder, or one WAR or EAR, whose [`Settings::for_path`] are given. `apis` gives
    /// what stands in for WebLogic's jars if no installation is named.
    pub fn open(
        path: &Path,
        settings: &Settings,
        overrides: &Overrides,
        library: &Library,
        apis: impl FnOnce() -> Result<Vec<Source>, InputError>,
    ) -> Result<Self, InputError> {
        let markers = [&ear::MARKERS[..], &["WEB-INF"]].concat();
        let (single, base) =
            (servlet::host::single_application(path, &EXTENSIONS, &markers, settings)?, settings.root());
        if single.is_none() && settings.file().is_none() && !FOLDERS.iter().any(|folder| base.join(folder).is_dir()) {
            let message = "this folder has no wholoads.toml, autodeploy/, WEB-INF/ or META-INF/application.xml";
            return Err(InputError::new(message).at(place_of(path)));
        }
        if let Some(archive) = single.as_ref().filter(|path| path.is_file()) {
            // With nothing else to report on, a broken archive is bad input.
            library.archive(archive)?;
        }
        let platform = installation(settings, overrides, library)?;
        let own_jar: Vec<_> = platform.home.iter().map(|home| vec![home.join(SERVER_JAR)]).collect();
        let stand_ins = if own_jar.is_empty() { apis()? } else { Vec::new() };
        let system = listed_paths(settings, &settings.weblogic.system)?;
        let mut host = settings::open_host(platform, [&system, &own_jar], stand_ins, settings, overrides, library)?;

        let domain = match &settings.weblogic.domain {
            Some(items) => listed_paths(settings, items)?,
            None if single.is_some() => Vec::new(),
            None => sorted(jars_in(&base.join("lib"))).into_iter().map(|jar| vec![jar]).collect(),
        };
        if single.is_none() {
            host.problems.extend(FOLDERS.iter().chain(&["lib"]).filter_map(|folder| unlistable(&base.join(folder))));
        }
        let release = host.release();
        let domain = Repositories::open(&domain, release, library, &mut host.problems);
        let read = |(file, described): (PathBuf, _)| Unit::read(&file, described, release, library);
        let mut units: Vec<_> = files(single, settings)?.into_par_iter().map(read).collect();
        for module in units.iter_mut().filter(|unit| matches!(unit, Unit::Ear(_))).flat_map(Unit::modules_mut) {
            let webapp = &mut module.webapp;
            webapp.problems.extend(webapp.root.iter().flat_map(|root| layout::problems(root, Meant::Unknown)));
        }
        tell_apart(&mut units);
        describe(&mut units, settings)?;
        if units.iter().all(|unit| matches!(unit, Unit::War(_))) {
            let webapps = units.iter().flat_map(Unit::modules).map(|module| &module.webapp);
            host.problems.extend(layout::only_static_pages(webapps.map(|it| (it.root.as_ref(), &*it.problems))));
        }
        Ok(Self { host, frameworks: settings.frameworks.clone(), domain, units })
    }
}

impl Container for WebLogic {
    fn deploy(&self, changes: &[Change]) -> Result<Deployment, InputError> {
        let mut deployment = self.deploy_loaders(changes)?;
        servlet::host::find_entries(
            &self.host,
            &self.frameworks,
            &mut deployment,
            self.units.iter().flat_map(Unit::modules).map(|it| &it.webapp),
        );
        Ok(deployment)
    }

    fn deploy_loaders(&self, changes: &[Change]) -> Result<Deployment, InputError> {
        let changes = &changes::for_release(changes, self.host.release());
        let mut deployment = self.host.start(changes)?;
        let domain = self.domain.loader("domain", LoaderId::SYSTEM, ParentFirst(LoaderId::SYSTEM));
        let domain = deployment.world.add_loader(Change::apply_to_loader(changes, domain));
        deployment.shared_loader = Some(domain);
        for unit in &self.units {
            match unit {
                Unit::War(module) => module.deploy(&mut deployment, domain, None, changes),
                Unit::Ear(ear) => ear.deploy(&mut deployment, domain, changes),
            }
        }
        changes::check_targets(changes, &deployment)?;
        Ok(deployment)
    }
}

impl Unit {
    /// The path of a `[[webapp]]` is the context path of a WAR, and the name of an EAR.
    fn read(file: &Path, described: Option<&WebappSettings>, release: u16, library: &Library) -> Self {
        let by_name = extension_of(file).and(file.file_stem()).map_or(name_of(file), |stem| stem.display().to_string());
        let path = described.map_or(context_path(&by_name), WebappSettings::context_path);
        let is_ear = extension_of(file) == Some("ear") || ear::MARKERS.iter().any(|marker| file.join(marker).exists());
        match open_tree(file, library) {
            Ok(tree) if is_ear => Self::Ear(Ear::read(&path[1..], &tree, release).into()),
            root => {
                let mut module = WebModule::read(path.clone(), Location::new(file), root, release);
                if described.is_some() {
                    module.webapp.path = path;
                }
                let meant = if described.is_some() || file.is_file() { Meant::AsWebapp } else { Meant::Unknown };
                let webapp = &mut module.webapp;
                webapp.problems.extend(webapp.root.iter().flat_map(|root| layout::problems(root, meant)));
                Self::War(module.into())
            }
        }
    }

    fn modules(&self) -> &[WebModule] {
        match self {
            Self::War(module) => std::slice::from_ref(module),
            Self::Ear(ear) => &ear.web_modules,
        }
    }

    fn modules_mut(&mut self) -> &mut [WebModule] {
        match self {
            Self::War(module) => std::slice::from_mut(module),
            Self::Ear(ear) => &mut ear.web_modules,
        }
    }
}

fn installation(settings: &Settings, overrides: &Overrides, library: &Library) -> Result<Platform, InputError> {
    let mut platform = Platform::new("WebLogic", "");
    platform.servlet_namespace = Some("javax");
    let described = settings.weblogic.home.as_ref().filter(|_| overrides.home.is_none());
    let Some(named) = overrides.home.clone().or(described.map(|home| settings.resolve(&**home))) else {
        let stand_in = "unconfirmed; no --home: the APIs in the index of Tomcat 9 stand in for its jars";
        platform.stand_in = Some(stand_in.to_owned());
        return Ok(platform);
    };
    let Some(home) = [named.clone(), named.join("wlserver")].into_iter().find(|it| it.join(SERVER_JAR).is_file())
    else {
        let message = format!("this is not a WebLogic: it has no {SERVER_JAR}");
        return Err(described.map_or(InputError::new(&message).at(place_of(&named)), |it| settings.error(it, message)));
    };
    let jar = library.archive(&home.join(SERVER_JAR))?;
    platform.version = jar.manifest().and_then(|it| it.get("Implementation-Version")).unwrap_or_default().to_owned();
    platform.home = Some(canonical(&home));
    Ok(platform)
}

/// The sources that the TOML names or, if it names none, the one application or those of the domain.
fn files(single: Option<PathBuf>, settings: &Settings) -> Result<Vec<(PathBuf, Option<&WebappSettings>)>, InputError> {
    let mut files = Vec::new();
    for described in &settings.webapps {
        files.extend(servlet::host::source_of(settings, described)?.map(|file| (file, Some(described))));
    }
    let in_folder = |folder: &Path| {
        let mut found = sorted(list_in_disk_order(folder).iter().map(|name| folder.join(name)).collect());
        let is_unpacked = |file: &Path| EXTENSIONS.iter().any(|it| file.with_added_extension(it).is_file());
        found.retain(|file| !name_of(file).starts_with('.') && !is_unpacked(file));
        found.into_iter().filter(|file| file.is_dir() || extension_of(file).is_some())
    };
    if files.is_empty() {
        let in_domain = || FOLDERS.iter().flat_map(|folder| in_folder(&settings.resolve(folder))).collect();
        files.extend(single.map_or_else(in_domain, |file| vec![file]).into_iter().map(|file| (file, None)));
    }
    Ok(files)
}

/// Gives every loader a name of its own. A second module at one context path does not start.
fn tell_apart(units: &mut [Unit]) {
    let mut taken = BTreeSet::new();
    let mut claim = |name: &mut String| {
        let was_taken = taken.contains(name);
        while !taken.insert(name.clone()) {
            name.push('\'');
        }
        was_taken
    };
    for unit in units {
        if let Unit::Ear(ear) = unit {
            claim(&mut ear.name);
        }
        for WebModule { webapp, .. } in unit.modules_mut() {
            let summary = format!("another module has the context path {}", webapp.path);
            webapp.problems.extend(claim(&mut webapp.path).then(|| fatal(summary, None)));
        }
    }
}

fn describe(units: &mut [Unit], settings: &Settings) -> Result<(), InputError> {
    let mut modules: Vec<_> = units.iter_mut().flat_map(Unit::modules_mut).collect();
    for described in &settings.webapps {
        match modules.iter_mut().find(|module| module.webapp.path == described.context_path()) {
            Some(module) => module.describe(described, settings),
            None if described.source.is_some() && described.delegate.is_none() => {}
            None => {
                return Err(servlet::host::not_deployed(
                    settings,
                    described,
                    modules.iter().map(|it| &*it.webapp.path),
                ));
            }
        }
    }
    Ok(())
}

fn extension_of(file: &Path) -> Option<&'static str> {
    EXTENSIONS.into_iter().find(|known| file.extension().is_some_and(|it| it.eq_ignore_ascii_case(known)))
}

fn sorted(mut paths: Vec<PathBuf>) -> Vec<PathBuf> {
    paths.sort_by(|one, other| one.file_name().cmp(&other.file_name()));
    paths
}
