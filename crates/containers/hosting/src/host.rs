//! A container whose own jars are on the JVM's class path.

use std::path::PathBuf;

use deployment::{Change, Deployment, InputError, Platform, Problem, ProblemKind};
use loader::{JvmOptions, Library, LoaderId, Source};
use rayon::prelude::*;
use servlet::{Namespace, WebApp};
use settings::{Framework, Overrides, Settings};

use crate::changes::remaining;
use crate::files::canonical;
use crate::{Launcher, Repositories, Webapp};

/// The JVM of a container, without its applications.
#[derive(Debug)]
pub struct Host {
    launcher: Launcher,
    platform: Platform,
    root: PathBuf,
    release: u16,
    provided: Vec<Source>,
    frameworks: Vec<Framework>,
    /// What is wrong with the container as a whole.
    pub problems: Vec<Problem>,
}

impl Host {
    /// The class path is the groups of `user_paths`, and then the container's own jars: those at `own_paths` and those
    /// that `stand_ins` has.
    pub fn new(
        platform: Platform,
        [user_paths, own_paths]: [&[Vec<PathBuf>]; 2],
        stand_ins: Vec<Source>,
        settings: &Settings,
        overrides: &Overrides,
        library: &Library,
    ) -> Result<Self, InputError> {
        if overrides.against.is_some() {
            return Err(InputError::new("--against takes the snapshot of a Tomcat, and another container is chosen"));
        }
        if overrides.tomcat.is_some() {
            let message = format!("--tomcat does not apply, since the container is: {}", platform.name);
            return Err(InputError::new(message)
                .with_help("leave it out, or name a WAR with --container tomcat; Tomcat does not deploy EARs"));
        }
        let (jdk, mut options) = (settings.choose_jdk(overrides, library)?, JvmOptions::default());
        settings.apply_jvm_options(overrides, &mut options)?;
        let (release, root, mut problems) = (jdk.release(), settings.root().to_owned(), Vec::new());
        let library = &library.for_options(&options);
        let mut class_path = Repositories::open(user_paths, release, library, &mut problems);
        let mut provided = Repositories::open(own_paths, release, library, &mut problems).sources;
        provided.extend(stand_ins);
        let listed: Vec<_> = class_path.sources.iter().map(|source| canonical(&source.location().path)).collect();
        provided.retain(|jar| !listed.contains(&canonical(&jar.location().path)));
        class_path.sources.extend_from_slice(&provided);
        let launcher = Launcher::new(jdk, options, root.clone(), class_path, library);
        Ok(Self { launcher, platform, root, release, provided, frameworks: settings.frameworks.clone(), problems })
    }

    /// The feature release of the JDK.
    pub fn release(&self) -> u16 {
        self.release
    }

    /// The JVM after `changes`, with no applications yet.
    pub fn start(&self, changes: &[Change]) -> Result<Deployment, InputError> {
        let mut problems = remaining(&self.problems, changes);
        let world = self.launcher.launch(changes, &mut problems)?;
        let mut deployment = Deployment::new(world, self.platform.clone(), self.root.clone());
        deployment.provided.clone_from(&self.provided);
        deployment.shared_loader = Some(LoaderId::SYSTEM);
        // No start script is read, so the real server may set more properties.
        deployment.options_known = false;
        deployment.problems = problems;
        Ok(deployment)
    }

    /// Gives each application that is one of `webapps` its entry points.
    pub fn find_entries<'a>(&self, deployment: &mut Deployment, webapps: impl IntoIterator<Item = &'a Webapp>) {
        let (world, webapps) = (&deployment.world, webapps.into_iter().collect::<Vec<_>>());
        deployment.applications.par_iter_mut().for_each(|application| {
            let starts = application.problems.iter().all(|problem| problem.kind != ProblemKind::Fatal);
            let webapp = webapps.iter().find(|webapp| starts && webapp.path == application.path);
            let Some(root) = webapp.and_then(|webapp| webapp.root.clone()) else { return };
            let mut app = WebApp::new(root, application.loader, LoaderId::SYSTEM, Namespace::Javax);
            let sources = world.loader(application.loader).sources().iter().cloned();
            (app.classes, app.jars) = sources.partition(|source| application.own_code.contains(source));
            app.provided.clone_from(&self.provided);
            app.frameworks.clone_from(&self.frameworks);
            app.scans_class_path = false;
            let mut scan = servlet::scan(world, &app);
            application.problems.append(&mut scan.problems);
            (application.entries, application.registrations) = (scan.entries, scan.registrations);
            application.parameters = scan.parameters;
        });
    }
}
