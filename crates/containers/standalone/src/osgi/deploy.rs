//! Installs and resolves the bundles, and gives each a loader, with the changes of a what-if on top.

use std::sync::Arc;

use deployment::{Application, Change, Container, Deployment, InputError, Problem};
use loader::{Loader, LoaderId, World};

use crate::osgi::install::{Archive, Bundle, Installation, State, is_bundle};
use crate::osgi::policy::{BundlePolicy, FrameworkWiring, LoadsNothing};
use crate::osgi::resolver::{BundleId, Catalogue, Resolution, SYSTEM_BUNDLE};
use crate::osgi::wording::Explainer;
use crate::osgi::{Framework, class_path, entries};

impl Container for Framework {
    fn deploy(&self, changes: &[Change]) -> Result<Deployment, InputError> {
        self.build(changes, true)
    }

    fn deploy_loaders(&self, changes: &[Change]) -> Result<Deployment, InputError> {
        self.build(changes, false)
    }
}

impl Framework {
    fn build(&self, changes: &[Change], with_entries: bool) -> Result<Deployment, InputError> {
        let mut world = self.launch(changes)?;
        let installation =
            Installation::new(self.system.declaration(&world), &self.archives, changes, self.system.release);
        let resolution = Resolution::of(Catalogue::new(installation.declarations.clone()), self.system.release);

        // An attached fragment is a part of its host.
        let is_attached = |id| resolution.catalogue.is_fragment(id) && resolution.is_resolved(id);
        let mut bundles: Vec<_> = installation.bundles.iter().collect();
        bundles.retain(|bundle| !matches!(bundle.state, State::Installed(id) if is_attached(id)));
        let mut loaders = vec![None; installation.declarations.len()];
        loaders[SYSTEM_BUNDLE] = Some(LoaderId::SYSTEM);
        for (position, bundle) in bundles.iter().enumerate() {
            if let State::Installed(id) = bundle.state {
                loaders[id] = Some(world.loader_id_after(position));
            }
        }
        let framework = Arc::new(FrameworkWiring::new(resolution, loaders, self.parent, &self.boot_delegation));
        let resolution = &framework.resolution;
        let fragments = |id: BundleId| -> Vec<&Archive> {
            let ids = resolution.wirings[id].iter().flat_map(|wiring| &wiring.fragments);
            ids.filter_map(|&id| Some(&installation.bundle(id)?.archive)).collect()
        };

        let is_embedding = |change: &&Change| !matches!(change, Change::Add { source, .. } if is_bundle(source));
        let changes: Vec<_> = changes.iter().filter(is_embedding).cloned().collect();
        let system = world.loader(LoaderId::SYSTEM);
        let extensions = fragments(SYSTEM_BUNDLE).into_iter().filter_map(|archive| archive.source.clone());
        let system = system.with_sources(system.sources().iter().cloned().chain(extensions).collect());
        world.replace_loader(LoaderId::SYSTEM, Change::apply_to_loader(&changes, system));

        let explainer = Explainer { resolution, installation: &installation, release: self.system.release };
        let runs_components = entries::runs_components(resolution);
        let mut applications = Vec::new();
        for bundle in bundles {
            let mut problems = explainer.problems(bundle);
            let resolved = match bundle.state {
                State::Installed(id) if resolution.is_resolved(id) => Some((id, fragments(id))),
                _ => None,
            };
            let loader = self.loader(bundle, resolved.as_ref(), &framework, &mut problems);
            let loader = world.add_loader(Change::apply_to_loader(&changes, loader));
            let mut application = Application::new(&bundle.name, loader, bundle.archive.location.clone());
            // Felix leaves the context loader as it finds it.
            application.context_loader = LoaderId::SYSTEM;
            application.problems = problems;
            if let Some((_, fragments)) = resolved.filter(|&(id, _)| with_entries && resolution.is_started(id)) {
                entries::add(&bundle.archive, &fragments, runs_components, &mut application);
            }
            applications.push(application);
        }

        let mut deployment = Deployment::new(world, self.system.platform.clone(), self.root.clone());
        deployment.applications = applications;
        deployment.provided = vec![self.system.jar.clone()];
        deployment.options_known = false;
        Ok(deployment)
    }

    /// Since Felix 6, `boot` is the bootstrap loader for the JVM, although `java.*` is sought in the platform loader.
    fn java_parent(&self) -> LoaderId {
        if self.has_boot_parent && self.system.release.is_release_7 { LoaderId::BOOTSTRAP } else { self.parent }
    }

    fn launch(&self, changes: &[Change]) -> Result<World, InputError> {
        let mut options = self.options.clone();
        for change in changes {
            if let Change::JvmOption(option) = change {
                options.apply(std::slice::from_ref(option), &self.root).map_err(InputError::new)?;
            }
        }
        World::launch(&self.jdk, &options, self.system.class_path.clone(), &self.library)
            .map_err(|failure| InputError::new(format!("the JVM does not start: {failure}")))
    }

    fn loader(
        &self,
        bundle: &Bundle,
        resolved: Option<&(BundleId, Vec<&Archive>)>,
        framework: &Arc<FrameworkWiring>,
        problems: &mut Vec<Problem>,
    ) -> Loader {
        let name = format!("bundle:{}", bundle.name);
        let Some((id, fragments)) = resolved else {
            let why = match bundle.state {
                State::Installed(id) => format!("bundle [{id}], unresolved"),
                State::Refused(_) => "not installed".to_owned(),
                State::LeftOut => "left out".to_owned(),
            };
            return Loader::new(name, self.parent, LoadsNothing(why), bundle.archive.source.iter().cloned().collect());
        };
        let java = self.system.release.is_release_7.then(|| self.jdk.release());
        let sources = class_path::sources(&bundle.archive, fragments, java, problems);
        let mut loader =
            Loader::new(name, self.java_parent(), BundlePolicy { framework: framework.clone(), bundle: *id }, sources);
        self.system.release.loader_class.clone_into(&mut loader.java_class);
        loader.enforces_sealing = false;
        loader.checks_signatures = false;
        loader.verifies = self.options.verifies();
        loader
    }
}
