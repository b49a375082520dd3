//! Creating beans as Spring does: each after those that it is given, with its injections and its life cycle.

use classfile::{FieldType, MethodDescriptor};
use deployment::{Action, Argument, Call, ObjectKey, Phase, Recipe, Step};
use loader::{Member, Name};
use rustc_hash::FxHashMap;

use super::definition::{Bean, BeanId, Given, LONGEST_CHAIN, Maker, arity, decapitalised};
use super::knowledge::{KNOWLEDGE, Time};
use super::wiring::{InjectionPoint, is_injection};
use super::{Context, ROLE, spring_name};
use crate::annotations::Annotation;
use crate::classes::{Class, setter};
use crate::frameworks::Starter;
use crate::scanner::{Subject, When, class_named};

/// Spring makes these before all other beans.
const POST_PROCESSORS: [&str; 2] = [
    "org/springframework/beans/factory/config/BeanFactoryPostProcessor",
    "org/springframework/beans/factory/config/BeanPostProcessor",
];
/// Events that every start publishes, by the end of their names.
const START_EVENTS: [&str; 4] = [
    "/ContextRefreshedEvent;)V",
    "/ApplicationReadyEvent;)V",
    "/ApplicationStartedEvent;)V",
    "/ContextStartedEvent;)V",
];
const VALIDATED: &str = "org/springframework/validation/annotation/Validated";
const PROPERTIES_VALIDATOR: &str = "org/springframework/boot/context/properties/ConfigurationPropertiesJsr303Validator";
/// A dependency further down is made later, and is unknown to the bean that needs it.
const DEEPEST_DEPENDENCY: usize = 100;

/// A bean that needs another.
pub(super) struct Request {
    pub(super) by: BeanId,
    pub(super) when: When,
    pub(super) depth: usize,
}

/// What has been made of a definition.
#[derive(Clone, Copy)]
struct Made {
    object: ObjectKey,
    is_sure: bool,
    product: Option<ObjectKey>,
}

#[derive(Default)]
pub(super) struct Creations(FxHashMap<BeanId, Made>);

/// A bean's object, and how reports name it.
struct Target {
    subject: Subject,
    object: ObjectKey,
}

impl Context<'_, '_> {
    pub(super) fn create_beans(&mut self) {
        if let Some(id) = self.registry.ids().find(|&id| self.registry.has_too_long_chain(id)) {
            let why = format!("it has more than {LONGEST_CHAIN} parents or factories in a row");
            self.report_unchecked("bean", &why, self.registry.get(id).place.clone());
        }
        let processors = POST_PROCESSORS.map(|class| self.beans_of_type(Name::new(class)));
        let processors = processors.iter().flatten().map(|it| it.bean);
        let (lazy, eager): (Vec<_>, Vec<_>) = self.registry.ids().partition(|&id| self.registry.get(id).is_lazy);
        for id in processors.chain(eager).chain(lazy) {
            let bean = self.registry.get(id);
            if !bean.is_abstract {
                let when =
                    if bean.is_lazy { bean.when.only_if("something asks for the bean") } else { bean.when.clone() };
                self.create(id, &Request { by: id, when, depth: 0 });
            }
        }
    }

    /// Lets child contexts have this one's beans.
    pub(super) fn share_beans(&mut self) {
        self.index_types();
        let parent = &mut self.scanner.started.spring_beans;
        for (name, id) in &self.registry.by_name {
            let made = self.creations.0.get(id);
            parent.by_name.extend(made.map(|made| (name.clone(), made.product.unwrap_or(made.object))));
        }
        for (&class, candidates) in &self.registry.by_type {
            let objects = candidates.iter().filter_map(|candidate| {
                let made = self.creations.0.get(&candidate.bean)?;
                if candidate.is_product { made.product } else { Some(made.object) }
            });
            parent.by_type.entry(class).or_default().extend(objects);
        }
    }

    /// What a reference to the bean gives: for a `FactoryBean`, its product.
    pub(super) fn object_of(&mut self, id: BeanId, request: &Request) -> Option<ObjectKey> {
        let object = self.create(id, request)?;
        let Some(class) = self.type_of(id, 0).filter(|&class| self.is_factory_bean(class)) else { return Some(object) };
        if let Some(product) = self.creations.0[&id].product {
            return Some(product);
        }
        let product = self.scanner.new_object_key();
        self.creations.0.get_mut(&id)?.product = Some(product);
        let bean = self.registry.get(id);
        let when = if bean.when.is_sure() { request.when.clone() } else { bean.when.clone() };
        let target = Target { subject: Subject { role: ROLE.to_owned(), class, place: bean.place.clone() }, object };
        let call = Call::new("getObject", Some("()Ljava/lang/Object;"));
        self.perform(&target, vec![Step::Call { call, arguments: Vec::new(), gives: Some(product) }], &when);
        Some(product)
    }

    /// Lists the entries that make the bean, unless that has been done.
    pub(super) fn create(&mut self, id: BeanId, request: &Request) -> Option<ObjectKey> {
        let bean = self.registry.merged(id);
        let when = if bean.is_lazy && bean.when.is_sure() { request.when.clone() } else { bean.when.clone() };
        match self.creations.0.get(&id) {
            Some(made) if made.is_sure || !when.is_sure() => return Some(made.object),
            _ if request.depth > DEEPEST_DEPENDENCY => {
                // Only an eager bean is still sure to be made when its own turn comes.
                if bean.is_lazy && when.is_sure() {
                    let why = format!("it is more than {DEEPEST_DEPENDENCY} dependencies deep");
                    self.report_unchecked("bean", &why, bean.place);
                }
                return None;
            }
            _ => {}
        }
        let object = self.scanner.new_object_key();
        self.creations.0.insert(id, Made { object, is_sure: when.is_sure(), product: None });
        let mut request = Request { by: id, when, depth: request.depth + 1 };
        let subject = |class| Subject { role: ROLE.to_owned(), class, place: bean.place.clone() };

        let steps = match &bean.maker {
            Maker::Elsewhere => return None,
            Maker::Constructor => self.construct(&bean, &subject(bean.class?), &mut request)?,
            Maker::NamedMethod { .. } | Maker::BeanMethod { .. } => self.call_factory(&bean, object, &request)?,
        };
        if let Some(class) = self.type_of(id, 0) {
            self.initialise(&bean, &Target { subject: subject(class), object }, steps, &request);
        }
        Some(object)
    }

    fn perform(&mut self, target: &Target, steps: Vec<Step>, when: &When) {
        if !steps.is_empty() {
            self.scanner.add(&target.subject, Action::Manage(Recipe { object: Some(target.object), steps }), when);
        }
    }

    /// The steps up to the constructor; `None` if the class cannot have instances.
    fn construct(&mut self, bean: &Bean, subject: &Subject, request: &mut Request) -> Option<Vec<Step>> {
        let classes = &self.scanner.classes;
        let Some(class) = classes.get(subject.class).filter(|it| it.is_concrete() && classes.loads(it.name)) else {
            self.scanner.add(subject, Action::Load, &request.when);
            return None;
        };
        let constructors = self.constructors(&class, bean.arguments.len());
        let [constructor] = constructors[..] else {
            // Which one runs is not known, so the bean is some instance of its class.
            let action = if self.reads_annotations { Action::Introspect } else { Action::Initialise };
            self.scanner.add(subject, action, &request.when);
            for given in &bean.arguments {
                self.argument(given, request);
            }
            return Some(Vec::new());
        };
        let arguments = match self.binding_prefix(bean, class.name) {
            _ if !bean.arguments.is_empty() => bean.arguments.iter().map(|it| self.argument(it, request)).collect(),
            Some(_) => vec![Argument::Setting; arity(&constructor)],
            None => self.autowire_parameters(class.name, &constructor, true, request),
        };
        let construct = Step::Construct { descriptor: Some(constructor.descriptor), arguments };
        Some(self.reads_annotations.then_some(Step::Introspect).into_iter().chain([construct]).collect())
    }

    /// The constructors between which Spring chooses.
    fn constructors(&self, class: &Class, arguments: usize) -> Vec<Member> {
        if arguments > 0 {
            return class.constructors().filter(|it| arity(it) == arguments).copied().collect();
        }
        let mut methods = self.scanner.classes.annotated_methods(class.name);
        methods.retain(|it| &*it.member.name == "<init>" && it.annotations.iter().any(is_injection));
        if !methods.is_empty() {
            return methods.iter().map(|method| method.member).collect();
        }
        let plain = class.constructors().find(|constructor| arity(constructor) == 0);
        plain.map_or_else(|| class.constructors().copied().collect(), |&plain| vec![plain])
    }

    /// Lists the call that gives `object`, and gives the first steps on that.
    fn call_factory(&mut self, bean: &Bean, object: ObjectKey, request: &Request) -> Option<Vec<Step>> {
        let (owner, factory, methods) = match &bean.maker {
            Maker::BeanMethod { configuration, method, .. } => {
                let factory = (!method.access.is_static()).then(|| self.create(*configuration, request)).flatten();
                (self.registry.get(*configuration).class?, factory, vec![*method])
            }
            Maker::NamedMethod { bean: Some(name), method } => {
                let id = *self.registry.by_name.get(name)?;
                let owner = self.type_of(id, 0).map(|class| self.product_of(class).unwrap_or(class))?;
                (owner, self.object_of(id, request), self.methods_named(owner, method, bean.arguments.len()))
            }
            Maker::NamedMethod { bean: None, method } => {
                (bean.class?, None, self.methods_named(bean.class?, method, bean.arguments.len()))
            }
            Maker::Constructor | Maker::Elsewhere => return None,
        };
        let subject = Subject { role: ROLE.to_owned(), class: owner, place: bean.place.clone() };
        if methods.is_empty() {
            self.scanner.add(&subject, Action::Initialise, &request.when);
        }
        for method in &methods {
            let arguments = match bean.maker {
                Maker::BeanMethod { .. } => self.autowire_parameters(owner, method, true, request),
                _ => bean.arguments.iter().map(|given| self.argument(given, request)).collect(),
            };
            let steps = vec![Step::Call { call: Call::of(method), arguments, gives: Some(object) }];
            let when = if methods.len() > 1 {
                request.when.only_if("Spring chooses this overload")
            } else {
                request.when.clone()
            };
            self.scanner.add(&subject, Action::Manage(Recipe { object: factory, steps }), &when);
        }
        Some(self.reads_annotations.then_some(Step::Introspect).into_iter().collect())
    }

    fn autowire_parameters(
        &mut self,
        class: Name,
        method: &Member,
        is_required: bool,
        request: &Request,
    ) -> Vec<Argument> {
        let Ok(descriptor) = MethodDescriptor::parse(method.descriptor.as_str()) else { return Vec::new() };
        let (annotations, slots) = self.scanner.classes.parameters_of(class, method);
        // On a setter, `@Qualifier`, `@Resource` and `@Value` stand on the method.
        let property = method.name.strip_prefix("set").filter(|_| arity(method) == 1);
        let mut arguments = Vec::new();
        for (position, descriptor) in descriptor.parameters().enumerate() {
            let mut slot = slots.get(position).cloned().unwrap_or_default();
            slot.annotations.extend(annotations.iter().filter(|_| property.is_some()).cloned());
            let is_required = is_required && is_mandatory(&slot.annotations);
            let point = InjectionPoint { descriptor, slot: &slot, name: property.map(decapitalised), is_required };
            arguments.push(self.autowire(&point, request));
        }
        arguments
    }

    /// Everything after the object is there, in Spring's order. `steps` come first.
    fn initialise(&mut self, bean: &Bean, target: &Target, mut steps: Vec<Step>, request: &Request) {
        let class = target.subject.class;
        if self.reads_annotations {
            steps.extend(self.injections(class, request));
        }
        steps.extend(self.properties(bean, class, request));
        let mut nested = Vec::new();
        if let Some(prefix) = self.binding_prefix(bean, class) {
            steps.extend(self.bind(class, &prefix, &mut nested, 0));
            let has_api = || self.scanner.classes.exists(self.scanner.api("validation/Validator"));
            if self.is_annotated(class, &[VALIDATED]) && has_api() {
                let validator = Subject { class: Name::new(PROPERTIES_VALIDATOR), ..target.subject.clone() };
                self.scanner.start_frameworks(&Starter::new(&validator, &request.when));
            }
        }
        self.perform(target, steps, &request.when);
        for (class, object, steps) in nested {
            self.perform(
                &Target { subject: Subject { class, ..target.subject.clone() }, object },
                steps,
                &request.when,
            );
        }
        for (time, steps) in self.life_cycle(bean, class) {
            let when = match time {
                Time::Request if !self.serves_requests => {
                    request.when.later(Phase::Request).only_if("a dispatcher maps the controller")
                }
                _ => at(&time, &request.when),
            };
            self.perform(target, steps, &when);
        }
        self.load_driver(bean, target.subject.class, &request.when);
        self.scanner.start_frameworks(&Starter::new(&target.subject, &request.when));
    }

    /// The fields and methods with `@Autowired` and its like.
    fn injections(&mut self, class: Name, request: &Request) -> Vec<Step> {
        let mut steps = Vec::new();
        for declarer in self.scanner.classes.own_superclasses(class) {
            let details = self.scanner.classes.details(&declarer);
            for (field, slot) in declarer.fields.iter().zip(&details.fields) {
                let is_injected = !field.access.is_static() && slot.annotations.iter().any(is_injection);
                if let Some(descriptor) = FieldType::parse(field.descriptor.as_str()).ok().filter(|_| is_injected) {
                    let (name, is_required) = (Some(field.name.to_string()), is_mandatory(&slot.annotations));
                    let value = self.autowire(&InjectionPoint { descriptor, slot, name, is_required }, request);
                    steps.extend((value != Argument::Unknown).then_some(Step::Assign { field: field.name, value }));
                }
            }
        }
        for method in self.scanner.classes.annotated_methods(class) {
            if &*method.member.name != "<init>" && method.annotations.iter().any(is_injection) {
                let is_required = is_mandatory(&method.annotations);
                let arguments = self.autowire_parameters(class, &method.member, is_required, request);
                steps.push(Step::Call { call: method.call(), arguments, gives: None });
            }
        }
        steps
    }

    /// The setters for the properties in an XML definition.
    fn properties(&mut self, bean: &Bean, class: Name, request: &Request) -> Vec<Step> {
        let mut steps = Vec::from_iter(bean.is_autowired.then_some(Step::Configure));
        for property in &bean.properties {
            let argument = self.argument(&property.value, request);
            let setters = self.methods_named(class, &setter(&property.name), 1);
            let Some(setter) = setters.first() else { continue };
            let mut arguments = vec![if setters.len() == 1 { argument } else { Argument::Unknown }];
            if let Argument::Text(text) = &mut arguments[0]
                && setter.descriptor.starts_with("(Ljava/lang/Class;)")
                && let Some(named) = class_named(text).filter(|named| named.contains('/'))
            {
                let named = self.scanner.classes.plain_or_nested(named);
                self.scanner.add(
                    &Subject::new("Spring bean property", named, property.place.clone()),
                    Action::Load,
                    &request.when,
                );
                *text = named.dotted();
            }
            steps.push(Step::Call { call: Call::of(setter), arguments, gives: None });
        }
        steps
    }

    fn binding_prefix(&self, bean: &Bean, class: Name) -> Option<String> {
        let of_method = if let Maker::BeanMethod { annotations, .. } = &bean.maker { &annotations[..] } else { &[] };
        let of_class = self.annotations_of(class);
        let annotation = of_method.iter().chain(&of_class).find(|it| spring_name(it) == "ConfigurationProperties")?;
        Some(annotation.texts("value").chain(annotation.texts("prefix")).next().unwrap_or_default().to_owned())
    }

    /// The calls on a bean, each group with its time.
    fn life_cycle(&self, bean: &Bean, class: Name) -> Vec<(Time, Vec<Step>)> {
        let classes = &self.scanner.classes;
        let lineage = classes.lineage(class);
        let mut calls = Vec::new();
        for interface in lineage.iter().filter(|name| name.ends_with("Aware")).filter_map(|&name| classes.get(name)) {
            let setters = interface.methods.iter().filter(|method| method.name.starts_with("set"));
            calls.extend(setters.filter(|_| interface.access.is_interface()).map(|it| (Time::Creation, Call::of(it))));
        }
        for method in classes.annotated_methods(class) {
            let names = classes.with_meta_names(method.annotations.iter().map(|it| it.class));
            let is_present = |name: &str| names.iter().any(|it| it.rsplit('/').next() == Some(name));
            let Some(time) = KNOWLEDGE.annotated.iter().find(|it| is_present(&it.with)).map(|it| &it.at) else {
                continue;
            };
            let hears_start =
                is_present("EventListener") && START_EVENTS.iter().any(|it| method.member.descriptor.ends_with(it));
            if self.reads_annotations || *time == Time::Request {
                calls.push((if hears_start { Time::Start } else { time.clone() }, method.call()));
            }
        }
        let mut listeners = self.methods_named(class, "onApplicationEvent", 1).into_iter();
        let hears_start = listeners.find(|method| START_EVENTS.iter().any(|event| method.descriptor.ends_with(event)));
        calls.extend(hears_start.map(|method| (Time::Start, Call::of(&method))));
        // A factory's result may have more types than it declares.
        let is_exact = matches!(bean.maker, Maker::Constructor);
        let applies = |call: &Call| !is_exact || call.through.is_some_and(|interface| lineage.contains(&interface));
        calls.extend(callbacks().filter(|(_, call)| applies(call)));
        for (method, time) in [(&bean.init_method, Time::Creation), (&bean.destroy_method, Time::Shutdown)] {
            calls.extend(method.iter().map(|method| (time.clone(), Call::new(method, None))));
        }
        grouped(calls)
    }

    /// A pool loads its driver only for the first connection.
    fn load_driver(&mut self, bean: &Bean, class: Name, when: &When) {
        let is_driver = |name: &String| ["driverClassName", "driverClass"].contains(&name.as_str());
        for property in bean.properties.iter().filter(|it| is_driver(&it.name) && class.ends_with("DataSource")) {
            let Given::Text(text) = &property.value else { continue };
            if let Some(driver) = self.environment.resolve(text).as_deref().and_then(class_named) {
                let when = when.later(Phase::Request).only_if("the data source opens a connection");
                self.scanner.add(
                    &Subject::new("JDBC driver", driver, property.place.clone()),
                    Action::Initialise,
                    &when,
                );
            }
        }
    }
}

/// The calls that any bean gets, if it has the interface.
pub(super) fn callbacks() -> impl Iterator<Item = (Time, Call)> {
    KNOWLEDGE.callback.iter().flat_map(|callback| {
        let interfaces = crate::frameworks::class_names(std::slice::from_ref(&callback.of));
        let calls = |interface| callback.methods.iter().map(move |name| Call::new(name, None).through(interface));
        interfaces.into_iter().flat_map(calls).map(|call| (callback.at.clone(), call))
    })
}

/// One list of steps for each time, those of the start first.
pub(super) fn grouped(calls: impl IntoIterator<Item = (Time, Call)>) -> Vec<(Time, Vec<Step>)> {
    let mut groups = vec![(Time::Creation, Vec::new()), (Time::Start, Vec::new())];
    for (time, call) in calls {
        match groups.iter_mut().find(|group| group.0 == time) {
            Some(group) => group.1.push(Step::call(call)),
            None => groups.push((time, vec![Step::call(call)])),
        }
    }
    groups
}

/// When something runs at `time`, for a bean that is made `when`.
pub(super) fn at(time: &Time, when: &When) -> When {
    match time {
        Time::Creation | Time::Start => when.clone(),
        Time::Request => when.later(Phase::Request),
        Time::Shutdown => when.later(Phase::Shutdown),
        Time::OnlyIf(words) => when.later(Phase::Request).only_if(words),
    }
}

fn is_mandatory(annotations: &[Annotation]) -> bool {
    !annotations.iter().any(|it| it.number("required") == Some(0) || it.class.ends_with("/Nullable"))
}
