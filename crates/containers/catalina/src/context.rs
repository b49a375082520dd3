//! One webapp's `<Context>`, merged from every file that has a say: `ContextConfig.contextConfig`.

use deployment::problem::{fatal, skipped, throwing, unchecked};
use deployment::{Delegate, InputError, Place, Problem};
use loader::Source;

use crate::conf::{Descriptor, Host};
use crate::discovery::Declaration;
use crate::element::{Element, missing_inclusion};
use crate::properties::Properties;

pub(crate) const EMBEDDED: &str = "META-INF/context.xml";

#[derive(Clone, Default, Debug)]
pub(crate) struct Context {
    /// The element in server.xml, whose classes the Server loader loads.
    pub(crate) in_server_xml: Option<Element>,
    /// The elements that apply on top of it, the last of which wins.
    pub(crate) in_descriptors: Vec<Element>,
}

impl Context {
    pub(crate) fn read(
        declaration: &Declaration,
        root: Option<&Source>,
        host: &Host,
        properties: &Properties,
        problems: &mut Vec<Problem>,
    ) -> Self {
        let (in_server_xml, descriptor) = match declaration {
            Declaration::ServerXml(element) => (Some(element.clone()), None),
            Declaration::Descriptor(descriptor) => (None, Some(descriptor.clone())),
            Declaration::Itself => (None, root.and_then(|root| embedded(root, host, properties, problems))),
        };
        let own = descriptor.and_then(|descriptor| readable(descriptor, problems));
        if let Some(other) = own.as_ref().filter(|root| root.name != "Context") {
            problems
                .push(fatal(format!("the descriptor's root is <{}>, and not <Context>", other.name), other.place()));
        }
        let overrides = in_server_xml.iter().chain(&own).any(|context| context.flag("override") == Some(true));
        let defaults =
            host.default_contexts.iter().filter(|_| !overrides).filter_map(|it| readable(it.clone(), problems));
        let in_descriptors = defaults.chain(own).filter(|root| root.name == "Context").collect();
        Self { in_server_xml, in_descriptors }
    }

    fn layers(&self) -> impl DoubleEndedIterator<Item = &Element> {
        self.in_server_xml.iter().chain(&self.in_descriptors)
    }

    /// The element whose value of this attribute counts.
    pub(crate) fn setting(&self, attribute: &str) -> Option<&Element> {
        self.layers().rfind(|context| context.get(attribute).is_some())
    }

    pub(crate) fn flag(&self, attribute: &str) -> Option<bool> {
        self.setting(attribute)?.flag(attribute)
    }

    /// The nested elements of this name from all files.
    pub(crate) fn all<'a>(&'a self, name: &'a str) -> impl DoubleEndedIterator<Item = &'a Element> {
        self.layers().flat_map(move |context| context.children_named(name))
    }

    /// The nested element of this name that replaces the earlier ones whole.
    pub(crate) fn last<'a>(&'a self, name: &'a str) -> Option<&'a Element> {
        self.all(name).next_back()
    }

    /// Whether the parent is asked first, and where that is said.
    pub(crate) fn delegate(&self, problems: &mut Vec<Problem>) -> Delegate {
        let on_context = self.setting("delegate");
        let Some(element) = self.last("Loader").or(on_context) else { return Delegate::CHILD_FIRST };
        let delegate = element.flag("delegate").unwrap_or(false);
        match element.get("delegate") {
            Some(value) if !delegate && !value.eq_ignore_ascii_case("false") => {
                problems.push(skipped(format!("Tomcat reads delegate=\"{value}\" as false"), element.place()));
            }
            None if self.flag("delegate") == Some(true) => {
                let summary = "Tomcat ignores `delegate` on <Context>, because there is a <Loader>";
                problems.push(skipped(summary, on_context.and_then(Element::place)));
            }
            _ => {}
        }
        Delegate { parent_first: delegate, set_at: element.place() }
    }
}

fn embedded(root: &Source, host: &Host, properties: &Properties, problems: &mut Vec<Problem>) -> Option<Descriptor> {
    let bytes = root.read(EMBEDDED).map_err(InputError::from).transpose()?;
    let file = root.location().join(EMBEDDED);
    if !host.element.flag("deployXML").unwrap_or(properties.get("java.security.manager").is_none()) {
        let summary = "the host has deployXML off, so it refuses a webapp whose only descriptor is its own";
        problems.push(fatal(summary, Some(Place::new(file, None))));
        return None;
    }
    Some(bytes.and_then(|bytes| Element::parse(&bytes, file, properties)))
}

fn readable(descriptor: Descriptor, problems: &mut Vec<Problem>) -> Option<Element> {
    let report = |error: InputError| {
        if deployment::xml::may_be_well_formed(&error) {
            let summary = format!("the descriptor is left out: {}", error.message);
            return problems.push(unchecked(summary, error.place.map(|it| *it)));
        }
        let problem = fatal(format!("the descriptor cannot be read: {}", error.message), error.place.map(|it| *it));
        if let Some(path) = missing_inclusion(&error.message) {
            let message = format!("{path} (No such file or directory)");
            return problems.push(throwing(problem, "java.io.FileNotFoundException", message));
        }
        problems.push(match error.excerpt {
            Some(_) => throwing(problem, "org.xml.sax.SAXParseException", error.message),
            None => problem,
        });
    };
    descriptor.map_err(report).ok()
}
