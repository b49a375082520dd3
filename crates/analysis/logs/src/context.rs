//! What a container's own words and frames say about a trace. Everything particular to Tomcat's log is here.

use std::sync::LazyLock;

use regex::Regex;

use crate::pattern;

/// The packages of the JDK and the container, for frames whose class an index leaves out.
const PLATFORM_PACKAGES: &[&str] = &[
    "java.",
    "javax.",
    "jakarta.",
    "jdk.",
    "sun.",
    "com.sun.",
    "org.apache.catalina.",
    "org.apache.coyote.",
    "org.apache.el.",
    "org.apache.jasper.",
    "org.apache.juli.",
    "org.apache.naming.",
    "org.apache.tomcat.",
];
/// The package of compiled JSPs, which are in no jar.
pub const PAGES: &str = "org.apache.jsp.";
pub const CONTAINER: &str = "org.apache.catalina.";
pub const CONNECTOR: &str = "org.apache.coyote.";
pub const WEBAPP_LOADER: &str = "org.apache.catalina.loader.";
pub const STOPPED: &str = "this web application instance has been stopped already";
pub const JNDI_FACTORIES: &str = "org.apache.naming.factory.";
pub const INSTANCE_MANAGER: &str = "org.apache.catalina.core.DefaultInstanceManager";
pub(crate) const STARTING: &str = "StandardContext.startInternal(";
pub(crate) const ROOT_CAUSE: &str = "] with root cause";

pub fn is_platform(class: &str) -> bool {
    PLATFORM_PACKAGES.iter().any(|package| class.starts_with(package))
}

/// Whether the frame is in a servlet container, where the frames of an application end.
pub fn is_container(class: &str) -> bool {
    [CONTAINER, CONNECTOR, "org.eclipse.jetty.", "weblogic."].iter().any(|package| class.starts_with(package))
}

/// Whether the message is about the clustering that Tomcat looks for at each start, and does without.
pub(crate) fn is_optional_part(message: &str) -> bool {
    message.starts_with("org.apache.catalina.ha.ClusterRuleSet")
}

/// Whether the container wraps a webapp's own exception in this one when a deployment fails.
pub fn is_deployment_wrapper(exception: &str, message: &str) -> bool {
    exception == "org.apache.catalina.LifecycleException"
        || (exception == "java.lang.IllegalStateException"
            && (message.starts_with("Error starting child") || message.starts_with("ContainerBase.addChild")))
}

/// The webapp that a log record or a message is about.
pub(crate) fn webapp_named_in(text: &str) -> Option<String> {
    static NAMED: LazyLock<Regex> = LazyLock::new(|| {
        pattern(concat!(
            r"(?:StandardContext|in context with path |[wW]eb application |Context with name )\[([^\]]*)\]",
            r"|(?:ContainerBase|\.C)\.\[[^\[]*\.\[[^\[]*\.\[([^\]\[]*)\]",
            r"|Error deploying [a-z ]+\[(?:.*[/\\])?([^\]]+)\]",
        ))
    });
    Some(context_path(NAMED.captures(text)?.iter().skip(1).flatten().next()?.as_str()))
}

/// A line that tells which webapp is starting.
pub(crate) enum Event {
    Starts(String),
    Started(String),
    FailedToStart(String),
}

pub(crate) fn event(line: &str) -> Option<Event> {
    static EVENT: LazyLock<Regex> = LazyLock::new(|| {
        pattern(concat!(
            r"Deploying [a-z ]+\[(?:.*[/\\])?(?<starts>[^\]]+)\]",
            r"|Deployment of [a-z ]+\[(?:.*[/\\])?(?<started>[^\]]+)\] has finished",
            r"|Context \[(?<failed>[^\]]*)\] startup failed",
        ))
    });
    let found = EVENT.is_match(line).then(|| EVENT.captures(line))??;
    let named = |group| found.name(group).map(|name| context_path(name.as_str()));
    (named("starts").map(Event::Starts))
        .or_else(|| named("started").map(Event::Started))
        .or_else(|| named("failed").map(Event::FailedToStart))
}

/// Whether Tomcat or Jetty says that it has started, with all its webapps.
pub(crate) fn is_end_of_start(line: &str) -> bool {
    static STARTED: LazyLock<Regex> = LazyLock::new(|| pattern(r"Server startup in |Started (?:\S+ )?@[0-9]+ms"));
    STARTED.is_match(line)
}

/// The Java release that the container reports as it starts.
pub(crate) fn java_release(line: &str) -> Option<u16> {
    static VERSION: LazyLock<Regex> = LazyLock::new(|| pattern(r"JVM Version:\s+(?:1\.)?([0-9]+)"));
    VERSION.is_match(line).then(|| VERSION.captures(line)?[1].parse().ok())?
}

/// `/a/b` for that context name, for `a#b` and for `a#b.war`.
pub fn context_path(name: &str) -> String {
    let is_file = |suffix: &&str| !name.starts_with('/') && name.to_ascii_lowercase().ends_with(*suffix);
    let name = [".war", ".xml"].into_iter().find(is_file).map_or(name, |suffix| &name[..name.len() - suffix.len()]);
    let (path, version) = name.split_at(name.find("##").unwrap_or(name.len()));
    let path = if path == "ROOT" { "" } else { path.trim_start_matches('/') };
    format!("/{}{version}", path.replace('#', "/"))
}
