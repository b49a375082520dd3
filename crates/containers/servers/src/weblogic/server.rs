//! A WebLogic domain as its files describe it, and its part in the deploy sequence.

use std::path::Path;

use deployment::files::{canonical, jars_in, place_of, unlistable};
use deployment::problem::fatal;
use deployment::what_if::remaining;
use deployment::{Application, Change, Container, Deployment, InputError, Jvm, Platform, Problem, Repositories};
use loader::{Library, Loader, LoaderId, ParentFirst, Source};
use servlet::deployer::{Deployer, Planned, ServletContainer, Webapp, plan};
use servlet::{ContainerVersion, Namespace, StartupRules};
use settings::{ClassPath, Overrides, Settings, listed_paths};

use super::discovery::{self, EXTENSIONS, FOLDERS, sorted};
use super::ear::{self, Ear};
use super::policy::FilteringPolicy;
use super::web_module::{self, ModuleContext, WebModule};

const SERVER_JAR: &str = "server/lib/weblogic.jar";

/// The only row of its table of versions: no difference between them is modelled.
const VERSION: ContainerVersion = ContainerVersion {
    namespace: Namespace::Javax,
    webapp_loader_class: "weblogic.utils.classloaders.ChangeAwareClassLoader",
    enforces_sealing: true,
    scans_class_path: false,
    startup: StartupRules::SPECIFICATION,
};

/// Reads a wholoads.toml, a domain's folder, or one WAR or EAR, whose [`Settings::for_path`] are given. `apis` gives
/// what stands in for WebLogic's jars if no installation is named.
pub fn open(
    path: &Path,
    settings: &Settings,
    overrides: &Overrides,
    library: &Library,
    apis: impl FnOnce() -> Result<Vec<Source>, InputError>,
) -> Result<Box<dyn Container>, InputError> {
    let base = settings.root();
    let markers = [&ear::MARKERS[..], &["WEB-INF"]].concat();
    let single = plan::single_application(path, &EXTENSIONS, &markers, settings)?;
    if single.is_none() && settings.file().is_none() && !FOLDERS.iter().any(|folder| base.join(folder).is_dir()) {
        let message = "this folder has no wholoads.toml, autodeploy/, WEB-INF/ or META-INF/application.xml";
        return Err(InputError::new(message).at(place_of(path)));
    }
    let platform = installation(settings, overrides, library)?;
    let class_path = ClassPath {
        added: listed_paths(settings, &settings.weblogic.system)?,
        own_jars: platform.home.iter().map(|home| home.join(SERVER_JAR)).collect(),
        stand_ins: if platform.home.is_none() { apis()? } else { Vec::new() },
    };
    let mut jvm = settings.open_jvm(platform, class_path, overrides, library)?;

    let domain = match &settings.weblogic.domain {
        Some(items) => listed_paths(settings, items)?,
        None if single.is_some() => Vec::new(),
        None => sorted(jars_in(&base.join("lib"))).into_iter().map(|jar| vec![jar]).collect(),
    };
    if single.is_none() {
        jvm.problems.extend(FOLDERS.iter().chain(&["lib"]).filter_map(|folder| unlistable(&base.join(folder))));
    }
    let domain = Repositories::open(&domain, jvm.release(), library, &mut jvm.problems);
    let weblogic = WebLogic { jvm, domain, ears: Vec::new() };
    Ok(Box::new(Deployer::new(weblogic, single.as_deref(), settings, library)?))
}

/// A WebLogic domain without its web modules.
struct WebLogic {
    jvm: Jvm,
    domain: Repositories,
    /// Planning finds them, since they hold web modules.
    ears: Vec<Ear>,
}

struct Parents {
    domain: LoaderId,
    /// One for each EAR.
    ears: Vec<LoaderId>,
}

impl ServletContainer for WebLogic {
    type Declaration = WebModule;
    type Context = ModuleContext;
    type Parents = Parents;
    type Policy = FilteringPolicy;

    fn version(&self) -> &'static ContainerVersion {
        &VERSION
    }

    fn jvm(&self) -> &Jvm {
        &self.jvm
    }

    fn plan(
        &mut self,
        single: Option<&Path>,
        settings: &Settings,
        library: &Library,
        _: &mut Vec<Problem>,
    ) -> Result<Vec<Planned<WebModule>>, InputError> {
        let found = discovery::discover(single, settings, self.jvm.release(), library)?;
        self.ears = found.ears;
        Ok(found.modules)
    }

    fn read(
        &self,
        planned: Planned<WebModule>,
        _: &Settings,
        _: &Library,
    ) -> Result<Webapp<ModuleContext>, InputError> {
        Ok(web_module::read(&planned, self.jvm.release()))
    }

    fn add_shared_loaders(&self, deployment: &mut Deployment, changes: &[Change]) -> Parents {
        let domain = self.domain.loader("domain", LoaderId::SYSTEM, ParentFirst(LoaderId::SYSTEM));
        let domain = deployment.world.add_loader(Change::apply_to_loader(changes, domain));
        deployment.shared_loader = Some(domain);
        let ears = self.ears.iter().map(|ear| ear.add_loader(deployment, domain, changes)).collect();
        Parents { domain, ears }
    }

    fn delegation(
        &self,
        webapp: &Webapp<ModuleContext>,
        parents: &Parents,
        parent_first: bool,
    ) -> (LoaderId, FilteringPolicy) {
        let ModuleContext { ear, filter, .. } = &webapp.context;
        let policy = FilteringPolicy {
            domain: parents.domain,
            application: ear.map(|ear| (parents.ears[ear], self.ears[ear].filter.clone())),
            filter: filter.clone(),
            prefers_web_inf: !parent_first,
        };
        (ear.map_or(parents.domain, |ear| parents.ears[ear]), policy)
    }

    fn has_code_outside_web_inf(&self, _: &[Webapp<ModuleContext>]) -> bool {
        !self.ears.is_empty()
    }

    fn complete_application(
        &self,
        webapp: &Webapp<ModuleContext>,
        _: &Loader,
        changes: &[Change],
        application: &mut Application,
    ) {
        let ModuleContext { ear, filter, filter_place } = &webapp.context;
        if !filter.is_empty() && application.delegate == Some(false) {
            let summary = "prefer-application-packages and -resources need prefer-web-inf-classes to be false";
            application.problems.push(fatal(summary, filter_place.clone()));
        }
        // An EAR is deployed as a whole.
        if let Some(ear) = *ear {
            application.problems.extend(remaining(&self.ears[ear].problems, changes));
        }
    }
}

fn installation(settings: &Settings, overrides: &Overrides, library: &Library) -> Result<Platform, InputError> {
    let mut platform = Platform::new("WebLogic", "");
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
