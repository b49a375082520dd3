//! Finds the webapp that a trace is from, and the predicted failure that it shows.

use artifacts::without_version;
use deployment::{Problem, ProblemKind};
use loader::Name;
use logs::{Symptom, Trace, context};

use super::Verdict;
use super::matching::is_same;
use super::replay::Replay;
use crate::problems;
use crate::simulation::Incident;
use crate::survey::Survey;

/// How a deployment accounts for a trace.
pub(super) struct Account<'a> {
    pub(super) replay: Replay<'a>,
    pub(super) ground: Ground,
    /// The other applications that would do as well.
    pub(super) others: Vec<usize>,
}

pub(super) enum Ground {
    Incident(Box<Incident>, Verdict),
    /// The container refuses the application, or a part of it, as it reads its files.
    Problem(Problem),
}

/// The applications that the trace may be from, the log's word first and else by its frames. `None` is the server.
pub(super) fn suspects(survey: &Survey, trace: &Trace) -> Vec<Option<usize>> {
    let applications = &survey.deployment.applications;
    if let Some(named) = trace.named_webapp.as_ref().and_then(|path| application_at(survey, path)) {
        return vec![Some(named)];
    }
    let frames = trace.chain.iter().flat_map(|thrown| thrown.frames());
    let mut classes: Vec<_> = frames.map(|frame| frame.class).filter(|class| !context::is_platform(class)).collect();
    classes.sort_unstable();
    classes.dedup();
    let classes: Vec<_> = classes.into_iter().map(Name::from_dotted).collect();
    if absent_webapp(survey, trace).is_some() {
        // The server may have one of these webapps under another path. Then the trace has its own classes, or it
        // is the one WAR that was given without a server.
        let has_own_code = |&index: &usize| {
            applications[index].own_code.iter().any(|source| classes.iter().any(|&class| source.has_class(class)))
        };
        let is_on_its_own = applications.len() == 1 && !survey.deployment.options_known;
        return (0..applications.len()).filter(|index| is_on_its_own || has_own_code(index)).map(Some).collect();
    }
    let known = |index: usize| {
        classes.iter().filter(|&&class| survey.world.locate(applications[index].loader, class).is_some()).count()
    };
    let known: Vec<_> = (0..applications.len()).map(known).collect();
    let best: Vec<_> = (0..known.len()).filter(|&index| Some(&known[index]) == known.iter().max()).collect();
    // Another webapp may fail on a request while this one starts.
    match trace.starting_webapp.as_ref().and_then(|path| application_at(survey, path)) {
        Some(starting) if best.contains(&starting) && !is_request(trace) => vec![Some(starting)],
        _ => best.into_iter().map(Some).chain([None]).collect(),
    }
}

/// The webapp that the log says the trace is from, if nothing is deployed at its path.
pub(super) fn absent_webapp<'a>(survey: &Survey, trace: &'a Trace) -> Option<&'a String> {
    let path = trace.named_webapp.as_ref().or(trace.starting_webapp.as_ref().filter(|_| trace.is_from_start()));
    path.filter(|path| application_at(survey, path).is_none())
}

fn is_request(trace: &Trace) -> bool {
    trace.chain[0].frames().any(|frame| frame.class.starts_with(context::CONNECTOR))
}

pub(super) fn application_at(survey: &Survey, path: &str) -> Option<usize> {
    let applications = &survey.deployment.applications;
    let by_file = || applications.iter().position(|it| context::context_path(it.location.file_name()) == path);
    let by_version = || applications.iter().rposition(|it| it.path.split("##").next() == Some(path));
    // A build makes shop-1.0.war, and the server has it as shop.war.
    let by_artifact = || applications.iter().position(|it| without_version(&it.path) == path);
    applications.iter().position(|it| it.path == path).or_else(by_version).or_else(by_file).or_else(by_artifact)
}

/// Looks for the deepest exception that the deployment accounts for. `incidents` are what its entry points lead to.
pub(super) fn account<'a>(survey: &Survey, incidents: &[Incident], trace: &'a Trace) -> Option<Account<'a>> {
    let suspects = suspects(survey, trace);
    for position in (0..trace.chain.len()).rev() {
        let replays = suspects.iter().map(|&application| Replay { trace, position, application });
        let mut found: Vec<_> = replays.filter_map(|it| Some((ground(survey, incidents, it)?, it))).collect();
        let Some(best) = found.iter().map(|((rank, _), _)| *rank).min() else { continue };
        found.retain(|((rank, _), _)| *rank == best);
        // What fails for the server's own loader too is no more one webapp's failure than another's.
        if found.last().is_some_and(|(_, replay)| replay.application.is_none()) {
            found.rotate_right(1);
        }
        let others = found[1..].iter().filter_map(|(_, replay)| replay.application).collect();
        let ((_, ground), replay) = found.swap_remove(0);
        return Some(Account { replay, ground, others });
    }
    let (position, application) = (own_exception(trace), *suspects.first()?);
    let problem = refusal(survey, trace, application.filter(|_| suspects.len() == 1)?)?;
    Some(Account { replay: Replay { trace, position, application }, ground: Ground::Problem(problem), others: vec![] })
}

/// The lower the number, the closer the match.
fn ground(survey: &Survey, incidents: &[Incident], replay: Replay) -> Option<(u8, Ground)> {
    let thrown = &replay.trace.chain[replay.position];
    let reached = |incident: &Incident| {
        // The log shows that whatever the failure depends on is so.
        Ground::Incident(Box::new(Incident { depends_on: None, ..incident.clone() }), Verdict::Reached)
    };
    let mut alike = incidents.iter().filter(|it| it.application == replay.application && replay.shows(&it.escape));
    let first = alike.next();
    if first.is_none() && Symptom::of(thrown).is_none() {
        return None;
    }
    let stack = replay.stack(survey);
    let is_here = |it: &&Incident| stack.frames.is_empty() || stack.ends_like(&it.escape.route);
    if let Some(incident) = first.into_iter().chain(alike).find(is_here).filter(|_| stack.stranger.is_none()) {
        return Some((0, reached(incident)));
    }
    let is_logged = |problem: &&Problem| problem.failure.as_ref().is_some_and(|failure| is_same(thrown, failure));
    let own = replay.application.into_iter().flat_map(|index| &survey.deployment.applications[index].problems);
    if let Some(problem) = own.filter(|problem| problems::is_error(problem)).find(is_logged) {
        return Some((1, Ground::Problem(problem.clone())));
    }
    let replayed = replay.run(survey).map(|incident| (2, Ground::Incident(Box::new(incident), Verdict::Replayed)));
    replayed.or_else(|| first.filter(|_| stack.stranger.is_none()).map(|incident| (3, reached(incident))))
}

/// What the container objects to in the application's files, if the trace is that objection.
fn refusal(survey: &Survey, trace: &Trace, application: usize) -> Option<Problem> {
    let is_logged = |problem: &&Problem| match &problem.failure {
        Some(failure) => trace.chain.iter().any(|thrown| thrown.class == failure.exception.as_str()),
        None => problem.kind == ProblemKind::Fatal && !is_request(trace) && telling(trace).is_none(),
    };
    let errors = survey.deployment.applications[application].problems.iter().filter(|it| problems::is_error(it));
    errors.into_iter().find(is_logged).cloned()
}

/// The position of the outermost exception that is not the container's wrapping.
pub(super) fn own_exception(trace: &Trace) -> usize {
    let wrappers = trace.chain.iter().take_while(|it| context::is_deployment_wrapper(&it.class, &it.message));
    wrappers.count().min(trace.chain.len() - 1)
}

/// The deepest exception whose words are about class loading.
pub(super) fn telling(trace: &Trace) -> Option<(usize, Symptom)> {
    let mut symptoms = trace.chain.iter().enumerate().filter_map(|(position, it)| Some((position, Symptom::of(it)?)));
    symptoms.rfind(|(_, symptom)| symptom.is_telling())
}
