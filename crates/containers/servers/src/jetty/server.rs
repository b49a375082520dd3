//! A Jetty as its files describe it, and its part in the deploy sequence.

use std::path::Path;

use deployment::files::{place_of, unlistable};
use deployment::{Change, Container, Deployment, InputError, Jvm, Problem};
use loader::{Library, LoaderId, Source};
use servlet::ContainerVersion;
use servlet::deployer::{Deployer, ServletContainer, Webapp, plan};
use settings::{ClassPath, Overrides, Settings, listed_paths};

use super::context::{Context, Properties};
use super::discovery::{Candidate, WebAppProvider, by_name};
use super::installation::{self, Installation};
use super::patterns::Patterns;
use super::policy::WebappPolicy;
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
    let Installation { version, platform, own_jars } = installation::choose(settings, overrides, library)?;
    let added = match &settings.jetty.system {
        Some(items) => listed_paths(settings, items)?,
        None => {
            // A webapp on its own gets what the installation has.
            let folder = if single.is_some() { platform.home.as_deref() } else { Some(base) };
            folder.into_iter().flat_map(installation::added_by_user).map(|path| vec![path]).collect()
        }
    };
    let stand_ins = if platform.home.is_none() { apis()? } else { Vec::new() };
    let jvm = settings.open_jvm(platform, ClassPath { added, own_jars, stand_ins }, overrides, library)?;
    let jetty = Jetty { version, properties: properties(&jvm), defaults: defaults(version, settings)?, jvm };
    Ok(Box::new(Deployer::new(jetty, single.as_deref(), settings, library)?))
}

/// A Jetty without its webapps.
struct Jetty {
    version: &'static Version,
    jvm: Jvm,
    properties: Properties,
    /// What every webapp starts with.
    defaults: Context,
}

impl ServletContainer for Jetty {
    /// What the webapp's context file sets, if it has one.
    type Declaration = Option<Context>;
    type Context = Context;
    type Parents = ();
    type Policy = WebappPolicy;

    fn version(&self) -> &'static ContainerVersion {
        &self.version.container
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
            Some(file) => vec![by_name(file.to_owned())],
            None => {
                problems.extend(["lib", "lib/ext", "resources"].iter().filter_map(|it| unlistable(&base.join(it))));
                WebAppProvider { base, defaults: &self.defaults, properties: &self.properties }.discover(problems)
            }
        };
        // A context file still applies to a webapp that is given another source.
        plan::overlay(&mut planned, settings, |_, replaced| replaced.cloned().flatten())?;
        plan::keep_only_described(&mut planned, settings);
        Ok(planned)
    }

    fn read(
        &self,
        mut planned: Candidate,
        settings: &Settings,
        library: &Library,
    ) -> Result<Webapp<Context>, InputError> {
        let context = planned.declaration.take().unwrap_or_else(|| self.defaults.clone());
        let reader =
            Reader { base: settings.root(), properties: &self.properties, release: self.jvm.release(), library };
        Ok(reader.read(&planned, context))
    }

    /// Jetty's own jars are on the class path, and it has no loader between that and the webapps.
    fn add_shared_loaders(&self, _: &mut Deployment, _: &[Change]) {}

    fn delegation(&self, webapp: &Webapp<Context>, (): &(), parent_loader_priority: bool) -> (LoaderId, WebappPolicy) {
        let Context { system, server, .. } = &webapp.context;
        (LoaderId::SYSTEM, WebappPolicy { parent_loader_priority, system: system.clone(), server: server.clone() })
    }
}

fn properties(jvm: &Jvm) -> Properties {
    let base = jvm.root.as_path();
    let home = jvm.platform.home.as_deref();
    let folders =
        [("jetty.base", base), ("jetty.home", home.unwrap_or(base)), ("jetty.webapps", &base.join("webapps"))];
    let folders = folders.map(|(name, folder)| (name.to_owned(), folder.display().to_string()));
    let options = jvm.command.options.properties().map(|(name, value)| (name.into(), value.into()));
    folders.into_iter().chain(options).collect()
}

/// The defaults of `version`, with the `[jetty]` section on top.
fn defaults(version: &Version, settings: &Settings) -> Result<Context, InputError> {
    let described = &settings.jetty;
    let mut context = Context::new(version);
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
    Ok(context)
}
