//! What Tomcat's configuration says about scanning a webapp: `<JarScanner>`, and attributes of `<Context>`.

use deployment::Problem;
use deployment::problem::not_understood;
use regex::Regex;
use servlet::{JarFilter, Reflection, ScanConfig, StartupRules};

use crate::element::Element;
use crate::properties::{JARS_TO_SCAN, JARS_TO_SKIP, Properties};
use crate::server::Server;
use crate::standard_context::{StandardContext, unpacks};

pub(crate) const STRICT_COMPLIANCE: &str = "org.apache.catalina.STRICT_SERVLET_COMPLIANCE";

pub(crate) fn configure(
    config: &mut ScanConfig,
    server: &Server,
    context: &StandardContext,
    problems: &mut Vec<Problem>,
) {
    let xml = &context.xml;
    let host = &server.conf.hosts[context.placement.host];
    // Tomcat's name for ROOT is empty.
    let path = context.placement.name.path();
    config.name = if path == "/" || path.starts_with("/##") { path[1..].to_owned() } else { path };
    config.roots.clone_from(&context.roots);
    config.default_descriptors.clone_from(&host.default_web_xmls);
    config.properties.clone_from(&server.properties.own);
    adjust_rules(&mut config.rules, server, context);

    if let Some(scans) = xml.last("JarScanner").and_then(|scanner| scanner.flag("scanClassPath")) {
        config.scans_class_path = scans;
    }
    let filter = xml.last("JarScanner").and_then(|scanner| scanner.children_named("JarScanFilter").next_back());
    let attributes = ["pluggabilitySkip", "pluggabilityScan", "defaultPluggabilityScan"];
    config.pluggability_filter = jar_filter(filter, attributes, &server.properties);
    config.tld_filter = jar_filter(filter, ["tldSkip", "tldScan", "defaultTldScan"], &server.properties);
    if let Some(element) = xml.setting("containerSciFilter")
        && let Some(pattern) = element.get("containerSciFilter").filter(|pattern| !pattern.is_empty())
    {
        match Regex::new(pattern) {
            Ok(filter) => config.initializer_filter = Some(filter),
            Err(_) => {
                let summary = "containerSciFilter is not a pattern that wholoads reads";
                problems.push(not_understood(summary, element.place()));
            }
        }
    }

    let fails = "failCtxIfServletStartFails";
    config.fails_if_servlet_fails = xml.flag(fails).or(host.element.flag(fails)).unwrap_or(false);
    config.privileged = xml.flag("privileged").unwrap_or(false);
    // A context's own parameters may hold secrets, which a snapshot leaves out, so their values are not used.
    config.has_other_parameters = xml.all("Parameter").next().is_some();
}

/// Takes in what the update of Tomcat and the webapp's configuration change in the `rules` of the line.
fn adjust_rules(rules: &mut StartupRules, server: &Server, context: &StandardContext) {
    let xml = &context.xml;
    let is_strict = server.properties.get(STRICT_COMPLIANCE).is_some_and(|value| value.eq_ignore_ascii_case("true"));
    if xml.flag("xmlNamespaceAware").unwrap_or(is_strict) {
        rules.ignores_prefixed_elements = false;
    }
    if xml.flag("xmlBlockExternal") == Some(false) {
        rules.blocks_external_entities = false;
    }
    // Before Tomcat 11, `metadata-complete` overwrites this attribute.
    if rules.reflection == Reflection::AlwaysOnCreation && xml.flag("ignoreAnnotations") == Some(true) {
        rules.reflection = Reflection::Never;
    }
    rules.streams_nested_jars = !unpacks(&server.conf.hosts[context.placement.host], xml);

    let since = server.rules.refuses_differing_logins_since;
    rules.refuses_differing_logins = server.update().zip(since).is_some_and(|(update, since)| update >= since);
}

/// `StandardJarScanFilter`: an attribute replaces the list of catalina.properties.
fn jar_filter(element: Option<&Element>, [skip, scan, default]: [&str; 3], properties: &Properties) -> JarFilter {
    let patterns = |attribute: &str, property: &str| {
        let list = element.and_then(|element| element.get(attribute)).or(properties.get(property)).unwrap_or_default();
        list.split(',').map(str::trim).filter(|pattern| !pattern.is_empty()).map(str::to_owned).collect()
    };
    JarFilter {
        skip: patterns(skip, JARS_TO_SKIP),
        scan: patterns(scan, JARS_TO_SCAN),
        scans_by_default: element.and_then(|element| element.flag(default)).unwrap_or(true),
        is_servers: element.is_none_or(|element| element.get(skip).is_none()),
    }
}
