//! The life of listeners, filters and servlets.

use deployment::{Action, Call, Entry, OnFailure, Phase, ProblemKind};
use loader::{MemberUse, Name, name};

use super::calls::{self, Methods};
use crate::Reflection;
use crate::descriptor::{Component, Descriptor, names_in};
use crate::frameworks::Starter;
use crate::scanner::{ILLEGAL_ARGUMENT, Scanner, Subject, When, thrown};

/// Classes whose names start so are taken from the container's loader.
const CONTAINER_PREFIX: &str = "org/apache/catalina";
const CONTAINER_SERVLET: &str = "org/apache/catalina/ContainerServlet";
/// Only a privileged application may use these and their subclasses.
const RESTRICTED: [&str; 5] = [
    "org/apache/catalina/ssi/SSIServlet",
    "org/apache/catalina/ssi/SSIFilter",
    "org/apache/catalina/servlets/CGIServlet",
    "org/apache/catalina/manager/JMXProxyServlet",
    "org/apache/catalina/manager/StatusManagerServlet",
];

/// An object that the container creates, and the type to which it casts it.
pub(super) struct Managed {
    pub(super) subject: Subject,
    pub(super) cast: Name,
}

impl Scanner<'_> {
    /// Whether the container takes the class from its own jars.
    pub(super) fn is_containers(&self, class: Name) -> bool {
        class.starts_with(CONTAINER_PREFIX) || self.classes.get(class).is_some_and(|it| self.classes.is_provided(&it))
    }

    /// Gives the entry for the calls. The container's own code is never followed, and gets none.
    pub(super) fn call(&mut self, object: &Managed, calls: Vec<Call>, when: &When) -> Option<&mut Entry> {
        if self.is_containers(object.subject.class) {
            return None;
        }
        let cast = (object.cast, self.app.container_loader);
        let entry = self.add(&object.subject, Action::Use(calls), when);
        entry.must_extend = Some(cast);
        Some(entry)
    }

    /// What the instance manager does: construction, the search for annotations, and `@PostConstruct`.
    pub(super) fn create(&mut self, object: &Managed, descriptor: &Descriptor, when: &When) {
        let Managed { subject, .. } = object;
        self.check_privilege(subject, when);
        if self.is_containers(subject.class) {
            let loader =
                if subject.class.starts_with(CONTAINER_PREFIX) { self.app.container_loader } else { self.app.loader };
            self.add(subject, Action::Load, when).loaders = vec![loader];
            return;
        }
        self.call(object, Vec::new(), when);
        let reflects = match self.app.rules.reflection {
            Reflection::ForAnnotations => !descriptor.metadata_complete,
            Reflection::AlwaysOnCreation => true,
            Reflection::Never => false,
        };
        if !reflects || !subject.class.is_empty() && !self.classes.loads(subject.class) {
            return;
        }
        self.add(subject, Action::Introspect, when);
        let callbacks = |annotation: &str, declared: &[(Name, String)]| {
            let annotated = (!descriptor.metadata_complete).then(|| self.annotated_calls(subject.class, annotation));
            let declared = declared.iter().filter(|(owner, _)| self.classes.is_subtype(subject.class, *owner));
            annotated
                .into_iter()
                .flatten()
                .chain(declared.map(|(_, method)| Call::new(method, Some("()V"))))
                .collect::<Vec<_>>()
        };
        let mut created = callbacks("annotation/Resource", &[]);
        created.extend(callbacks("annotation/PostConstruct", &descriptor.post_construct));
        let destroyed = callbacks("annotation/PreDestroy", &descriptor.pre_destroy);
        for (calls, when) in [(created, when), (destroyed, &when.later(Phase::Shutdown))] {
            if !calls.is_empty() {
                self.call(object, calls, when);
            }
        }
    }

    /// The methods that have an annotation.
    pub(super) fn annotated_calls(&self, class: Name, annotation: &str) -> Vec<Call> {
        let annotation = self.api(annotation);
        let methods = self.classes.annotated_methods(class).into_iter().filter(|method| method.has(annotation));
        methods.map(|method| method.call()).collect()
    }

    fn check_privilege(&mut self, subject: &Subject, when: &When) {
        if self.app.privileged {
            return;
        }
        let lineage = self.classes.lineage(subject.class);
        let (class, detail) = if lineage.iter().any(|name| &**name == CONTAINER_SERVLET) {
            (subject.class, " (implements ContainerServlet interface)")
        } else if let Some(&restricted) = lineage.iter().find(|name| RESTRICTED.contains(&name.as_str())) {
            (restricted, "")
        } else {
            return;
        };
        let message = format!(
            "Access to class [class {}] is forbidden. It is a restricted class{detail}. \
             A web application must be configured as privileged to be able to load it",
            class.dotted()
        );
        self.keep(thrown(when.problem_kind(), "java.lang.SecurityException", message, subject.place.clone()));
    }

    /// The calls of a chain, up to a method that the class overrides without calling the API's version.
    pub(super) fn chain(&self, class: Name, chain: &[Methods]) -> Vec<Call> {
        let superclasses = self.classes.own_superclasses(class);
        let mut calls = Vec::new();
        for methods in chain {
            let link = methods.calls(self.app.namespace);
            let is_it = |name: Name, descriptor: Name| name == link[0].name && Some(descriptor) == link[0].descriptor;
            let mut overriders =
                superclasses.iter().filter(|it| it.methods.iter().any(|m| is_it(m.name, m.descriptor)));
            let passes_on = overriders.all(|class| {
                let mut used = class.references.members.iter();
                used.any(|(usage, member)| *usage == MemberUse::InvokeSpecial && is_it(member.name, member.descriptor))
            });
            calls.extend(link);
            if !passes_on {
                break;
            }
        }
        calls
    }

    fn is_listener(&self, class: Name) -> bool {
        let lineage = self.classes.lineage(class);
        calls::listener_interfaces().any(|interface| lineage.contains(&self.api(interface)))
    }

    /// The JSP engine adds the listeners of tag libraries through `ServletContext.addListener`.
    pub(super) fn create_library_listeners(&mut self, listeners: &[Subject], descriptor: &Descriptor) {
        for subject in listeners {
            self.create(&listener(subject.clone()), descriptor, &When::STARTUP);
            if self.classes.loads(subject.class) && !self.is_listener(subject.class) {
                let class = subject.class.dotted();
                let message = format!("The type specified [{class}] is not one of the expected listener types");
                self.keep(thrown(ProblemKind::Fatal, ILLEGAL_ARGUMENT, message, subject.place.clone()));
            }
        }
    }

    pub(super) fn start_listeners(&mut self, of_libraries: &[Subject], descriptor: &Descriptor) {
        let declared: Vec<_> = descriptor.listeners.iter().filter_map(|it| it.subject("listener")).collect();
        for subject in &declared {
            self.create(&listener(subject.clone()), descriptor, &When::STARTUP);
        }
        let listeners: Vec<_> = declared.iter().chain(of_libraries).filter(|it| self.is_listener(it.class)).collect();
        for &subject in &listeners {
            self.notify(&listener(subject.clone()));
            self.start_frameworks(&Starter::new(subject, &When::STARTUP));
        }
        for &subject in listeners.iter().rev() {
            self.notify_of_shutdown(&listener(subject.clone()));
        }
    }

    /// The calls on a listener, but for the last. A listener whose class is not known yet gets all of them.
    pub(super) fn notify(&mut self, listener: &Managed) {
        self.call_if_implemented(listener, &calls::CONTEXT_INITIALIZED, &When::STARTUP);
        for (methods, condition) in calls::EVENTS {
            self.call_if_implemented(
                listener,
                methods,
                &condition.map_or(When::REQUEST, |it| When::REQUEST.only_if(it)),
            );
        }
    }

    pub(super) fn notify_of_shutdown(&mut self, listener: &Managed) {
        self.call_if_implemented(listener, &calls::CONTEXT_DESTROYED, &When::STARTUP.later(Phase::Shutdown));
    }

    fn call_if_implemented(&mut self, object: &Managed, methods: &Methods, when: &When) {
        let class = object.subject.class;
        if class.is_empty() || methods.interface.is_some_and(|it| self.classes.is_subtype(class, self.api(it))) {
            self.call(object, methods.calls(self.app.namespace), when);
        }
    }

    pub(super) fn start_filter(&mut self, filter: &Component, is_mapped: bool, descriptor: &Descriptor) {
        let Some(subject) = filter.subject("filter") else { return };
        let serves = if is_mapped { When::REQUEST } else { When::REQUEST.only_if("code maps the filter") };
        self.run_filter(subject, Some(filter), descriptor, &serves);
    }

    pub(super) fn run_filter(
        &mut self,
        subject: Subject,
        declared: Option<&Component>,
        descriptor: &Descriptor,
        serves: &When,
    ) {
        let object = Managed { subject, cast: self.api(calls::FILTER) };
        let chains = [calls::FILTER_INIT, calls::FILTER_SERVICE, calls::FILTER_DESTROY];
        self.live(&object, declared, descriptor, chains, [&When::STARTUP, serves]);
    }

    pub(super) fn start_servlets(&mut self, mut servlets: Vec<&Component>, descriptor: &Descriptor) {
        let order = |servlet: &Component| servlet.load_on_startup.filter(|&order| order >= 0);
        servlets.sort_by_key(|servlet| (order(servlet).is_none(), order(servlet)));
        let mapped = names_in(&descriptor.servlet_mappings);
        for servlet in servlets {
            let Some(subject) = servlet.subject("servlet") else { continue };
            let is_mapped = mapped.contains(&servlet.name);
            let serves = match (is_mapped, servlet.enabled) {
                (_, Some(false)) => When::REQUEST.only_if("a request reaches the disabled servlet"),
                (false, _) => When::REQUEST.only_if("code maps the servlet, or dispatches to it by name"),
                (true, _) => When::REQUEST,
            };
            let starts = match order(servlet) {
                Some(_) if self.app.fails_if_servlet_fails => When::STARTUP,
                Some(_) => When::STARTUP.failing(OnFailure::Logged),
                None => serves.clone(),
            };
            self.run_servlet(subject, Some(servlet), descriptor, [&starts, &serves]);
        }
    }

    pub(super) fn run_servlet(
        &mut self,
        subject: Subject,
        declared: Option<&Component>,
        descriptor: &Descriptor,
        times: [&When; 2],
    ) {
        let object = Managed { subject, cast: self.api(calls::SERVLET) };
        let chains = [calls::SERVLET_INIT, calls::SERVLET_SERVICE, calls::SERVLET_DESTROY];
        self.live(&object, declared, descriptor, chains, times);
    }

    fn init_parameters(&self, declared: &Component) -> Vec<deployment::Parameters> {
        let values = || declared.parameters.iter().map(|(name, value)| (name.clone(), self.expand(value))).collect();
        let getter = |owner| (self.api(&format!("servlet/{owner}")), Name::new("getInitParameter"));
        let owners = ["ServletConfig", "FilterConfig", "GenericServlet", "GenericFilter"];
        owners
            .map(|owner| deployment::Parameters {
                getter: getter(owner),
                values: values(),
                complete: false,
                constants: Vec::new(),
            })
            .into()
    }

    fn live(
        &mut self,
        object: &Managed,
        declared: Option<&Component>,
        descriptor: &Descriptor,
        [init, service, destroy]: [&[Methods]; 3],
        [starts, serves]: [&When; 2],
    ) {
        let class = object.subject.class;
        self.create(object, descriptor, starts);
        // What fails to load, or is of the wrong type, has failed once already.
        let is_usable = self.classes.loads(class) && self.classes.is_subtype(class, object.cast);
        if !is_usable && !class.is_empty() {
            return;
        }
        let parameters = declared.map(|declared| self.init_parameters(declared)).unwrap_or_default();
        if let Some(entry) = self.call(object, self.chain(class, init), starts) {
            entry.parameters = parameters;
        }
        if let Some(declared) = declared {
            self.start_frameworks(&Starter { declared: Some(declared), ..Starter::new(&object.subject, starts) });
        }
        self.call(object, self.chain(class, service), serves);
        self.call(object, self.chain(class, destroy), &starts.later(Phase::Shutdown));
    }
}

/// A declared listener is never cast: one that implements no listener interface is created and not called.
pub(super) fn listener(subject: Subject) -> Managed {
    Managed { subject, cast: name!("java/lang/Object") }
}
