//! Starts a container's JVM, as often as there are what-ifs.

use std::path::PathBuf;
use std::sync::OnceLock;

use loader::{Failure, Jdk, JvmOptions, Library, LoaderId, Source, World};

use crate::problem::fatal;
use crate::what_if::remaining;
use crate::{Change, Deployment, InputError, Platform, Problem, Repositories};

/// The JVM of a container, without the loaders and applications that the container adds to it.
#[derive(Debug)]
pub struct Jvm {
    pub command: JavaCommand,
    pub platform: Platform,
    /// See [`Deployment::root`].
    pub root: PathBuf,
    /// See [`Deployment::provided`].
    pub provided: Vec<Source>,
    /// See [`Deployment::options_known`].
    pub options_known: bool,
    /// What is wrong with the container as a whole.
    pub problems: Vec<Problem>,
}

impl Jvm {
    /// The feature release of the JDK.
    pub fn release(&self) -> u16 {
        self.command.jdk.release()
    }

    /// The JVM after `changes`, with no applications yet.
    pub fn start(&self, changes: &[Change]) -> Result<Deployment, InputError> {
        let mut problems = remaining(&self.problems, changes);
        let world = self.command.launch(changes, &mut problems)?;
        let mut deployment = Deployment::new(world, self.platform.clone(), self.root.clone());
        deployment.provided.clone_from(&self.provided);
        deployment.shared_loader = Some(LoaderId::SYSTEM);
        deployment.options_known = self.options_known;
        deployment.problems = problems;
        Ok(deployment)
    }
}

/// A `java` command, which can be run again with changes.
#[derive(Debug)]
pub struct JavaCommand {
    pub jdk: Jdk,
    pub options: JvmOptions,
    directory: PathBuf,
    class_path: Repositories,
    library: Library,
    /// The JVM as it starts with no changes.
    launched: OnceLock<Result<World, Failure>>,
}

impl JavaCommand {
    /// The paths in options that a change adds are relative to `directory`.
    pub fn new(jdk: Jdk, options: JvmOptions, directory: PathBuf, class_path: Repositories, library: &Library) -> Self {
        Self { jdk, options, directory, class_path, library: library.clone(), launched: OnceLock::new() }
    }

    pub fn class_path(&self) -> &Repositories {
        &self.class_path
    }

    /// If the JVM would refuse its options, that is a problem, and the rest is analysed without them.
    fn launch(&self, changes: &[Change], problems: &mut Vec<Problem>) -> Result<World, InputError> {
        let mut options = self.options.clone();
        for change in changes {
            if let Change::JvmOption(option) = change {
                options.apply(std::slice::from_ref(option), &self.directory).map_err(InputError::new)?;
            }
        }
        let class_path = self.class_path.after(changes).sources;
        let launch = |options: &_| World::launch(&self.jdk, options, class_path.clone(), &self.library);
        let is_unchanged = options == self.options && class_path == self.class_path.sources;
        let launched =
            if is_unchanged { self.launched.get_or_init(|| launch(&options)).clone() } else { launch(&options) };
        launched.or_else(|failure| {
            let mut problem = fatal(format!("the JVM does not start: {failure}"), None);
            problem.failure = Some(failure);
            problems.push(problem);
            launch(&Default::default()).map_err(|failure| InputError::new(failure.to_string()))
        })
    }
}
