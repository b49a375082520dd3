//! Whether a failure that code can reach is an error, only may happen, or is not worth a word.

use deployment::{Deployment, Entry, Guard, Phase, is_published};
use flow::{Doubt, DoubtKind, Escape};
use loader::{Cause, Origin, World};

use crate::needs::{Need, Needs, is_opt_in};

pub(crate) enum Judgement {
    Error,
    /// With words that complete "happens only if".
    Warning(String),
    /// A library does without the class, on paths that are not all understood.
    Optional,
}

/// The first of the entry's conditions that cannot be known.
pub(super) fn unknown_guard(entry: &Entry) -> Option<&str> {
    entry.guards.first().map(|Guard(words)| words.as_str())
}

/// Whether the failure would still happen if an earlier one, which cut start-up short, were cured.
pub(crate) fn stands_alone(escape: &Escape) -> bool {
    let repeats =
        escape.failure.message.as_ref().is_some_and(|message| message.starts_with("Could not initialize class"));
    !repeats && !matches!(escape.failure.cause, Cause::NoDriver { .. } | Cause::Initialiser { .. } | Cause::Other)
}

pub(crate) fn judge(
    deployment: &Deployment,
    needs: &Needs,
    application: Option<usize>,
    entry: &Entry,
    escape: &Escape,
) -> Judgement {
    let is_own = |class: &Origin| {
        let own_code = application.map_or(&[][..], |index| &deployment.applications[index].own_code);
        class.source.as_ref().is_some_and(|source| own_code.contains(source) || !is_published(source))
    };
    let cause = &escape.caused_by.as_ref().filter(|it| it.cause != Cause::Other).unwrap_or(&escape.failure).cause;
    let is_missing = matches!(cause, Cause::MissingClass { .. });
    let need = needs.of_cause(&deployment.world, cause);
    let in_libraries = || escape.doubts.iter().filter(|doubt| !is_own(&doubt.at.class));
    // A library's test for a class may not be understood, but it is there to find out what is missing.
    let is_tested = in_libraries().any(|doubt| doubt.kind == DoubtKind::Probe);
    if is_missing && (is_tested || need == Need::Optional && in_libraries().next().is_some()) {
        return Judgement::Optional;
    }

    // Libraries guard what is optional with a test, a handler or a setting. A plain branch guards nothing that they
    // require, and an application's own branches are there to be taken.
    let is_asked_for = || escape.route.iter().any(|frame| is_opt_in(frame.class.name));
    let is_unguarded = (need == Need::Required || is_mismatch(&deployment.world, cause)) && !is_asked_for();
    let counts = |doubt: &&Doubt| doubt.kind > DoubtKind::Callback || !(is_own(&doubt.at.class) || is_unguarded);
    let doubt = escape.doubts.iter().filter(counts).max_by_key(|doubt| doubt.kind);
    let at_shutdown = (entry.phase == Phase::Shutdown).then_some("the application is stopped");
    let words = |doubt: &Doubt| if is_own(&doubt.at.class) { in_own_code(doubt) } else { in_library(doubt) };
    let condition = unknown_guard(entry).or(at_shutdown).map(str::to_owned).or(doubt.map(words));
    condition.map_or(Judgement::Error, Judgement::Warning)
}

/// Whether two deployed jars do not fit together. No library means that to happen, whereas many do without a class,
/// or test which JDK they run on.
fn is_mismatch(world: &World, cause: &Cause) -> bool {
    let is_deployed = |class: &Origin| class.source.as_ref().is_some_and(|source| !source.is_jdk());
    match cause {
        Cause::Constraint { .. } | Cause::Unverifiable { .. } => true,
        Cause::Cast { actual, expected } => actual.name == expected.name,
        Cause::Provider { service, found: Some(provider), .. } => {
            world.locate(provider.loader, service.name).is_some_and(|copy| copy.loader != service.loader)
        }
        Cause::MissingMember { owner: target, .. }
        | Cause::Incompatible { target, .. }
        | Cause::Inaccessible { target, .. } => is_deployed(target),
        _ => false,
    }
}

fn in_own_code(doubt: &Doubt) -> String {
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

/// A library's methods mean nothing to its users, and the route has them.
fn in_library(doubt: &Doubt) -> String {
    let jar = doubt.at.class.source.as_ref().map_or("a library", |source| source.location().file_name());
    match doubt.kind {
        DoubtKind::Handler => format!("{jar} has to handle an exception"),
        DoubtKind::Thread => format!("a task that {jar} hands to another thread runs"),
        DoubtKind::Setting => format!("a setting of {jar} turns this part on"),
        DoubtKind::Probe => format!("{jar} finds an optional class that it looks for"),
        _ => format!("the application uses the part of {jar} that leads there"),
    }
}
