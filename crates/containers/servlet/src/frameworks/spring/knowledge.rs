//! What Spring's own code does where it is not followed: `spring.toml`.

use std::sync::LazyLock;

use loader::Name;
use serde::Deserialize;
use wildmatch::WildMatch;

pub(super) static KNOWLEDGE: LazyLock<Knowledge> =
    LazyLock::new(|| toml::from_str(include_str!("spring.toml")).expect("spring.toml is valid"));

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Knowledge {
    pub(super) callback: Vec<Callback>,
    pub(super) annotated: Vec<Annotated>,
    condition: Vec<Condition>,
    pub(super) switch: Vec<Switch>,
    selector: Vec<Selector>,
    pub(super) registered: Vec<Registered>,
    pub(super) proxied: Vec<Proxied>,
    /// A class that only a Boot with `module`s has.
    pub(super) modular_boot: String,
    pub(super) module: Vec<Module>,
    pub(super) database: Vec<Database>,
    pub(super) web_stack: Vec<WebStack>,
    /// For each library that Spring writes JSON with, the classes that it tests for.
    pub(super) json_libraries: Vec<Vec<String>>,
}

/// When Spring calls a method of a bean.
#[derive(Clone, PartialEq, Eq, Default, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Time {
    /// Before the bean's init method.
    #[default]
    Creation,
    /// Once the bean is made, and before the context has started.
    Start,
    Request,
    Shutdown,
    /// After the start, in words that complete "only if".
    OnlyIf(String),
}

/// Methods that are called on each bean of a type.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Callback {
    pub(super) of: String,
    pub(super) methods: Vec<String>,
    #[serde(default)]
    pub(super) at: Time,
}

/// Methods that are called for an annotation, which goes by its name without the package.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Annotated {
    pub(super) with: String,
    #[serde(default)]
    pub(super) at: Time,
}

/// What a `Condition` class of Spring's own comes to.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Condition {
    /// Patterns for the class's name without its package.
    classes: Vec<String>,
    #[serde(default)]
    pub(super) holds: bool,
    #[serde(default)]
    pub(super) with_any_class: Vec<String>,
    #[serde(default)]
    pub(super) with_any_file: Vec<String>,
    /// Properties, or prefixes of properties, with which the outcome is not known.
    #[serde(default)]
    pub(super) unless_set: Vec<String>,
}

/// An annotation whose condition reads properties. In their names, `{}` is the annotation's value.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Switch {
    annotation: String,
    /// The class of its condition, without the package.
    pub(super) condition: String,
    /// The first that is set decides. With none it holds.
    pub(super) properties: Vec<String>,
    /// The properties choose among the annotation's values, and this is the choice without them.
    pub(super) default_value: Option<String>,
}

/// What Boot needs to serve the application's controllers in one way.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct WebStack {
    pub(super) classes: Vec<String>,
    /// What a Boot with `module`s needs as well.
    pub(super) modules: Vec<String>,
}

/// What an `ImportSelector` imports by default, of the classes that its code names.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Selector {
    of: String,
    /// Patterns for names without the package.
    pub(super) imports: Vec<String>,
    /// It imports them only if the application has this class.
    pub(super) with_class: Option<String>,
}

/// A bean that framework code registers, and that conditions ask for.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Registered {
    /// The name of a registrar without its package, or an XML element as `NAMESPACE-SUFFIX:NAME`.
    pub(super) by: Vec<String>,
    pub(super) class: String,
}

/// Interfaces of the application that a framework implements, with the help of other beans.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Proxied {
    /// A supertype or an annotation.
    pub(super) marker: String,
    /// The types of the beans that it takes.
    pub(super) needs: Vec<String>,
    /// The classes without any of which Boot makes none of those beans.
    #[serde(default)]
    pub(super) configured_with: Vec<String>,
}

/// Beans that Boot configures only with the jar that has `class`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Module {
    pub(super) beans: Vec<String>,
    pub(super) class: String,
}

/// The driver that Spring Boot picks for a JDBC URL.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Database {
    pub(super) scheme: String,
    /// Those of Boot's versions, the newest first.
    pub(super) drivers: Vec<String>,
}

/// Whether the class's name without its package fits one of the patterns.
pub(super) fn is_one_of(class: Name, patterns: &[String]) -> bool {
    let simple = class.rsplit('/').next().unwrap_or_default();
    patterns.iter().any(|pattern| WildMatch::new(pattern).matches(simple))
}

impl Knowledge {
    pub(super) fn condition(&self, class: Name) -> Option<&Condition> {
        let is_springs = class.starts_with("org/springframework/");
        self.condition.iter().find(|condition| is_springs && is_one_of(class, &condition.classes))
    }

    pub(super) fn switch(&self, annotation: &str) -> Option<&Switch> {
        self.switch.iter().find(|switch| switch.annotation == annotation)
    }

    /// For a selector with these supertypes.
    pub(super) fn selector(&self, lineage: &[Name]) -> Option<&Selector> {
        let is_for = |selector: &&Selector| lineage.iter().any(|&it| is_one_of(it, std::slice::from_ref(&selector.of)));
        self.selector.iter().find(is_for)
    }
}
