//! A bundle's entry points: its activator (Core 4.4.6) and its declarative services components.

use deployment::xml::{self, Element};
use deployment::{Action, Application, Call, Entry, Guard, OnFailure, Phase, Place, Problem, ProblemKind};
use loader::{LoaderId, Name, name};

use crate::osgi::install::Archive;
use crate::osgi::manifest::{glob, items};
use crate::osgi::resolver::Resolution;

const TAKES_CONTEXT: &str = "(Lorg/osgi/framework/BundleContext;)V";

/// Whether a resolved bundle is a runtime for declarative services. Old releases of Felix's do not say so.
pub(crate) fn runs_components(resolution: &Resolution) -> bool {
    let catalogue = &resolution.catalogue;
    let declared = catalogue.named("osgi.extender", "osgi.component");
    declared.chain(catalogue.named("osgi.identity", "org.apache.felix.scr")).any(|(id, _)| resolution.is_resolved(id))
}

pub(crate) fn add(bundle: &Archive, fragments: &[&Archive], runs_components: bool, application: &mut Application) {
    if let Some(class) = bundle.header("Bundle-Activator").map(str::trim).filter(|class| !class.is_empty()) {
        let interface = name!("org/osgi/framework/BundleActivator");
        for (phase, method) in [(Phase::Startup, "start"), (Phase::Shutdown, "stop")] {
            let action = Action::Use(vec![Call::new(method, Some(TAKES_CONTEXT)).through(interface)]);
            let mut entry = Entry::new("activator", Name::from_dotted(class), application.loader, action);
            (entry.phase, entry.declared_at) = (phase, Some(bundle.place()));
            entry.must_extend = Some((interface, LoaderId::SYSTEM));
            application.entries.push(entry);
        }
    }
    for pattern in bundle.header("Service-Component").into_iter().flat_map(items) {
        let path = pattern.trim_start_matches('/');
        let (folder, file) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
        let mut is_found = false;
        for source in [bundle].into_iter().chain(fragments.iter().copied()).flat_map(|archive| &archive.source) {
            let mut names = source.list(folder);
            names.sort();
            for path in names.iter().filter(|name| glob(file, name)).map(|name| format!("{folder}{name}")) {
                is_found = true;
                let location = source.location_of(&path);
                let bytes = source.read(&path).map_err(Into::into);
                match bytes.and_then(|bytes| xml::parse(&bytes.unwrap_or_default(), &location)) {
                    Ok(root) => {
                        let all = [&root].into_iter().chain(root.children()).filter(|it| it.name() == "component");
                        let entry =
                            |it: &Element| component(it, it.place(&location), application.loader, runs_components);
                        application.entries.extend(all.filter_map(entry));
                    }
                    Err(error) => {
                        let summary = format!("the components in {path} are skipped: {}", error.message);
                        application.problems.push(Problem::new(
                            ProblemKind::Skipped,
                            summary,
                            error.place.map(|it| *it),
                        ));
                    }
                }
            }
        }
        if !is_found && !file.contains('*') {
            let summary = format!("Service-Component names `{pattern}`, which the bundle does not have");
            application.problems.push(Problem::new(ProblemKind::Skipped, summary, Some(bundle.place())));
        }
    }
}

fn component(element: &Element, place: Place, loader: LoaderId, runs_components: bool) -> Option<Entry> {
    let class = Name::from_dotted(element.child("implementation")?.attribute("class")?.trim());
    let action = match element.attribute("init") {
        // Which constructor takes the references is known only at run time.
        Some(parameters) if parameters != "0" => Action::Initialise,
        _ => Action::Use(vec![Call::new(element.attribute("activate").unwrap_or("activate"), None)]),
    };
    let is_mandatory = |reference: &Element| !reference.attribute("cardinality").is_some_and(|it| it.starts_with('0'));
    let conditions = [
        (!runs_components, "a declarative services runtime is installed"),
        (element.attribute("enabled") == Some("false"), "the component is enabled"),
        (element.attribute("factory").is_some(), "the component's factory is used"),
        (element.attribute("configuration-policy") == Some("require"), "the component is configured"),
        (element.children_named("reference").any(is_mandatory), "the services that the component needs are registered"),
    ];
    let mut entry = Entry::new("component", class, loader, action);
    // The runtime may start after the bundle, and a service is made only when it is first wanted.
    (entry.phase, entry.on_failure, entry.declared_at) = (Phase::Request, OnFailure::Logged, Some(place));
    entry.guards.extend(conditions.iter().filter(|(holds, _)| *holds).map(|&(_, words)| Guard(words.into())));
    Some(entry)
}
