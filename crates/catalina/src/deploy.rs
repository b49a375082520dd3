//! Builds the loader tree, with the changes of a what-if on top.

use deployment::{Application, Change, Container, Deployment, InputError, Problem, ProblemKind};
use loader::{LoaderId, ParentFirst, World, name};
use rayon::prelude::*;
use settings::did_you_mean;

use crate::Tomcat;
use crate::entries;
use crate::policy::WebappPolicy;
use crate::problem::fatal;
use crate::repositories::Repositories;
use crate::server::catalina_out_of_reach;
use crate::webapp::Webapp;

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
        let changes = &self.for_this_jdk(changes);
        let mut problems = remaining(&server.problems, changes);
        let mut world = self.launch(changes, &mut problems)?;
        if !server.loaders.boot.is_empty() {
            let boot = world.loader(LoaderId::BOOTSTRAP);
            world.replace_loader(
                LoaderId::BOOTSTRAP,
                boot.with_sources([boot.sources(), &server.loaders.boot].concat()),
            );
        }
        let mut add = |name: &str, repositories: &Option<Repositories>, parent: LoaderId| {
            let loader = repositories.as_ref().map(|it| it.loader(name, parent, ParentFirst(parent)));
            loader.map_or(parent, |loader| world.add_loader(Change::apply_to_loader(changes, loader)))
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
        deployment.driver_manager_loader = entries::initialises_driver_manager(&server.conf).then_some(own);
        deployment.properties.clone_from(&server.properties.own);
        deployment.options_known = self.has_server;
        deployment.problems = problems;
        changes.iter().try_for_each(|change| check_target(change, &deployment))?;
        Ok((deployment, parents))
    }

    fn for_this_jdk(&self, changes: &[Change]) -> Vec<Change> {
        let mut changes = changes.to_vec();
        for change in &mut changes {
            if let Change::Add { source, .. } = change {
                *source = source.for_release(self.server.jdk.release());
            }
        }
        changes
    }

    /// If the JVM would refuse its options, that is a problem, and the rest is analysed without them.
    fn launch(&self, changes: &[Change], problems: &mut Vec<Problem>) -> Result<World, InputError> {
        let server = &self.server;
        if server.jdk.release() < server.rules.oldest_java {
            let summary = format!("Tomcat {} needs Java {} or later", server.rules.version, server.rules.oldest_java);
            problems.push(fatal(summary, None));
        }
        let mut options = server.options.clone();
        for change in changes {
            if let Change::JvmOption(option) = change {
                options.apply(std::slice::from_ref(option), &server.base).map_err(InputError::new)?;
            }
        }
        let class_path = server.loaders.system.after(changes).sources;
        let launch = |options: &_| World::launch(&server.jdk, options, class_path.clone(), &self.library);
        let launched = match options == server.options && class_path == server.loaders.system.sources {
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

    fn application(&self, webapp: &Webapp, parents: Parents, changes: &[Change], world: &mut World) -> Application {
        let changed = changes.iter().rev().find_map(|change| match change {
            Change::Delegate { application, delegate } if *application == webapp.path => Some((*delegate, None)),
            _ => None,
        });
        let (delegate, delegate_set_at) = changed.unwrap_or_else(|| webapp.delegate.clone());
        let parent = if webapp.context.flag("privileged") == Some(true) { parents.container } else { parents.shared };
        let policy = WebappPolicy { parent, delegate, rules: self.server.rules };
        let mut loader = webapp.repositories.loader(&format!("webapp:{}", webapp.path), parent, policy);
        loader.java_class.clone_from(&webapp.loader_class);
        loader.enforces_sealing = false;
        let loader = Change::apply_to_loader(changes, loader);
        let own_code = webapp.classes.iter().filter(|it| !webapp.converted && loader.sources().contains(it));
        let own_code = own_code.cloned().collect();

        let mut application = Application::new(&webapp.path, world.add_loader(loader), webapp.location.clone());
        application.delegate = Some(delegate);
        application.delegate_set_at = delegate_set_at;
        application.own_code = own_code;
        application.cleanups = crate::cleanup::cleanups(&self.server.conf, &webapp.context);
        application.problems = remaining(&webapp.problems, changes);
        application
    }
}

/// The problems, but for those of files that `changes` removes.
fn remaining(problems: &[Problem], changes: &[Change]) -> Vec<Problem> {
    let is_removed = |problem: &Problem| {
        problem.place.as_ref().is_some_and(|place| changes.contains(&Change::Remove(place.file.clone())))
    };
    problems.iter().filter(|problem| !is_removed(problem)).cloned().collect()
}

fn check_target(change: &Change, deployment: &Deployment) -> Result<(), InputError> {
    let (kind, name, known): (_, _, Vec<&str>) = match change {
        Change::Add { loader, .. } => ("loader", loader, deployment.world.loaders().map(|(_, it)| &*it.name).collect()),
        Change::Delegate { application, .. } => {
            ("webapp", application, deployment.applications.iter().map(|it| &*it.path).collect())
        }
        _ => return Ok(()),
    };
    if known.contains(&name.as_str()) {
        return Ok(());
    }
    let help = did_you_mean(name, known.iter().copied()).unwrap_or_else(|| format!("there are: {}", known.join(", ")));
    Err(InputError::new(format!("there is no {kind} `{name}`")).with_help(help))
}
