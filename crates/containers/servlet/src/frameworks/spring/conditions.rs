//! `@Conditional` and `@Profile`, with Spring Boot's conditions on classes, beans, properties and resources.

use loader::Name;

use super::environment::canonical;
use super::knowledge::{KNOWLEDGE, Switch};
use super::{Context, spring_name};
use crate::annotations::Annotation;
use crate::scanner::{When, class_named};

const NESTED_CONDITION: &str = "org/springframework/boot/autoconfigure/condition/AbstractNestedCondition";
/// The conditions behind the annotations that are evaluated here.
const EVALUATED: [&str; 9] = [
    "OnAvailableEndpointCondition",
    "OnBeanCondition",
    "OnClassCondition",
    "OnJavaCondition",
    "OnPropertyCondition",
    "OnResourceCondition",
    "OnThreadingCondition",
    "OnWebApplicationCondition",
    "ProfileCondition",
];
const DEEPEST_NESTING: usize = 8;

#[derive(Clone, PartialEq, Eq, Debug)]
pub(super) enum Outcome {
    Holds,
    /// With words that complete "only if".
    Unsure(String),
    Fails(Reason),
}

/// Why a condition fails, where a jar may be the cause.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum Reason {
    NoClass(Name),
    NoBean(Name),
    Other,
}

/// Spring looks at beans only once all configuration classes are parsed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Moment {
    Parsing,
    /// With the type of the bean that is about to be registered, if a method makes it.
    Registering(Option<Name>),
}

impl Outcome {
    pub(super) fn of(holds: bool) -> Self {
        if holds { Self::Holds } else { Self::Fails(Reason::Other) }
    }

    fn negated(self) -> Self {
        match self {
            Self::Holds => Self::Fails(Reason::Other),
            Self::Fails(_) => Self::Holds,
            unsure => unsure,
        }
    }

    pub(super) fn all(outcomes: impl IntoIterator<Item = Self>) -> Self {
        let mut whole = Self::Holds;
        for outcome in outcomes {
            match outcome {
                Self::Fails(_) => return outcome,
                Self::Unsure(_) if whole == Self::Holds => whole = outcome,
                _ => {}
            }
        }
        whole
    }

    pub(super) fn any(outcomes: Vec<Self>) -> Self {
        let rank = |outcome: &Self| match outcome {
            Self::Holds => 0,
            Self::Unsure(_) => 1,
            Self::Fails(Reason::Other) => 3,
            Self::Fails(_) => 2,
        };
        outcomes.into_iter().min_by_key(rank).unwrap_or(Self::Fails(Reason::Other))
    }

    /// `when` under this outcome.
    pub(super) fn applied_to(self, when: &When) -> Result<When, Reason> {
        match self {
            Self::Holds => Ok(when.clone()),
            Self::Unsure(words) => Ok(when.only_if(words)),
            Self::Fails(reason) => Err(reason),
        }
    }
}

impl Context<'_, '_> {
    /// The conditions among the annotations of `owner`, or of one of its methods.
    pub(super) fn evaluate(&mut self, owner: Name, annotations: &[Annotation], moment: Moment) -> Outcome {
        self.evaluate_nested(owner, annotations, moment, 0)
    }

    fn evaluate_nested(&mut self, owner: Name, annotations: &[Annotation], moment: Moment, depth: usize) -> Outcome {
        // Classes come first, since other conditions may name those classes.
        let (on_classes, others): (Vec<_>, Vec<_>) =
            annotations.iter().partition(|it| spring_name(it).ends_with("Class"));
        Outcome::all(on_classes.into_iter().chain(others).map(|it| self.evaluate_one(owner, it, moment, depth)))
    }

    fn evaluate_one(&mut self, owner: Name, annotation: &Annotation, moment: Moment, depth: usize) -> Outcome {
        let named = ["value", "name"].into_iter().flat_map(|it| annotation.texts(it)).filter_map(class_named);
        let mut classes = annotation.classes("value").chain(named);
        match (spring_name(annotation), moment) {
            ("ConditionalOnClass", _) => self.has_classes(classes),
            ("ConditionalOnMissingClass", _) => Outcome::of(!classes.any(|class| self.scanner.classes.loads(class))),
            ("ConditionalOnBean", Moment::Registering(made)) => Outcome::all(self.wanted_beans(annotation, made)),
            ("ConditionalOnMissingBean" | "ConditionalOnMissingFilterBean", Moment::Registering(made)) => {
                Outcome::any(self.wanted_beans(annotation, made)).negated()
            }
            ("ConditionalOnSingleCandidate", Moment::Registering(made)) => self.has_single_candidate(annotation, made),
            ("ConditionalOnProperty" | "ConditionalOnBooleanProperty", _) => self.has_properties(annotation),
            ("ConditionalOnProperties" | "ConditionalOnBooleanProperties", _) => {
                Outcome::all(annotation.nested("value").map(|it| self.has_properties(it)))
            }
            ("ConditionalOnResource", _) => Outcome::all(annotation.texts("resources").map(|it| self.has_resource(it))),
            ("ConditionalOnWebApplication", _) => self.web_kind.is_web(annotation.texts("type").next()),
            ("ConditionalOnNotWebApplication", _) => self.web_kind.is_web(None).negated(),
            ("ConditionalOnWarDeployment", _) => Outcome::of(self.scanner.app.program.is_none()),
            ("ConditionalOnThreading", _) => {
                let is_virtual = self.environment.value("spring.threads.virtual.enabled").as_deref() == Some("true")
                    && self.scanner.world.jdk().release() >= 21;
                Outcome::of(annotation.texts("value").any(|kind| (kind == "VIRTUAL") == is_virtual))
            }
            ("ConditionalOnAvailableEndpoint", Moment::Parsing) => self.has_endpoint(annotation, None),
            ("ConditionalOnAvailableEndpoint", Moment::Registering(made)) => self.has_endpoint(annotation, made),
            ("ConditionalOnJava", _) => Outcome::Unsure(format!("{} is meant for this Java", owner.dotted())),
            ("Profile", _) => self.has_profile(annotation.texts("value")),
            ("Conditional", _) => {
                let is_evaluated = |class: &Name| {
                    let mut known = EVALUATED.into_iter().chain(KNOWLEDGE.switch.iter().map(|it| &*it.condition));
                    class.starts_with("org/springframework/") && known.any(|it| class.ends_with(it))
                };
                let others = classes.filter(|class| !is_evaluated(class));
                Outcome::all(others.map(|condition| self.evaluate_class(owner, condition, moment, depth)))
            }
            (name, _) => {
                KNOWLEDGE.switch(name).map_or(Outcome::Holds, |switch| self.is_switched_on(switch, annotation))
            }
        }
    }

    fn is_switched_on(&self, switch: &Switch, annotation: &Annotation) -> Outcome {
        let value = annotation.texts("value").next().unwrap_or_default();
        let mut keys = switch.properties.iter().map(|key| key.replace("{}", value));
        match &switch.default_value {
            Some(default) => match keys.find(|key| self.environment.is_open || self.environment.mentions(key)) {
                Some(key) => Outcome::Unsure(format!("the property {key} stands for {value}")),
                None => Outcome::of(value == default),
            },
            None if annotation.texts("fallback").any(|it| it == "DISABLE") => self.switch(keys.take(1), false),
            None => self.switch(keys, true),
        }
    }

    /// The first of some properties that is set decides. Each is a boolean, or a level of access.
    pub(super) fn switch(&self, keys: impl IntoIterator<Item = String>, default: bool) -> Outcome {
        let mut keys = keys.into_iter();
        let Some(key) = keys.find(|key| self.environment.is_open || self.environment.get(key).is_some()) else {
            return Outcome::of(default);
        };
        match self.environment.value(&key).map(|value| canonical(&value)).as_deref() {
            Some("true" | "readonly" | "unrestricted") => Outcome::Holds,
            Some("false" | "none") => Outcome::of(false),
            _ => Outcome::Unsure(format!("the property {key} turns it on")),
        }
    }

    /// Spring loads each class, so one whose supertype is missing counts as absent.
    fn has_classes(&self, mut classes: impl Iterator<Item = Name>) -> Outcome {
        let missing = classes.find(|&class| !self.scanner.classes.loads(class));
        missing.map_or(Outcome::Holds, |class| Outcome::Fails(Reason::NoClass(class)))
    }

    /// A condition that is written in Java.
    fn evaluate_class(&mut self, owner: Name, condition: Name, moment: Moment, depth: usize) -> Outcome {
        let unsure = || Outcome::Unsure(format!("Spring uses {}, which has a condition of its own", owner.dotted()));
        if let Some(known) = KNOWLEDGE.condition(condition) {
            let classes = known.with_any_class.iter().map(|class| self.has_classes(class_named(class).into_iter()));
            return match () {
                () if known.unless_set.iter().any(|key| self.environment.mentions(key)) => unsure(),
                () if !known.with_any_class.is_empty() => Outcome::any(classes.collect()),
                () if !known.with_any_file.is_empty() => {
                    Outcome::any(known.with_any_file.iter().map(|location| self.has_resource(location)).collect())
                }
                () => Outcome::of(known.holds),
            };
        }
        let lineage = self.scanner.classes.lineage(condition);
        let class = self.scanner.classes.get(condition).filter(|_| lineage.contains(&Name::new(NESTED_CONDITION)));
        let Some(class) = class.filter(|_| depth < DEEPEST_NESTING) else { return unsure() };

        let mut outcomes = Vec::new();
        for &member in &self.scanner.classes.details(&class).member_classes {
            let annotations = self.annotations_of(member);
            if annotations.iter().any(|it| spring_name(it) == "Conditional") {
                // Before the beans are registered, a negated condition on them would fail for no reason.
                if moment == Moment::Parsing && annotations.iter().any(is_on_beans) {
                    return Outcome::Holds;
                }
                outcomes.push(self.evaluate_nested(owner, &annotations, moment, depth + 1));
            }
        }
        match lineage.iter().find_map(|name| name.strip_prefix("org/springframework/boot/autoconfigure/condition/")) {
            _ if outcomes.is_empty() => unsure(),
            Some("AnyNestedCondition") => Outcome::any(outcomes),
            Some("AllNestedConditions") => Outcome::all(outcomes),
            Some("NoneNestedConditions") => Outcome::any(outcomes).negated(),
            _ => unsure(),
        }
    }

    /// For each type, name and annotation that a condition lists, whether there is such a bean.
    fn wanted_beans(&mut self, condition: &Annotation, made: Option<Name>) -> Vec<Outcome> {
        let mut outcomes = Vec::new();
        for name in condition.texts("name") {
            let bean = self.registry.by_name.get(name).map(|&id| self.registry.get(id));
            outcomes.push(bean.map_or(Outcome::of(false), |bean| presence(&bean.when)));
        }
        for annotation in condition.classes("annotation") {
            let beans = self.registry.ids().map(|id| self.registry.get(id));
            let annotated = beans.filter(|bean| bean.class.is_some_and(|it| self.is_annotated(it, &[&annotation])));
            outcomes.push(Outcome::any(annotated.map(|bean| presence(&bean.when)).collect()));
        }
        let mut types = wanted_types(condition);
        types.extend(made.filter(|_| types.is_empty() && outcomes.is_empty()));
        let ignored = condition.classes("ignored").chain(condition.texts("ignoredType").filter_map(class_named));
        let ignored: Vec<_> = ignored.flat_map(|class| self.beans_of_type(class)).collect();
        for class in types {
            let found = self.beans_of_type(class).into_iter().filter(|it| !ignored.contains(it));
            let mut found: Vec<_> = found.map(|it| presence(&self.registry.get(it.bean).when)).collect();
            found.push(Outcome::Fails(Reason::NoBean(class)));
            outcomes.push(Outcome::any(found));
        }
        outcomes
    }

    fn has_single_candidate(&mut self, condition: &Annotation, made: Option<Name>) -> Outcome {
        let Some(class) = wanted_types(condition).first().copied().or(made) else { return Outcome::Holds };
        let found = self.beans_of_type(class);
        let beans: Vec<_> = found.iter().map(|it| self.registry.get(it.bean)).collect();
        match (&beans[..], beans.iter().find(|bean| bean.is_primary)) {
            ([], _) => Outcome::Fails(Reason::NoBean(class)),
            ([only], _) | (_, Some(only)) => presence(&only.when),
            _ => Outcome::any(beans.iter().map(|bean| presence(&bean.when).negated()).collect()),
        }
    }

    fn has_properties(&self, condition: &Annotation) -> Outcome {
        let prefix = condition.texts("prefix").next().unwrap_or_default().trim().trim_end_matches('.');
        let wanted = match condition.number("havingValue") {
            Some(0) => Some("false"),
            _ if spring_name(condition).contains("Boolean") => Some("true"),
            _ => condition.texts("havingValue").find(|value| !value.is_empty()),
        };
        let has = |name: &str| {
            let key = if prefix.is_empty() { name.to_owned() } else { format!("{prefix}.{name}") };
            match (self.environment.get(&key), self.environment.value(&key), wanted) {
                (None, ..) if !self.environment.is_open => Outcome::of(condition.number("matchIfMissing") == Some(1)),
                (_, Some(value), Some(wanted)) => Outcome::of(value.eq_ignore_ascii_case(wanted)),
                (_, Some(value), None) => Outcome::of(!value.eq_ignore_ascii_case("false")),
                (_, None, Some(wanted)) => Outcome::Unsure(format!("the property {key} is {wanted}")),
                (_, None, None) => Outcome::Unsure(format!("the property {key} is set")),
            }
        };
        Outcome::all(condition.texts("value").chain(condition.texts("name")).map(has))
    }

    fn has_resource(&self, location: &str) -> Outcome {
        match self.environment.resolve(location).filter(|it| it.starts_with("classpath")) {
            Some(location) => Outcome::of(!self.scanner.files_at(&location).is_empty()),
            None => Outcome::Unsure(format!("{location} exists")),
        }
    }

    /// Whether one of `profiles` is active, or there is none to ask for.
    pub(super) fn has_profile<'p>(&self, profiles: impl Iterator<Item = &'p str>) -> Outcome {
        let profiles: Vec<_> = profiles.collect();
        match &self.profiles {
            _ if profiles.is_empty() => Outcome::Holds,
            Some(active) if !profiles.iter().any(|profile| profile.contains(['&', '|', '('])) => {
                let is_active =
                    |name: &str| active.iter().any(|it| it == name) || active.is_empty() && name == "default";
                let holds = |profile: &&str| profile.strip_prefix('!').map_or(is_active(profile), |it| !is_active(it));
                Outcome::of(profiles.iter().any(holds))
            }
            _ => Outcome::Unsure(format!("the Spring profile {} is active", profiles.join(" or "))),
        }
    }
}

fn is_on_beans(annotation: &Annotation) -> bool {
    let name = spring_name(annotation);
    name.starts_with("ConditionalOn") && (name.ends_with("Bean") || name.ends_with("Candidate"))
}

fn wanted_types(condition: &Annotation) -> Vec<Name> {
    condition.classes("value").chain(condition.texts("type").filter_map(class_named)).collect()
}

/// Whether a bean that is registered `when` is there.
fn presence(when: &When) -> Outcome {
    when.condition().map_or(Outcome::Holds, |words| Outcome::Unsure(words.to_owned()))
}
