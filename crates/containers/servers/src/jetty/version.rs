//! What differs between the lines of Jetty.

use servlet::{ContainerVersion, Namespace, StartupRules};

/// The class loading rules of one line of Jetty.
#[derive(Debug)]
pub(super) struct Version {
    /// What its version numbers start with.
    pub(super) line: &'static str,
    pub(super) container: ContainerVersion,
    /// What a webapp cannot replace: the defaults of `WebAppContext`.
    pub(super) system_classes: &'static [&'static str],
    /// What a webapp cannot see.
    pub(super) server_classes: &'static [&'static str],
}

/// The first is the one that is emulated when no installation tells its version.
pub(super) const VERSIONS: &[Version] = &[V9_4];

const V9_4: Version = Version {
    line: "9.4",
    container: ContainerVersion {
        namespace: Namespace::Javax,
        webapp_loader_class: "org.eclipse.jetty.webapp.WebAppClassLoader",
        enforces_sealing: true,
        scans_class_path: false,
        startup: StartupRules::SPECIFICATION,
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
};
