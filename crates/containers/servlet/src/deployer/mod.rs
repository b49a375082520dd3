//! How any servlet container deploys its webapps.
//!
//! Once, in [`Deployer::new`]:
//!
//! 1. Plan which webapps there are: a [`Planned`] for each.
//! 2. Read each into a [`Webapp`], in parallel.
//!
//! Then for each what-if, on what has been read:
//!
//! 3. Start the JVM, and add the shared loaders and each webapp's loader, all with the changes applied.
//! 4. Scan each webapp for entry points, unless it or a copy of it has been scanned in the same setting.
//!
//! What differs between containers is a [`ServletContainer`].

mod container;
mod context_name;
mod conversion;
mod document_root;
mod likeness;
pub mod plan;
mod shared_scan;
mod webapp;

use std::path::Path;

use deployment::problem::unchecked;
use deployment::{Application, Change, Container, Deployment, InputError, Layout, Problem, what_if};
use loader::{Digest, Library, LoaderId, Memo, Source, World};
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use settings::{Framework, Settings};

pub use container::ServletContainer;
pub use context_name::ContextName;
use conversion::Conversions;
pub use plan::Planned;
pub use webapp::{LOADER_PREFIX, Webapp};

use crate::ScanConfig;

/// A servlet container with its webapps, all read. Deploy it as a [`Container`].
#[derive(Debug)]
pub struct Deployer<C: ServletContainer> {
    container: C,
    webapps: Vec<Webapp<C::Context>>,
    /// One for each webapp.
    root_digests: Vec<Digest>,
    memo: Memo,
    conversions: Conversions,
    discovery_problems: Vec<Problem>,
    frameworks: Vec<Framework>,
}

impl<C: ServletContainer> Deployer<C> {
    /// Finds and reads the webapps of `container`, or only the application at `single`.
    pub fn new(
        mut container: C,
        single: Option<&Path>,
        settings: &Settings,
        library: &Library,
    ) -> Result<Self, InputError> {
        if let Some(archive) = single.filter(|path| path.is_file()) {
            // With nothing else to report on, a broken archive is bad input.
            library.archive(archive)?;
        }
        let mut discovery_problems = Vec::new();
        let planned = container.plan(single, settings, library, &mut discovery_problems)?;

        // All are read before any error is taken, so that the error is the first in their order.
        let read: Vec<_> = planned.into_par_iter().map(|it| read_webapp(&container, it, settings, library)).collect();
        let webapps = read.into_iter().collect::<Result<Vec<_>, _>>()?;
        if are_static_pages(&webapps) && !container.has_code_outside_web_inf(&webapps) {
            discovery_problems.push(unchecked("no webapp has a WEB-INF, so there is nothing to check", None));
        }
        let root_digests = likeness::of_roots(&webapps);
        let memo = library.memo().clone();
        Ok(Self {
            container,
            webapps,
            root_digests,
            memo,
            conversions: Conversions::default(),
            discovery_problems,
            frameworks: settings.frameworks.clone(),
        })
    }

    pub fn container(&self) -> &C {
        &self.container
    }

    /// In the order in which they start.
    pub fn webapps(&self) -> &[Webapp<C::Context>] {
        &self.webapps
    }

    /// The problems that were met in finding the webapps.
    pub fn discovery_problems(&self) -> &[Problem] {
        &self.discovery_problems
    }

    /// The deployment after `changes`, without entry points. Its last applications are the webapps.
    fn add_loaders(&self, changes: &[Change]) -> Result<(Deployment, C::Parents), InputError> {
        let jvm = self.container.jvm();
        let changes = &what_if::for_release(changes, jvm.release());
        let mut deployment = jvm.start(changes)?;
        deployment.memo = self.memo.clone();
        deployment.platform.servlet_namespace = Some(self.container.version().namespace.as_str());
        deployment.problems.extend(what_if::remaining(&self.discovery_problems, changes));

        let parents = self.container.add_shared_loaders(&mut deployment, changes);
        for webapp in &self.webapps {
            let application = self.add_webapp(webapp, &parents, changes, &mut deployment.world);
            deployment.applications.push(application);
        }
        what_if::check_targets(changes, &deployment)?;
        Ok((deployment, parents))
    }

    /// Adds the loader of `webapp` to `world`.
    fn add_webapp(
        &self,
        webapp: &Webapp<C::Context>,
        parents: &C::Parents,
        changes: &[Change],
        world: &mut World,
    ) -> Application {
        let container = &self.container;
        let version = container.version_for(webapp);
        let delegate = webapp.delegate.after(changes, &webapp.path);
        let (parent, policy) = container.delegation(webapp, parents, delegate.parent_first);
        let mut loader = webapp.repositories.loader(&format!("{LOADER_PREFIX}{}", webapp.path), parent, policy);
        loader.java_class = webapp.loader_class.as_deref().unwrap_or(version.webapp_loader_class).to_owned();
        loader.enforces_sealing = version.enforces_sealing;
        if !changes.is_empty() {
            let folder = webapp.root.as_ref().map(|root| container.web_inf_lib(webapp, root, &loader));
            loader = Layout::new(folder).apply(changes, loader);
        }
        if is_converted(webapp, changes) {
            loader = loader.with_sources(self.converted(loader.sources()));
        }

        let mut application = Application::new(&webapp.path, world.add_loader(loader), webapp.location.clone());
        let loader = world.loader(application.loader);
        application.servlet_namespace = Some(version.namespace.as_str());
        application.delegate = Some(delegate.parent_first);
        application.delegate_set_at = delegate.set_at;
        if !webapp.is_rewritten {
            let classes = loader.sources().iter().filter(|source| container.is_web_inf_classes(webapp, source));
            application.own_code = classes.cloned().collect();
        }
        application.problems = what_if::remaining(&webapp.problems, changes);
        what_if::drop_overwritten(&mut application.problems, changes, loader);
        container.complete_application(webapp, loader, changes, &mut application);
        application
    }

    fn converted(&self, sources: &[Source]) -> Vec<Source> {
        sources.iter().map(|source| self.conversions.of(source, self.container.jvm().release())).collect()
    }

    /// Adds the entries that the container's own configuration names, and says how to scan for the others, if at all.
    fn prepare_scan(
        &self,
        webapp: &Webapp<C::Context>,
        world: &World,
        parents: &C::Parents,
        changes: &[Change],
        application: &mut Application,
    ) -> Option<ScanConfig> {
        if webapp.is_rewritten || application.is_refused() {
            return None;
        }
        self.container.add_context_entries(webapp, world, parents, application);
        let root = webapp.root.as_ref().filter(|_| !application.is_refused())?;

        let mut config = self.default_scan_config(webapp, root, world, application);
        self.container.configure_scan(webapp, parents, &mut config, &mut application.problems);
        config.apply(changes, &webapp.path);
        if is_converted(webapp, changes) {
            config.roots = self.converted(&config.roots);
        }
        Some(config)
    }

    /// Gives each of `applications`, which go with the webapps, its entry points and its likeness.
    fn add_entries(
        &self,
        deployment: &Deployment,
        parents: &C::Parents,
        changes: &[Change],
        applications: &mut [Application],
    ) {
        let world = &deployment.world;
        let roots = &self.root_digests;
        let prepare = |(webapp, &root, application): (_, &Digest, &mut Application)| {
            let config = self.prepare_scan(webapp, world, parents, changes, application);
            let root = Digest::of((root, is_converted(webapp, changes)));
            let setting = likeness::of_setting(deployment, application, root);
            let digest = config.as_ref().map(|config| likeness::of_scan(application, setting, config));
            // A context's own entries name its loader, so a webapp that has any is no copy of another.
            application.likeness = Some(Digest::of((setting, digest, format!("{:?}", application.entries))));
            config.zip(digest)
        };
        let scans: Vec<_> = (&self.webapps, roots, &mut *applications).into_par_iter().map(prepare).collect();

        // The copies of a webapp wait for the first, whose scan they take.
        let mut seen = FxHashSet::default();
        let with_scan = applications.iter_mut().zip(scans).filter_map(|(application, scan)| Some((application, scan?)));
        let (firsts, copies): (Vec<_>, Vec<_>) = with_scan.partition(|(_, (_, digest))| seen.insert(*digest));
        for batch in [firsts, copies] {
            batch.into_par_iter().for_each(|(application, (config, digest))| {
                let scan = shared_scan::scan(&self.memo, digest, application.placement(world), &config);
                application.entries.extend(scan.entries);
                application.problems.extend(scan.problems);
                application.registrations = scan.registrations;
                application.parameters = scan.parameters;
            });
        }
    }

    fn default_scan_config(
        &self,
        webapp: &Webapp<C::Context>,
        root: &Source,
        world: &World,
        application: &Application,
    ) -> ScanConfig {
        let version = self.container.version_for(webapp);
        let mut config = ScanConfig::new(root.clone(), application.loader, LoaderId::SYSTEM, version.namespace);
        let sources = world.loader(application.loader).sources().iter().cloned();
        (config.classes, config.jars) = sources.partition(|source| application.own_code.contains(source));
        config.rules = version.startup;
        config.scans_class_path = version.scans_class_path;
        config.provided.clone_from(&self.container.jvm().provided);
        config.frameworks.clone_from(&self.frameworks);
        config
    }
}

impl<C: ServletContainer> Container for Deployer<C> {
    fn deploy(&self, changes: &[Change]) -> Result<Deployment, InputError> {
        let (mut deployment, parents) = self.add_loaders(changes)?;
        self.container.add_server_entries(&self.webapps, &parents, &mut deployment);

        let first_webapp = deployment.applications.len() - self.webapps.len();
        let mut applications = deployment.applications.split_off(first_webapp);
        self.add_entries(&deployment, &parents, changes, &mut applications);
        deployment.applications.extend(applications);
        Ok(deployment)
    }

    fn deploy_loaders(&self, changes: &[Change]) -> Result<Deployment, InputError> {
        let (deployment, _) = self.add_loaders(changes)?;
        Ok(deployment)
    }
}

fn is_converted<C>(webapp: &Webapp<C>, changes: &[Change]) -> bool {
    changes.iter().any(|change| matches!(change, Change::Convert { application } if *application == webapp.path))
}

/// The webapp as its container reads it, with the `delegate` of its `[[webapp]]` on top.
fn read_webapp<C: ServletContainer>(
    container: &C,
    planned: Planned<C::Declaration>,
    settings: &Settings,
    library: &Library,
) -> Result<Webapp<C::Context>, InputError> {
    let flag = planned.described.as_ref().and_then(|described| described.delegate.clone());
    let mut webapp = container.read(planned, settings, library)?;
    if let Some(flag) = flag {
        webapp.delegate = settings.delegate(&flag);
    }
    if let Some(root) = &webapp.root {
        webapp.problems.extend(document_root::problems(root, webapp.must_hold_code));
    }
    Ok(webapp)
}

/// Whether there are webapps, and each is a sound folder of static pages.
fn are_static_pages<C>(webapps: &[Webapp<C>]) -> bool {
    let is_static = |webapp: &Webapp<C>| {
        webapp.problems.is_empty() && webapp.root.as_ref().is_some_and(|root| !document_root::has_web_inf(root))
    };
    !webapps.is_empty() && webapps.iter().all(is_static)
}
