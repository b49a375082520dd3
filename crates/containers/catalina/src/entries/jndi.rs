//! The classes that JNDI resources load: factories, beans and JDBC drivers.

use std::collections::BTreeSet;

use deployment::{Action, Argument, Call, Entry, Guard, OnFailure, Phase, Recipe, Step};
use loader::{LoaderId, Name};

use crate::element::Element;
use crate::server::{Parents, Server};
use crate::standard_context::TomcatWebapp;

const BEAN_FACTORY: &str = "org.apache.naming.factory.BeanFactory";
const DBCP_FACTORY: &str = "org.apache.tomcat.dbcp.dbcp2.BasicDataSourceFactory";
const JDBC_POOL_FACTORY: &str = "org.apache.tomcat.jdbc.pool.DataSourceFactory";
const BEAN_ROLE: &str = "JNDI bean";
const FACTORY_ROLE: &str = "JNDI factory";
const MAIL_SESSIONS: [&str; 2] = ["javax.mail.Session", "jakarta.mail.Session"];
const DATA_SOURCES: [&str; 2] = ["javax.sql.DataSource", "javax.sql.XADataSource"];
const FILES_THAT_NAME_RESOURCES: [&str; 6] = [".class", ".xml", ".properties", ".yml", ".yaml", ".jsp"];

/// The context loaders under which a resource is made, and under which it is first used.
#[derive(Clone, Copy)]
struct ContextLoaders {
    made: LoaderId,
    used: LoaderId,
}

/// The entries of a webapp's own resources, and of the global ones that it links to.
pub(super) fn webapp_entries(server: &Server, webapp: &TomcatWebapp, loader: LoaderId, parents: Parents) -> Vec<Entry> {
    let mut names = BTreeSet::new();
    let declared = webapp.context.xml.all("Resource").chain(webapp.context.xml.all("ResourceLink"));
    let declared: Vec<(&str, &Element)> = declared.filter_map(|it| Some((it.get("name")?, it))).collect();
    let mut entries = Vec::new();
    // The first declaration of a name stands.
    for &(name, element) in declared.iter().filter(|(name, _)| names.insert(*name)) {
        let (resource, made) = match element.name == "Resource" {
            true => (Some(element), loader),
            false => (linked_resource(server, element), parents.server),
        };
        let Some(resource) = resource else { continue };
        let mentioned = webapp.context.mentioned_resources.get_or_init(|| mentioned(webapp, &declared));
        let guard = (!mentioned.contains(name)).then(|| Guard(format!("the webapp uses {name}")));
        let mut made = resource_entries(resource, ContextLoaders { made, used: loader }, parents, guard);
        for maker in made.iter_mut().filter(|entry| [BEAN_ROLE, FACTORY_ROLE].contains(&entry.role.as_str())) {
            // An object is made on its first look-up, which may come from any listener.
            (maker.phase, maker.bound_as) = (Phase::Startup, vec![(loader, name.to_owned())]);
        }
        entries.append(&mut made);
    }
    entries
}

/// The entries of the global resources that no webapp links to.
pub(super) fn unlinked_global_entries(server: &Server, webapps: &[TomcatWebapp], parents: Parents) -> Vec<Entry> {
    let links = webapps.iter().flat_map(|webapp| webapp.context.xml.all("ResourceLink"));
    let linked: BTreeSet<&str> = links.filter_map(|link| link.get("global")).collect();
    let named = server.conf.global_resources().filter_map(|resource| Some((resource.get("name")?, resource)));
    let context_loaders = ContextLoaders { made: parents.server, used: parents.server };
    let entries = |(name, resource)| {
        resource_entries(resource, context_loaders, parents, Some(Guard(format!("something uses {name}"))))
    };
    named.filter(|(name, _)| !linked.contains(name)).flat_map(entries).collect()
}

fn linked_resource<'a>(server: &'a Server, link: &Element) -> Option<&'a Element> {
    server.conf.global_resources().find(|resource| resource.get("name") == link.get("global"))
}

/// A broken resource never stops a webapp: Tomcat logs it, and the look-up or the connection fails.
fn resource_entries(
    resource: &Element,
    context_loaders: ContextLoaders,
    parents: Parents,
    guard: Option<Guard>,
) -> Vec<Entry> {
    let is_data_source = resource.get("type").is_some_and(|class| DATA_SOURCES.contains(&class));
    // Tomcat looks up global resources and data sources as it starts, to show them in JMX.
    let is_eager =
        context_loaders.made == parents.server || is_data_source && resource.flag("singleton") != Some(false);
    let made = if is_eager { Phase::Startup } else { Phase::Request };
    let factory = resource.get("factory").or(is_data_source.then_some(DBCP_FACTORY));

    let mut entries = Vec::new();
    let mut add = |role: &str, class: Option<&str>, loaders: &[LoaderId], phase: Phase, steps: &[Step]| {
        let Some(class) = class.map(str::trim).filter(|class| !class.is_empty()) else { return };
        let action = if steps.is_empty() {
            Action::Use(Vec::new())
        } else {
            Action::Manage(Recipe { object: None, steps: steps.to_vec() })
        };
        let mut entry = Entry::new(role, Name::from_dotted(class), loaders[0], action);
        entry.loaders = loaders.to_vec();
        entry.declared_at = resource.place();
        entry.phase = phase;
        entry.on_failure = OnFailure::Logged;
        entry.guards.extend(guard.clone());
        entries.push(entry);
    };
    let construct = Step::Construct { descriptor: None, arguments: Vec::new() };
    add(
        FACTORY_ROLE,
        resource.get("factory"),
        &[context_loaders.made],
        made,
        &[construct, Step::call(Call::new("getObjectInstance", None))],
    );
    // Tomcat's own factory links to the mail jar of its own loader, whatever the webapp bundles.
    let session = resource.get("type").filter(|class| factory.is_none() && MAIL_SESSIONS.contains(class));
    let call = Call::new(
        "getInstance",
        session.map(|class| format!("(Ljava/util/Properties;)L{};", class.replace('.', "/"))).as_deref(),
    );
    let get_instance = Step::Call { call, arguments: vec![Argument::Pairs(Vec::new())], gives: None };
    add(FACTORY_ROLE, session, &[parents.container], made, &[get_instance]);
    let driver = resource.get("driverClassName");
    let connects_at_once = resource.get("initialSize").is_some_and(|size| size.trim() != "0");
    match factory {
        Some(BEAN_FACTORY) => add(BEAN_ROLE, resource.get("type"), &[context_loaders.made], made, &[]),
        // Both pools ask their own loader, and then the context loader of the moment.
        Some(DBCP_FACTORY) if !connects_at_once => {
            add("JDBC driver", driver, &[parents.container, context_loaders.used], Phase::Request, &[]);
        }
        Some(DBCP_FACTORY | JDBC_POOL_FACTORY) => {
            add("JDBC driver", driver, &[parents.container, context_loaders.made], made, &[]);
        }
        Some(_) => add("JDBC driver", driver, &[context_loaders.made, context_loaders.used], Phase::Request, &[]),
        None => {}
    }
    entries
}

/// The resources whose names are in the webapp's own classes, pages or configuration, and so are surely used.
fn mentioned(webapp: &TomcatWebapp, declared: &[(&str, &Element)]) -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    let Some(root) = &webapp.root else { return found };
    let may_name = |path: &&str| {
        *path != "META-INF/context.xml" && FILES_THAT_NAME_RESOURCES.iter().any(|ending| path.ends_with(ending))
    };
    for bytes in root.entries().filter(may_name).filter_map(|path| root.read(path).ok()?) {
        let names = declared.iter().map(|&(name, _)| name);
        found.extend(names.filter(|name| memchr::memmem::find(&bytes, name.as_bytes()).is_some()).map(str::to_owned));
    }
    found
}
