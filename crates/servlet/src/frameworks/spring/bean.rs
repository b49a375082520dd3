//! What Spring does with each bean.

use classfile::MethodDescriptor;
use deployment::{Action, Call, Phase, Place};
use loader::{Member, Name};
use rustc_hash::FxHashMap;

use super::Context;
use super::annotated::spring_name;
use crate::classes::{Class, setter};
use crate::frameworks::Starter;
use crate::scanner::{Subject, When, class_named};

pub(super) const ROLE: &str = "Spring bean";
const MAX_PARENTS: usize = 64;

/// When Spring calls a method of a bean.
#[derive(Clone, Copy)]
enum Moment {
    Creation,
    Request,
    Shutdown,
    OnlyIf(&'static str),
}

/// Methods that are called for their annotation, by its name without the package.
const ANNOTATED: [(&str, Moment); 10] = [
    ("Autowired", Moment::Creation),
    ("Inject", Moment::Creation),
    ("Resource", Moment::Creation),
    ("PostConstruct", Moment::Creation),
    ("PreDestroy", Moment::Shutdown),
    ("RequestMapping", Moment::Request),
    ("ModelAttribute", Moment::Request),
    ("ExceptionHandler", Moment::OnlyIf("a handler throws")),
    ("EventListener", Moment::OnlyIf("the event is published")),
    ("Scheduled", Moment::OnlyIf("scheduling is enabled")),
];

/// Methods that are called for the interface, below `org/springframework`, that declares them.
const CALLBACKS: [(&str, &str, Moment); 12] = [
    ("beans/factory/config/BeanFactoryPostProcessor", "postProcessBeanFactory", Moment::Creation),
    ("context/ApplicationContextAware", "setApplicationContext", Moment::Creation),
    ("web/context/ServletContextAware", "setServletContext", Moment::Creation),
    ("beans/factory/InitializingBean", "afterPropertiesSet", Moment::Creation),
    ("boot/ApplicationRunner", "run", Moment::Creation),
    ("boot/CommandLineRunner", "run", Moment::Creation),
    ("beans/factory/FactoryBean", "getObject", Moment::OnlyIf("something asks for the bean")),
    ("context/ApplicationListener", "onApplicationEvent", Moment::OnlyIf("the event is published")),
    ("web/servlet/mvc/Controller", "handleRequest", Moment::Request),
    ("web/HttpRequestHandler", "handleRequest", Moment::Request),
    ("web/servlet/HandlerInterceptor", "preHandle", Moment::Request),
    ("beans/factory/DisposableBean", "destroy", Moment::Shutdown),
];

/// The one data source that loads its driver as soon as it has its name. Pools wait for the first connection.
const EAGER_DATA_SOURCE: &str = "org/springframework/jdbc/datasource/DriverManagerDataSource";

#[derive(Clone)]
pub(super) struct Property {
    pub(super) name: String,
    pub(super) value: Option<String>,
    pub(super) place: Place,
}

/// A bean definition.
#[derive(Clone)]
pub(super) struct Bean {
    pub(super) id: Option<String>,
    pub(super) class: Option<Name>,
    pub(super) parent: Option<String>,
    pub(super) is_abstract: bool,
    pub(super) factory_bean: Option<String>,
    pub(super) factory_method: Option<String>,
    pub(super) arguments: usize,
    pub(super) properties: Vec<Property>,
    pub(super) init_method: Option<String>,
    pub(super) destroy_method: Option<String>,
    pub(super) place: Option<Place>,
    pub(super) when: When,
}

impl Bean {
    pub(super) fn new(class: Option<Name>, place: Option<Place>, when: When) -> Self {
        Self {
            id: None,
            class,
            parent: None,
            is_abstract: false,
            factory_bean: None,
            factory_method: None,
            arguments: 0,
            properties: Vec::new(),
            init_method: None,
            destroy_method: None,
            place,
            when,
        }
    }

    fn inherit(&mut self, parent: &Self) {
        self.class = self.class.or(parent.class);
        self.parent = parent.parent.clone();
        self.arguments = self.arguments.max(parent.arguments);
        let inherited = parent.properties.iter().filter(|it| self.properties.iter().all(|own| own.name != it.name));
        self.properties.extend(inherited.cloned().collect::<Vec<_>>());
        for (own, inherited) in [
            (&mut self.factory_bean, &parent.factory_bean),
            (&mut self.factory_method, &parent.factory_method),
            (&mut self.init_method, &parent.init_method),
            (&mut self.destroy_method, &parent.destroy_method),
        ] {
            *own = own.take().or(inherited.clone());
        }
    }
}

/// For a bean that is lazy, or of a narrower scope than the context.
pub(super) fn on_demand(when: &When) -> When {
    when.only_if("something asks for the bean")
}

/// A bean that Spring constructs itself.
struct Instance<'b> {
    bean: &'b Bean,
    subject: Subject,
    constructor: Option<Call>,
    when: When,
}

impl Context<'_, '_> {
    /// All beans are created before any is initialised, which stands in for the order of their dependencies.
    pub(super) fn list_beans(&mut self) {
        let beans = self.effective_beans();
        let instances: Vec<_> = beans.iter().filter_map(|bean| self.create(bean, &beans)).collect();
        for instance in &instances {
            self.initialise(instance);
        }
    }

    /// Without templates and overridden definitions, and with what each inherits.
    fn effective_beans(&self) -> Vec<Bean> {
        let last_of: FxHashMap<_, _> = self.beans.iter().filter_map(|bean| Some((bean.id.as_ref()?, bean))).collect();
        let mut beans = Vec::new();
        for definition in self.beans.iter().filter(|bean| !bean.is_abstract) {
            let mut bean = definition.clone();
            match definition.id.as_ref().map(|id| last_of[id]).filter(|&last| !std::ptr::eq(last, definition)) {
                Some(last) if last.when.is_sure() => continue,
                Some(_) => bean.when = bean.when.only_if("no later definition overrides the bean"),
                None => {}
            }
            for _ in 0..MAX_PARENTS {
                let Some(parent) = bean.parent.as_ref().and_then(|id| last_of.get(id)) else { break };
                bean.inherit(parent);
            }
            beans.push(bean);
        }
        beans
    }

    fn create<'b>(&mut self, bean: &'b Bean, all: &[Bean]) -> Option<Instance<'b>> {
        let subject = |class| Subject { role: ROLE.to_owned(), class, place: bean.place.clone() };
        if let Some(method) = &bean.factory_method {
            let factory = bean.factory_bean.as_ref().map(|id| all.iter().find(|it| it.id.as_ref() == Some(id)));
            let class = factory.map_or(bean.class, |it| it.filter(|it| it.factory_method.is_none())?.class)?;
            let calls = self.overloads(class, method, bean.arguments);
            let when =
                if calls.len() > 1 { bean.when.only_if("Spring chooses this overload") } else { bean.when.clone() };
            let action = match factory {
                Some(_) => Action::Use(self.scanner.injecting_constructor(class).into_iter().chain(calls).collect()),
                None => Action::CallStatic(calls),
            };
            self.scanner.add(&subject(class), action, &when);
            return None;
        }

        let subject = subject(bean.class?);
        let classes = &self.scanner.classes;
        let Some(class) = classes.get(subject.class).filter(|it| it.is_concrete() && classes.loads(subject.class))
        else {
            self.scanner.add(&subject, Action::Load, &bean.when);
            return None;
        };
        if self.reads_annotations {
            self.scanner.add(&subject, Action::Introspect, &bean.when);
        }
        let constructors = self.constructors(&class, bean.arguments);
        let mut when = bean.when.clone();
        if constructors.len() != 1 {
            self.scanner.add(&subject, Action::Initialise, &when);
            when = when.only_if("Spring chooses this constructor");
        }
        let constructor = constructors.first().copied().or_else(|| self.scanner.injecting_constructor(class.name));
        let constructor = constructor.filter(|call| call.descriptor.is_some_and(|it| &*it != "()V"));
        let instance = Instance { bean, subject, constructor, when };
        let setters =
            bean.properties.iter().flat_map(|it| self.overloads(class.name, &setter(&it.name), 1).first().copied());
        self.call(&instance, setters.collect(), &instance.when);
        for property in &bean.properties {
            self.load_named_class(property, &instance);
        }
        Some(instance)
    }

    fn call(&mut self, instance: &Instance<'_>, calls: Vec<Call>, when: &When) {
        let calls = instance.constructor.into_iter().chain(calls).collect();
        self.scanner.add(&instance.subject, Action::Use(calls), when);
    }

    /// The constructors between which Spring chooses.
    fn constructors(&self, class: &Class, arguments: usize) -> Vec<Call> {
        if arguments > 0 {
            return class.constructors().filter(|it| arity(it) == Some(arguments)).map(call).collect();
        }
        let injects = |name: &Name| name.ends_with("/Autowired") || name.ends_with("/inject/Inject");
        let mut methods = self.scanner.classes.annotated_methods(class.name);
        methods.retain(|it| &*it.member.name == "<init>" && it.annotations.iter().any(|it| injects(&it.class)));
        if !methods.is_empty() {
            return methods.iter().map(|method| method.call()).collect();
        }
        let plain = class.constructors().find(|constructor| arity(constructor) == Some(0));
        plain.map_or_else(|| class.constructors().map(call).collect(), |plain| vec![call(plain)])
    }

    fn overloads(&self, class: Name, name: &str, arguments: usize) -> Vec<Call> {
        let mut calls = Vec::new();
        for class in self.scanner.classes.own_superclasses(class) {
            for method in class.methods.iter().filter(|it| &*it.name == name && arity(it) == Some(arguments)) {
                if !method.access.is_synthetic() && !calls.contains(&call(method)) {
                    calls.push(call(method));
                }
            }
        }
        calls
    }

    /// A property whose value is the name of a class.
    fn load_named_class(&mut self, property: &Property, instance: &Instance<'_>) {
        let Some(class) = property.value.as_deref().and_then(class_named) else { return };
        let Instance { subject: owner, bean: Bean { when, .. }, .. } = instance;
        let setters = self.overloads(owner.class, &setter(&property.name), 1);
        let subject = |role| Subject::new(role, class, property.place.clone());
        if ["driverClassName", "driverClass"].contains(&property.name.as_str()) {
            let is_eager = self.scanner.classes.is_subtype(owner.class, Name::new(EAGER_DATA_SOURCE));
            let when = if is_eager { when.clone() } else { when.only_if("the data source opens a connection") };
            self.scanner.add(&subject("JDBC driver"), Action::Initialise, &when);
        } else if let [Call { descriptor: Some(descriptor), .. }] = setters[..]
            && descriptor.starts_with("(Ljava/lang/Class;)")
            && class.contains('/')
        {
            // Spring also tries the last dot as the mark of a nested class.
            let nested = class.rsplit_once('/').map(|(outer, inner)| Name::new(&format!("{outer}${inner}")));
            if !nested.is_some_and(|nested| self.scanner.classes.exists(nested)) {
                self.scanner.add(&subject("Spring bean property"), Action::Load, when);
            }
        }
    }

    fn initialise(&mut self, instance: &Instance<'_>) {
        let (class, bean) = (instance.subject.class, instance.bean);
        let mut calls = Vec::new();
        let methods = if self.reads_annotations || self.serves_requests {
            self.scanner.classes.annotated_methods(class)
        } else {
            Vec::new()
        };
        let mut factories = Vec::new();
        for method in methods.iter().filter(|method| &*method.member.name != "<init>") {
            let annotations = self.scanner.classes.with_meta(&method.annotations);
            if annotations.iter().any(|annotation| spring_name(annotation) == "Bean") {
                factories.extend(self.conditions(&annotations, &instance.when).map(|when| (method, when)));
                continue;
            }
            let is_present = |name: &str| annotations.iter().any(|it| it.class.rsplit('/').next() == Some(name));
            let moment = ANNOTATED.iter().find(|(name, _)| is_present(name)).map(|&(_, moment)| moment);
            let moment = moment.filter(|moment| self.reads_annotations || matches!(moment, Moment::Request));
            calls.extend(moment.map(|moment| (method.call(), moment)));
        }
        let lineage = self.scanner.classes.lineage(class);
        for (interface, method, moment) in CALLBACKS {
            if lineage.iter().any(|name| name.strip_prefix("org/springframework/") == Some(interface)) {
                calls.push((Call::new(method, None), moment));
            }
        }
        for (method, moment) in [(&bean.init_method, Moment::Creation), (&bean.destroy_method, Moment::Shutdown)] {
            let overloads = method.iter().flat_map(|method| self.overloads(class, method, 0));
            calls.extend(overloads.map(|call| (call, moment)));
        }

        for (call, moment) in calls {
            let when = match moment {
                Moment::Creation => instance.when.clone(),
                Moment::Request if self.serves_requests => instance.when.later(Phase::Request),
                Moment::Request => instance.when.later(Phase::Request).only_if("a dispatcher maps the controller"),
                Moment::Shutdown => instance.when.later(Phase::Shutdown),
                Moment::OnlyIf(words) => instance.when.later(Phase::Request).only_if(words),
            };
            self.call(instance, vec![call], &when);
        }
        for (method, when) in factories.into_iter().filter(|_| self.reads_annotations).collect::<Vec<_>>() {
            if method.member.access.is_static() {
                self.scanner.add(&instance.subject, Action::CallStatic(vec![method.call()]), &when);
            } else {
                self.call(instance, vec![method.call()], &when);
            }
        }
        self.scanner.start_frameworks(&Starter::new(&instance.subject, &instance.when));
    }
}

fn call(method: &Member) -> Call {
    Call::new(&method.name, Some(&method.descriptor))
}

fn arity(method: &Member) -> Option<usize> {
    MethodDescriptor::parse(&method.descriptor).ok().map(|descriptor| descriptor.parameters().count())
}
