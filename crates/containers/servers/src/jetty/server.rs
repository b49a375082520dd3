//! A Jetty as its files describe it.

use std::path::{Path, PathBuf};

use deployment::Host;
use deployment::Repositories;
use deployment::changes;
use deployment::files::{canonical, list_in_disk_order, place_of, unlistable};
use deployment::problem::{broken_archive, skipped};
use deployment::{Change, Container, Deployment, InputError, Place, Problem};
use loader::{JvmOptions, Library, LoaderId, Location, Source};
use rayon::prelude::*;
use servlet::host::Webapp;
use servlet::host::class_path_in;
use servlet::host::jars_of;
use servlet::host::layout::{self, Meant};
use servlet::host::open_tree;
use servlet::host::read_descriptor;
use settings::listed_paths;
use settings::{Overrides, Settings};

use crate::jetty::context::{Context, Properties, refusal_of};
use crate::jetty::discovery::{Candidate, Deployer, by_name, file_at, in_use};
use crate::jetty::installation;
use crate::jetty::patterns::Patterns;
use crate::jetty::policy::WebappPolicy;

const LOADER_CLASS: &str = "org.eclipse.jetty.webapp.WebAppClassLoader";
const ARCHIVES: [&str; 2] = [".jar", ".zip"];
/// Only the first of these that a webapp has is read.
const OWN_XML: [&str; 3] = ["WEB-INF/jetty8-web.xml", "WEB-INF/jetty-web.xml", "WEB-INF/web-jetty.xml"];

/// A Jetty whose configuration has been read and whose archives are open. Deploy it as a [`Container`].
#[derive(Debug)]
pub struct Jetty {
    host: Host,
    frameworks: Vec<settings::Framework>,
    webapps: Vec<(Webapp, Context)>,
}

impl Jetty {
    /// Reads a wholoads.toml, a JETTY_BASE, or one WAR or exploded webapp, whose [`Settings::for_path`] are given.
    /// `apis` gives what stands in for Jetty's jars if no installation is named.
    pub fn open(
        path: &Path,
        settings: &Settings,
        overrides: &Overrides,
        library: &Library,
        apis: impl FnOnce() -> Result<Vec<Source>, InputError>,
    ) -> Result<Self, InputError> {
        let (single, base) =
            (servlet::host::single_application(path, &["war"], &["WEB-INF"], settings)?, settings.root());
        if single.is_none() && settings.file().is_none() && !base.join("webapps").is_dir() {
            return Err(InputError::new("this folder has no wholoads.toml, webapps/ or WEB-INF/").at(place_of(path)));
        }
        if let Some(war) = single.as_ref().filter(|path| path.is_file()) {
            // With nothing else to report on, a broken WAR is bad input.
            library.archive(war)?;
        }
        let (platform, own_jars) = installation::choose(settings, overrides, library)?;
        let properties = properties(platform.home.as_deref(), settings, overrides)?;
        let one_by_one = |paths: Vec<PathBuf>| paths.into_iter().map(|path| vec![path]).collect::<Vec<_>>();
        let user_paths = match (&settings.jetty.system, &single) {
            (Some(items), _) => listed_paths(settings, items)?,
            (None, None) => one_by_one(installation::added_by_user(base)),
            (None, Some(_)) => {
                one_by_one(platform.home.iter().flat_map(|it| installation::added_by_user(it)).collect())
            }
        };
        let stand_ins = if platform.home.is_none() { apis()? } else { Vec::new() };
        let mut host = settings::open_host(
            platform,
            [&user_paths, &one_by_one(own_jars)],
            stand_ins,
            settings,
            overrides,
            library,
        )?;

        if single.is_none() {
            host.problems.extend(["lib", "lib/ext", "resources"].iter().filter_map(|it| unlistable(&base.join(it))));
        }
        let deployer = Deployer { base, defaults: &defaults(settings)?, properties: &properties };
        let found = single.map_or_else(|| deployer.discover(&mut host.problems), |file| vec![by_name(file)]);
        let reader = Reader { deployer, settings, release: host.release(), library };
        let webapps: Vec<_> =
            servlet::host::overlay(found, settings)?.into_par_iter().map(|it| reader.read(it)).collect();
        host.problems
            .extend(layout::only_static_pages(webapps.iter().map(|(it, _)| (it.root.as_ref(), &*it.problems))));
        Ok(Self { host, frameworks: settings.frameworks.clone(), webapps })
    }
}

impl Container for Jetty {
    fn deploy(&self, changes: &[Change]) -> Result<Deployment, InputError> {
        let mut deployment = self.deploy_loaders(changes)?;
        servlet::host::find_entries(
            &self.host,
            &self.frameworks,
            &mut deployment,
            self.webapps.iter().map(|(webapp, _)| webapp),
        );
        Ok(deployment)
    }

    fn deploy_loaders(&self, changes: &[Change]) -> Result<Deployment, InputError> {
        let changes = &changes::for_release(changes, self.host.release());
        let mut deployment = self.host.start(changes)?;
        for (webapp, Context { system, server, .. }) in &self.webapps {
            webapp.deploy(&mut deployment, LoaderId::SYSTEM, LOADER_CLASS, changes, |parent_loader_priority| {
                WebappPolicy { parent_loader_priority, system: system.clone(), server: server.clone() }
            });
        }
        changes::check_targets(changes, &deployment)?;
        Ok(deployment)
    }
}

fn properties(home: Option<&Path>, settings: &Settings, overrides: &Overrides) -> Result<Properties, InputError> {
    let (base, mut options) = (settings.root(), JvmOptions::default());
    settings.apply_jvm_options(overrides, &mut options)?;
    let folders =
        [("jetty.base", base), ("jetty.home", home.unwrap_or(base)), ("jetty.webapps", &base.join("webapps"))];
    let folders = folders.map(|(name, folder)| (name.to_owned(), folder.display().to_string()));
    Ok(folders.into_iter().chain(options.properties().map(|(name, value)| (name.into(), value.into()))).collect())
}

/// What every webapp starts with.
fn defaults(settings: &Settings) -> Result<Context, InputError> {
    let (described, mut context) = (&settings.jetty, Context::default());
    if let Some(flag) = &described.parent_loader_priority {
        context.parent_loader_priority = (flag.0, settings.place(flag));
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

struct Reader<'a> {
    deployer: Deployer<'a>,
    settings: &'a Settings,
    release: u16,
    library: &'a Library,
}

impl Reader<'_> {
    fn read(&self, candidate: Candidate<'_>) -> (Webapp, Context) {
        let mut context = candidate.context.unwrap_or_else(|| self.deployer.defaults.clone());
        let file = in_use(&candidate.file);
        let mut webapp = Webapp::new(candidate.path, Location::new(&file), open_tree(&file, self.library), false);
        if let Some(root) = &webapp.root {
            let problems = &mut webapp.problems;
            let is_named = candidate.described.is_some_and(|described| described.source.is_some());
            let meant = if is_named || candidate.file.is_file() { Meant::AsWebapp } else { Meant::Unknown };
            problems.extend(layout::problems(root, meant));
            let extra =
                context.extra_class_path.take().map(|(list, place)| self.extra_class_path(&list, &place, problems));
            webapp.repositories = self.class_path(extra.unwrap_or_default(), root, file.is_dir(), problems);
            if let Some(path) = OWN_XML.iter().find(|path| root.has_entry(path)) {
                self.configure(&mut context, root, path);
            }
            if let Some((_, place)) = context.extra_class_path.take() {
                let summary =
                    "Jetty ignores extraClasspath here, since the loader exists already: set it in a context file";
                problems.push(skipped(summary, Some(place)));
            }
        }
        webapp.problems.append(&mut context.problems);
        webapp.delegate = match candidate.described.and_then(|described| described.delegate.as_ref()) {
            Some(flag) => (flag.0, self.settings.place(flag)),
            None => context.parent_loader_priority.clone(),
        };
        (webapp, context)
    }

    fn configure(&self, context: &mut Context, root: &Source, path: &str) {
        match read_descriptor(root, path) {
            Ok(Some((element, file))) => {
                context.problems.extend(root.read(path).ok().flatten().and_then(|bytes| refusal_of(&bytes, &file)));
                context.configure(&element, &file, self.deployer.properties);
            }
            Ok(None) => {}
            Err(problem) => context.problems.push(problem),
        }
    }

    /// `extra`, then WEB-INF/classes, then the jars by name.
    fn class_path(
        &self,
        mut extra: Vec<PathBuf>,
        root: &Source,
        is_folder: bool,
        problems: &mut Vec<Problem>,
    ) -> Repositories {
        let mut own = jars_of(root, "WEB-INF/lib", &ARCHIVES);
        // Jetty opens each jar to look for fragments, and a loader's way of skipping a broken one comes too late.
        own.retain(|path| match root.nested_archive(path) {
            Err(error) if root.subfolder(path).is_none() && path.to_lowercase().ends_with(".jar") => {
                problems.push(broken_archive(&error, self.release));
                false
            }
            _ => true,
        });
        own.insert(0, "WEB-INF/classes".to_owned());
        // On disk, a manifest's Class-Path may lead out of the webapp.
        if is_folder {
            extra.extend(own.drain(..).map(|path| root.location_of(&path).path));
        }
        let mut repositories = Repositories::open(&[extra], self.release, self.library, problems);
        repositories.unordered.clear();
        repositories.sources.extend(class_path_in(root, own, self.release, problems));
        repositories
    }

    fn extra_class_path(&self, list: &str, place: &Place, problems: &mut Vec<Problem>) -> Vec<PathBuf> {
        let mut paths = Vec::new();
        let mut items: Vec<_> = list.split([',', ';']).map(str::trim).filter(|item| !item.is_empty()).collect();
        let end = items.iter().position(|item| item.ends_with('*')).map_or(items.len(), |wildcard| wildcard + 1);
        for ignored in items.split_off(end) {
            let summary = format!("Jetty ignores `{ignored}`, since it stops reading extraClasspath after a `*`");
            problems.push(skipped(summary, Some(place.clone())));
        }
        for item in items {
            let path = file_at(self.deployer.base, item.strip_suffix('*').unwrap_or(item));
            if !path.exists() {
                problems
                    .push(skipped(format!("`{item}` is in extraClasspath, but does not exist"), Some(place.clone())));
            } else if item.ends_with('*') {
                let mut names = list_in_disk_order(&path);
                names.retain(|name| ARCHIVES.iter().any(|extension| name.to_lowercase().ends_with(extension)));
                names.sort();
                paths.extend(names.iter().map(|name| canonical(&path.join(name))));
            } else {
                paths.push(canonical(&path));
            }
        }
        paths
    }
}
