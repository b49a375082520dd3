//! What can be said of a trace that the deployment does not reproduce.

use deployment::Change;
use loader::{LoaderId, Name};
use logs::{Symptom, possible_classes, words};

use super::account::absent_webapp;
use super::replay::Replay;
use super::stack::Stack;
use super::{Explanation, Verdict, cured};
use crate::survey::Survey;
use crate::words::dotted;
use crate::{Side, SideRole};

const MOST_CLASSES: usize = 3;
const MOST_COPIES: usize = 4;

/// Fills in an explanation that has no finding. `log_java` is the release that the log was written on, if it says.
pub(super) fn describe(
    survey: &Survey,
    replay: Replay,
    symptom: &Symptom,
    log_java: Option<u16>,
    explanation: &mut Explanation,
) {
    let (stack, loader) = (replay.stack(survey), replay.loader(survey));
    let (trace, thrown) = (replay.trace, &replay.trace.chain[replay.position]);
    let top = stack.frames.first();
    if let Some((class, source)) = top.and_then(|frame| Some((&frame.class, frame.class.source.as_ref()?))) {
        explanation.sides.push(survey.side(class.loader, SideRole::Runs, source, Some(class.name)));
    }
    if let Some((cause, advice)) = history(symptom, &thrown.message, &stack) {
        (explanation.verdict, explanation.cause) = (Verdict::History, Some(cause));
        return explanation.details.push(advice.to_owned());
    }
    let is_placed = replay.application.is_some() && stack.stranger.is_none() && !stack.frames.is_empty();
    if let Some(path) = absent_webapp(survey, trace).filter(|_| !is_placed) {
        (explanation.webapp, explanation.details) = (Some(path.clone()), Vec::new());
        return explanation.details.push(format!("The log is about {path}, which is not deployed here."));
    }
    explanation.sides.extend(subjects(survey, replay, &stack).into_iter().flat_map(|it| copies(survey, loader, it)));
    let other_java = java_in(&thrown.message).or(log_java).filter(|&release| release != survey.world.jdk().release());
    // On another Java than the log's, that the failure is gone says nothing about the server.
    if let Some(works) = cured::what_works(survey, replay, symptom, &stack).filter(|_| other_java.is_none()) {
        explanation.verdict = Verdict::Cured;
        let caveat = "A server that still logs it has other jars or options than this deployment.";
        return explanation.details.push(format!("{works} {caveat}"));
    }
    if stack.stranger.is_some() && !replay.is_named(survey) {
        explanation.webapp = None;
    }
    let details = &mut explanation.details;
    let differs = "The server has other jars, options or loaders than this deployment, or had when it wrote the log.";
    match (&stack.stranger, symptom) {
        (Some(class), _) => details.push(format!("The trace runs {class}, which is not deployed here.")),
        (_, Symptom::MissingClass(class)) if is_anywhere(survey, class) => {
            details.push(format!("Here {class} is deployed. {differs}"));
        }
        (_, Symptom::MissingClass(class)) => {
            details.push(format!("No loader here has {class}, and nothing that is deployed is known to ask for it."));
        }
        (_, Symptom::NoDriver(_) | Symptom::Closed { .. } | Symptom::MissingMethod { .. })
            if !replay.is_tied(survey, &stack) =>
        {
            details.push("Nothing ties it to this deployment. Give the whole trace, with its frames.".to_owned());
        }
        (_, Symptom::Initialiser(Some(class))) => details.push(format!(
            "The static initialiser of {class} failed earlier, and nothing in the jars says why. Look for the first \
             ExceptionInInitializerError since the server started."
        )),
        (_, Symptom::Initialiser(None)) => {
            let cause = trace.chain.get(replay.position + 1..).and_then(<[_]>::last);
            let what = cause.map_or_else(|| "an exception".to_owned(), |cause| cause.class.clone());
            details.push(format!("A static initialiser threw {what}, for a reason that is not in the jars."));
        }
        (_, Symptom::Cast { .. }) => details.push(
            "No loader and its parent have these two copies. The object may be from another webapp, or from before a \
             redeployment, kept in a cache, a session or a thread."
                .to_owned(),
        ),
        (_, Symptom::NoDriver(_)) => details.push("A driver for it is deployed and registers: check the URL.".into()),
        (_, Symptom::NativeLibrary) => details.push("wholoads does not read native libraries.".to_owned()),
        _ if subjects(survey, replay, &stack).is_empty() && stack.frames.is_empty() => {
            details.push("None of the classes that it names is deployed here.".to_owned());
        }
        _ => details.push(format!("Here these classes load and link. {differs}")),
    }
    details.extend(other_java.map(|release| format!("The log is from Java {release}: try --java {release}.")));
    let other_jar = trace.chain.iter().flat_map(|thrown| thrown.frames()).find_map(|frame| {
        let here = survey.world.locate(loader, Name::from_dotted(frame.class))?.source;
        let (there, name) = (frame.jar?, here.location().file_name());
        (!survey.is_platform(&here) && there != name)
            .then(|| format!("In the log {} is from {there}, and here it is from {name}.", frame.class))
    });
    details.extend(other_jar);
}

/// The release of the JVM that says "only recognizes class file versions up to 55.0".
fn java_in(message: &str) -> Option<u16> {
    let version = words(message.split_once("versions up to ")?.1).next()?;
    version.split('.').next()?.parse::<u16>().ok()?.checked_sub(loader::ClassVersion::RELEASE_OFFSET)
}

fn is_anywhere(survey: &Survey, class: &str) -> bool {
    survey.world.loaders().any(|(_, loader)| loader.sources_with_class(Name::from_dotted(class)).next().is_some())
}

/// The cause and the advice, for the failures that no set of files brings about.
fn history(symptom: &Symptom, message: &str, stack: &Stack) -> Option<(String, &'static str)> {
    match symptom {
        Symptom::StoppedLoader => {
            let culprit = stack.frames.last().map_or("code".into(), |frame| dotted(&frame.class.name));
            Some((
                format!("{culprit} still runs after its webapp was stopped, and a stopped loader loads nothing"),
                "Stop the thread, timer or pool in a ServletContextListener's contextDestroyed. Until it ends, it keeps \
                 every class of the old webapp in memory.",
            ))
        }
        Symptom::NativeLibrary if message.contains("already loaded in another classloader") => Some((
            "another webapp, or this one before a redeployment, has loaded the native library".to_owned(),
            "A JVM binds a native library to one loader. Move the jar that loads it to a loader that all webapps share.",
        )),
        _ => None,
    }
}

/// The deployed classes that the message names.
fn subjects(survey: &Survey, replay: Replay, stack: &Stack) -> Vec<Name> {
    let loader = stack.frames.first().map_or(replay.loader(survey), |frame| frame.class.loader);
    let is_deployed = |&class: &Name| {
        let found = survey.world.locate(replay.loader(survey), class).or_else(|| survey.world.locate(loader, class));
        found.is_some_and(|found| !survey.is_platform(&found.source))
    };
    let named = possible_classes(&replay.trace.chain[replay.position].message);
    named.into_iter().filter(is_deployed).take(MOST_CLASSES).collect()
}

fn copies(survey: &Survey, loader: LoaderId, class: Name) -> Vec<Side> {
    let search = survey.world.search_class(loader, class);
    let roles = [SideRole::Sees].into_iter().chain(std::iter::repeat(SideRole::Hides));
    let row = |(copy, role): (loader::Found, _)| Side {
        loader: survey.loader_name(loader),
        ..survey.side(copy.loader, role, &copy.source, Some(class))
    };
    search.winner.into_iter().chain(search.hidden).zip(roles).take(MOST_COPIES).map(row).collect()
}

/// The orders of jars on another disk that would change a class of the trace, each with its words.
pub(super) fn other_orders(survey: &Survey, replay: Replay) -> Vec<(Change, String)> {
    let (stack, loader) = (replay.stack(survey), replay.loader(survey));
    let top = stack.frames.first().map(|frame| frame.class.name);
    // A missing field is logged without its class, which is then one of those that the caller uses.
    let caller = top.and_then(|class| survey.world.locate(loader, class)?.source.class(class)?.ok());
    let message = &replay.trace.chain[replay.position].message;
    let used = caller.iter().flat_map(|it| &it.references.members).filter(|(_, member)| *member.name == **message);
    let mut orders = Vec::new();
    for class in subjects(survey, replay, &stack).into_iter().chain(used.map(|(_, member)| member.class)).chain(top) {
        let search = survey.world.search_class(loader, class);
        let Some(winner) = search.winner else { continue };
        for copy in
            search.hidden.iter().filter(|it| survey.shared_run(winner.loader, &winner.source, &it.source).is_some())
        {
            let (first, second) = (survey.short_name(&copy.source), survey.short_name(&winner.source));
            let words = format!("the server's disk lists {first} before {second}");
            let order = (Change::SearchFirst(copy.source.location().clone()), words);
            if !orders.contains(&order) {
                orders.push(order);
            }
        }
    }
    orders
}
