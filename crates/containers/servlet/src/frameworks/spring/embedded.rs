//! Spring Boot when `main` starts it: the kind of application that it deduces, and the server that it embeds.

use deployment::{Action, Call, Recipe, Step};
use loader::Name;

use super::conditions::Outcome;
use super::creation::Request;
use super::knowledge::KNOWLEDGE;
use super::{Context, ROLE};
use crate::classes::Class;
use crate::frameworks::Starter;
use crate::scanner::{Subject, When, thrown};

const KIND_PROPERTY: &str = "spring.main.web-application-type";
const AUTO_CONFIGURATION: &str = "org/springframework/boot/autoconfigure/";
const KIND_ENUM: &str = "org/springframework/boot/WebApplicationType";
/// The methods by which code chooses the context's class.
const CONTEXT_SETTERS: [&str; 4] =
    ["setApplicationContextClass", "setApplicationContextFactory", "contextClass", "contextFactory"];
const WEB_CONTEXT: &str = "org/springframework/web/context/ConfigurableWebApplicationContext";
const REACTIVE_DISPATCHER: &str = "org/springframework/web/reactive/DispatcherHandler";
const SERVLET_DISPATCHERS: [&str; 2] =
    ["org/springframework/web/servlet/DispatcherServlet", "org/glassfish/jersey/servlet/ServletContainer"];
/// The context of a servlet application and the factory of its server, as Boot 4 and as Boot 2 and 3 name them.
const SERVLET_TYPES: [(&str, &str); 2] = [
    (
        "org/springframework/boot/web/server/servlet/context/AnnotationConfigServletWebServerApplicationContext",
        "org/springframework/boot/web/server/servlet/ServletWebServerFactory",
    ),
    (
        "org/springframework/boot/web/servlet/context/AnnotationConfigServletWebServerApplicationContext",
        "org/springframework/boot/web/servlet/server/ServletWebServerFactory",
    ),
];
/// Each of Boot's own factories by its name without the package, and a class of the server that it starts.
const SERVERS: [(&str, &str); 3] = [
    ("TomcatServletWebServerFactory", "org/apache/catalina/startup/Tomcat"),
    ("JettyServletWebServerFactory", "org/eclipse/jetty/server/Server"),
    ("UndertowServletWebServerFactory", "io/undertow/Undertow"),
];

/// Boot's `WebApplicationType`.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum WebKind {
    Servlet,
    Reactive,
    NotWeb,
    /// Code or an unknown setting chooses.
    Unknown,
}

impl WebKind {
    fn named(name: &str) -> Self {
        match name.trim().to_ascii_uppercase().as_str() {
            "SERVLET" => Self::Servlet,
            "REACTIVE" => Self::Reactive,
            "NONE" => Self::NotWeb,
            _ => Self::Unknown,
        }
    }

    /// `@ConditionalOnWebApplication`, with its `type` if it has one.
    pub(super) fn is_web(self, wanted: Option<&str>) -> Outcome {
        match (self, wanted.map_or(Self::Unknown, Self::named)) {
            (Self::Unknown, _) => Outcome::Unsure("Spring Boot runs this kind of web application".to_owned()),
            (kind, Self::Unknown) => Outcome::of(kind != Self::NotWeb),
            (kind, wanted) => Outcome::of(kind == wanted),
        }
    }
}

impl Context<'_, '_> {
    /// A property wins over what `code`, which calls Boot, has set, and that over the class path.
    pub(super) fn choose_web_kind(&mut self, code: &[Class]) {
        let members = || code.iter().flat_map(|class| class.references.members.iter()).map(|(_, member)| member);
        let mut named: Vec<_> = members().filter(|it| &*it.class == KIND_ENUM).map(|it| it.name).collect();
        named.dedup();
        let is_set_by_code = members().any(|member| CONTEXT_SETTERS.contains(&&*member.name))
            || code
                .iter()
                .any(|class| self.scanner.classes.details(class).strings.iter().any(|it| it.contains(KIND_PROPERTY)));
        self.web_kind = match named[..] {
            _ if is_set_by_code => WebKind::Unknown,
            _ if self.environment.get(KIND_PROPERTY).is_some() => {
                WebKind::named(&self.environment.value(KIND_PROPERTY).unwrap_or_default())
            }
            [] => self.deduced_web_kind(),
            [only] => WebKind::named(&only),
            _ => WebKind::Unknown,
        };
    }

    fn deduced_web_kind(&self) -> WebKind {
        let loads = |class: &str| self.scanner.classes.loads(Name::new(class));
        if loads(REACTIVE_DISPATCHER) && !SERVLET_DISPATCHERS.into_iter().any(loads) {
            WebKind::Reactive
        } else if loads(&self.scanner.api("servlet/Servlet")) && loads(WEB_CONTEXT) && !self.lacks_web_contexts() {
            WebKind::Servlet
        } else {
            WebKind::NotWeb
        }
    }

    /// Boot 4 has them in a jar of their own, and without that makes a plain context.
    fn lacks_web_contexts(&self) -> bool {
        let exists = |class: &str| self.scanner.classes.exists(Name::from_dotted(class));
        exists(&KNOWLEDGE.modular_boot) && !SERVLET_TYPES.iter().any(|(context, _)| exists(context))
    }

    /// The classes of a servlet application's context and of its server's factory.
    fn servlet_types(&self) -> Option<(Name, Name)> {
        let mut types = SERVLET_TYPES.into_iter().map(|(context, factory)| (Name::new(context), Name::new(factory)));
        let types = types.find(|&(context, _)| self.scanner.classes.exists(context));
        types.filter(|_| self.web_kind == WebKind::Servlet)
    }

    /// Makes the context of a servlet application, which has the rules that a WAR's has.
    pub(super) fn open_servlet_context(&mut self, main: &Subject, when: &When) {
        if let Some((class, _)) = self.servlet_types() {
            let subject = Subject { role: "Spring context".to_owned(), class, place: main.place.clone() };
            self.scanner.add(&subject, Action::Load, when);
            self.scanner.start_frameworks(&Starter::new(&subject, when));
        }
    }

    /// Asks the factory bean for its server.
    pub(super) fn start_embedded_server(&mut self, main: &Subject, when: &When) {
        let Some((_, factory_type)) = self.servlet_types() else { return };
        let factories = self.beans_of_type(factory_type);
        if factories.is_empty() {
            return self.report_missing_server(factory_type, main, when);
        }
        for factory in factories {
            let bean = self.registry.get(factory.bean);
            let place = bean.place.clone();
            let request = Request { by: factory.bean, when: bean.when.clone(), depth: 0 };
            let Some(class) = self.type_of(factory.bean, 0) else { continue };
            let recipe = Recipe {
                object: self.create(factory.bean, &request),
                steps: vec![Step::call(Call::new("getWebServer", None))],
            };
            let subject = Subject { role: ROLE.to_owned(), class, place: place.clone() };
            self.scanner.add(&subject, Action::Manage(recipe), &request.when);

            let lineage = self.scanner.classes.lineage(class);
            let server = SERVERS.iter().find(|(factory, _)| lineage.iter().any(|it| it.ends_with(factory)));
            if let Some((_, server)) = server {
                let subject = Subject { role: "embedded server".to_owned(), class: Name::new(server), place };
                self.scanner.start_frameworks(&Starter::new(&subject, &request.when));
            }
        }
    }

    /// Code that is not followed may register a factory, so this is reported only if no class could be one, or if
    /// auto-configuration is off by mistake.
    fn report_missing_server(&mut self, factory_type: Name, main: &Subject, when: &When) {
        let classes = &self.scanner.classes;
        let is_usable = |factory: &Name| match SERVERS.iter().find(|(known, _)| factory.ends_with(known)) {
            Some((_, server)) => classes.loads(Name::new(server)),
            None => classes.get(*factory).is_some_and(|class| class.is_concrete()),
        };
        // The JVM passes over an annotation whose class is missing, so nothing is configured.
        let annotations = classes.get(main.class).map(|class| class.annotations.to_vec()).unwrap_or_default();
        let ignored = annotations.into_iter().find(|&it| it.starts_with(AUTO_CONFIGURATION) && !classes.exists(it));
        if ignored.is_none() && self.scanner.catalogue.subtypes(factory_type).iter().any(is_usable) {
            return;
        }
        let exception = "org.springframework.context.ApplicationContextException";
        let message = "Unable to start web server".to_owned();
        let mut problem = thrown(when.problem_kind(), exception, message, main.place.clone());
        if let Some(annotation) = ignored {
            problem.summary = format!("Spring Boot configures no server, since {} is missing", annotation.dotted());
            problem.missing = Some(annotation);
        } else {
            problem.summary = "Spring Boot starts a servlet application, and no jar has a server for it".to_owned();
            problem.details.push(format!("Add Boot's starter for Tomcat or Jetty, or set {KIND_PROPERTY} to none."));
        }
        self.scanner.keep_at(problem, when);
    }
}
