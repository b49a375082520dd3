//! A Tomcat as its files describe it.

use std::path::Path;

use deployment::{Change, Container, Deployment, InputError};
use loader::Library;
use settings::{Overrides, Settings};

/// A Tomcat whose configuration has been read.
#[derive(Debug)]
pub struct Tomcat {
    settings: Settings,
}

impl Tomcat {
    /// Reads a wholoads.toml, a folder with `conf/wholoads.toml`, a CATALINA_BASE, or one WAR or exploded webapp.
    pub fn open(path: &Path, overrides: &Overrides, library: &Library) -> Result<Self, InputError> {
        Self::with_settings(path, Settings::for_path(path)?, overrides, library)
    }

    /// As [`open`](Self::open), for a caller that has the [`Settings::for_path`] already.
    pub fn with_settings(_: &Path, settings: Settings, _: &Overrides, _: &Library) -> Result<Self, InputError> {
        Ok(Self { settings })
    }

    /// The wholoads.toml that was read, or the defaults.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }
}

impl Container for Tomcat {
    fn deploy(&self, _: &[Change]) -> Result<Deployment, InputError> {
        Err(InputError::new("deploying on Tomcat is not implemented"))
    }
}
