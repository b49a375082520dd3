//! Beans that the application or Spring Boot needs, and that Boot does not configure because a jar is missing.

use deployment::Problem;
use loader::{Cause, Exception, Failure, Name};
use rustc_hash::FxHashSet;

use super::conditions::Reason;
use super::creation::Request;
use super::definition::{Maker, result_of};
use super::knowledge::{KNOWLEDGE, Proxied};
use super::{Context, spring_name};
use crate::frameworks::class_names;

/// Another library may register what its beans need in code that is not followed.
const BOOTS_PACKAGE: &str = "org/springframework/boot/";

const REPOSITORY: &str = "org/springframework/data/repository/Repository";
const REPOSITORY_FACTORY: &str = "org/springframework/data/repository/core/support/RepositoryFactoryBeanSupport";
const VAGUE_TYPES: [&str; 3] = ["java/", "org/springframework/beans/", "org/springframework/context/"];

/// What conditions have ruled out.
#[derive(Default)]
pub(super) struct Withheld {
    /// Classes whose bean methods have not been added to `types` yet.
    pub(super) configurations: Vec<(Name, Reason)>,
    pub(super) types: Vec<(Name, Reason)>,
    pub(super) is_auto_configured: bool,
    may_have_repositories: bool,
}

impl Withheld {
    /// Takes note of a registrar, a selector or an XML element. Of Spring's own, the name tells what it is for.
    pub(super) fn note_registrar(&mut self, name: &str) {
        let is_springs = name.starts_with("org/springframework/") || name.contains("springframework.org/");
        self.may_have_repositories |= !is_springs || name.to_ascii_lowercase().contains("repositories");
    }
}

impl Context<'_, '_> {
    /// Reports that no bean of type `wanted` is there for `request`, if a missing class explains that. Otherwise code
    /// that is not followed may register one.
    pub(super) fn report_if_withheld(&mut self, wanted: Name, request: &Request) {
        let needy = self.registry.get(request.by);
        let place = needy.place.clone();
        let needy = match needy.maker {
            Maker::BeanMethod { configuration, .. } => self.registry.get(configuration).class,
            _ => needy.class,
        };
        let is_judged = |needy: Name| self.is_own(needy) || needy.starts_with(BOOTS_PACKAGE);
        let Some(needy) = needy.filter(|&needy| is_judged(needy) && request.when.is_sure()) else { return };

        let lineage = self.scanner.classes.lineage(wanted);
        let is_marked = |marker: Name| lineage.contains(&marker) || self.is_annotated(wanted, &[&marker]);
        let proxied =
            KNOWLEDGE.proxied.iter().find(|it| self.is_own(wanted) && is_marked(Name::from_dotted(&it.marker)));
        let mut lacking = match proxied {
            Some(proxied) => class_names(&proxied.needs),
            // The JDK's types are too general to tell what is meant.
            None if wanted.starts_with("java/") => return,
            None => vec![wanted],
        };
        // A repository may also be a bean that the application makes itself.
        if self.may_have_bean(wanted) {
            return;
        }
        lacking
            .retain(|&class| (proxied.is_none() || self.scanner.classes.exists(class)) && !self.may_have_bean(class));
        let explained =
            lacking.iter().find_map(|&bean| Some((bean, self.missing_class_behind(bean, &mut FxHashSet::default())?)));
        let explained = explained.or_else(|| Some((wanted, self.missing_configuration_of(proxied?)?)));
        let needy = needy.dotted();
        let summary = match explained {
            Some((bean, class)) => {
                let (bean, class) = (bean.dotted(), class.dotted());
                format!("{needy} needs a bean of type {bean}, which Spring Boot configures only with {class}")
            }
            None if self.is_unserved_repository(wanted) => {
                format!("{needy} needs {}, and Spring Boot sets up no store for repositories", wanted.dotted())
            }
            None => return,
        };
        let mut problem = Problem::new(request.when.problem_kind(), summary, place);
        let exception = Exception::named("org.springframework.beans.factory.NoSuchBeanDefinitionException");
        problem.failure = Some(Failure::without_message(exception, Cause::Other));
        problem.missing = explained.map(|(_, class)| class);
        let advice = "A jar of the store's starter is missing, or its connection pool.".to_owned();
        problem.details.extend(explained.is_none().then_some(advice));
        self.scanner.keep_at(problem, &request.when);
    }

    /// An interface such as `CrudRepository` does not say which store implements it, but one must.
    fn is_unserved_repository(&mut self, wanted: Name) -> bool {
        self.withheld.is_auto_configured
            && !self.withheld.may_have_repositories
            && self.is_own(wanted)
            && self.scanner.classes.is_subtype(wanted, Name::new(REPOSITORY))
            && self.beans_of_type(Name::new(REPOSITORY_FACTORY)).is_empty()
    }

    /// A bean whose declared type is a supertype may turn out to be one. A library that declares no more than `Object`
    /// or a life cycle interface makes its own helper.
    fn may_have_bean(&mut self, class: Name) -> bool {
        let lineage = self.scanner.classes.lineage(class);
        let is_helper = |id, declared: Name| {
            let Maker::BeanMethod { configuration, .. } = self.registry.get(id).maker else { return false };
            let is_vague = VAGUE_TYPES.iter().any(|package| declared.starts_with(package));
            is_vague && !self.registry.get(configuration).class.is_some_and(|class| self.is_own(class))
        };
        let is_wider = |id| self.type_of(id, 0).is_some_and(|it| lineage.contains(&it) && !is_helper(id, it));
        self.registry.ids().any(is_wider) || !self.beans_of_type(class).is_empty()
    }

    pub(super) fn missing_class_behind(&mut self, wanted: Name, seen: &mut FxHashSet<Name>) -> Option<Name> {
        self.list_withheld_types();
        let gives_it = |made: Name| {
            let mut types = std::iter::once(made).chain(self.product_of(made));
            types.any(|class| self.scanner.classes.is_subtype(class, wanted))
        };
        let reasons: Vec<_> = self.withheld.types.iter().filter(|it| gives_it(it.0)).map(|it| it.1).collect();
        let behind_condition = reasons.into_iter().find_map(|reason| match reason {
            Reason::NoClass(class) => Some(class),
            Reason::NoBean(other) if seen.insert(other) => self.missing_class_behind(other, seen),
            _ => None,
        });
        behind_condition.or_else(|| self.missing_module_for(wanted))
    }

    /// An application that makes any of the helping beans itself may do without Boot's configuration.
    fn missing_configuration_of(&mut self, proxied: &Proxied) -> Option<Name> {
        let has_helper = class_names(&proxied.needs).into_iter().any(|it| !self.beans_of_type(it).is_empty());
        if has_helper || !self.withheld.is_auto_configured {
            return None;
        }
        class_names(&proxied.configured_with).into_iter().find(|&class| !self.scanner.classes.exists(class))
    }

    fn missing_module_for(&self, wanted: Name) -> Option<Name> {
        let (classes, wanted) = (&self.scanner.classes, wanted.dotted());
        let modules = KNOWLEDGE.module.iter().filter(|module| module.beans.contains(&wanted));
        let missing = modules.map(|module| Name::from_dotted(&module.class)).find(|&class| !classes.exists(class));
        missing.filter(|_| self.is_modular())
    }

    /// Whether this Boot has each auto-configuration in a jar of its own.
    pub(super) fn is_modular(&self) -> bool {
        self.scanner.classes.exists(Name::from_dotted(&KNOWLEDGE.modular_boot))
    }

    fn list_withheld_types(&mut self) {
        let mut seen = FxHashSet::default();
        while let Some((name, reason)) = self.withheld.configurations.pop() {
            if reason == Reason::Other || !seen.insert(name) {
                continue;
            }
            let made = self.bean_methods(name).into_iter().filter_map(|method| result_of(&method.member));
            self.withheld.types.extend(made.map(|made| (made, reason)));
            for class in self.scanner.classes.own_superclasses(name) {
                let details = self.scanner.classes.details(&class);
                let imports = details.annotations.iter().filter(|it| spring_name(it) == "Import");
                let parts = imports.flat_map(|it| it.classes("value")).chain(details.member_classes.iter().copied());
                self.withheld.configurations.extend(parts.map(|part| (part, reason)));
            }
        }
    }
}
