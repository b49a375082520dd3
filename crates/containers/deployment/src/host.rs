//! A container whose own jars are on the JVM's class path.

use std::path::PathBuf;

use crate::{Change, Deployment, InputError, Platform, Problem};
use loader::{Jdk, JvmOptions, Library, LoaderId, Source};

use crate::changes::remaining;
use crate::files::canonical;
use crate::{Launcher, Repositories};

/// The JVM of a container, without its applications.
#[derive(Debug)]
pub struct Host {
    launcher: Launcher,
    platform: Platform,
    root: PathBuf,
    release: u16,
    pub provided: Vec<Source>,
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
        jdk: Jdk,
        options: JvmOptions,
        root: PathBuf,
        library: &Library,
    ) -> Self {
        let release = jdk.release();
        let mut problems = Vec::new();
        let library = &library.for_options(&options);
        let mut class_path = Repositories::open(user_paths, release, library, &mut problems);
        let mut provided = Repositories::open(own_paths, release, library, &mut problems).sources;
        provided.extend(stand_ins);
        let listed: Vec<_> = class_path.sources.iter().map(|source| canonical(&source.location().path)).collect();
        provided.retain(|jar| !listed.contains(&canonical(&jar.location().path)));
        class_path.sources.extend_from_slice(&provided);
        let launcher = Launcher::new(jdk, options, root.clone(), class_path, library);
        Self { launcher, platform, root, release, provided, problems }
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
}
