//! The sets of APIs in which webapps run. Jetty 12 has one for each release of Jakarta EE, and 9.4 has only one.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use deployment::files::canonical;
use deployment::problem::not_understood;
use deployment::{Delegate, Jvm, Problem, Repositories};
use loader::{Library, Name, Source};
use servlet::{ContainerVersion, Namespace};

use super::context::{Context, Properties};
use super::patterns::{HiddenJars, Patterns};
use super::start::{EnvironmentStart, Start};
use super::version::{self, Version};

/// Newest first.
pub(super) const NAMES: [&str; 4] = ["ee11", "ee10", "ee9", "ee8"];

pub(super) struct Environment {
    /// `None` on Jetty 9.4, whose webapps are right below the system loader.
    pub(super) name: Option<&'static str>,
    pub(super) container: &'static ContainerVersion,
    pub(super) loader_class: String,
    /// What its own loader searches.
    pub(super) class_path: Repositories,
    pub(super) properties: Properties,
    /// What each of its webapps starts with.
    pub(super) defaults: Context,
    pub(super) hidden_jars: Arc<HiddenJars>,
    pub(super) scans_annotations: bool,
}

impl Environment {
    pub(super) fn of_jetty_9(version: &Version, properties: Properties) -> Self {
        Self {
            name: None,
            container: &version::JAVAX,
            loader_class: version.webapp_loader_class.to_owned(),
            class_path: Repositories::default(),
            properties,
            defaults: Context::new(Patterns::of(version.system_classes), Patterns::of(version.server_classes)),
            hidden_jars: Arc::default(),
            scans_annotations: true,
        }
    }

    /// Those into which `start` deploys, the default first. Their jars and problems are added to the JVM's.
    pub(super) fn all_of(start: &Start, version: &Version, jvm: &mut Jvm, library: &Library) -> Vec<Self> {
        let server_jars = jvm.command.class_path().sources.clone();
        let mut all = Vec::new();
        for &name in version.environments.iter().filter(|name| start.has_module(&format!("{name}-deploy"))) {
            let Some(EnvironmentStart { properties, class_path }) = start.environments.get(name) else { continue };
            let groups: Vec<_> = class_path.iter().map(|path| vec![path.clone()]).collect();
            let class_path = Repositories::open(&groups, jvm.release(), library, &mut jvm.problems);
            jvm.provided.extend(class_path.sources.iter().filter(|it| is_jettys(&it.location().path)).cloned());

            let scans_annotations = start.has_module(&format!("{name}-annotations"));
            let jars = || server_jars.iter().chain(&class_path.sources);
            let has_class = |class: &str| jars().any(|jar| jar.has_class(Name::from_dotted(class)));
            let (mut defaults, hidden_places) = defaults(name, version, has_class, properties, &mut jvm.problems);
            if scans_annotations {
                defaults.server.add("org.objectweb.asm.");
            }
            let is_hidden = |jar: &Source| hidden_places.iter().any(|place| jar.location().path.starts_with(place));
            let (hidden, visible) = jars().cloned().partition(is_hidden);

            let mut properties = properties.clone();
            properties.extend(super::server::properties(jvm));
            all.push(Self {
                name: Some(name),
                container: if namespace(name) == Namespace::Javax { &version::JAVAX } else { &version::JAKARTA },
                loader_class: in_environment(version.webapp_loader_class, name),
                class_path,
                properties,
                defaults,
                hidden_jars: Arc::new(HiddenJars { hidden, visible }),
                scans_annotations,
            });
        }
        all
    }

    /// A text of the version's table, for this environment.
    pub(super) fn fill_in(&self, text: &str) -> String {
        in_environment(text, self.name.unwrap_or_default())
    }
}

/// The modules of an environment that a WAR gets when no base says which are enabled.
pub(super) fn usual_modules(name: &str) -> [String; 3] {
    [format!("{name}-deploy"), format!("{name}-jsp"), format!("{name}-websocket-{}", namespace(name))]
}

/// Whether a path that start.jar puts on a class path is one of Jetty's own jars, and not the user's.
pub(super) fn is_jettys(path: &Path) -> bool {
    let mut below_lib = path.iter().rev().take_while(|folder| *folder != "lib");
    let is_in_lib = path.iter().any(|folder| folder == "lib");
    is_in_lib && !path.is_dir() && !below_lib.any(|folder| folder == "ext")
}

fn namespace(name: &str) -> Namespace {
    if name == "ee8" { Namespace::Javax } else { Namespace::Jakarta }
}

fn in_environment(pattern: &str, name: &str) -> String {
    pattern.replace("{ee}", name).replace("{api}", namespace(name).as_str())
}

/// The version's patterns with those of the properties, and the places whose jars are hidden whatever they hold.
fn defaults(
    name: &str,
    version: &Version,
    has_class: impl Fn(&str) -> bool,
    properties: &Properties,
    problems: &mut Vec<Problem>,
) -> (Context, Vec<PathBuf>) {
    let listed = |current: &str, former: &str| -> Vec<String> {
        let of_webapps = properties.get(&format!("jetty.webapp.add{current}Classes"));
        let of_webapps = of_webapps.or(properties.get(&format!("jetty.webapp.add{former}Classes")));
        let lists = of_webapps.into_iter().chain(properties.get(&format!("jetty.server.add{current}Classes")));
        let items = lists.flat_map(|list| list.split(',')).map(str::trim).filter(|item| !item.is_empty());
        items.map(|item| deployment::java::expand_once(item, |key| properties.get(key).map(String::as_str))).collect()
    };
    let mut context = Context::new(Patterns::default(), Patterns::default());
    let features = || version.features.iter().filter(|feature| has_class(&in_environment(feature.class, name)));
    for pattern in version.system_classes.iter().chain(features().flat_map(|it| it.system_classes)) {
        context.system.add(&in_environment(pattern, name));
    }
    for pattern in version.server_classes.iter().chain(features().flat_map(|it| it.server_classes)) {
        context.server.add(&in_environment(pattern, name));
    }
    let mut leave_out = |pattern: &str| {
        problems
            .push(not_understood(format!("`{pattern}` is left out of the patterns of {name}: it is a location"), None))
    };
    for pattern in listed("Protected", "System") {
        if Patterns::is_location(&pattern) { leave_out(&pattern) } else { context.system.add(&pattern) }
    }
    let mut hidden_places = Vec::new();
    for pattern in listed("Hidden", "Server") {
        match pattern.strip_prefix("file://").or(pattern.strip_prefix("file:")) {
            Some(place) => hidden_places.push(canonical(Path::new(place))),
            None if Patterns::is_location(&pattern) => leave_out(&pattern),
            None => context.server.add(&pattern),
        }
    }
    if properties.get("jetty.deploy.parentLoaderPriority").is_some_and(|it| it.eq_ignore_ascii_case("true")) {
        context.parent_loader_priority = Delegate { parent_first: true, set_at: None };
    }
    (context, hidden_places)
}
