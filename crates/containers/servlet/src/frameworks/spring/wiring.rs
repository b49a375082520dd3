//! What a bean is given: the values in its definition, and what autowiring finds.

use std::collections::BTreeSet;

use classfile::FieldType;
use deployment::{Action, Argument, Call, ObjectKey, Step};
use loader::Name;

use super::creation::Request;
use super::definition::{Candidate, Given, result_of};
use super::environment::canonical;
use super::{Context, spring_name};
use crate::annotations::{Annotation, Slot};
use crate::scanner::Subject;

const LISTS: [&str; 3] = ["java/util/List", "java/util/Set", "java/util/Collection"];
const PROVIDER: &str = "org/springframework/beans/factory/ObjectProvider";
/// Types that stand for a bean that may not be there, or is made later.
const INDIRECTIONS: [&str; 5] = [
    "java/util/Optional",
    "java/util/Map",
    "javax/inject/Provider",
    "jakarta/inject/Provider",
    "org/springframework/beans/factory/ObjectFactory",
];
const DEEPEST_BINDING: usize = 8;

/// A field or parameter that Spring fills in.
pub(super) struct InjectionPoint<'p> {
    pub(super) descriptor: FieldType<'p>,
    pub(super) slot: &'p Slot,
    /// The name of the field or property, which settles a tie.
    pub(super) name: Option<String>,
    pub(super) is_required: bool,
}

pub(super) fn is_injection(annotation: &Annotation) -> bool {
    matches!(spring_name(annotation), "Autowired" | "Value")
        || annotation.class.ends_with("/inject/Inject")
        || annotation.class.ends_with("/annotation/Resource")
}

impl Context<'_, '_> {
    pub(super) fn argument(&mut self, given: &Given, request: &Request) -> Argument {
        match given {
            Given::Text(text) => self.text_argument(text),
            Given::Reference(name) => self.bean_named(name, request).map_or(Argument::Unknown, Argument::Object),
            Given::Inner(id) => self.object_of(*id, request).map_or(Argument::Unknown, Argument::Object),
            Given::List(items) => Argument::Several {
                items: items.iter().map(|item| self.argument(item, request)).collect(),
                open: false,
            },
            Given::Pairs(pairs) => {
                Argument::Pairs(pairs.iter().map(|(key, value)| (key.clone(), self.argument(value, request))).collect())
            }
            Given::Null => Argument::Null,
            Given::Unknown => Argument::Unknown,
        }
    }

    fn text_argument(&self, text: &str) -> Argument {
        self.environment.resolve(text).map_or(Argument::Setting, Argument::Text)
    }

    pub(super) fn bean_named(&mut self, name: &str, request: &Request) -> Option<ObjectKey> {
        match self.registry.by_name.get(name) {
            Some(&id) => self.object_of(id, request),
            None => self.scanner.started.spring_beans.by_name.get(name).copied(),
        }
    }

    pub(super) fn autowire(&mut self, point: &InjectionPoint<'_>, request: &Request) -> Argument {
        let annotations = &point.slot.annotations;
        if let Some(value) = annotations.iter().find(|it| spring_name(it) == "Value") {
            return value.texts("value").next().map_or(Argument::Setting, |text| self.text_argument(text));
        }
        let Some(class) = point.descriptor.element_class().map(Name::new) else { return Argument::Unknown };
        if annotations.iter().any(|it| spring_name(it) == "Lazy") {
            return Argument::Unknown;
        }
        // Spring reads the generic type, which loads its argument even if no such bean is needed.
        if let Some(argument) = point.slot.type_argument.filter(|&it| !self.scanner.classes.loads(it)) {
            let place = self.registry.get(request.by).place.clone();
            let subject = Subject { role: "type of a Spring bean's dependency".to_owned(), class: argument, place };
            self.scanner.add(&subject, Action::Load, &request.when);
        }
        if INDIRECTIONS.contains(&class.as_str()) {
            return Argument::Unknown;
        }
        let qualifier = annotations.iter().find_map(|annotation| match annotation.class.rsplit('/').next() {
            Some("Qualifier" | "Named") => annotation.texts("value").next(),
            Some("Resource") => annotation.texts("name").next(),
            _ => None,
        });
        if let Some(name) = qualifier {
            let object = (&*class != PROVIDER).then(|| self.bean_named(name, request)).flatten();
            return object.map_or(Argument::Unknown, Argument::Object);
        }
        match point.slot.type_argument {
            _ if point.descriptor.dimensions() > 0 => self.all_beans(class, request),
            Some(element) if LISTS.contains(&class.as_str()) => self.all_beans(element, request),
            Some(element) if &*class == PROVIDER => self.provider_of(element, request),
            _ if &*class == PROVIDER || LISTS.contains(&class.as_str()) => Argument::Unknown,
            _ => self.one_bean(class, point, request),
        }
    }

    fn one_bean(&mut self, class: Name, point: &InjectionPoint<'_>, request: &Request) -> Argument {
        let candidates = self.other_beans_of_type(class, request);
        let in_parent = self.scanner.started.spring_beans.by_type.get(&class).map_or(&[][..], Vec::as_slice);
        match (self.chosen(&candidates, point.name.as_ref()), in_parent) {
            (Some(candidate), _) => self.candidate_argument(candidate, request),
            (None, &[only]) if candidates.is_empty() => Argument::Object(only),
            (None, []) if candidates.is_empty() && point.is_required => {
                self.report_if_withheld(class, request);
                Argument::Unknown
            }
            _ => Argument::Unknown,
        }
    }

    /// A bean is never given itself.
    fn other_beans_of_type(&mut self, class: Name, request: &Request) -> Vec<Candidate> {
        let mut candidates = self.beans_of_type(class);
        candidates.retain(|candidate| candidate.bean != request.by);
        candidates
    }

    fn chosen(&self, candidates: &[Candidate], name: Option<&String>) -> Option<Candidate> {
        let primary = candidates.iter().find(|it| self.registry.get(it.bean).is_primary);
        let named =
            candidates.iter().find(|it| name.is_some_and(|name| self.registry.get(it.bean).names.contains(name)));
        primary.or(named).or(candidates.first().filter(|_| candidates.len() == 1)).copied()
    }

    fn all_beans(&mut self, class: Name, request: &Request) -> Argument {
        let candidates = self.other_beans_of_type(class, request);
        let (sure, unsure): (Vec<_>, Vec<_>) =
            candidates.into_iter().partition(|it| self.registry.get(it.bean).when.is_sure());
        let items = sure.into_iter().map(|candidate| self.candidate_argument(candidate, request)).collect();
        Argument::Several { items, open: !unsure.is_empty() }
    }

    /// An `ObjectProvider`. Whether its beans are asked for is up to code, so one that is lazy stays so.
    fn provider_of(&mut self, class: Name, request: &Request) -> Argument {
        let candidates = self.other_beans_of_type(class, request);
        if candidates.iter().any(|it| self.registry.get(it.bean).is_lazy || !self.registry.get(it.bean).when.is_sure())
        {
            return Argument::Unknown;
        }
        let all = self.all_beans(class, request);
        let one = match self.chosen(&candidates, None) {
            Some(candidate) => self.candidate_argument(candidate, request),
            None if candidates.is_empty() => Argument::Null,
            None => Argument::Unknown,
        };
        let singles = ["getObject", "getIfAvailable", "getIfUnique"].map(|method| (Name::new(method), one.clone()));
        let streams = ["stream", "orderedStream"].map(|method| (Name::new(method), all.clone()));
        Argument::Stub(singles.into_iter().chain(streams).collect())
    }

    fn candidate_argument(&mut self, candidate: Candidate, request: &Request) -> Argument {
        let object = match candidate.is_product {
            true => self.object_of(candidate.bean, request),
            false => self.create(candidate.bean, request),
        };
        object.map_or(Argument::Unknown, Argument::Object)
    }

    /// What `@ConfigurationProperties` does to an object of `class`, which has the properties below `prefix`.
    /// A nested object gets steps of its own, which are added to `nested` with its class.
    pub(super) fn bind(
        &mut self,
        class: Name,
        prefix: &str,
        nested: &mut Vec<(Name, ObjectKey, Vec<Step>)>,
        depth: usize,
    ) -> Vec<Step> {
        let superclasses = self.scanner.classes.own_superclasses(class);
        if self.environment.is_open || depth > DEEPEST_BINDING {
            // Whether a collection has any item is up to settings, as a flag is.
            let fields = superclasses.iter().flat_map(|class| &class.fields);
            let collections = fields.filter(|it| !it.access.is_static() && it.descriptor.starts_with("Ljava/util/"));
            let fill = collections.map(|field| Step::Assign { field: field.name, value: Argument::Setting });
            return [Step::Configure].into_iter().chain(fill).collect();
        }
        let keys = self.environment.keys_below(prefix);
        let properties: BTreeSet<_> = keys.iter().filter_map(|key| key.split(['.', '[']).next()).collect();
        let mut steps = vec![Step::Bind];
        for property in properties {
            let key = format!("{prefix}.{property}");
            let accessor = |verb: &str, parameters: usize| {
                let mut methods = superclasses.iter().flat_map(|class| &class.methods).copied();
                methods.find(|it| {
                    super::definition::arity(it) == parameters && canonical(&it.name) == format!("{verb}{property}")
                })
            };
            let getter = accessor("get", 0).and_then(|getter| Some((getter, result_of(&getter)?)));
            match (accessor("set", 1), getter.filter(|it| !it.1.starts_with("java/"))) {
                (Some(setter), _) if self.environment.get(&key).is_some() => {
                    let value = self.environment.value(&key).map_or(Argument::Setting, Argument::Text);
                    steps.push(Step::Call { call: Call::of(&setter), arguments: vec![value], gives: None });
                }
                (_, Some((getter, inner))) => {
                    let object = self.scanner.new_object_key();
                    steps.push(Step::Call { call: Call::of(&getter), arguments: Vec::new(), gives: Some(object) });
                    let position = nested.len();
                    let inner_steps = self.bind(inner, &key, nested, depth + 1);
                    nested.insert(position, (inner, object, inner_steps));
                }
                _ => {
                    let mut fields = superclasses.iter().flat_map(|class| &class.fields);
                    let field = fields.find(|field| canonical(&field.name) == property);
                    steps.extend(field.map(|field| Step::Assign { field: field.name, value: Argument::Setting }));
                }
            }
        }
        steps
    }
}
