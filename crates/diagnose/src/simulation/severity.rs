//! Whether a failure that code can reach is an error, or only may happen.

use deployment::{Deployment, Entry, Guard, Phase};
use flow::{Doubt, DoubtKind, Escape};
use loader::{Cause, Origin, Source};

/// The first of the entry's conditions that cannot be known.
pub(super) fn unknown_guard(entry: &Entry) -> Option<&str> {
    entry.guards.iter().find_map(|guard| match guard {
        Guard::Unknown(words) => Some(words.as_str()),
        _ => None,
    })
}

/// Whether the failure would still happen if an earlier one, which cut start-up short, were cured.
pub(super) fn stands_alone(escape: &Escape) -> bool {
    let repeats =
        escape.failure.message.as_ref().is_some_and(|message| message.starts_with("Could not initialize class"));
    !repeats && !matches!(escape.failure.cause, Cause::NoDriver { .. } | Cause::Initialiser { .. } | Cause::Other)
}

/// Whether a library tests for a class before it uses one that is missing. The test may not be understood, but it is
/// there to find that out.
pub(super) fn is_guarded_option(escape: &Escape) -> bool {
    let tests =
        |doubt: &Doubt| doubt.kind == DoubtKind::Probe && doubt.at.class.source.as_ref().is_some_and(is_published);
    matches!(escape.failure.cause, Cause::MissingClass { .. }) && escape.doubts.iter().any(tests)
}

/// What the failure depends on, in words that complete "happens only if"; `None` for an error.
pub(super) fn condition(
    deployment: &Deployment,
    application: Option<usize>,
    entry: &Entry,
    escape: &Escape,
) -> Option<String> {
    let is_own = |class: &Origin| {
        let own_code = application.map_or(&[][..], |index| &deployment.applications[index].own_code);
        class.source.as_ref().is_some_and(|source| own_code.contains(source) || !is_published(source))
    };
    // An application's own branches are there to be taken. A library's often lead to what it can do without.
    let is_mismatch = is_mismatch(&escape.failure.cause);
    let counts = |doubt: &&Doubt| doubt.kind > DoubtKind::Callback || !(is_own(&doubt.at.class) || is_mismatch);
    let doubt = escape.doubts.iter().filter(counts).max_by_key(|doubt| doubt.kind);
    let at_shutdown = (entry.phase == Phase::Shutdown).then_some("the application is stopped");
    unknown_guard(entry).or(at_shutdown).map(str::to_owned).or(doubt.map(words))
}

/// Whether the source is a library that someone released, going by what it says of itself.
fn is_published(source: &Source) -> bool {
    const IDENTITIES: [&str; 4] =
        ["Implementation-Title", "Bundle-SymbolicName", "Automatic-Module-Name", "Specification-Title"];
    /// No glue code of an application comes near this size without a name.
    const MANY_CLASSES: usize = 40;
    source.class_names().len() >= MANY_CLASSES
        || !source.coordinates().is_empty()
        || source.manifest().is_some_and(|manifest| IDENTITIES.iter().any(|name| manifest.get(name).is_some()))
}

/// Whether two deployed jars do not fit together. No library means that to happen, whereas many do without a class,
/// or test which JDK they run on.
fn is_mismatch(cause: &Cause) -> bool {
    let is_deployed = |class: &Origin| class.source.as_ref().is_some_and(|source| !source.is_jdk());
    match cause {
        Cause::Constraint { .. } | Cause::Unverifiable { .. } => true,
        Cause::MissingMember { owner: target, .. }
        | Cause::Incompatible { target, .. }
        | Cause::Inaccessible { target, .. } => is_deployed(target),
        _ => false,
    }
}

fn words(doubt: &Doubt) -> String {
    let at = &doubt.at;
    match doubt.kind {
        DoubtKind::Callback => format!("the callback that {at} passes on is called"),
        DoubtKind::Receiver => format!("the call in {at} reaches an object of this class"),
        DoubtKind::Handler => format!("an exception is caught in {at}"),
        DoubtKind::Thread => format!("the task that {at} hands to another thread runs"),
        DoubtKind::Setting => format!("a setting that {at} tests leads there"),
        DoubtKind::Probe => format!("the test for an optional class in {at} leads there"),
        _ => format!("a branch in {at} is taken"),
    }
}
