//! What Tomcat loads by name: the classes of its own configuration, and each webapp's entry points.

mod components;
mod extensions;
mod first_scan;
mod habits;
mod jndi;

use deployment::problem::not_understood;
use deployment::{Application, Deployment, Entry, Phase, Problem};
use loader::{Source, World};
use regex::Regex;
use servlet::{JarFilter, WebApp};

pub(crate) use components::initialises_driver_manager;
pub(crate) use first_scan::FirstScan;
pub(crate) use habits::STRICT_COMPLIANCE;

use crate::Tomcat;
use crate::deploy::Parents;
use crate::element::{Element, is_unexpanded};
use crate::properties::{JARS_TO_SCAN, JARS_TO_SKIP, Properties};
use crate::webapp::Webapp;

pub(crate) fn add_to_server(tomcat: &Tomcat, parents: Parents, deployment: &mut Deployment) {
    let mut entries = Vec::new();
    components::collect(&tomcat.server.conf.server, parents.server, parents, &mut entries);
    entries.extend(jndi::unlinked_global_entries(tomcat, parents));
    deployment.entries = worth_following(entries, &deployment.world, &tomcat.server.provided, &mut deployment.problems);
}

pub(crate) fn add_to_webapp(
    tomcat: &Tomcat,
    webapp: &Webapp,
    world: &World,
    parents: Parents,
    application: &mut Application,
) {
    if tomcat.server.rules.validates_extensions {
        let unmet = extensions::unmet(world, webapp.main.root.as_ref(), application.loader, parents.shared);
        if !unmet.is_empty() {
            return application.problems.extend(unmet);
        }
    }
    let mut entries = Vec::new();
    for context in &webapp.context.in_descriptors {
        components::collect(context, parents.container, parents, &mut entries);
    }
    entries.extend(jndi::webapp_entries(tomcat, webapp, application.loader, parents));
    application.entries = worth_following(entries, world, &tomcat.server.provided, &mut application.problems);

    if let Some(described) = describe(tomcat, webapp, world, parents, application) {
        let mut scan = webapp.first_scan.or_new(world, application, &described);
        application.entries.append(&mut scan.entries);
        application.problems.append(&mut scan.problems);
        application.registrations = scan.registrations;
        application.parameters = scan.parameters;
        // A context's own parameters may hold secrets, which a snapshot leaves out, so their values are not used.
        let has_more = webapp.context.all("Parameter").next().is_some();
        application.parameters.iter_mut().for_each(|parameters| parameters.complete = !has_more);
    }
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

fn describe(
    tomcat: &Tomcat,
    webapp: &Webapp,
    world: &World,
    parents: Parents,
    application: &mut Application,
) -> Option<WebApp> {
    let (server, context) = (&tomcat.server, &webapp.context);
    let host = &server.conf.hosts[webapp.host];
    let mut app = WebApp::new(webapp.main.root.clone()?, application.loader, parents.container, server.rules.namespace);
    // Tomcat's name for ROOT is empty.
    let path = webapp.candidate.name.path();
    app.name = if path == "/" || path.starts_with("/##") { path[1..].to_owned() } else { path };
    app.habits = habits::of(server, webapp);
    app.roots.clone_from(&webapp.roots);
    let sources = world.loader(application.loader).sources().iter().cloned();
    (app.classes, app.jars) = sources.partition(|source| webapp.classes.contains(source));
    app.provided.clone_from(&server.provided);
    app.default_descriptors.clone_from(&host.default_web_xmls);

    let scanner = context.last("JarScanner");
    let filter = scanner.and_then(|scanner| scanner.children_named("JarScanFilter").next_back());
    let attributes = ["pluggabilitySkip", "pluggabilityScan", "defaultPluggabilityScan"];
    app.pluggability_filter = jar_filter(filter, attributes, &server.properties);
    app.tld_filter = jar_filter(filter, ["tldSkip", "tldScan", "defaultTldScan"], &server.properties);
    app.scans_class_path = scanner.and_then(|scanner| scanner.flag("scanClassPath")).unwrap_or(true);
    if let Some(element) = context.setting("containerSciFilter") {
        let pattern = element.get("containerSciFilter").filter(|pattern| !pattern.is_empty());
        app.initializer_filter = pattern.map(Regex::new).transpose().unwrap_or_else(|_| {
            let summary = "containerSciFilter is not a pattern that wholoads reads";
            application.problems.push(not_understood(summary, element.place()));
            None
        });
    }
    let fails = "failCtxIfServletStartFails";
    app.fails_if_servlet_fails = context.flag(fails).or(host.element.flag(fails)).unwrap_or(false);
    app.privileged = context.flag("privileged").unwrap_or(false);
    app.properties.clone_from(&server.properties.own);
    app.frameworks.clone_from(&tomcat.settings.frameworks);
    Some(app)
}

/// `StandardJarScanFilter`: an attribute replaces the list of catalina.properties.
fn jar_filter(element: Option<&Element>, [skip, scan, default]: [&str; 3], properties: &Properties) -> JarFilter {
    let patterns = |attribute: &str, property: &str| {
        let list = element.and_then(|element| element.get(attribute)).or(properties.get(property)).unwrap_or_default();
        list.split(',').map(str::trim).filter(|pattern| !pattern.is_empty()).map(str::to_owned).collect()
    };
    let mut filter = JarFilter::default();
    filter.skip = patterns(skip, JARS_TO_SKIP);
    filter.scan = patterns(scan, JARS_TO_SCAN);
    filter.scans_by_default = element.and_then(|element| element.flag(default)).unwrap_or(true);
    filter
}
