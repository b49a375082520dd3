//! A Tomcat as its files describe it.

use std::path::Path;

use deployment::{Change, Container, Deployment, InputError, Problem};
use loader::Library;
use servlet::deployer::{Deployer, plan};
use settings::{Overrides, Settings, TomcatVersion};

use crate::plan::is_single_webapp;
use crate::server::Server;
use crate::{built_in, snapshot};

/// A Tomcat whose configuration has been read and whose archives are open. Deploy it as a [`Container`].
#[derive(Debug)]
pub struct Tomcat(Deployer<Server>);

impl Tomcat {
    /// Reads a wholoads.toml, a folder with `conf/wholoads.toml`, a CATALINA_BASE, or one WAR or exploded webapp.
    pub fn open(path: &Path, overrides: &Overrides, library: &Library) -> Result<Self, InputError> {
        Self::with_settings(path, Settings::for_path(path)?, overrides, library)
    }

    /// As [`open`](Self::open), for a caller that has the [`Settings::for_path`] already.
    pub fn with_settings(
        path: &Path,
        settings: Settings,
        overrides: &Overrides,
        library: &Library,
    ) -> Result<Self, InputError> {
        let single = is_single_webapp(path, &settings)?.then(|| plan::absolute(path, &settings));
        let base_in_image = overrides.image.as_ref().map(|image| image.base.as_path());
        let base = base_in_image.or(single.is_none().then(|| settings.root()));
        let server = match &overrides.against {
            Some(file) => snapshot::restore(file, &settings, overrides, library)?,
            None => Server::read(base, &settings, overrides, library)?,
        };
        tracing::debug!(base = %server.base.display(), "read Tomcat {}", server.jvm.platform.version);
        Deployer::new(server, single.as_deref(), &settings, library).map(Self)
    }

    /// The lines of Tomcat that have a built-in index.
    pub fn built_in_versions() -> Vec<TomcatVersion> {
        built_in::versions()
    }

    /// Writes what [`Overrides::against`] needs of this server to `file`, which is replaced whole or not at all, and
    /// only if it is a snapshot. Returns what is wrong with the server, or missing from the snapshot.
    pub fn write_snapshot(&self, file: &Path) -> Result<Vec<Problem>, InputError> {
        snapshot::take(&self.0, file)
    }
}

impl Container for Tomcat {
    fn deploy(&self, changes: &[Change]) -> Result<Deployment, InputError> {
        self.0.deploy(changes)
    }

    fn deploy_loaders(&self, changes: &[Change]) -> Result<Deployment, InputError> {
        self.0.deploy_loaders(changes)
    }
}
