//! The methods that a container calls, as tables. `@` stands for the servlet package of the namespace.

use deployment::Call;

use crate::Namespace;

/// Methods with one descriptor, and the interface through which they are called, if any.
pub(super) struct Methods {
    pub(super) interface: Option<&'static str>,
    pub(super) names: &'static [&'static str],
    descriptor: &'static str,
}

const fn through(interface: &'static str, names: &'static [&'static str], descriptor: &'static str) -> Methods {
    Methods { interface: Some(interface), names, descriptor }
}

const fn inherited(names: &'static [&'static str], descriptor: &'static str) -> Methods {
    Methods { interface: None, names, descriptor }
}

impl Methods {
    pub(super) fn calls(&self, namespace: Namespace) -> Vec<Call> {
        let descriptor = self.descriptor.replace('@', &format!("L{namespace}/servlet/"));
        let call = |name: &&str| {
            let call = Call::new(name, Some(&descriptor));
            self.interface.map_or(call, |interface| call.through(namespace.class(interface)))
        };
        self.names.iter().map(call).collect()
    }
}

pub(super) const SERVLET: &str = "servlet/Servlet";
pub(super) const FILTER: &str = "servlet/Filter";
const HTTP: &str = "(@http/HttpServletRequest;@http/HttpServletResponse;)V";

// In each chain, the API's own version of one method calls the next methods.
pub(super) const SERVLET_INIT: &[Methods] =
    &[through(SERVLET, &["init"], "(@ServletConfig;)V"), inherited(&["init"], "()V")];
pub(super) const SERVLET_SERVICE: &[Methods] = &[
    through(SERVLET, &["service"], "(@ServletRequest;@ServletResponse;)V"),
    inherited(&["service"], HTTP),
    inherited(&["doGet", "doHead", "doPost", "doPut", "doPatch", "doDelete", "doOptions"], HTTP),
];
pub(super) const SERVLET_DESTROY: &[Methods] = &[through(SERVLET, &["destroy"], "()V")];

pub(super) const FILTER_INIT: &[Methods] =
    &[through(FILTER, &["init"], "(@FilterConfig;)V"), inherited(&["init"], "()V")];
pub(super) const FILTER_SERVICE: &[Methods] = &[
    through(FILTER, &["doFilter"], "(@ServletRequest;@ServletResponse;@FilterChain;)V"),
    inherited(&["doFilter"], "(@http/HttpServletRequest;@http/HttpServletResponse;@FilterChain;)V"),
];
pub(super) const FILTER_DESTROY: &[Methods] = &[through(FILTER, &["destroy"], "()V")];

pub(super) const INITIALIZER: &str = "servlet/ServletContainerInitializer";
pub(super) const ON_STARTUP: Methods = through(INITIALIZER, &["onStartup"], "(Ljava/util/Set;@ServletContext;)V");

const CONTEXT_LISTENER: &str = "servlet/ServletContextListener";
pub(super) const CONTEXT_INITIALIZED: Methods =
    through(CONTEXT_LISTENER, &["contextInitialized"], "(@ServletContextEvent;)V");
pub(super) const CONTEXT_DESTROYED: Methods =
    through(CONTEXT_LISTENER, &["contextDestroyed"], "(@ServletContextEvent;)V");

const ATTRIBUTE_METHODS: &[&str] = &["attributeAdded", "attributeReplaced", "attributeRemoved"];
const ON_ATTRIBUTE: Option<&str> = Some("an attribute changes");
const ON_SESSION: Option<&str> = Some("a request has a session");

/// The listeners of requests and sessions, with what must happen for them to be called.
pub(super) const EVENTS: &[(Methods, Option<&str>)] = &[
    (
        through(
            "servlet/ServletRequestListener",
            &["requestInitialized", "requestDestroyed"],
            "(@ServletRequestEvent;)V",
        ),
        None,
    ),
    (
        through(
            "servlet/http/HttpSessionListener",
            &["sessionCreated", "sessionDestroyed"],
            "(@http/HttpSessionEvent;)V",
        ),
        ON_SESSION,
    ),
    (
        through(
            "servlet/http/HttpSessionIdListener",
            &["sessionIdChanged"],
            "(@http/HttpSessionEvent;Ljava/lang/String;)V",
        ),
        ON_SESSION,
    ),
    (
        through("servlet/http/HttpSessionAttributeListener", ATTRIBUTE_METHODS, "(@http/HttpSessionBindingEvent;)V"),
        ON_ATTRIBUTE,
    ),
    (
        through("servlet/ServletContextAttributeListener", ATTRIBUTE_METHODS, "(@ServletContextAttributeEvent;)V"),
        ON_ATTRIBUTE,
    ),
    (
        through("servlet/ServletRequestAttributeListener", ATTRIBUTE_METHODS, "(@ServletRequestAttributeEvent;)V"),
        ON_ATTRIBUTE,
    ),
];

/// The interfaces that make a class a listener.
pub(super) fn listener_interfaces() -> impl Iterator<Item = &'static str> {
    std::iter::once(CONTEXT_LISTENER).chain(EVENTS.iter().filter_map(|(methods, _)| methods.interface))
}
