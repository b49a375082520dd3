//! Starts a container's JVM.

use std::path::PathBuf;
use std::sync::OnceLock;

use crate::{Change, InputError, Problem};
use loader::{Failure, Jdk, JvmOptions, Library, World};

use crate::Repositories;
use crate::problem::fatal;

/// A `java` command, which can be run again with changes.
#[derive(Debug)]
pub struct Launcher {
    jdk: Jdk,
    options: JvmOptions,
    directory: PathBuf,
    class_path: Repositories,
    library: Library,
    /// The JVM as it starts with no changes.
    launched: OnceLock<Result<World, Failure>>,
}

impl Launcher {
    /// The paths in options that a change adds are relative to `directory`.
    pub fn new(jdk: Jdk, options: JvmOptions, directory: PathBuf, class_path: Repositories, library: &Library) -> Self {
        Self { jdk, options, directory, class_path, library: library.clone(), launched: OnceLock::new() }
    }

    /// If the JVM would refuse its options, that is a problem, and the rest is analysed without them.
    pub fn launch(&self, changes: &[Change], problems: &mut Vec<Problem>) -> Result<World, InputError> {
        let mut options = self.options.clone();
        for change in changes {
            if let Change::JvmOption(option) = change {
                options.apply(std::slice::from_ref(option), &self.directory).map_err(InputError::new)?;
            }
        }
        let class_path = self.class_path.after(changes).sources;
        let launch = |options: &_| World::launch(&self.jdk, options, class_path.clone(), &self.library);
        let launched = match options == self.options && class_path == self.class_path.sources {
            true => self.launched.get_or_init(|| launch(&options)).clone(),
            false => launch(&options),
        };
        launched.or_else(|failure| {
            let mut problem = fatal(format!("the JVM does not start: {failure}"), None);
            problem.failure = Some(failure);
            problems.push(problem);
            launch(&Default::default()).map_err(|failure| InputError::new(failure.to_string()))
        })
    }
}
