//! Frameworks that load classes by name. What each loads is data: `built_in.toml`, and the user's own rules.

mod names;
mod spring;

use std::sync::LazyLock;

use deployment::{Action, Call, Phase, Problem};
use loader::Name;
use rustc_hash::FxHashSet;
use serde::Deserialize;
use settings::{Framework, LoadAction, LoadRule};

use crate::Namespace;
use crate::descriptor::Component;
use crate::scanner::{Scanner, Subject, When};

static BUILT_IN: LazyLock<Vec<Framework>> = LazyLock::new(|| {
    #[derive(Deserialize)]
    struct Rules {
        framework: Vec<Framework>,
    }
    toml::from_str::<Rules>(include_str!("built_in.toml")).expect("the built-in rules are valid").framework
});

/// The frameworks that have started: their index, and the class and name of what started them.
#[derive(Default)]
pub(crate) struct Started(FxHashSet<(usize, Name, Option<String>)>);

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

/// What a name with `{ee}` stands for.
fn spellings(name: &str) -> Vec<String> {
    let mut spellings = [Namespace::Javax, Namespace::Jakarta].map(|it| name.replace("{ee}", it.as_str())).to_vec();
    spellings.dedup();
    spellings
}

fn class_names(names: &[String]) -> Vec<Name> {
    names.iter().flat_map(|name| spellings(name)).map(|name| Name::from_dotted(&name)).collect()
}

impl<'a> Scanner<'a> {
    fn frameworks(&self) -> impl Iterator<Item = &'a Framework> + use<'a> {
        BUILT_IN.iter().chain(&self.app.frameworks)
    }

    /// Lists what the frameworks that `starter` starts will load.
    pub(crate) fn start_frameworks(&mut self, starter: &Starter<'_>) {
        let class = starter.subject.class;
        let lineage: Vec<_> = self.classes.lineage(class).into_iter().map(Name::dotted).collect();
        for (index, framework) in self.frameworks().enumerate() {
            if framework.started_by.iter().flat_map(|name| spellings(name)).any(|name| lineage.contains(&name))
                && self.classes.loads(class)
                && self.started.0.insert((index, class, starter.declared.map(|it| it.name.clone())))
            {
                self.start(framework, Some(starter));
            }
        }
    }

    /// Lists what the frameworks that no entry point starts will load.
    pub(crate) fn start_remaining_frameworks(&mut self) {
        for framework in self.frameworks().filter(|framework| framework.started_by.is_empty()) {
            self.start(framework, None);
        }
        self.report_unstarted_spring_boot();
    }

    fn start(&mut self, framework: &Framework, starter: Option<&Starter<'_>>) {
        let is_there = |name: &String| spellings(name).iter().any(|it| self.classes.exists(Name::from_dotted(it)));
        if !framework.needs.iter().all(is_there) {
            return;
        }
        let when = starter.map_or(When::STARTUP, |starter| starter.when.clone()).only_if_any(&framework.only_if);
        for rule in &framework.load {
            self.apply(framework, rule, starter, &when);
        }
        if let Some(context) = &framework.spring {
            self.open_spring_context(framework, context, starter, when);
        }
    }

    fn apply(&mut self, framework: &Framework, rule: &LoadRule, starter: Option<&Starter<'_>>, when: &When) {
        let mut when =
            if rule.on_request { when.later(Phase::Request) } else { when.clone() }.only_if_any(&rule.only_if);
        let subjects = self.subjects(rule, starter);
        match subjects.len() {
            0 if rule.needs_one => self.report_none_found(framework, rule, starter, &when),
            2.. if rule.needs_one => when = when.only_if(format!("{} picks this {}", framework.name, *rule.role)),
            _ => {}
        }
        for subject in subjects {
            let action = match rule.action {
                LoadAction::Construct => Action::Use(self.calls_of(rule, subject.class)),
                LoadAction::Initialise => Action::Initialise,
                LoadAction::Introspect => Action::Introspect,
                _ => Action::Load,
            };
            self.add(&subject, action, &when);
            if rule.action == LoadAction::Construct || rule.needs_one {
                self.start_frameworks(&Starter::new(&subject, &when));
            }
        }
    }

    fn report_none_found(
        &mut self,
        framework: &Framework,
        rule: &LoadRule,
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
        problem.details.extend(rule.files.iter().map(|file| format!("None is named in {file}.")));
        self.keep(problem);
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
        Some(Call::new("<init>", Some(&constructor.descriptor)))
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
        let settings = settings::Settings::parse(include_str!("built_in.toml"), Path::new("wholoads.toml")).unwrap();
        assert_eq!(settings.frameworks.len(), super::BUILT_IN.len());
    }
}
