//! What would keep an application's loader from being unloaded once it has stopped. None of it is ever an error.

mod rules;

use deployment::{Application, Cleanup, is_published};
use flow::{Hold, HoldKind, Machine};
pub(crate) use rules::ALL as RULES;

use crate::survey::Survey;
use crate::{Finding, Phase, Severity};

/// What holds the application's loader after its shutdown, when only its parents live on.
pub(crate) fn holds(machine: &Machine, application: &Application) -> Vec<Hold> {
    if application.loader <= loader::LoaderId::SYSTEM {
        return Vec::new();
    }
    if application.ends_with_jvm {
        return Vec::new();
    }
    let parent = |&id: &_| machine.vm().world().loader(id).parent;
    let parents: Vec<_> = std::iter::successors(parent(&application.loader), parent).collect();
    let mut holds = machine.holds_on(application.loader, &parents);
    holds.retain(|hold| is_credible(application, hold));
    holds
}

/// An application's own branches are there to be taken. A library's often lead to what nobody uses.
pub(crate) fn is_credible(application: &Application, hold: &Hold) -> bool {
    let is_own = |frame: &flow::Frame| frame.class.source.as_ref().is_some_and(|it| application.own_code.contains(it));
    let is_made = hold.certain || (!hold.route.is_empty() && hold.route.iter().all(is_own));
    // Requests leave state that is known only roughly, so the shutdown may reach a cure unseen.
    is_made && (hold.phase == deployment::Phase::Startup || !maker_has_cure(hold))
}

/// Whether the class that starts a thread, or one nested with it, has a call that would end it.
fn maker_has_cure(hold: &Hold) -> bool {
    let cures: &[&str] = match hold.kind {
        HoldKind::Thread => &["interrupt", "join"],
        HoldKind::Timer => &["cancel"],
        HoldKind::Executor => &["shutdown", "shutdownNow"],
        _ => return false,
    };
    let Some((maker, Some(source))) = hold.route.last().map(|it| (it.class.name, &it.class.source)) else {
        return false;
    };
    let nest = source.class_names().iter().filter(|name| name.split('$').next() == maker.split('$').next());
    let mut summaries = nest.filter_map(|&name| source.class(name)?.ok());
    summaries.any(|summary| summary.references.members.iter().any(|(_, member)| cures.contains(&&*member.name)))
}

/// Whether the container lets go of it by itself.
pub(crate) fn is_cleared(application: &Application, hold: &Hold) -> bool {
    let cleanup = match hold.kind {
        HoldKind::Driver if hold.direct => Cleanup::Drivers,
        HoldKind::Timer if hold.direct => Cleanup::Timers,
        HoldKind::Thread | HoldKind::Executor if hold.direct => Cleanup::Threads,
        HoldKind::ThreadLocal if hold.phase == deployment::Phase::Request => Cleanup::RequestThreads,
        _ => return false,
    };
    application.cleanups.contains(&cleanup)
}

pub(crate) fn findings(survey: &Survey, holds: &[(usize, Hold)]) -> Vec<Finding> {
    let mut findings: Vec<Finding> = Vec::new();
    for finding in
        holds.iter().filter_map(|(index, hold)| finding(survey, &survey.deployment.applications[*index], hold))
    {
        match findings.iter_mut().find(|known| known.fingerprint == finding.fingerprint) {
            Some(known) if known.severity < finding.severity => *known = finding,
            Some(_) => {}
            None => findings.push(finding),
        }
    }
    findings
}

fn finding(survey: &Survey, application: &Application, hold: &Hold) -> Option<Finding> {
    let (subject, webapp, container) = (&hold.subject, &application.path, &survey.deployment.platform.name);
    let (rule, title) = match hold.kind {
        HoldKind::Driver => (&rules::DRIVER, format!("{webapp} leaves the JDBC driver {subject} registered")),
        HoldKind::Thread => (&rules::THREAD, format!("{subject} starts a thread that {webapp} never stops")),
        HoldKind::Timer => (&rules::THREAD, format!("{subject} starts a timer that {webapp} never cancels")),
        HoldKind::Executor => (&rules::THREAD, format!("{subject} uses a thread pool that {webapp} never shuts down")),
        HoldKind::ThreadLocal => {
            (&rules::THREAD_LOCAL, format!("{subject} leaves an object of {webapp} in a ThreadLocal"))
        }
        HoldKind::ShutdownHook => {
            (&rules::SHUTDOWN_HOOK, format!("{subject} adds a shutdown hook that {webapp} never removes"))
        }
        HoldKind::SecurityProvider => {
            (&rules::STATIC, format!("{webapp} leaves the security provider {subject} installed"))
        }
        HoldKind::Static => (&rules::STATIC, format!("the static field {subject} outlives {webapp}, and refers to it")),
        _ => return None,
    };
    let mut finding = Finding::new(rule, Severity::Note, Some(webapp), subject.clone(), title);
    finding.phase = Phase::Shutdown;
    finding.route = (!hold.route.is_empty()).then(|| survey.route(None, &hold.route));
    finding.details.push(format!("Held by {}.", hold.chain.join(" -> ")));
    let is_cleared = is_cleared(application, hold);
    finding.details.push(match hold.kind {
        HoldKind::ThreadLocal if is_cleared => {
            format!("{container} clears this by itself, as it renews its request threads.")
        }
        _ if is_cleared => format!("{container} clears this by itself, and logs a warning."),
        _ => format!("{container} does not clear this, so the old loader and all its classes stay in memory."),
    });
    // Libraries cache in thread-local variables and register their drivers as a matter of course, and the container copes.
    let is_by_library = hold.route.last().and_then(|frame| frame.class.source.as_ref()).is_some_and(is_published);
    let is_routine = hold.kind == HoldKind::ThreadLocal || (hold.kind == HoldKind::Driver && is_by_library);
    if !(is_cleared && is_routine) {
        finding.warn_if("the webapp is redeployed or undeployed while the JVM goes on");
    }
    Some(finding)
}
