//! What differs between the lines of Jetty.

use servlet::{ContainerVersion, Namespace, StartupRules};

/// The class loading rules of one line of Jetty. In its texts, `{ee}` is the name of an environment, and `{api}` is
/// that environment's `javax` or `jakarta`.
#[derive(Debug)]
pub(super) struct Version {
    /// What its version numbers start with.
    pub(super) line: &'static str,
    pub(super) oldest_java: u16,
    /// The releases of Jakarta EE for which its modules make a loader. Of those that are enabled, the first takes the
    /// webapps that name none.
    pub(super) environments: &'static [&'static str],
    /// Whether it sorts WEB-INF/lib as a dictionary does, and not by character code.
    pub(super) collates_jars: bool,
    pub(super) webapp_loader_class: &'static str,
    /// Only the first of these that a webapp has is read.
    pub(super) own_xml: &'static [&'static str],
    pub(super) wildcard_ends_extra_class_path: bool,
    pub(super) terms: Terms,
    /// What a webapp cannot replace: the defaults of `WebAppContext` and of its configurations.
    pub(super) system_classes: &'static [&'static str],
    /// What a webapp cannot see.
    pub(super) server_classes: &'static [&'static str],
    pub(super) features: &'static [Feature],
}

/// Patterns that count only if the server has the class that makes their configuration available.
#[derive(Debug)]
pub(super) struct Feature {
    pub(super) class: &'static str,
    pub(super) system_classes: &'static [&'static str],
    pub(super) server_classes: &'static [&'static str],
}

const JMX: Feature = Feature {
    class: "org.eclipse.jetty.jmx.ObjectMBean",
    system_classes: &["org.eclipse.jetty.jmx.", "org.eclipse.jetty.util.annotation."],
    server_classes: &["-org.eclipse.jetty.jmx.", "-org.eclipse.jetty.util.annotation."],
};

/// The pattern for the annotations lacks its dot in Jetty 12.0, and so matches nothing.
const JMX_12_0: Feature =
    Feature { system_classes: &["org.eclipse.jetty.jmx."], server_classes: &["-org.eclipse.jetty.jmx."], ..JMX };

const JSP: Feature = Feature {
    class: "org.eclipse.jetty.{ee}.jsp.JettyJspServlet",
    system_classes: &["org.eclipse.jetty.{ee}.jsp."],
    server_classes: &["org.eclipse.jdt.", "-org.eclipse.jetty.{ee}.jsp.", "-org.eclipse.jetty.{ee}.apache."],
};

/// Phrases in the words of that line's manual.
#[derive(Debug)]
pub(super) struct Terms {
    pub(super) both: &'static str,
    pub(super) own_only: &'static str,
    pub(super) parent_first: &'static str,
}

/// The first is the one that is emulated when no installation tells its version.
pub(super) const VERSIONS: &[Version] = &[V9_4, V12_0, V12_1];

pub(super) const JAVAX: ContainerVersion = ContainerVersion {
    namespace: Namespace::Javax,
    webapp_loader_class: V9_4.webapp_loader_class,
    enforces_sealing: true,
    scans_class_path: false,
    startup: StartupRules::SPECIFICATION,
};

pub(super) const JAKARTA: ContainerVersion =
    ContainerVersion { namespace: Namespace::Jakarta, webapp_loader_class: V12_1.webapp_loader_class, ..JAVAX };

const V9_4: Version = Version {
    line: "9.4",
    oldest_java: 8,
    environments: &[],
    collates_jars: false,
    webapp_loader_class: "org.eclipse.jetty.webapp.WebAppClassLoader",
    own_xml: &["WEB-INF/jetty8-web.xml", "WEB-INF/jetty-web.xml", "WEB-INF/web-jetty.xml"],
    wildcard_ends_extra_class_path: true,
    terms: Terms {
        both: "system and server classes",
        own_only: "own sources only, since Jetty hides its server classes",
        parent_first: "parent first for system classes",
    },
    system_classes: &[
        "java.",
        "javax.",
        "org.xml.",
        "org.w3c.",
        "org.eclipse.jetty.jmx.",
        "org.eclipse.jetty.util.annotation.",
        "org.eclipse.jetty.continuation.",
        "org.eclipse.jetty.jndi.",
        "org.eclipse.jetty.jaas.",
        "org.eclipse.jetty.websocket.",
        "org.eclipse.jetty.util.log.",
        "org.eclipse.jetty.servlet.DefaultServlet",
        "org.eclipse.jetty.jsp.JettyJspServlet",
        "org.eclipse.jetty.servlets.PushCacheFilter",
        "org.eclipse.jetty.servlets.PushSessionCacheFilter",
    ],
    server_classes: &[
        "org.objectweb.asm.",
        "org.eclipse.jdt.",
        "org.eclipse.jetty.",
        "-org.eclipse.jetty.server.session.SessionData",
        "-org.eclipse.jetty.jmx.",
        "-org.eclipse.jetty.util.annotation.",
        "-org.eclipse.jetty.continuation.",
        "-org.eclipse.jetty.jndi.",
        "-org.eclipse.jetty.jaas.",
        "-org.eclipse.jetty.servlets.",
        "-org.eclipse.jetty.servlet.DefaultServlet",
        "-org.eclipse.jetty.servlet.NoJspServlet",
        "-org.eclipse.jetty.jsp.",
        "-org.eclipse.jetty.servlet.listener.",
        "-org.eclipse.jetty.websocket.",
        "-org.eclipse.jetty.apache.",
        "-org.eclipse.jetty.util.log.",
        "-org.eclipse.jetty.alpn.",
    ],
    features: &[],
};

const V12_0: Version = Version {
    line: "12.0",
    environments: &["ee10", "ee9", "ee8"],
    webapp_loader_class: "org.eclipse.jetty.{ee}.webapp.WebAppClassLoader",
    features: &[JMX_12_0, JSP],
    ..V12_1
};

const V12_1: Version = Version {
    line: "12.1",
    oldest_java: 17,
    // start.jar passes them in the order of their names.
    environments: &["ee10", "ee11", "ee8", "ee9"],
    collates_jars: true,
    webapp_loader_class: "org.eclipse.jetty.ee.webapp.WebAppClassLoader",
    own_xml: &["WEB-INF/jetty-{ee}-web.xml", "WEB-INF/jetty-web.xml"],
    wildcard_ends_extra_class_path: false,
    terms: Terms {
        both: "protected and hidden classes",
        own_only: "own sources only, since the server's copy is hidden",
        parent_first: "parent first for protected classes",
    },
    system_classes: &[
        "java.",
        "javax.",
        "jakarta.",
        "org.xml.",
        "org.w3c.",
        "org.eclipse.jetty.jndi.",
        "org.eclipse.jetty.security.jaas.",
        "org.eclipse.jetty.websocket.api.",
        "org.eclipse.jetty.websocket.server.",
        "org.eclipse.jetty.{ee}.websocket.api.",
        "org.eclipse.jetty.{ee}.servlet.DefaultServlet",
        "org.eclipse.jetty.{ee}.servlet.NoJspServlet",
        "org.eclipse.jetty.{ee}.websocket.servlet.",
        "org.eclipse.jetty.{ee}.websocket.server.",
        "org.eclipse.jetty.{ee}.websocket.{api}.server.config.",
    ],
    server_classes: &[
        "org.eclipse.jetty.",
        "-org.eclipse.jetty.jndi.",
        "-org.eclipse.jetty.security.jaas.",
        "-org.eclipse.jetty.websocket.api.",
        "-org.eclipse.jetty.websocket.server.",
        "-org.eclipse.jetty.{ee}.websocket.api.",
        "-org.eclipse.jetty.{ee}.servlet.DefaultServlet",
        "-org.eclipse.jetty.{ee}.servlet.NoJspServlet",
        "-org.eclipse.jetty.{ee}.websocket.servlet.",
        "-org.eclipse.jetty.{ee}.websocket.server.",
        "-org.eclipse.jetty.{ee}.websocket.{api}.server.config.",
        "-org.eclipse.jetty.{ee}.servlet.listener.",
        "-org.eclipse.jetty.{ee}.servlets.",
    ],
    features: &[JMX, JSP],
};
