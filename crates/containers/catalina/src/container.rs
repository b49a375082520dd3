//! Tomcat's part in the deploy sequence.

use std::path::Path;

use deployment::problem::fatal;
use deployment::{Application, Change, Deployment, InputError, JarFolder, Jvm, Problem, Repositories};
use loader::{Library, Loader, LoaderId, ParentFirst, Source, World, name};
use servlet::deployer::{Planned, ServletContainer};
use servlet::{ContainerVersion, ScanConfig};
use settings::Settings;

use crate::discovery::Placement;
use crate::policy::WebappPolicy;
use crate::server::{Parents, Server, catalina_out_of_reach};
use crate::standard_context::{self, StandardContext, TomcatWebapp};
use crate::{cleanup, entries, plan, scan, what_if};

impl ServletContainer for Server {
    type Declaration = Placement;
    type Context = StandardContext;
    type Parents = Parents;
    type Policy = WebappPolicy;

    fn version(&self) -> &'static ContainerVersion {
        &self.rules.container
    }

    fn jvm(&self) -> &Jvm {
        &self.jvm
    }

    fn plan(
        &mut self,
        single: Option<&Path>,
        settings: &Settings,
        _: &Library,
        problems: &mut Vec<Problem>,
    ) -> Result<Vec<Planned<Placement>>, InputError> {
        plan::plan(single, self, settings, problems)
    }

    fn read(
        &self,
        planned: Planned<Placement>,
        settings: &Settings,
        library: &Library,
    ) -> Result<TomcatWebapp, InputError> {
        standard_context::read(&planned, self, settings, library)
    }

    fn add_shared_loaders(&self, deployment: &mut Deployment, changes: &[Change]) -> Parents {
        let Deployment { world, problems, .. } = deployment;
        if self.jvm.release() < self.rules.oldest_java {
            let summary = format!("Tomcat {} needs Java {} or later", self.rules.version, self.rules.oldest_java);
            problems.push(fatal(summary, None));
        }
        if !self.loaders.boot.is_empty() {
            let boot = world.loader(LoaderId::BOOTSTRAP);
            let extended = boot.with_sources([boot.sources(), &self.loaders.boot].concat());
            world.replace_loader(LoaderId::BOOTSTRAP, extended);
        }

        // As `Bootstrap.initClassLoaders`: a loader with an empty list is its parent.
        let mut add = |name: &str, repositories: &Option<Repositories>, parent: LoaderId| {
            let Some(repositories) = repositories else { return parent };
            let loader = repositories.loader(name, parent, ParentFirst(parent));
            world.add_loader(what_if::change_shared_loader(self, &loader, changes, world.options(), problems))
        };
        let common = add("common", &self.loaders.common, LoaderId::SYSTEM);
        let server = add("server", &self.loaders.server, common);
        let shared = add("shared", &self.loaders.shared, common);
        let catalina = world.locate(server, name!("org/apache/catalina/core/StandardContext"));
        if catalina.is_none() {
            problems.push(catalina_out_of_reach(&self.properties));
        }

        deployment.shared_loader = Some(common);
        deployment.set_once.push(("java/net/URL", "setURLStreamHandlerFactory"));
        deployment.driver_manager_loader = entries::initialises_driver_manager(&self.conf).then_some(server);
        deployment.properties.clone_from(&self.properties.own);
        Parents { server, shared, container: catalina.map_or(server, |found| found.loader) }
    }

    fn delegation(&self, webapp: &TomcatWebapp, parents: &Parents, delegate: bool) -> (LoaderId, WebappPolicy) {
        let is_privileged = webapp.context.xml.flag("privileged") == Some(true);
        let parent = if is_privileged { parents.container } else { parents.shared };
        let swallows_linkage_errors = self.update().is_some_and(|it| Some(it) == self.rules.swallows_linkage_errors_in);
        (parent, WebappPolicy { parent, delegate, rules: self.rules, swallows_linkage_errors })
    }

    fn has_code_outside_web_inf(&self, webapps: &[TomcatWebapp]) -> bool {
        let is_users_code = |source: &Source| !self.jvm.provided.contains(source) && !source.class_names().is_empty();
        let mounts_code = webapps.iter().any(|webapp| !webapp.repositories.sources.is_empty());
        mounts_code || self.loaders.sources().any(is_users_code)
    }

    fn web_inf_lib(&self, webapp: &TomcatWebapp, root: &Source, loader: &Loader) -> JarFolder {
        what_if::web_inf_lib(&webapp.context, root, loader)
    }

    fn is_web_inf_classes(&self, webapp: &TomcatWebapp, source: &Source) -> bool {
        webapp.context.classes.contains(source)
    }

    fn complete_application(
        &self,
        webapp: &TomcatWebapp,
        loader: &Loader,
        changes: &[Change],
        application: &mut Application,
    ) {
        what_if::check_added_jars(loader, changes, self.jvm.release(), &mut application.problems);
        application.cleanups = cleanup::cleanups(&self.conf, &webapp.context.xml);
    }

    fn add_server_entries(&self, webapps: &[TomcatWebapp], parents: &Parents, deployment: &mut Deployment) {
        entries::add_to_server(self, webapps, *parents, deployment);
    }

    fn add_context_entries(
        &self,
        webapp: &TomcatWebapp,
        world: &World,
        parents: &Parents,
        application: &mut Application,
    ) {
        entries::add_to_webapp(self, webapp, world, *parents, application);
    }

    fn configure_scan(
        &self,
        webapp: &TomcatWebapp,
        parents: &Parents,
        config: &mut ScanConfig,
        problems: &mut Vec<Problem>,
    ) {
        config.container_loader = parents.container;
        config.server_info = Some(format!("Apache Tomcat/{}", self.jvm().platform.version));
        scan::configure(config, self, &webapp.context, problems);
    }
}
