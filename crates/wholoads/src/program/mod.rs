//! The report of `run`.

mod text;

use std::collections::BTreeMap;
use std::path::Path;

use diagnose::missing_option;
use flow::{EventKind, Trigger};
use loader::{Failure, Jdk, World};
use schemars::JsonSchema;
use serde::Serialize;
use standalone::launcher::{Ending, Run};

use crate::report::{Component, FORMAT_VERSION};

/// What a program prints, how it ends, and what happens to its classes.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Report {
    /// The version of this format. Fields may be added within a version.
    format_version: u32,
    jdk: Component,
    stdout: String,
    /// The class of the exception that ends the program.
    exception: Option<String>,
    /// The exception's message, or the launcher's if it refuses without one.
    message: Option<String>,
    /// The failure of class loading inside the exception.
    caused_by: Option<String>,
    /// A launcher option that lifts the failure.
    missing_option: Option<String>,
    /// Why it cannot be known how the program goes on.
    stopped: Option<&'static str>,
    /// The calls that were running when the program threw or was stopped, outermost first.
    route: Vec<String>,
    /// Null if the program was stopped.
    exit_status: Option<i32>,
    /// The loads among `events`. Of the JDK's classes, only those that the program's own classes ask for are here.
    loaded: Vec<Event>,
    events: Vec<Event>,
}

/// One step in the life of a class.
#[derive(Serialize, JsonSchema, Clone)]
struct Event {
    stage: Step,
    name: String,
    loader: String,
    source: Option<String>,
    in_jdk: bool,
    /// Whether the class was asked for by name, and not forced by another class.
    by_name: bool,
    /// What triggered the event, in words.
    trigger: String,
    /// For `prepare`: the value with which each static field starts.
    #[serde(skip_serializing_if = "BTreeMap::is_empty", default)]
    statics: BTreeMap<String, String>,
    /// How many bytes of `stdout` were printed before.
    printed: usize,
}

#[derive(Serialize, JsonSchema, Clone, Copy, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
enum Step {
    Load,
    Verify,
    Prepare,
    Initialise,
}

impl Report {
    pub(crate) fn new(run: &Run, jdk: &Jdk, directory: &Path) -> Self {
        let events: Vec<_> = run
            .world
            .iter()
            .flat_map(|world| run.events.iter().map(|event| Event::new(event, world, directory)))
            .collect();
        let (failure, inner, route) = match &run.ending {
            Ending::NotStarted(failure) => (Some(failure), None, &[][..]),
            Ending::Threw(escape) => (Some(&escape.failure), escape.caused_by.as_ref(), &escape.route[..]),
            Ending::Stopped { route, .. } => (None, None, &route[..]),
            Ending::Exited(_) | Ending::Refused(_) => (None, None, &[][..]),
        };
        let (exit_status, stopped, refusal) = match &run.ending {
            Ending::Exited(status) => (Some(*status), None, None),
            Ending::Stopped { reason, .. } => (None, Some(*reason), None),
            Ending::Refused(message) => (Some(1), None, Some(message.clone())),
            Ending::NotStarted(_) | Ending::Threw(_) => (Some(1), None, None),
        };
        Self {
            format_version: FORMAT_VERSION,
            jdk: Component::new("Java", jdk.version(), jdk.home()),
            stdout: run.standard_output.clone(),
            exception: failure.map(|failure| failure.exception.to_string()),
            message: failure.and_then(|failure| failure.message.clone()).or(refusal),
            caused_by: inner.map(Failure::to_string),
            missing_option: failure
                .zip(run.world.as_ref())
                .and_then(|(failure, world)| missing_option(&failure.cause, world)),
            stopped,
            route: route.iter().map(ToString::to_string).collect(),
            exit_status,
            loaded: events.iter().filter(|event| event.stage == Step::Load).cloned().collect(),
            events,
        }
    }
}

impl Event {
    fn new(event: &flow::Event, world: &World, directory: &Path) -> Self {
        let (stage, statics) = match &event.kind {
            EventKind::Verify => (Step::Verify, &[][..]),
            EventKind::Prepare(statics) => (Step::Prepare, &statics[..]),
            EventKind::Initialise => (Step::Initialise, &[][..]),
            _ => (Step::Load, &[][..]),
        };
        let asker = event.at.as_ref().map_or("the launcher".to_owned(), ToString::to_string);
        let trigger = match event.trigger {
            Trigger::ByName => format!("asked for by name by {asker}"),
            Trigger::SupertypeOf(subtype) => format!("supertype of {}", subtype.dotted()),
            Trigger::Verifying(class) => format!("needed to verify {}", class.dotted()),
            Trigger::EagerResolution(class) => format!("referred to by {}", class.dotted()),
            _ => format!("used by {asker}"),
        };
        let source = event.class.source.as_ref();
        Self {
            stage,
            name: event.class.name.dotted(),
            loader: world.loader(event.class.loader).name.clone(),
            source: source.map(|source| source.location().relative_to(directory)),
            in_jdk: source.is_some_and(|source| source.is_jdk()),
            by_name: event.trigger == Trigger::ByName,
            trigger,
            statics: statics.iter().map(|(name, value)| (name.to_string(), value.clone())).collect(),
            printed: event.printed,
        }
    }
}
