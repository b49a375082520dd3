//! Bean definitions, and finding them by name and by type.

use std::iter::successors;

use classfile::MethodDescriptor;
use deployment::{ObjectKey, Place};
use loader::{Member, Name};
use rustc_hash::FxHashMap;

use super::Context;
use crate::annotations::Annotation;
use crate::scanner::When;

pub(super) const FACTORY_BEAN: &str = "org/springframework/beans/factory/FactoryBean";
/// How far a chain of parents or factories is followed.
pub(super) const LONGEST_CHAIN: usize = 64;

/// The position of a definition in its context.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Debug)]
pub(super) struct BeanId(usize);

/// A value in a definition.
#[derive(Clone)]
pub(super) enum Given {
    Text(String),
    Reference(String),
    Inner(BeanId),
    List(Vec<Given>),
    Pairs(Vec<(String, Given)>),
    Null,
    Unknown,
}

#[derive(Clone)]
pub(super) struct Property {
    pub(super) name: String,
    pub(super) value: Given,
    pub(super) place: Place,
}

/// How a bean is made.
#[derive(Clone)]
pub(super) enum Maker {
    Constructor,
    /// XML's `factory-method`: of the bean with this name, or else a static one of the definition's class.
    NamedMethod {
        bean: Option<String>,
        method: String,
    },
    /// A `@Bean` method of a configuration class.
    BeanMethod {
        configuration: BeanId,
        method: Member,
        annotations: Vec<Annotation>,
    },
    /// Framework code registers it. Only its type is known.
    Elsewhere,
}

#[derive(Clone)]
pub(super) struct Bean {
    /// Its name and aliases. An inner bean has none, and is no candidate for autowiring.
    pub(super) names: Vec<String>,
    /// The class that the definition names; for a `@Bean` method, its result.
    pub(super) class: Option<Name>,
    pub(super) parent: Option<String>,
    pub(super) is_abstract: bool,
    /// Whether it is made only when something asks for it.
    pub(super) is_lazy: bool,
    pub(super) is_primary: bool,
    pub(super) is_candidate: bool,
    /// Whether XML has its setters autowired.
    pub(super) is_autowired: bool,
    pub(super) maker: Maker,
    pub(super) arguments: Vec<Given>,
    pub(super) properties: Vec<Property>,
    pub(super) init_method: Option<String>,
    pub(super) destroy_method: Option<String>,
    pub(super) place: Option<Place>,
    pub(super) when: When,
}

impl Bean {
    pub(super) fn new(class: Option<Name>, place: Option<Place>, when: When) -> Self {
        Self {
            names: Vec::new(),
            class,
            parent: None,
            is_abstract: false,
            is_lazy: false,
            is_primary: false,
            is_candidate: true,
            is_autowired: false,
            maker: Maker::Constructor,
            arguments: Vec::new(),
            properties: Vec::new(),
            init_method: None,
            destroy_method: None,
            place,
            when,
        }
    }

    fn inherit(&mut self, parent: &Self) {
        self.class = self.class.or(parent.class);
        if self.arguments.len() < parent.arguments.len() {
            self.arguments = vec![Given::Unknown; parent.arguments.len()];
        }
        if matches!(self.maker, Maker::Constructor) {
            self.maker = parent.maker.clone();
        }
        let inherited = parent.properties.iter().filter(|it| self.properties.iter().all(|own| own.name != it.name));
        self.properties.extend(inherited.cloned().collect::<Vec<_>>());
        self.init_method = self.init_method.take().or(parent.init_method.clone());
        self.destroy_method = self.destroy_method.take().or(parent.destroy_method.clone());
    }
}

/// A bean, or the product of a `FactoryBean`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Candidate {
    pub(super) bean: BeanId,
    pub(super) is_product: bool,
}

/// The beans of a context that its child contexts can be given.
#[derive(Default)]
pub(crate) struct ParentBeans {
    pub(super) by_name: FxHashMap<String, ObjectKey>,
    pub(super) by_type: FxHashMap<Name, Vec<ObjectKey>>,
}

#[derive(Default)]
pub(super) struct Registry {
    beans: Vec<Bean>,
    pub(super) by_name: FxHashMap<String, BeanId>,
    /// Under each of their supertypes. It covers the first `indexed` beans.
    pub(super) by_type: FxHashMap<Name, Vec<Candidate>>,
    indexed: usize,
}

impl Registry {
    /// Adds a definition, which overrides an earlier one of its name.
    pub(super) fn add(&mut self, bean: Bean) -> BeanId {
        let id = BeanId(self.beans.len());
        for name in &bean.names {
            if let Some(BeanId(earlier)) = self.by_name.insert(name.clone(), id).filter(|&earlier| earlier != id) {
                let earlier = &mut self.beans[earlier];
                match bean.when.is_sure() {
                    true => earlier.is_abstract = true,
                    false => earlier.when = earlier.when.only_if("no later definition overrides the bean"),
                }
            }
        }
        self.beans.push(bean);
        id
    }

    pub(super) fn ids(&self) -> impl Iterator<Item = BeanId> + use<> {
        (0..self.beans.len()).map(BeanId)
    }

    pub(super) fn get(&self, id: BeanId) -> &Bean {
        &self.beans[id.0]
    }

    /// The definition with what it inherits.
    pub(super) fn merged(&self, id: BeanId) -> Bean {
        let mut bean = self.get(id).clone();
        for parent in self.parents(id).take(LONGEST_CHAIN) {
            bean.inherit(self.get(parent));
        }
        bean
    }

    /// Whether the definition's parents, or its factories, go on past those that are followed.
    pub(super) fn has_too_long_chain(&self, id: BeanId) -> bool {
        let mut factories = successors(self.factory_of(id), |&id| self.factory_of(id));
        self.parents(id).nth(LONGEST_CHAIN).is_some() || factories.nth(LONGEST_CHAIN).is_some()
    }

    /// The nearest first, and without end if they go in a circle.
    fn parents(&self, id: BeanId) -> impl Iterator<Item = BeanId> {
        // `<bean id="a" parent="a">` inherits from the parent context.
        let parent_of = |&id: &BeanId| self.by_name.get(self.get(id).parent.as_ref()?).copied().filter(|&it| it != id);
        successors(parent_of(&id), parent_of)
    }

    fn factory_of(&self, id: BeanId) -> Option<BeanId> {
        let Maker::NamedMethod { bean: Some(name), .. } = self.merged(id).maker else { return None };
        self.by_name.get(&name).copied()
    }
}

impl Context<'_, '_> {
    /// The beans of a type, as far as their definitions tell.
    pub(super) fn beans_of_type(&mut self, class: Name) -> Vec<Candidate> {
        self.index_types();
        let mut found = self.registry.by_type.get(&class).cloned().unwrap_or_default();
        found.retain(|it| !self.registry.get(it.bean).is_abstract);
        found
    }

    pub(super) fn index_types(&mut self) {
        for id in (self.registry.indexed..self.registry.beans.len()).map(BeanId) {
            let Some(class) = self.type_of(id, 0).filter(|_| self.registry.get(id).is_candidate) else { continue };
            let types = [(Some(class), false), (self.product_of(class), true)];
            for (class, is_product) in types {
                for supertype in class.map(|class| self.scanner.classes.lineage(class)).unwrap_or_default() {
                    self.registry.by_type.entry(supertype).or_default().push(Candidate { bean: id, is_product });
                }
            }
        }
        self.registry.indexed = self.registry.beans.len();
    }

    /// The declared type of the object that a definition makes.
    pub(super) fn type_of(&self, id: BeanId, depth: usize) -> Option<Name> {
        let bean = self.registry.merged(id);
        let Maker::NamedMethod { bean: factory, method } = &bean.maker else { return bean.class };
        let owner = match factory {
            Some(name) => self.type_of(*self.registry.by_name.get(name).filter(|_| depth < LONGEST_CHAIN)?, depth + 1),
            None => bean.class,
        };
        result_of(self.methods_named(owner?, method, bean.arguments.len()).first()?)
    }

    /// What the class makes, if it is a `FactoryBean` that says so.
    pub(super) fn product_of(&self, class: Name) -> Option<Name> {
        self.is_factory_bean(class).then_some(())?;
        let mut results = self.methods_named(class, "getObject", 0).into_iter().filter_map(|it| result_of(&it));
        results.find(|result| &**result != "java/lang/Object")
    }

    pub(super) fn is_factory_bean(&self, class: Name) -> bool {
        self.scanner.classes.is_subtype(class, Name::new(FACTORY_BEAN))
    }

    /// The methods with this name and number of parameters, those of subclasses first.
    pub(super) fn methods_named(&self, class: Name, name: &str, parameters: usize) -> Vec<Member> {
        let mut methods = Vec::<Member>::new();
        for class in self.scanner.classes.own_superclasses(class) {
            for method in class.methods.iter().filter(|it| &*it.name == name && arity(it) == parameters) {
                if !method.access.is_synthetic() && methods.iter().all(|known| known.descriptor != method.descriptor) {
                    methods.push(*method);
                }
            }
        }
        methods
    }
}

pub(super) fn arity(method: &Member) -> usize {
    MethodDescriptor::parse(&method.descriptor).map_or(0, |descriptor| descriptor.parameters().count())
}

pub(super) fn result_of(method: &Member) -> Option<Name> {
    MethodDescriptor::parse(&method.descriptor).ok()?.result()?.class_name().map(Name::new)
}

/// The name that Spring gives to a scanned class: `orderService` for `OrderService`, but `URLCache` as it is.
pub(super) fn default_name(class: Name) -> String {
    let simple = class.rsplit('/').next().unwrap_or_default().replace('$', ".");
    decapitalised(&simple)
}

pub(super) fn decapitalised(name: &str) -> String {
    let mut letters = name.chars();
    match letters.next() {
        Some(first) if !letters.as_str().starts_with(char::is_uppercase) => {
            first.to_lowercase().chain(letters).collect()
        }
        _ => name.to_owned(),
    }
}
