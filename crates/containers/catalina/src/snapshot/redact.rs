//! What a snapshot may hold of a server's settings. Only what is listed here is kept.

use std::fmt::Write;

use super::values::Redactor;
use crate::element::{Element, same_attribute};
use crate::properties::{JARS_TO_SCAN, JARS_TO_SKIP};
use crate::scan::STRICT_COMPLIANCE;

/// The attributes that are kept of each element of server.xml and of context descriptors, beside `className`.
const ATTRIBUTES: &[(&str, &[&str])] = &[
    ("Connector", &["protocol", "SSLEnabled", "sslImplementationName"]),
    (
        "Context",
        &[
            "containerSciFilter",
            "delegate",
            "failCtxIfServletStartFails",
            "ignoreAnnotations",
            "override",
            "path",
            "privileged",
            "unpackWAR",
            "webappVersion",
            "xmlBlockExternal",
            "xmlNamespaceAware",
        ],
    ),
    ("Engine", &["defaultHost", "name"]),
    (
        "Host",
        &[
            "appBase",
            "autoDeploy",
            "deployIgnore",
            "deployOnStartup",
            "deployXML",
            "failCtxIfServletStartFails",
            "name",
            "unpackWARs",
            "xmlBase",
        ],
    ),
    ("JarResources", SET_ATTRIBUTES),
    (
        "JarScanFilter",
        &["defaultPluggabilityScan", "defaultTldScan", "pluggabilityScan", "pluggabilitySkip", "tldScan", "tldSkip"],
    ),
    ("JarScanner", &["scanClassPath"]),
    ("Listener", &["classesToInitialize", "driverManagerProtection", "optional"]),
    ("Loader", &["delegate", "jakartaConverter", "loaderClass"]),
    ("Parameter", &["name"]),
    ("PostResources", SET_ATTRIBUTES),
    ("PreResources", SET_ATTRIBUTES),
    ("Resource", &["driverClassName", "factory", "initialSize", "name", "singleton", "type"]),
    ("ResourceLink", &["global", "name"]),
    ("Resources", &["allowLinking"]),
    ("web-app", &["metadata-complete", "version"]),
];
const SET_ATTRIBUTES: &[&str] = &["allowLinking", "base", "internalPath", "webAppMount"];

/// The elements of web.xml whose text is kept.
const TEXTS: &[&str] = &[
    "enabled",
    "filter-class",
    "filter-name",
    "jsp-file",
    "listener-class",
    "load-on-startup",
    "param-name",
    "servlet-class",
    "servlet-name",
    "taglib-location",
    "taglib-uri",
    "url-pattern",
];

/// System properties that choose a class, or bear on loading in another way. One that ends in a dot is a prefix.
const PROPERTIES: &[&str] = &[
    JARS_TO_SCAN,
    JARS_TO_SKIP,
    loader::Reading::LENIENCY,
    STRICT_COMPLIANCE,
    "catalina.base",
    "catalina.home",
    "java.endorsed.dirs",
    "java.ext.dirs",
    "java.naming.factory.",
    "java.protocol.handler.pkgs",
    "java.security.manager",
    "java.system.class.loader",
    "java.util.logging.manager",
    "jdbc.drivers",
    "jdk.attach.allowAttachSelf",
];

/// The files of shared jars and folders that are kept whole, beside classes, manifests and service files.
pub(super) fn names_classes(path: &str) -> bool {
    let endings = [
        ".factories",
        ".imports",
        ".tld",
        "/Log4j2Plugins.dat",
        "/spring.components",
        "/spring.handlers",
        "/spring.schemas",
        "/web-fragment.xml",
    ];
    path.starts_with("META-INF/") && endings.iter().any(|ending| path.ends_with(ending))
}

/// Whether a system property is kept. `is_class` tells the names of the server's classes.
pub(super) fn keeps_property(name: &str, value: &str, is_class: impl Fn(&str) -> bool) -> bool {
    let is_listed = |listed: &&str| name == *listed || listed.ends_with('.') && name.starts_with(listed);
    // A service's provider is chosen by a property that is named after the service.
    PROPERTIES.iter().any(is_listed) || is_class(name) || value.contains('.') && is_class(value)
}

pub(super) fn keeps_attribute(element: &str, attribute: &str) -> bool {
    let listed = ATTRIBUTES.iter().filter(|(name, _)| *name == element).flat_map(|(_, attributes)| *attributes);
    listed.chain(&["className"]).any(|known| same_attribute(attribute, known))
}

/// The XML of what is kept, with each element on the line that it had, so that reports can point at it.
pub(super) fn to_xml(root: &Element, redactor: &Redactor) -> String {
    let (mut xml, mut line) = (String::new(), 1);
    write_element(root, "", redactor, &mut xml, &mut line);
    xml
}

fn is_needed(element: &Element) -> bool {
    ATTRIBUTES.iter().any(|(name, _)| *name == element.name)
        || TEXTS.contains(&element.name.as_str())
        || element.name == "param-value"
        || element.get("className").is_some()
        || element.children.iter().any(is_needed)
}

/// `parameter` is the name of the parameter that the element is a part of, if any.
fn write_element(element: &Element, parameter: &str, redactor: &Redactor, xml: &mut String, line: &mut u32) {
    xml.extend((*line..element.line).map(|_| '\n'));
    *line = element.line.max(*line);
    let name = &element.name;
    let _ = write!(xml, "<{name}");
    for (attribute, value) in element.attributes.iter().filter(|(attribute, _)| keeps_attribute(name, attribute)) {
        let _ = write!(xml, " {attribute}='{}'", escape(value));
    }
    xml.push('>');
    if TEXTS.contains(&name.as_str()) {
        xml.push_str(&escape(&element.text));
    } else if name == "param-value" {
        xml.push_str(&escape(&redactor.value(parameter, &element.text)));
    }
    let parameter = element.children_named("param-name").next().map_or("", |it| &it.text);
    for child in element.children.iter().filter(|child| is_needed(child)) {
        write_element(child, parameter, redactor, xml, line);
    }
    let _ = write!(xml, "</{name}>");
}

pub(super) fn escape(text: &str) -> String {
    let escaped = |it: char| if "<>&'\n\r".contains(it) { format!("&#{};", u32::from(it)) } else { it.to_string() };
    text.chars().map(escaped).collect()
}
