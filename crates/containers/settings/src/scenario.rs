//! `[[scenario]]`: steps in the life of a JVM, each with what is expected of it.

use std::collections::BTreeSet;
use std::path::PathBuf;

use deployment::InputError;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{Located, Settings};

type Word = Option<Located<String>>;

/// Steps that run in order in one JVM, in which the container has started and nothing is deployed yet.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Scenario {
    /// The name of the test.
    pub name: Located<String>,
    /// The steps.
    #[serde(default, alias = "step")]
    pub steps: Vec<Located<Step>>,
}

/// One action, and what is expected of it. A loader is a context path or a name; `/shop@1` is the first that `/shop` had.
#[derive(Clone, Default, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Step {
    /// Starts this webapp or loader, or with `*`, every webapp.
    deploy: Word,
    /// Runs this webapp's servlets and filters, as requests do.
    request: Word,
    /// Stops this webapp or loader, and starts it with a new loader.
    redeploy: Word,
    /// Stops this webapp or loader.
    undeploy: Word,
    /// Collects garbage, and looks at the stopped loaders of this webapp or loader, or with `*`, at all.
    collect: Word,
    /// Loads this class, as `Class.forName(name, false, loader)` does.
    load: Word,
    /// Loads and links this class.
    link: Word,
    /// Loads, links and initialises this class.
    #[serde(alias = "initialize")]
    initialise: Word,
    /// Calls this static method without parameters, such as `app.Cache.warm`.
    call: Word,
    /// Makes this loader the context loader of the thread.
    context_loader: Word,
    /// Iterates over the providers of this service, through the thread's context loader.
    service: Word,
    /// Asks `DriverManager` for the driver of this JDBC URL.
    driver: Word,
    /// Casts an instance of this class.
    cast: Word,
    /// Replaces this jar or class folder, from the next deployment of its loader on.
    replace: Word,

    /// The loader that is asked, or whose code acts. The default is that of the only webapp.
    #[serde(rename = "in")]
    pub within: Word,
    /// The thread that acts. The default is `main`.
    pub thread: Word,
    /// The class to cast to. The default is the same name.
    pub to: Word,
    /// The loader that gives the class to cast to. The default is `in`.
    pub to_in: Word,
    /// The jar or class folder that takes the other's place.
    pub with: Option<Located<PathBuf>>,

    /// Expects this loader to define the class, the driver, or every provider.
    pub loader: Word,
    /// Expects the class, the driver, or every provider to come from a jar or folder whose path ends so.
    pub source: Word,
    /// Expects these providers, in this order.
    pub providers: Option<Located<Vec<String>>>,
    /// Expects this exception, or one that it causes, with or without its package.
    pub throws: Word,
    /// Expects this text in the exception's message.
    pub message: Word,
    /// Expects this result.
    pub expect: Option<Located<StepResult>>,
    /// Expects the loader to be held, by a chain that has this text in it.
    pub held_by: Word,
}

/// How a step can end, short of an exception.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum StepResult {
    /// It completes.
    Ok,
    /// Its thread and that of an earlier step can wait for each other for ever.
    Deadlock,
    /// Nothing holds the stopped loaders.
    Unloaded,
    /// Something holds one of them.
    Held,
}

/// What a step does.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum StepAction {
    Deploy,
    Request,
    Redeploy,
    Undeploy,
    Collect,
    Load,
    Link,
    Initialise,
    Call,
    ContextLoader,
    Service,
    Driver,
    Cast,
    Replace,
}

impl StepAction {
    /// The keys that a step may have beside its action.
    fn keys(self) -> &'static [&'static str] {
        match self {
            Self::Deploy | Self::Request | Self::Redeploy | Self::Undeploy => &["throws", "message", "expect"],
            Self::Collect => &["expect", "held_by"],
            Self::Load | Self::Link | Self::Initialise | Self::Call | Self::Driver => {
                &["in", "thread", "loader", "source", "throws", "message", "expect"]
            }
            Self::Service => &["in", "thread", "loader", "source", "providers", "throws", "message", "expect"],
            Self::Cast => &["in", "thread", "to", "to_in", "throws", "message", "expect"],
            Self::ContextLoader => &["thread"],
            Self::Replace => &["with"],
        }
    }
}

impl Step {
    /// The action, its key, and what it is done to. In a file that has been checked, each step has one.
    pub fn action(&self) -> Option<(StepAction, &'static str, &Located<String>)> {
        self.actions().into_iter().find_map(|(action, key, word)| Some((action, key, word.as_ref()?)))
    }

    fn actions(&self) -> [(StepAction, &'static str, &Word); 14] {
        [
            (StepAction::Deploy, "deploy", &self.deploy),
            (StepAction::Request, "request", &self.request),
            (StepAction::Redeploy, "redeploy", &self.redeploy),
            (StepAction::Undeploy, "undeploy", &self.undeploy),
            (StepAction::Collect, "collect", &self.collect),
            (StepAction::Load, "load", &self.load),
            (StepAction::Link, "link", &self.link),
            (StepAction::Initialise, "initialise", &self.initialise),
            (StepAction::Call, "call", &self.call),
            (StepAction::ContextLoader, "context_loader", &self.context_loader),
            (StepAction::Service, "service", &self.service),
            (StepAction::Driver, "driver", &self.driver),
            (StepAction::Cast, "cast", &self.cast),
            (StepAction::Replace, "replace", &self.replace),
        ]
    }

    /// The other keys that are written, each with an error that points at its value.
    fn other_keys(&self, settings: &Settings) -> Vec<(&'static str, InputError)> {
        let words = [
            ("in", &self.within),
            ("thread", &self.thread),
            ("to", &self.to),
            ("to_in", &self.to_in),
            ("loader", &self.loader),
            ("source", &self.source),
            ("throws", &self.throws),
            ("message", &self.message),
            ("held_by", &self.held_by),
        ];
        let mut keys: Vec<_> =
            words.into_iter().filter_map(|(key, word)| Some((key, settings.error(word.as_ref()?, "")))).collect();
        keys.extend(self.with.iter().map(|value| ("with", settings.error(value, ""))));
        keys.extend(self.providers.iter().map(|value| ("providers", settings.error(value, ""))));
        keys.extend(self.expect.iter().map(|value| ("expect", settings.error(value, ""))));
        keys
    }
}

pub(crate) fn validate(settings: &Settings) -> Result<(), InputError> {
    let mut names = BTreeSet::new();
    for scenario in &settings.scenarios {
        if !names.insert(scenario.name.trim()) {
            return Err(settings.error(&scenario.name, "two scenarios have this name"));
        }
        if scenario.steps.is_empty() {
            return Err(settings
                .error(&scenario.name, "this scenario has no steps")
                .with_help(r#"add steps = [{ deploy = "*" }]"#));
        }
        scenario.steps.iter().try_for_each(|step| validate_step(settings, step))?;
    }
    Ok(())
}

fn validate_step(settings: &Settings, step: &Located<Step>) -> Result<(), InputError> {
    let Some((action, name, subject)) = step.action() else {
        let keys = step.actions().map(|action| action.1).join(", ");
        return Err(settings.error(step, "this step has no action").with_help(format!("add one of: {keys}")));
    };
    if let Some((_, other, Some(word))) = step.actions().into_iter().filter(|it| it.2.is_some()).nth(1) {
        return Err(settings
            .error(word, format!("one step has both `{name}` and `{other}`"))
            .with_help("make two steps of it"));
    }
    let words = [&step.within, &step.thread, &step.to, &step.to_in, &step.loader, &step.source, &step.throws];
    let mut words = words.into_iter().chain([&step.message, &step.held_by]).flatten().chain([subject]);
    if let Some(blank) = words.find(|word| word.trim().is_empty()) {
        return Err(settings.error(blank, "this value is empty"));
    }
    let written = step.other_keys(settings);
    let complain = |(key, at): &(&str, InputError), rest: String| {
        let mut error = at.clone();
        error.message = format!("`{key}` {rest}");
        error
    };
    if let Some(stray) = written.iter().find(|it| !action.keys().contains(&it.0)) {
        let help = format!("`{name}` takes: {}", action.keys().join(", "));
        return Err(complain(stray, format!("does not go with `{name}`")).with_help(help));
    }
    let of_success = written.iter().find(|it| matches!(it.0, "loader" | "source" | "providers" | "expect"));
    if let Some(key) = of_success.filter(|_| step.throws.is_some() || step.message.is_some()) {
        return Err(complain(key, "cannot hold for a step that throws".to_owned()));
    }
    if action == StepAction::Replace && step.with.is_none() {
        return Err(settings.error(subject, "`replace` needs `with`, the jar that takes its place"));
    }
    let (possible, choices): (&[_], _) = match action {
        StepAction::Collect if step.held_by.is_some() => (&[StepResult::Held], "`held_by` expects `held`"),
        StepAction::Collect => (&[StepResult::Unloaded, StepResult::Held], "choose `unloaded` or `held`"),
        StepAction::Initialise | StepAction::Call => {
            (&[StepResult::Ok, StepResult::Deadlock], "choose `ok` or `deadlock`")
        }
        _ => (&[StepResult::Ok], "choose `ok`, or use `throws`"),
    };
    match step.expect.as_ref().filter(|result| !possible.contains(result)) {
        Some(result) => Err(settings.error(result, "this step cannot end so").with_help(choices)),
        None => Ok(()),
    }
}
