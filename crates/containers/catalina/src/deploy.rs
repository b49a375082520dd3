//! Builds the loader tree, with the changes of a what-if on top.

use deployment::Repositories;
use deployment::changes::{self, remaining};
use deployment::problem::fatal;
use deployment::{Application, Change, Container, Deployment, InputError, ProblemKind};
use loader::{LoaderId, ParentFirst, World, name};
use rayon::prelude::*;

use crate::Tomcat;
use crate::entries;
use crate::policy::WebappPolicy;
use crate::server::catalina_out_of_reach;
use crate::webapp::Webapp;
use crate::what_if;

/// The loaders above the webapps. Where Tomcat makes none, its parent stands in.
#[derive(Clone, Copy)]
pub(crate) struct Parents {
    pub(crate) server: LoaderId,
    pub(crate) shared: LoaderId,
    /// The one that defines Tomcat's own classes.
    pub(crate) container: LoaderId,
}

impl Container for Tomcat {
    fn deploy(&self, changes: &[Change]) -> Result<Deployment, InputError> {
        let (mut deployment, parents) = self.build(changes)?;
        entries::add_to_server(self, parents, &mut deployment);
        let world = &deployment.world;
        let pairs = deployment.applications.par_iter_mut().zip(&self.webapps);
        pairs.for_each(|(application, webapp)| {
            if !webapp.converted && application.problems.iter().all(|problem| problem.kind != ProblemKind::Fatal) {
                entries::add_to_webapp(self, webapp, world, parents, application);
            }
        });
        Ok(deployment)
    }

    fn deploy_loaders(&self, changes: &[Change]) -> Result<Deployment, InputError> {
        Ok(self.build(changes)?.0)
    }
}

impl Tomcat {
    fn build(&self, changes: &[Change]) -> Result<(Deployment, Parents), InputError> {
        let server = &self.server;
        let changes = &changes::for_release(changes, server.jdk.release());
        let mut problems = remaining(&server.problems, changes);
        if server.jdk.release() < server.rules.oldest_java {
            let summary = format!("Tomcat {} needs Java {} or later", server.rules.version, server.rules.oldest_java);
            problems.push(fatal(summary, None));
        }
        let mut world = self.launcher.launch(changes, &mut problems)?;
        if !server.loaders.boot.is_empty() {
            let boot = world.loader(LoaderId::BOOTSTRAP);
            world.replace_loader(
                LoaderId::BOOTSTRAP,
                boot.with_sources([boot.sources(), &server.loaders.boot].concat()),
            );
        }
        let mut add = |name: &str, repositories: &Option<Repositories>, parent: LoaderId| {
            let loader = repositories.as_ref().map(|it| it.loader(name, parent, ParentFirst(parent)));
            let Some(loader) = loader else { return parent };
            let loader = what_if::change_shared_loader(self, &loader, changes, world.options(), &mut problems);
            world.add_loader(loader)
        };
        let common = add("common", &server.loaders.common, LoaderId::SYSTEM);
        let (own, shared) =
            (add("server", &server.loaders.server, common), add("shared", &server.loaders.shared, common));
        let container = world.locate(own, name!("org/apache/catalina/core/StandardContext")).map(|found| found.loader);
        if container.is_none() {
            problems.push(catalina_out_of_reach(&server.properties));
        }
        let parents = Parents { server: own, shared, container: container.unwrap_or(own) };
        let applications = self.webapps.iter().map(|it| self.application(it, parents, changes, &mut world)).collect();

        let mut deployment = Deployment::new(world, server.platform.clone(), self.settings.root().to_owned());
        deployment.applications = applications;
        deployment.provided.clone_from(&server.provided);
        deployment.shared_loader = Some(common);
        deployment.set_once.push(("java/net/URL", "setURLStreamHandlerFactory"));
        deployment.driver_manager_loader = entries::initialises_driver_manager(&server.conf).then_some(own);
        deployment.properties.clone_from(&server.properties.own);
        deployment.options_known = self.has_server;
        deployment.problems = problems;
        changes::check_targets(changes, &deployment)?;
        Ok((deployment, parents))
    }

    fn application(&self, webapp: &Webapp, parents: Parents, changes: &[Change], world: &mut World) -> Application {
        let (delegate, delegate_set_at) = changes::delegate_of(&webapp.path, &webapp.delegate, changes);
        let parent = if webapp.context.flag("privileged") == Some(true) { parents.container } else { parents.shared };
        let policy = WebappPolicy { parent, delegate, rules: self.server.rules };
        let mut loader = webapp.repositories.loader(&format!("webapp:{}", webapp.path), parent, policy);
        loader.java_class.clone_from(&webapp.loader_class);
        loader.enforces_sealing = false;
        let loader = what_if::change_webapp_loader(webapp, loader, changes);
        let problems = what_if::webapp_problems(webapp, &loader, changes, self.server.jdk.release());
        let own_code = webapp.classes.iter().filter(|it| !webapp.converted && loader.sources().contains(it));
        let own_code = own_code.cloned().collect();

        let mut application = Application::new(&webapp.path, world.add_loader(loader), webapp.location.clone());
        application.delegate = Some(delegate);
        application.delegate_set_at = delegate_set_at;
        application.own_code = own_code;
        application.cleanups = crate::cleanup::cleanups(&self.server.conf, &webapp.context);
        application.problems = problems;
        application
    }
}
