//! Logging back ends that compete, and bridges that feed each other.

use loader::Found;

use super::Site;
use crate::words::listed;
use crate::{Finding, Rule, SideRole};

pub(super) const RULE: Rule = Rule {
    id: "logging-bindings",
    summary: "Several jars offer to be the logging back end, or two bridges form a loop.",
    explanation: "SLF4J and Log4j each use one binding. With several, log lines may go to a back end that nobody has \
        configured. It is a warning when the order of jars on disk chooses, and a note when a webapp overrides its \
        parent's, or when Log4j 2 chooses by priority. A bridge into SLF4J next to the binding that leads back out sends each line round in a circle.",
    example: "`WEB-INF/lib` has both `logback-classic.jar` and `slf4j-reload4j.jar`.",
    fix: "Exclude all bindings but one.",
};

const BY_PRIORITY: &str = "Log4j 2";

/// A logging API, and the resource by which it finds a back end.
const BINDINGS: &[(&str, &str)] = &[
    ("SLF4J 1", "org/slf4j/impl/StaticLoggerBinder.class"),
    ("SLF4J 2", "META-INF/services/org.slf4j.spi.SLF4JServiceProvider"),
    (BY_PRIORITY, "META-INF/services/org.apache.logging.log4j.spi.Provider"),
];

/// An API, a class of its bridge into SLF4J, and a class of SLF4J's binding to it.
const LOOPS: &[(&str, &str, &str)] = &[
    ("Log4j 1", "org/apache/log4j/Log4jLoggerFactory.class", "org/slf4j/impl/Log4jLoggerAdapter.class"),
    ("Log4j 1", "org/apache/log4j/Log4jLoggerFactory.class", "org/slf4j/impl/Reload4jLoggerAdapter.class"),
    ("Log4j 1", "org/apache/log4j/Log4jLoggerFactory.class", "org/slf4j/reload4j/Reload4jLoggerAdapter.class"),
    ("Log4j 2", "org/apache/logging/slf4j/SLF4JLoggerContext.class", "org/apache/logging/slf4j/Log4jLogger.class"),
    ("Commons Logging", "org/apache/commons/logging/impl/SLF4JLog.class", "org/slf4j/impl/JCLLoggerAdapter.class"),
];

pub(super) fn find(site: &Site) -> Vec<Finding> {
    let survey = site.survey;
    let note = |subject: String, title: String, copies: &[Found]| {
        let sides = copies.iter().map(|copy| survey.side(copy.loader, SideRole::Has, &copy.source, None)).collect();
        copies
            .iter()
            .any(|copy| copy.loader == site.loader)
            .then(|| Finding { sides, ..site.note(&RULE, subject, title) })
    };
    let names = |copies: &[Found]| listed(copies.iter().map(|copy| survey.short_name(&copy.source)));
    let mut findings = Vec::new();
    for (api, resource) in BINDINGS {
        let copies = survey.world.resources(site.loader, resource);
        let [first, second, ..] = &copies[..] else { continue };
        let title = format!("{api} has {} bindings: {}", copies.len(), names(&copies));
        findings.extend(note((*api).to_owned(), title, &copies).map(|mut finding| {
            if *api == BY_PRIORITY {
                finding.details.push("Log4j 2 takes the one of the highest priority, in any order of jars.".to_owned());
            } else if survey.shared_run(first.loader, &first.source, &second.source).is_some() {
                finding.warn_if("the disk lists a binding first that you have not configured");
            }
            finding
        }));
    }
    for (api, bridge, binding) in LOOPS {
        let copies: Vec<_> =
            [bridge, binding].iter().filter_map(|it| survey.world.locate_resource(site.loader, it)).collect();
        if copies.len() == 2 {
            let title = format!("{} send log lines from {api} to SLF4J and back", names(&copies));
            findings.extend(note(format!("{api} loop"), title, &copies).map(|mut finding| {
                finding.warn_if("SLF4J picks that binding");
                finding
            }));
        }
    }
    findings
}
