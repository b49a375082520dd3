//! Spring Boot when `main` starts it: the kind of application that it deduces, and the server that it embeds.

use deployment::{Action, Call, Recipe, Step};
use loader::Name;

use super::conditions::Outcome;
use super::creation::Request;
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
/// Boot 4 takes an application for reactive only with the jar that has this.
const REACTIVE_MODULE: &str = "org/springframework/boot/webflux/autoconfigure/WebFluxAutoConfiguration";
const SERVLET_DISPATCHERS: [&str; 2] =
    ["org/springframework/web/servlet/DispatcherServlet", "org/glassfish/jersey/servlet/ServletContainer"];
const WEB_SERVER: &str = "org/springframework/boot/web/server/WebServer";
/// The context of a web application and the factory of its server, as Boot 4 and as Boot 2 and 3 name them.
const WEB_TYPES: [(WebKind, &str, &str); 4] = [
    (
        WebKind::Servlet,
        "org/springframework/boot/web/server/servlet/context/AnnotationConfigServletWebServerApplicationContext",
        "org/springframework/boot/web/server/servlet/ServletWebServerFactory",
    ),
    (
        WebKind::Servlet,
        "org/springframework/boot/web/servlet/context/AnnotationConfigServletWebServerApplicationContext",
        "org/springframework/boot/web/servlet/server/ServletWebServerFactory",
    ),
    (
        WebKind::Reactive,
        "org/springframework/boot/web/server/reactive/context/AnnotationConfigReactiveWebServerApplicationContext",
        "org/springframework/boot/web/server/reactive/ReactiveWebServerFactory",
    ),
    (
        WebKind::Reactive,
        "org/springframework/boot/web/reactive/context/AnnotationConfigReactiveWebServerApplicationContext",
        "org/springframework/boot/web/reactive/server/ReactiveWebServerFactory",
    ),
];
/// How the names of Boot's own factories start, and a class of the server that each starts.
const SERVERS: [(&str, &str); 4] = [
    ("Tomcat", "org/apache/catalina/startup/Tomcat"),
    ("Jetty", "org/eclipse/jetty/server/Server"),
    ("Undertow", "io/undertow/Undertow"),
    ("Netty", "reactor/netty/http/server/HttpServer"),
];

/// The server that one of Boot's own factories starts.
fn server_of(factory: Name) -> Option<Name> {
    let simple = factory.strip_prefix("org/springframework/boot/")?.rsplit('/').next()?;
    let is_it = |(start, _): &&(&str, &str)| simple.starts_with(start) && simple.ends_with("WebServerFactory");
    SERVERS.iter().find(is_it).map(|(_, server)| Name::new(server))
}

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
        self.is_web_kind_chosen = is_set_by_code || !named.is_empty() || self.environment.get(KIND_PROPERTY).is_some();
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
        let can_be_reactive = !self.is_modular() || self.scanner.classes.exists(Name::new(REACTIVE_MODULE));
        if self.lacks_web_contexts() {
            WebKind::NotWeb
        } else if can_be_reactive && loads(REACTIVE_DISPATCHER) && !SERVLET_DISPATCHERS.into_iter().any(loads) {
            WebKind::Reactive
        } else if loads(&self.scanner.api("servlet/Servlet")) && loads(WEB_CONTEXT) {
            WebKind::Servlet
        } else {
            WebKind::NotWeb
        }
    }

    /// Boot 4 has them in a jar of their own, and without that makes a plain context.
    fn lacks_web_contexts(&self) -> bool {
        self.is_modular() && !WEB_TYPES.iter().any(|(_, context, _)| self.scanner.classes.exists(Name::new(context)))
    }

    /// The classes of a web application's context and of its server's factory.
    fn web_types(&self) -> Option<(Name, Name)> {
        let types = WEB_TYPES.into_iter().filter(|(kind, ..)| *kind == self.web_kind);
        let mut types = types.map(|(_, context, factory)| (Name::new(context), Name::new(factory)));
        types.find(|&(context, _)| self.scanner.classes.exists(context))
    }

    /// Makes the context of a web application. That of a servlet application has the rules that a WAR's has.
    pub(super) fn open_web_context(&mut self, main: &Subject, when: &When) {
        if let Some((class, _)) = self.web_types() {
            let subject = Subject { role: "Spring context".to_owned(), class, place: main.place.clone() };
            self.scanner.add(&subject, Action::Load, when);
            self.scanner.start_frameworks(&Starter::new(&subject, when));
        }
    }

    /// Asks the factory bean for its server, and starts that.
    pub(super) fn start_embedded_server(&mut self, main: &Subject, when: &When) {
        let Some((_, factory_type)) = self.web_types() else { return };
        let factories = self.beans_of_type(factory_type);
        if factories.is_empty() {
            let may_be_off = self.environment.is_open && !self.is_web_kind_chosen;
            let condition = may_be_off.then(|| format!("the files that Boot also reads do not set {KIND_PROPERTY}"));
            return self.report_missing_server(factory_type, main, &when.clone().only_if_any(&condition));
        }
        for factory in factories {
            let bean = self.registry.get(factory.bean);
            let place = bean.place.clone();
            let request = Request { by: factory.bean, when: bean.when.clone(), depth: 0 };
            let Some(class) = self.type_of(factory.bean, 0) else { continue };
            let (object, server) = (self.create(factory.bean, &request), Some(self.scanner.new_object_key()));
            let make = Step::Call { call: Call::new("getWebServer", None), arguments: Vec::new(), gives: server };
            let subject = Subject { role: ROLE.to_owned(), class, place: place.clone() };
            self.scanner.add(&subject, Action::Manage(Recipe { object, steps: vec![make] }), &request.when);

            let subject = |class| Subject { role: "embedded server".to_owned(), class, place: place.clone() };
            let start = Recipe { object: server, steps: vec![Step::call(Call::new("start", Some("()V")))] };
            self.scanner.add(&subject(Name::new(WEB_SERVER)), Action::Manage(start), &request.when);
            if let Some(server) = self.scanner.classes.lineage(class).into_iter().find_map(server_of) {
                self.scanner.start_frameworks(&Starter::new(&subject(server), &request.when));
            }
        }
    }

    /// Code that is not followed may register a factory, so this is reported only if no class could be one, or if
    /// auto-configuration is off by mistake.
    fn report_missing_server(&mut self, factory_type: Name, main: &Subject, when: &When) {
        let (mut has_usable_factory, mut lacking) = (false, None);
        for factory in self.scanner.catalogue.subtypes(factory_type) {
            let is_concrete = self.scanner.classes.get(factory).is_some_and(|class| class.is_concrete());
            if is_concrete && server_of(factory).is_none_or(|server| self.scanner.classes.exists(server)) {
                let missing =
                    server_of(factory).and_then(|_| self.missing_class_behind(factory, &mut Default::default()));
                has_usable_factory |= missing.is_none();
                lacking = lacking.or(missing);
            }
        }
        let classes = &self.scanner.classes;
        // The JVM passes over an annotation whose class is missing, so nothing is configured.
        let annotations = classes.get(main.class).map(|class| class.annotations.to_vec()).unwrap_or_default();
        let ignored = annotations.into_iter().find(|&it| it.starts_with(AUTO_CONFIGURATION) && !classes.exists(it));
        if ignored.is_none() && has_usable_factory {
            return;
        }
        let exception = "org.springframework.context.ApplicationContextException";
        let message = "Unable to start web server".to_owned();
        let mut problem = thrown(when.problem_kind(), exception, message, main.place.clone());
        let lacking = lacking.and_then(|class| classes.lineage(class).into_iter().find(|&it| !classes.exists(it)));
        problem.missing = ignored.or(lacking);
        if let Some(missing) = problem.missing {
            problem.summary = format!("Spring Boot configures no server, since {} is missing", missing.dotted());
        } else {
            let kind = if self.web_kind == WebKind::Reactive { "reactive" } else { "servlet" };
            problem.summary = format!("Spring Boot starts a {kind} application, and no jar has a server for it");
            problem.details.push(format!("Add Boot's starter for a server, or set {KIND_PROPERTY} to none."));
        }
        self.scanner.keep_at(problem, when);
    }
}
