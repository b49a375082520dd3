//! What Jetty's XML sets on a `WebAppContext`: a context file in webapps/, or a webapp's jetty-web.xml.

use std::collections::BTreeMap;

use deployment::problem::{fatal, not_understood, throwing};
use deployment::xml::Element;
use deployment::{Delegate, Place, Problem};
use loader::Location;

use super::patterns::Patterns;

/// The values of `<Property>` and `<SystemProperty>`.
pub(super) type Properties = BTreeMap<String, String>;

/// The settings of a `WebAppContext` that bear on class loading.
#[derive(Clone, Debug)]
pub(super) struct Context {
    pub(super) path: Option<String>,
    pub(super) war: Option<String>,
    pub(super) resource_base: Option<String>,
    pub(super) extra_class_path: Option<(String, Place)>,
    pub(super) parent_loader_priority: Delegate,
    pub(super) system: Patterns,
    pub(super) server: Patterns,
    pub(super) problems: Vec<Problem>,
}

impl Context {
    pub(super) fn new(system: Patterns, server: Patterns) -> Self {
        Self {
            path: None,
            war: None,
            resource_base: None,
            extra_class_path: None,
            parent_loader_priority: Delegate::CHILD_FIRST,
            system,
            server,
            problems: Vec::new(),
        }
    }

    /// Takes in the children of a `<Configure>`.
    pub(super) fn configure(&mut self, root: &Element, file: &Location, properties: &Properties) {
        for element in root.children() {
            let place = element.place(file);
            if let Err(reason) = self.apply(element, &place, properties) {
                let summary = format!("<{} name=\"{}\"> is left out: {reason}", element.name(), name_of(element));
                self.problems.push(not_understood(summary, Some(place)));
            }
        }
    }

    fn apply(&mut self, element: &Element, place: &Place, properties: &Properties) -> Result<(), String> {
        let (method, arguments): (_, Vec<_>) = match element.name() {
            "Set" => (accessor("set", name_of(element)), vec![element]),
            "Get" => (accessor("get", name_of(element)), Vec::new()),
            "Call" => (name_of(element).to_owned(), element.children_named("Arg").collect()),
            _ => return Ok(()),
        };
        let first = || arguments.first().map_or(Ok(String::new()), |argument| value(argument, properties));
        // Jetty 12 has new names for these, and keeps the old.
        let method = method.replace("Protected", "System").replace("Hidden", "Server");
        let patterns = if method.contains("System") { &mut self.system } else { &mut self.server };
        match method.as_str() {
            "setContextPath" => self.path = Some(first()?),
            "setWar" => self.war = Some(first()?),
            "setResourceBase" | "setBaseResourceAsString" | "setBaseResourceAsPath" => {
                self.resource_base = Some(first()?)
            }
            "setExtraClasspath" => self.extra_class_path = Some((first()?, place.clone())),
            "setParentLoaderPriority" => {
                let parent_first = first()?.eq_ignore_ascii_case("true");
                self.parent_loader_priority = Delegate { parent_first, set_at: Some(place.clone()) };
            }
            "setSystemClasses" | "setServerClasses" | "setSystemClassMatcher" | "setServerClassMatcher" => {
                *patterns = extended(&Patterns::default(), &arguments, properties)?
            }
            "addSystemClass"
            | "addServerClass"
            | "prependSystemClass"
            | "prependServerClass"
            | "addSystemClassMatcher"
            | "addServerClassMatcher" => {
                *patterns = extended(patterns, &arguments, properties)?;
            }
            "getSystemClasspathPattern"
            | "getServerClasspathPattern"
            | "getSystemClassMatcher"
            | "getServerClassMatcher" => {
                for call in element.children_named("Call") {
                    let prefix = match name_of(call) {
                        "add" | "include" => "",
                        "exclude" => "-",
                        other => return Err(format!("wholoads does not know `{other}`")),
                    };
                    for pattern in listed(&call.children_named("Arg").collect::<Vec<_>>(), properties)? {
                        patterns.add(&format!("{prefix}{pattern}"));
                    }
                }
            }
            "setClassLoader" | "getClassLoader" | "setBaseResource" => {
                return Err("wholoads does not run it".to_owned());
            }
            _ => {}
        }
        Ok(())
    }
}

/// Jetty validates its XML, and has nothing to validate against in a file with no `DOCTYPE`.
pub(super) fn refusal_of(bytes: &[u8], file: &Location) -> Option<Problem> {
    let summary = format!("Jetty refuses {}, because it has no <!DOCTYPE Configure ...>", file.file_name());
    let problem = fatal(summary, Some(Place::new(file.clone(), None)));
    let message = "cvc-elt.1.a: Cannot find the declaration of element 'Configure'.";
    (!deployment::xml::has_doctype(bytes)).then(|| throwing(problem, "org.xml.sax.SAXParseException", message))
}

fn name_of(element: &Element) -> &str {
    element.attribute("name").or(element.child_text("Name")).unwrap_or_default()
}

fn accessor(verb: &str, property: &str) -> String {
    let mut letters = property.chars();
    verb.chars().chain(letters.next().map(|first| first.to_ascii_uppercase())).chain(letters).collect()
}

/// `patterns`, and those in `arguments`.
fn extended(patterns: &Patterns, arguments: &[&Element], properties: &Properties) -> Result<Patterns, String> {
    let mut patterns = patterns.clone();
    listed(arguments, properties)?.iter().for_each(|pattern| patterns.add(pattern));
    Ok(patterns)
}

/// The patterns in `arguments`, each of which is a string, an `<Array>`, or a `<New>` matcher of those.
fn listed(arguments: &[&Element], properties: &Properties) -> Result<Vec<String>, String> {
    let mut patterns = Vec::new();
    for &argument in arguments {
        let matcher = argument.child("New").filter(|new| new.children().iter().all(|child| child.name() == "Arg"));
        for argument in matcher.map_or(vec![argument], |new| new.children_named("Arg").collect()) {
            for item in argument.child("Array").map_or(vec![argument], |array| array.children_named("Item").collect()) {
                patterns.push(value(item, properties)?);
            }
        }
    }
    match patterns.iter().find(|pattern| Patterns::is_location(pattern)) {
        Some(pattern) => Err(format!("`{pattern}` is a location")),
        None => Ok(patterns),
    }
}

/// The text of an element, with its properties filled in.
fn value(element: &Element, properties: &Properties) -> Result<String, String> {
    let text = element.text_with(|child| {
        if !matches!(child.name(), "Property" | "SystemProperty") {
            return Err(format!("its value comes from <{}>", child.name()));
        }
        let set = properties.get(name_of(child)).map(String::as_str);
        match (set.or(child.attribute("default")), child.child("Default")) {
            (Some(text), _) => Ok(text.to_owned()),
            (None, Some(default)) => value(default, properties),
            (None, None) => Err(format!("no -D option sets the property `{}`", name_of(child))),
        }
    })?;
    Ok(text.trim().to_owned())
}
