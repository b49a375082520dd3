//! The flags that say what the build has resolved, and where fixes find other jars.

use std::path::PathBuf;

use artifacts::{Build, Repository};
use deployment::InputError;

/// The flags of the commands that try fixes.
#[derive(clap::Args, Clone, Default, PartialEq, Debug)]
#[command(next_help_heading = "Artifacts")]
pub(crate) struct BuildFlags {
    /// Take the jars for fixes from this Maven repository, Gradle cache or folder, in place of ~/.m2 and ~/.gradle
    #[arg(long, value_name = "DIR")]
    repository: Vec<PathBuf>,
    /// Read the build's resolved dependencies from this file, as the Maven and Gradle plugins write it
    #[arg(long, value_name = "FILE")]
    dependencies: Option<PathBuf>,
}

impl BuildFlags {
    pub(super) fn repository(&self) -> Result<Repository, InputError> {
        if self.repository.is_empty() { Ok(Repository::local()) } else { Repository::named(&self.repository) }
    }

    pub(super) fn resolved(&self) -> Result<Option<Build>, InputError> {
        self.dependencies.as_deref().map(Build::read).transpose()
    }
}
