//! The classes that Tomcat's own configuration names, and that it loads by name.

mod components;
mod extensions;
mod jndi;

use deployment::problem::not_understood;
use deployment::{Application, Deployment, Entry, Phase, Problem};
use loader::{Source, World};

pub(crate) use components::initialises_driver_manager;

use crate::element::is_unexpanded;
use crate::server::{Parents, Server};
use crate::standard_context::TomcatWebapp;

pub(crate) fn add_to_server(server: &Server, webapps: &[TomcatWebapp], parents: Parents, deployment: &mut Deployment) {
    let mut entries = Vec::new();
    components::collect(&server.conf.server, parents.server, parents, &mut entries);
    entries.extend(jndi::unlinked_global_entries(server, webapps, parents));
    deployment.entries = worth_following(entries, &deployment.world, &server.jvm.provided, &mut deployment.problems);
}

pub(crate) fn add_to_webapp(
    server: &Server,
    webapp: &TomcatWebapp,
    world: &World,
    parents: Parents,
    application: &mut Application,
) {
    if server.rules.validates_extensions {
        let unmet = extensions::unmet(world, webapp.root.as_ref(), application.loader, parents.shared);
        if !unmet.is_empty() {
            return application.problems.extend(unmet);
        }
    }
    let mut entries = Vec::new();
    for context in &webapp.context.xml.in_descriptors {
        components::collect(context, parents.container, parents, &mut entries);
    }
    entries.extend(jndi::webapp_entries(server, webapp, application.loader, parents));
    application.entries = worth_following(entries, world, &server.jvm.provided, &mut application.problems);
}

/// Leaves out Tomcat's own classes, whose code is never followed, and names that are not known.
fn worth_following(
    mut entries: Vec<Entry>,
    world: &World,
    provided: &[Source],
    problems: &mut Vec<Problem>,
) -> Vec<Entry> {
    for entry in entries.extract_if(.., |entry| is_unexpanded(&entry.class)) {
        let summary = format!("the class of this {} comes from a property that no file sets", entry.role);
        problems.extend((entry.phase == Phase::Startup).then(|| not_understood(summary, entry.declared_at)));
    }
    entries.retain(|entry| {
        let found = entry.loaders.iter().find_map(|&loader| world.locate(loader, entry.class));
        found.is_none_or(|found| !provided.contains(&found.source))
    });
    entries
}
