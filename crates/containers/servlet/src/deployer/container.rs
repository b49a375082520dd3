//! What one kind of servlet container brings to the [`Deployer`](super::Deployer).

use std::path::Path;

use deployment::{Application, Change, Deployment, InputError, JarFolder, Jvm, Problem};
use loader::{Library, Loader, LoaderId, Policy, Source, SourceKind, World};
use settings::Settings;

use super::{Planned, Webapp, webapp};
use crate::{ContainerVersion, ScanConfig};

/// A server without its webapps. It has a row in a table of versions, reads its own configuration, and gives each
/// webapp a delegation policy. The methods with a body are for what only some containers do.
pub trait ServletContainer: Send + Sync {
    /// What it learns of a webapp in finding it, such as the context file that declares it.
    type Declaration: Send;
    /// Its own settings of a webapp: Tomcat's `<Context>`, Jetty's `WebAppContext`, weblogic.xml.
    type Context: Send + Sync;
    /// The loaders that it has put above the webapps in one deployment.
    type Parents: Sync;
    type Policy: Policy + 'static;

    fn version(&self) -> &'static ContainerVersion;

    /// The rules for one webapp, in a container that has several sets of them.
    fn version_for(&self, _webapp: &Webapp<Self::Context>) -> &'static ContainerVersion {
        self.version()
    }

    fn jvm(&self) -> &Jvm;

    /// Which webapps it deploys, in the order in which they start. `single` is the one application that the user has
    /// named in place of a server.
    fn plan(
        &mut self,
        single: Option<&Path>,
        settings: &Settings,
        library: &Library,
        problems: &mut Vec<Problem>,
    ) -> Result<Vec<Planned<Self::Declaration>>, InputError>;

    /// Opens a webapp's archives and reads its configuration. An error is a mistake in wholoads.toml; what the
    /// container would object to is a problem of the webapp.
    fn read(
        &self,
        planned: Planned<Self::Declaration>,
        settings: &Settings,
        library: &Library,
    ) -> Result<Webapp<Self::Context>, InputError>;

    /// Adds the loaders between the system loader and the webapps, as they are after `changes`.
    fn add_shared_loaders(&self, deployment: &mut Deployment, changes: &[Change]) -> Self::Parents;

    /// The parent and the policy of a webapp's loader.
    fn delegation(
        &self,
        webapp: &Webapp<Self::Context>,
        parents: &Self::Parents,
        parent_first: bool,
    ) -> (LoaderId, Self::Policy);

    /// Whether there is code to check although none of `webapps` has a WEB-INF.
    fn has_code_outside_web_inf(&self, _webapps: &[Webapp<Self::Context>]) -> bool {
        false
    }

    /// Where a what-if copies a jar that it adds to a webapp's `loader`, and how the container lists that folder.
    fn web_inf_lib(&self, _webapp: &Webapp<Self::Context>, root: &Source, loader: &Loader) -> JarFolder {
        webapp::web_inf_lib(root, loader)
    }

    /// Whether a source of a webapp's loader stands for WEB-INF/classes, and not for a library.
    fn is_web_inf_classes(&self, _webapp: &Webapp<Self::Context>, source: &Source) -> bool {
        source.kind() == SourceKind::Folder
    }

    /// Adds what else it has to say of a webapp whose `loader` has had the `changes`.
    fn complete_application(
        &self,
        _webapp: &Webapp<Self::Context>,
        _loader: &Loader,
        _changes: &[Change],
        _application: &mut Application,
    ) {
    }

    /// Adds the classes that the server's own configuration names.
    fn add_server_entries(
        &self,
        _webapps: &[Webapp<Self::Context>],
        _parents: &Self::Parents,
        _deployment: &mut Deployment,
    ) {
    }

    /// Adds the classes that its configuration of a webapp names, which come before those of web.xml.
    fn add_context_entries(
        &self,
        _webapp: &Webapp<Self::Context>,
        _world: &World,
        _parents: &Self::Parents,
        _application: &mut Application,
    ) {
    }

    /// Sets what its configuration says about scanning a webapp, on top of the defaults of its version.
    fn configure_scan(
        &self,
        _webapp: &Webapp<Self::Context>,
        _parents: &Self::Parents,
        _config: &mut ScanConfig,
        _problems: &mut Vec<Problem>,
    ) {
    }
}
