//! Frameworks that load classes by name. What each loads and runs is data: the files in `rules`, and the user's own rules.

mod copies;
mod from_main;
mod names;
mod runs;
mod spring;

use std::sync::LazyLock;

use deployment::{Action, Call, Phase, Problem, Registration};
use loader::{LoaderId, Name};
use rustc_hash::FxHashSet;
use serde::Deserialize;
use settings::{Framework, LoadAction, LoadRule};

use crate::Namespace;
use crate::descriptor::Component;
use crate::scanner::{Scanner, Subject, When};

/// The built-in rules, a file for each family of frameworks.
const RULES: [&str; 7] = [
    include_str!("rules/spring.toml"),
    include_str!("rules/embedded-servers.toml"),
    include_str!("rules/persistence.toml"),
    include_str!("rules/web-services.toml"),
    include_str!("rules/web-pages.toml"),
    include_str!("rules/libraries.toml"),
    include_str!("rules/logging.toml"),
];

static BUILT_IN: LazyLock<Vec<Framework>> = LazyLock::new(|| {
    #[derive(Deserialize)]
    struct Rules {
        framework: Vec<Framework>,
    }
    RULES
        .iter()
        .flat_map(|text| toml::from_str::<Rules>(text).expect("the built-in rules are valid").framework)
        .collect()
});

/// What the frameworks of an application have done so far.
#[derive(Default)]
pub(crate) struct Started {
    /// Each framework's index, and the class and name of what started it.
    frameworks: FxHashSet<(usize, Name, Option<String>)>,
    /// The application's own entry point on whose behalf a framework is starting.
    pub(crate) starter: Option<deployment::Starter>,
    /// How many managed objects have a key.
    pub(crate) objects: u32,
    watches_bean_definitions: bool,
    has_spring_beans: bool,
    spring_beans: spring::ParentBeans,
}

impl Started {
    fn has_started_with(&self, class: Name) -> bool {
        self.frameworks.iter().any(|started| started.1 == class)
    }
}

/// An entry point that has just started, and may start a framework.
pub(crate) struct Starter<'a> {
    pub(crate) subject: &'a Subject,
    pub(crate) when: &'a When,
    /// Its declaration, if it is a servlet or filter.
    pub(crate) declared: Option<&'a Component>,
}

impl<'a> Starter<'a> {
    pub(crate) fn new(subject: &'a Subject, when: &'a When) -> Self {
        Self { subject, when, declared: None }
    }
}

const NAMESPACES: [Namespace; 2] = [Namespace::Javax, Namespace::Jakarta];

fn spelt(name: &str, namespace: Namespace) -> String {
    name.replace("{ee}", namespace.as_str())
}

/// What a name with `{ee}` stands for.
fn spellings(name: &str) -> Vec<String> {
    let mut spellings = NAMESPACES.map(|namespace| spelt(name, namespace)).to_vec();
    spellings.dedup();
    spellings
}

fn class_names(names: &[String]) -> Vec<Name> {
    names.iter().flat_map(|name| spellings(name)).map(|name| Name::from_dotted(&name)).collect()
}

fn is_among(name: &str, dotted: &[String]) -> bool {
    if name.contains("{ee}") {
        spellings(name).iter().any(|it| dotted.contains(it))
    } else {
        dotted.iter().any(|it| it == name)
    }
}

impl<'a> Scanner<'a> {
    fn frameworks(&self) -> impl Iterator<Item = &'a Framework> + use<'a> {
        BUILT_IN.iter().chain(&self.app.frameworks)
    }

    /// Lists what the frameworks that `starter` starts will load.
    pub(crate) fn start_frameworks(&mut self, starter: &Starter<'_>) {
        let class = starter.subject.class;
        let lineage = self.classes.lineage(class);
        // Without a container, an initializer is a bean like any other.
        if self.app.program.is_some() && lineage.contains(&Name::new(spring::WEB_INITIALIZER)) {
            return;
        }
        let outer = self.started.starter.clone();
        if self.is_in_own_file(&starter.subject.place) {
            let Subject { role, class, place } = starter.subject.clone();
            self.started.starter = Some(deployment::Starter { role, class, declared_at: place });
        }
        let dotted: Vec<_> = lineage.iter().map(|name| name.dotted()).collect();
        for (index, framework) in self.frameworks().enumerate() {
            if framework.started_by.iter().any(|name| is_among(name, &dotted))
                && self.classes.loads(class)
                && self.started.frameworks.insert((index, class, starter.declared.map(|it| it.name.clone())))
                && self.is_applicable(framework)
            {
                self.start(framework, Some(starter), starter.when.clone().only_if_any(&framework.only_if));
            }
        }
        self.started.starter = outer;
    }

    /// Lists what the frameworks that no entry point starts will load, and what code may start.
    pub(crate) fn start_remaining_frameworks(&mut self) {
        for framework in self.frameworks() {
            let is_called = !framework.started_by_call.is_empty();
            let has_starter = !framework.started_by.is_empty() || !framework.started_by_main.is_empty();
            let starts_anyway = !has_starter && (!is_called || framework.only_if.is_some());
            if (is_called || starts_anyway) && self.is_applicable(framework) {
                self.await_calls(framework);
                if starts_anyway {
                    self.start(framework, None, When::STARTUP.only_if_any(&framework.only_if));
                }
            }
        }
        if self.app.program.is_none() {
            self.report_unstarted_spring();
        }
    }

    /// Has the framework start where code calls one of the methods that start it.
    fn await_calls(&mut self, framework: &Framework) {
        let mut methods = runs::methods(&framework.started_by_call);
        methods.retain(|&(class, _)| self.classes.exists(class));
        if methods.is_empty() {
            return;
        }
        // What the files lack is a problem only if the call is made, which is not known here.
        let problems = self.found.problems.len();
        let entries = self.listed_apart(|scanner| scanner.start(framework, None, When::STARTUP));
        self.found.problems.truncate(problems);
        let registration = |(class, method)| Registration::in_code(class, method, None, entries.clone());
        self.found.registrations.extend(methods.into_iter().map(registration));
    }

    fn is_applicable(&self, framework: &Framework) -> bool {
        let is_there = |name: &String| spellings(name).iter().any(|it| self.classes.exists(Name::from_dotted(it)));
        let is_own = |class: &Name| self.app.classes.iter().any(|source| source.has_class(*class));
        let has_own = |marker: Name| {
            self.catalogue.subtypes(marker).iter().any(is_own)
                || self.catalogue.annotated(marker).iter().any(|class| is_own(&class.name))
        };
        framework.needs.iter().all(is_there)
            && !framework.unless.iter().any(is_there)
            && (framework.needs_file.is_empty() || framework.needs_file.iter().any(|it| !self.files_at(it).is_empty()))
            && (framework.needs_own.is_empty() || class_names(&framework.needs_own).into_iter().any(has_own))
    }

    fn start(&mut self, framework: &Framework, starter: Option<&Starter<'_>>, when: When) {
        self.report_refusals(framework, starter, &when);
        self.report_second_copies(framework, starter, &when);
        self.list_runs(framework, starter, &when);
        for rule in &framework.load {
            self.apply(framework, rule, starter, &when);
        }
        if let Some(context) = &framework.spring {
            self.open_spring_context(framework, context, starter, when);
        }
    }

    /// The loader through which the framework's own code finds classes. It is a parent of the application's if the
    /// framework's jar is in one, even where the application has copies of the framework's other jars.
    fn loader_of(&self, framework: &Framework, starter: Option<&Starter<'_>>) -> LoaderId {
        let lineage = starter.map(|starter| self.classes.lineage(starter.subject.class)).unwrap_or_default();
        let frameworks_class = class_names(&framework.started_by).into_iter().find(|class| lineage.contains(class));
        let found = frameworks_class.and_then(|class| self.world.locate(self.app.loader, class));
        found.map_or(self.app.loader, |found| found.loader)
    }

    /// The loader that gives `class` to a framework whose code is in `loader`.
    fn loader_for(&self, class: Name, loader: LoaderId) -> LoaderId {
        if self.world.locate(loader, class).is_some() { loader } else { self.app.loader }
    }

    fn apply(&mut self, framework: &Framework, rule: &LoadRule, starter: Option<&Starter<'_>>, when: &When) {
        let switch = rule.turned_off_by.as_ref().and_then(|name| self.parameter(starter, name));
        if switch.is_some_and(|value| value.trim().eq_ignore_ascii_case("true")) {
            return;
        }
        let Some(locations) = self.locations_of(rule) else { return };
        let mut when =
            if rule.on_request { when.later(Phase::Request) } else { when.clone() }.only_if_any(&rule.only_if);
        self.await_classes(rule, &when);
        let mut subjects = self.subjects(rule, &locations, starter);
        subjects.retain(|subject| !rule.skips_missing || self.classes.exists(subject.class));
        let loader = self.loader_of(framework, starter);
        match subjects.len() {
            0 if rule.needs_one => self.report_none_found(framework, rule, &locations, starter, &when),
            2.. if rule.needs_one => when = when.only_if(format!("{} picks this {}", framework.name, *rule.role)),
            _ => {}
        }
        for subject in subjects {
            let action = self.action_of(rule, subject.class);
            let cast = self.cast_of(rule, subject.class).map(|class| (class, self.loader_for(class, loader)));
            self.add(&subject, action, &when).must_extend = cast;
            if rule.action == LoadAction::Construct || rule.needs_one {
                self.start_frameworks(&Starter::new(&subject, &when));
            }
        }
    }

    /// A webapp can have the API of both namespaces, and then `{ee}` is the one that `class` implements.
    fn cast_of(&self, rule: &LoadRule, class: Name) -> Option<Name> {
        let types = class_names(rule.cast_to.as_slice()).into_iter().filter(|&it| self.classes.exists(it));
        types.min_by_key(|&it| !self.classes.is_subtype(class, it))
    }

    fn action_of(&self, rule: &LoadRule, class: Name) -> Action {
        match rule.action {
            LoadAction::Construct => Action::Use(self.calls_of(rule, class)),
            LoadAction::Initialise => Action::Initialise,
            LoadAction::Introspect => Action::Introspect,
            _ => Action::Load,
        }
    }

    /// Applies the rule to each class that code passes to one of its methods.
    fn await_classes(&mut self, rule: &LoadRule, when: &When) {
        let subject = Subject { role: rule.role.to_string(), class: Name::new(""), place: None };
        let template =
            self.listed_apart(|scanner| _ = scanner.add(&subject, scanner.action_of(rule, subject.class), when));
        for (class, method) in runs::methods(&rule.passed_to) {
            let is_it = |known: &Registration| {
                (known.owner, known.method) == (class, method)
                    && known.entries.iter().any(|it| it.action == template[0].action)
            };
            if !self.found.registrations.iter().any(is_it) {
                self.found.registrations.push(Registration::in_code(class, method, Some(0), template.clone()));
            }
        }
    }

    fn report_none_found(
        &mut self,
        framework: &Framework,
        rule: &LoadRule,
        locations: &[String],
        starter: Option<&Starter<'_>>,
        when: &When,
    ) {
        // Not all the files of a container are known, and it may set its own frameworks up in other ways.
        let class = starter.and_then(|starter| self.classes.get(starter.subject.class));
        let lineage = class.iter().flat_map(|class| self.classes.lineage(class.name));
        let mut own = lineage.filter(|name| class_names(&framework.started_by).contains(name));
        if own.any(|name| self.classes.get(name).is_some_and(|class| self.classes.is_provided(&class))) {
            return;
        }
        let summary = format!("{} finds no {}", framework.name, *rule.role);
        let mut problem = Problem::new(when.problem_kind(), summary, starter.and_then(|it| it.subject.place.clone()));
        problem.details.extend(locations.iter().map(|file| format!("None is named in {file}.")));
        self.keep_at(problem, when);
    }

    fn calls_of(&self, rule: &LoadRule, class: Name) -> Vec<Call> {
        let mut calls = Vec::from_iter(self.injecting_constructor(class));
        calls.extend(rule.calls.iter().map(|name| Call::new(name, None)));
        if !rule.calls_annotated.is_empty() {
            let wanted = class_names(&rule.calls_annotated);
            let methods = self.classes.annotated_methods(class).into_iter();
            let methods = methods.filter(|method| {
                let annotations = self.classes.with_meta_names(method.annotations.iter().map(|it| it.class));
                annotations.iter().any(|annotation| wanted.contains(annotation))
            });
            calls.extend(methods.map(|method| method.call()));
        }
        calls
    }

    /// The constructor that a framework uses for a class that has none without parameters.
    fn injecting_constructor(&self, class: Name) -> Option<Call> {
        let class = self.classes.get(class)?;
        let is_plain = class.constructors().any(|constructor| &*constructor.descriptor == "()V");
        let constructor = class.constructors().min_by_key(|it| !it.access.is_public()).filter(|_| !is_plain)?;
        Some(Call::of(constructor))
    }

    /// A parameter of the servlet or filter that starts a framework, or else of the context.
    fn parameter(&self, starter: Option<&Starter<'_>>, name: &str) -> Option<String> {
        let own = starter.and_then(|starter| starter.declared?.parameters.get(name));
        own.or(self.context_parameters.get(name)).cloned()
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    #[test]
    fn built_in_rules_are_valid_as_a_users_own() {
        let settings = settings::Settings::parse(&super::RULES.concat(), Path::new("wholoads.toml")).unwrap();
        assert_eq!(settings.frameworks.len(), super::BUILT_IN.len());
    }
}
