//! Tells a trace whose cause is gone from one that the deployment merely does not reproduce.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use loader::{LoaderId, ModuleRef, Name, Vm};
use logs::{Symptom, possible_classes};
use regex::Regex;

use super::replay::Replay;
use super::stack::Stack;
use crate::survey::Survey;

/// The errors that follow from the class files alone. Others may come from agents, generated classes or races.
const DECIDED_BY_FILES: &[&str] = &[
    "java.lang.IllegalAccessError",
    "java.lang.IncompatibleClassChangeError",
    "java.lang.InstantiationError",
    "java.lang.NoSuchFieldError",
    "java.lang.NoSuchMethodError",
    "java.lang.UnsupportedClassVersionError",
];

/// What works now, if the trace is of this deployment and what it failed at can be seen to work. `replay` must have
/// been run without giving the failure.
pub(super) fn what_works(survey: &Survey, replay: Replay, symptom: &Symptom, stack: &Stack) -> Option<String> {
    if stack.stranger.is_some() {
        return None;
    }
    let (thrown, loader) = (&replay.trace.chain[replay.position], replay.loader(survey));
    let mut vm = Vm::new(survey.world.clone());
    let is_own = |&class: &Name| survey.world.locate(loader, class).is_some_and(|found| found.loader == loader);
    let named = possible_classes(&thrown.message);
    let is_here = replay.is_tied(survey, stack) || named.iter().any(is_own);
    let mut loads = |class: &str| vm.load(loader, Name::from_dotted(class)).is_ok();
    let links = || "The classes that it names now load and link.".to_owned();
    match symptom {
        Symptom::MissingClass(class) => missing_class(survey, replay, stack, class),
        _ if !is_here || has_two_webapp_loaders(&thrown.message) => None,
        Symptom::MissingMethod { class, name, .. } if loads(class) && !stack.frames.is_empty() => {
            Some(format!("No call of {class}.{name} in the trace's classes fails now."))
        }
        Symptom::MissingMethod { class, name, .. } => {
            loads(class).then(|| format!("No call of {class}.{name} fails now."))
        }
        Symptom::LostInterface { actual, expected } if loads(actual) && loads(expected) => {
            Some(format!("{actual} now implements {expected}."))
        }
        // Where Java 8 names no loaders, the two copies may be from before and after a redeployment.
        Symptom::Cast { actual, expected } if thrown.message.contains(" of loader ") && loads(actual) => {
            Some(format!("The webapp and its parents no longer have different copies of {expected}."))
        }
        Symptom::Provider { provider, .. } if loads(provider) && is_about_files(&thrown.message) => {
            Some(format!("No service file now names a {provider} that is missing or does not fit."))
        }
        Symptom::Closed { package, .. } => is_opened(survey, package).then(|| format!("{package} is now open to it.")),
        Symptom::Unimplemented if !thrown.message.contains("$$") => {
            named.first().filter(|&&class| loads(&class.dotted())).map(|_| links())
        }
        Symptom::Linkage if DECIDED_BY_FILES.contains(&&*thrown.class) || thrown.message.contains("constraint") => {
            let first_is_deployed = named.is_empty() || named.iter().take(3).any(|class| loads(&class.dotted()));
            (first_is_deployed && (!named.is_empty() || !stack.frames.is_empty())).then(links)
        }
        _ => None,
    }
}

fn missing_class(survey: &Survey, replay: Replay, stack: &Stack, class: &str) -> Option<String> {
    let name = Name::from_dotted(class);
    let loads_for = |replay: Replay| {
        let asked = stack.asked_loader(survey, replay.loader(survey));
        Vm::new(survey.world.clone()).load_class(asked, name).is_ok()
    };
    if !replay.is_tied(survey, stack) {
        // Whichever webapp it is from, that has the class now.
        let mut everyone =
            (0..survey.deployment.applications.len()).map(|it| Replay { application: Some(it), ..replay });
        return (loads_for(replay) && everyone.all(loads_for)).then(|| format!("{class} now loads in every webapp."));
    }
    match loads_for(replay) {
        true => Some(format!("{class} now loads.")),
        false if replay.asks_for(survey, stack, name) => None,
        false => Some(format!("{class} is still missing, but nothing that is deployed asks for it any more.")),
    }
}

/// Two loaders of webapps meet only through what the server did earlier.
fn has_two_webapp_loaders(message: &str) -> bool {
    static WEBAPP_LOADER: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?i)WebappClassLoader @[0-9a-f]+").expect("the pattern is valid"));
    WEBAPP_LOADER.find_iter(message).map(|found| found.as_str()).collect::<BTreeSet<_>>().len() > 1
}

/// A provider may also fail in its own constructor.
fn is_about_files(message: &str) -> bool {
    message.ends_with("not found") || message.ends_with("not a subtype")
}

/// Whether the JDK's package is open to the classes that are in no module.
fn is_opened(survey: &Survey, package: &str) -> bool {
    let (modules, package) = (survey.world.modules(), Name::from_dotted(package));
    let unnamed = ModuleRef::Unnamed(LoaderId::SYSTEM);
    [LoaderId::BOOTSTRAP, LoaderId::PLATFORM].into_iter().any(|loader| {
        let module = modules.of(loader, &package);
        matches!(module, ModuleRef::Named(_)) && modules.opens(module, &package, unnamed)
    })
}
