//! The components that server.xml and context descriptors name: listeners, valves, realms and their like.

use deployment::{Action, Call, Entry, OnFailure, Phase};
use loader::{LoaderId, Name};

use crate::conf::Conf;
use crate::element::Element;
use crate::server::Parents;

const LEAK_LISTENER: &str = "org.apache.catalina.core.JreMemoryLeakPreventionListener";
const LIFECYCLE: &[&str] = &["initInternal", "startInternal"];

/// An element whose `className` Tomcat instantiates.
struct Component {
    element: &'static str,
    role: &'static str,
    /// Below `org/apache/`.
    supertype: &'static str,
    at_startup: &'static [&'static str],
    on_request: &'static [&'static str],
}

const fn component(element: &'static str, role: &'static str, supertype: &'static str) -> Component {
    Component { element, role, supertype, at_startup: LIFECYCLE, on_request: &[] }
}

const COMPONENTS: &[Component] = &[
    Component {
        at_startup: &["lifecycleEvent"],
        ..component("Listener", "Tomcat listener", "catalina/LifecycleListener")
    },
    Component { on_request: &["invoke"], ..component("Valve", "valve", "catalina/Valve") },
    Component {
        on_request: &["authenticate", "getPassword", "getPrincipal"],
        ..component("Realm", "realm", "catalina/Realm")
    },
    Component {
        on_request: &["createSession", "findSession"],
        ..component("Manager", "session manager", "catalina/Manager")
    },
    Component { on_request: &["load", "save"], ..component("Store", "session store", "catalina/Store") },
    Component {
        on_request: &["matches"],
        ..component("CredentialHandler", "credential handler", "catalina/CredentialHandler")
    },
    component("Cluster", "cluster", "catalina/Cluster"),
    component("Connector", "connector", "catalina/connector/Connector"),
    component("Context", "context", "catalina/Context"),
    component("CookieProcessor", "cookie processor", "tomcat/util/http/CookieProcessor"),
    component("Engine", "engine", "catalina/Engine"),
    component("Executor", "executor", "catalina/Executor"),
    component("Host", "host", "catalina/Host"),
    component("JarResources", "resource set", "catalina/WebResourceSet"),
    component("JarScanFilter", "jar scan filter", "tomcat/JarScanFilter"),
    component("JarScanner", "jar scanner", "tomcat/JarScanner"),
    component("Loader", "webapp loader", "catalina/Loader"),
    component("PostResources", "resource set", "catalina/WebResourceSet"),
    component("PreResources", "resource set", "catalina/WebResourceSet"),
    component("Resources", "resource root", "catalina/WebResourceRoot"),
    component("Server", "server", "catalina/Server"),
    component("Service", "service", "catalina/Service"),
    component("SessionIdGenerator", "session id generator", "catalina/SessionIdGenerator"),
    component("UpgradeProtocol", "upgrade protocol", "coyote/UpgradeProtocol"),
];

/// The values of a connector's `protocol` that are no class names.
const PROTOCOL_ALIASES: [&str; 2] = ["HTTP/1.1", "AJP/1.3"];

/// Adds the entries of `element` and of those in it. `loader` is the one that the digester of its file asks.
pub(crate) fn collect(element: &Element, loader: LoaderId, parents: Parents, entries: &mut Vec<Entry>) {
    // Tomcat has no rules for what is in an element that it does not know.
    let Some(component) = COMPONENTS.iter().find(|component| component.element == element.name) else { return };
    let entry = |role: &str, class: &str, loader: LoaderId, action: Action| {
        let mut entry = Entry::new(role, Name::from_dotted(class), loader, action);
        entry.declared_at = element.place();
        entry
    };
    let calls = |names: &[&str]| Action::Use(names.iter().map(|name| Call::new(name, None)).collect());

    if element.name == "Connector" {
        let protocol = element.get("protocol").filter(|protocol| !PROTOCOL_ALIASES.contains(protocol));
        let is_secure = element.flag("SSLEnabled") == Some(true);
        let classes = [
            ("connector protocol", protocol, "org/apache/coyote/ProtocolHandler"),
            (
                "TLS implementation",
                element.get("sslImplementationName").filter(|_| is_secure),
                "org/apache/tomcat/util/net/SSLImplementation",
            ),
        ];
        for (role, class, supertype) in classes {
            let Some(class) = class else { continue };
            let mut start = entry(role, class, parents.container, calls(&["init", "start"]));
            start.must_extend = Some((Name::new(supertype), parents.container));
            // The webapps start all the same, and this port stays closed.
            start.on_failure = OnFailure::Logged;
            entries.push(start);
        }
    } else if let Some(class) = element.get("className") {
        let mut start = entry(component.role, class, loader, calls(component.at_startup));
        start.must_extend = Some((Name::new(&format!("org/apache/{}", component.supertype)), parents.container));
        if element.name == "Listener" && element.flag("optional") == Some(true) {
            start.on_failure = OnFailure::Ignored;
        }
        let mut request = start.clone();
        (request.phase, request.on_failure) = (Phase::Request, OnFailure::Logged);
        request.action = calls(component.on_request);
        entries.push(start);
        entries.extend((!component.on_request.is_empty()).then_some(request));
    }
    if let Some(class) = element.get("loaderClass").filter(|_| element.name == "Loader") {
        entries.push(entry("webapp class loader", class, parents.container, Action::Initialise));
    }
    if element.get("className") == Some(LEAK_LISTENER) {
        let classes = element.get("classesToInitialize").unwrap_or_default().split([',', ' ', '\t', '\r', '\n']);
        for class in classes.filter(|class| !class.is_empty()) {
            let mut early = entry("class to initialise", class, parents.container, Action::Initialise);
            early.on_failure = OnFailure::Logged;
            entries.push(early);
        }
    }
    for child in &element.children {
        collect(child, loader, parents, entries);
    }
}

pub(crate) fn initialises_driver_manager(conf: &Conf) -> bool {
    let mut listeners = conf.server.children_named("Listener");
    listeners.any(|it| it.get("className") == Some(LEAK_LISTENER) && it.flag("driverManagerProtection") != Some(false))
}
