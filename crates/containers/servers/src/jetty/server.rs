//! A Jetty as its files describe it, and its part in the deploy sequence.

use std::path::Path;

use deployment::files::{place_of, unlistable};
use deployment::problem::fatal;
use deployment::{Change, Container, Deployment, InputError, Jvm, Problem};
use loader::{Library, LoaderId, ParentFirst, Source};
use servlet::deployer::{Deployer, ServletContainer, Webapp, plan};
use servlet::{ContainerVersion, Reflection, ScanConfig};
use settings::{ClassPath, Overrides, Settings, listed_paths};

use super::context::{Context, Properties};
use super::discovery::{Candidate, Declaration, WebAppProvider, by_name};
use super::environment::{self, Environment};
use super::installation::{self, Installation};
use super::patterns::Patterns;
use super::policy::WebappPolicy;
use super::start::{Folders, Ini, Start};
use super::version::Version;
use super::webapp::Reader;

/// Reads a wholoads.toml, a JETTY_BASE, or one WAR or exploded webapp, whose [`Settings::for_path`] are given.
/// `apis` gives what stands in for Jetty's jars if no installation is named.
pub fn open(
    path: &Path,
    settings: &Settings,
    overrides: &Overrides,
    library: &Library,
    apis: impl FnOnce() -> Result<Vec<Source>, InputError>,
) -> Result<Box<dyn Container>, InputError> {
    let base = settings.root();
    let single = plan::single_application(path, &["war"], &["WEB-INF"], settings)?;
    if single.is_none() && settings.file().is_none() && !base.join("webapps").is_dir() {
        return Err(InputError::new("this folder has no wholoads.toml, webapps/ or WEB-INF/").at(place_of(path)));
    }
    let Installation { version, platform } = installation::choose(settings, overrides, library)?;
    let home = platform.home.clone();
    let base = match &overrides.image {
        Some(image) => Some(image.base.as_path()),
        // A webapp on its own gets what the installation has.
        None if single.is_some() => home.as_deref(),
        None => Some(base),
    };
    let ini = base.map(Ini::of_base).transpose()?.unwrap_or_default();
    let start = match base.zip(home.as_deref()).filter(|_| !version.environments.is_empty()) {
        Some((base, home)) => Some(start(ini, Folders { base, home }, &platform.version)?),
        None => {
            refuse_environments(&ini, settings)?;
            None
        }
    };

    let (added, own_jars) = match &start {
        Some(start) => start.class_path.iter().cloned().partition(|path| !environment::is_jettys(path)),
        None => {
            let added = base.into_iter().flat_map(installation::added_by_user).collect::<Vec<_>>();
            (added, home.iter().flat_map(|home| installation::jars_below(&home.join("lib"))).collect())
        }
    };
    let added = match &settings.jetty.system {
        Some(items) => listed_paths(settings, items)?,
        None => added.into_iter().map(|path| vec![path]).collect(),
    };
    let stand_ins = if home.is_none() { apis()? } else { Vec::new() };
    let mut jvm = settings.open_jvm(platform, ClassPath { added, own_jars, stand_ins }, overrides, library)?;
    if jvm.release() < version.oldest_java {
        jvm.problems.push(fatal(format!("Jetty {} needs Java {} or later", version.line, version.oldest_java), None));
    }

    let mut environments = match &start {
        Some(start) => Environment::all_of(start, version, &mut jvm, library),
        None => vec![Environment::of_jetty_9(version, properties(&jvm))],
    };
    for environment in &mut environments {
        apply_settings(settings, &mut environment.defaults)?;
    }
    choose_default(&mut environments, settings)?;
    Ok(Box::new(Deployer::new(Jetty { version, jvm, environments }, single.as_deref(), settings, library)?))
}

/// Where no module is enabled, every environment of the home gets the usual ones.
fn start(mut ini: Ini, folders: Folders, number: &str) -> Result<Start, InputError> {
    if ini.module_names().next().is_none() {
        let is_installed = |name: &&str| folders.home.join(format!("modules/{name}-deploy.mod")).is_file();
        let usual = environment::NAMES.into_iter().filter(is_installed).flat_map(environment::usual_modules);
        usual.chain(["ext".to_owned()]).for_each(|module| ini.enable(module));
    }
    Start::of(&ini, folders, number)
}

/// The rules and APIs of 9.4 would find errors that a Jetty 12 does not have.
fn refuse_environments(ini: &Ini, settings: &Settings) -> Result<(), InputError> {
    let help = "name the JETTY_HOME of a Jetty 12 with --home";
    if let Some(name) = &settings.jetty.environment {
        return Err(settings.error(name, "only Jetty 12 has environments").with_help(help));
    }
    match ini.module_names().find(|module| environment::NAMES.iter().any(|name| module.starts_with(name))) {
        Some(module) => Err(InputError::new(format!("this base enables `{module}`, of Jetty 12")).with_help(help)),
        None => Ok(()),
    }
}

/// Puts first the environment of the webapps that name none.
fn choose_default(environments: &mut [Environment], settings: &Settings) -> Result<(), InputError> {
    if environments.is_empty() {
        let error = InputError::new("this Jetty deploys no WARs").at(place_of(settings.root()));
        return Err(error.with_help("enable a module such as ee10-deploy in start.d/"));
    }
    let Some(wanted) = &settings.jetty.environment else { return Ok(()) };
    let Some(position) = environments.iter().position(|it| it.name == Some(wanted.as_str())) else {
        let enabled: Vec<_> = environments.iter().filter_map(|it| it.name).collect();
        let error = settings.error(wanted, format!("this Jetty does not deploy to `{}`", **wanted));
        return Err(error.with_help(format!("it has {}", enabled.join(", "))));
    };
    environments[..=position].rotate_right(1);
    Ok(())
}

/// A Jetty without its webapps.
struct Jetty {
    version: &'static Version,
    jvm: Jvm,
    /// The default comes first.
    environments: Vec<Environment>,
}

impl ServletContainer for Jetty {
    type Declaration = Declaration;
    type Context = Declaration;
    /// The loader of each environment.
    type Parents = Vec<LoaderId>;
    type Policy = WebappPolicy;

    fn version(&self) -> &'static ContainerVersion {
        self.environments[0].container
    }

    fn version_for(&self, webapp: &Webapp<Declaration>) -> &'static ContainerVersion {
        self.environments[webapp.context.environment].container
    }

    fn jvm(&self) -> &Jvm {
        &self.jvm
    }

    fn plan(
        &mut self,
        single: Option<&Path>,
        settings: &Settings,
        _: &Library,
        problems: &mut Vec<Problem>,
    ) -> Result<Vec<Candidate>, InputError> {
        let base = settings.root();
        let mut planned = match single {
            Some(file) => vec![by_name(file.to_owned(), Declaration::new(&self.environments, 0))],
            None => {
                problems.extend(["lib", "lib/ext", "resources"].iter().filter_map(|it| unlistable(&base.join(it))));
                WebAppProvider { base, environments: &self.environments }.discover(problems)
            }
        };
        // A context file still applies to a webapp that is given another source.
        let undeclared = || Declaration::new(&self.environments, 0);
        plan::overlay(&mut planned, settings, |_, replaced| replaced.cloned().unwrap_or_else(undeclared))?;
        plan::keep_only_described(&mut planned, settings);
        Ok(planned)
    }

    fn read(
        &self,
        planned: Candidate,
        settings: &Settings,
        library: &Library,
    ) -> Result<Webapp<Declaration>, InputError> {
        let environment = &self.environments[planned.declaration.environment];
        let release = self.jvm.release();
        Ok(Reader { base: settings.root(), version: self.version, environment, release, library }.read(&planned))
    }

    /// Jetty's own jars are on the class path, and those of an environment in a loader below it.
    fn add_shared_loaders(&self, deployment: &mut Deployment, changes: &[Change]) -> Vec<LoaderId> {
        let mut add = |environment: &Environment| {
            let Some(name) = environment.name else { return LoaderId::SYSTEM };
            let loader = environment.class_path.loader(name, LoaderId::SYSTEM, ParentFirst(LoaderId::SYSTEM));
            deployment.world.add_loader(Change::apply_to_loader(changes, loader))
        };
        self.environments.iter().map(&mut add).collect()
    }

    fn delegation(
        &self,
        webapp: &Webapp<Declaration>,
        parents: &Vec<LoaderId>,
        parent_loader_priority: bool,
    ) -> (LoaderId, WebappPolicy) {
        let Declaration { environment, context } = &webapp.context;
        let policy = WebappPolicy {
            parent: parents[*environment],
            parent_loader_priority,
            system: context.system.clone(),
            server: context.server.clone(),
            hidden_jars: self.environments[*environment].hidden_jars.clone(),
            terms: &self.version.terms,
        };
        (policy.parent, policy)
    }

    fn configure_scan(
        &self,
        webapp: &Webapp<Declaration>,
        parents: &Vec<LoaderId>,
        config: &mut ScanConfig,
        _: &mut Vec<Problem>,
    ) {
        let environment = webapp.context.environment;
        config.container_loader = parents[environment];
        if !self.environments[environment].scans_annotations {
            config.rules.scans_annotations = false;
            config.rules.reflection = Reflection::Never;
        }
    }
}

pub(super) fn properties(jvm: &Jvm) -> Properties {
    let base = jvm.root.as_path();
    let home = jvm.platform.home.as_deref();
    let folders =
        [("jetty.base", base), ("jetty.home", home.unwrap_or(base)), ("jetty.webapps", &base.join("webapps"))];
    let folders = folders.map(|(name, folder)| (name.to_owned(), folder.display().to_string()));
    let options = jvm.command.options.properties().map(|(name, value)| (name.into(), value.into()));
    folders.into_iter().chain(options).collect()
}

/// Puts the `[jetty]` section on top of what every webapp starts with.
fn apply_settings(settings: &Settings, context: &mut Context) -> Result<(), InputError> {
    let described = &settings.jetty;
    if let Some(flag) = &described.parent_loader_priority {
        context.parent_loader_priority = settings.delegate(flag);
    }
    for (patterns, added) in
        [(&mut context.system, &described.system_classes), (&mut context.server, &described.server_classes)]
    {
        for pattern in added {
            if Patterns::is_location(pattern) || pattern.contains(['*', ',']) {
                let help = "write `a.b.` for a package, `a.b.C` for a class, and a `-` before an exception";
                return Err(settings
                    .error(pattern, format!("`{}` is not a package or class", **pattern))
                    .with_help(help));
            }
            patterns.add(pattern.trim());
        }
    }
    Ok(())
}
