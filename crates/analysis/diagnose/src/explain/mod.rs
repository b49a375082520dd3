//! From a log to the causes of its class loading failures.

mod account;
mod cured;
mod loads;
mod matching;
mod mentions;
mod model;
mod probes;
mod repeats;
mod replay;
mod stack;
mod unaccounted;

use std::io::Read;

use deployment::{Change, Container, InputError};
use logs::{Log, Throwable, Trace};
pub use model::{ClassLoads, DefinedTwice, Definition, Explained, Explanation, LoadDifference, Logged, Verdict};
use rayon::prelude::*;

use crate::incidents::faults;
use crate::simulation::{Incident, Scope, Simulation, simulate};
use crate::survey::Survey;
use crate::trials::Trials;
use crate::{Finding, Options, Progress, Severity, chosen_by, fixes, mixed_versions, problems, rules};
use account::{Account, Ground, absent_webapp, account, own_exception, suspects, telling};
use replay::{Replay, Retrial};

/// How many other orders of jars are tried for the traces that this disk's order does not account for.
const MOST_ORDERS: usize = 8;

/// Explains the class loading failures in a log or a pasted trace, by what `container` deploys after `changes`.
pub fn explain(
    container: &dyn Container,
    changes: &[Change],
    log: &str,
    options: &Options,
    progress: &(dyn Fn(Progress) + Sync),
) -> Result<Explained, InputError> {
    explain_stream(container, changes, log.as_bytes(), options, progress)
}

/// As [`explain`], for a log that need not fit in memory.
pub fn explain_stream(
    container: &dyn Container,
    changes: &[Change],
    log: impl Read,
    options: &Options,
    progress: &(dyn Fn(Progress) + Sync),
) -> Result<Explained, InputError> {
    let deployment = container.deploy(changes)?;
    let survey = Survey::new(&deployment);
    progress(Progress { stage: "reading the log", done: 0, total: 0 });
    let log = Log::read(log).map_err(|error| InputError::new(format!("the log cannot be read: {error}")))?;
    if log.lines == 0 {
        return Err(InputError::new("the log is empty"));
    }
    let inquiry = Inquiry { container, changes, options, progress };
    let traces: Vec<_> = log.traces.iter().collect();
    let mut explanations = inquiry.reproduce(&survey, &traces);
    inquiry.try_other_orders(&survey, &traces, &mut explanations);

    let (mut failures, mut passed_over) = (Vec::new(), log.passed_over);
    for (trace, reproduced) in traces.into_iter().zip(explanations) {
        match reproduced.or_else(|| without_finding(&survey, trace, log.java_release)) {
            Some(explanation) => failures.push((trace, explanation)),
            None => passed_over += trace.count,
        }
    }
    Ok(Explained {
        lines: log.lines,
        log_java: log.java_release,
        explanations: repeats::merge(failures),
        passed_over,
        left_out: log.left_out,
        class_loads: loads::compare(&log.loads, &survey),
    })
}

/// What can be said of a trace that was not reproduced; `None` if it has nothing to do with class loading.
fn without_finding(survey: &Survey, trace: &Trace, log_java: Option<u16>) -> Option<Explanation> {
    let (position, symptom) = telling(trace)?;
    let suspects = suspects(survey, trace);
    let replay = Replay { trace, position, application: suspects.first().copied().flatten() };
    let mut explanation = blank(survey, replay);
    if suspects.iter().flatten().count() > 1 || !replay.is_tied(survey, &replay.stack(survey)) {
        explanation.webapp.clone_from(&trace.named_webapp);
    }
    unaccounted::describe(survey, replay, &symptom, log_java, &mut explanation);
    Some(explanation)
}

#[derive(Clone, Copy)]
struct Inquiry<'a> {
    container: &'a dyn Container,
    changes: &'a [Change],
    options: &'a Options,
    progress: &'a (dyn Fn(Progress) + Sync),
}

impl Inquiry<'_> {
    /// An explanation for each of `traces` that the deployment accounts for.
    fn reproduce(&self, survey: &Survey, traces: &[&Trace]) -> Vec<Option<Explanation>> {
        if traces.is_empty() {
            return Vec::new();
        }
        let told = |done, total| (self.progress)(Progress { stage: "following entry points", done, total });
        let simulation = simulate(survey.deployment, Scope::default(), &told);
        let incidents = &simulation.incidents;
        let accounts: Vec<_> = traces.par_iter().map(|trace| account(survey, incidents, trace)).collect();
        let mut findings: Vec<_> =
            accounts.iter().flatten().map(|account| finding(survey, &simulation, account)).collect();
        let accounted: Vec<_> = accounts.iter().flatten().collect();
        if self.options.try_fixes && !accounted.is_empty() {
            self.add_fixes(survey, &simulation, &accounted, &mut findings);
        }
        mixed_versions::name_odd_jars(survey, &mut findings);
        let mut findings = findings.into_iter();
        let mut explanation = |account: &Account| {
            let finding = findings.next()?;
            let others = account.others.iter().filter_map(|&index| survey.webapp(Some(index)));
            Some(Explanation {
                other_webapps: others.map(str::to_owned).collect(),
                verdict: if let Ground::Incident(_, verdict) = account.ground { verdict } else { Verdict::Reached },
                cause: Some(finding.title.clone()),
                finding: Some(finding),
                ..blank(survey, account.replay)
            })
        };
        accounts.iter().map(|account| account.as_ref().and_then(&mut explanation)).collect()
    }

    /// Tries fixes as a check does, and replays the traces after each. `findings` go with `accounts`.
    fn add_fixes(&self, survey: &Survey, simulation: &Simulation, accounts: &[&Account], findings: &mut [Finding]) {
        let (mut incidents, mut retrials) = (Vec::new(), Vec::new());
        for account in accounts {
            let Ground::Incident(incident, verdict) = &account.ground else { continue };
            incidents.push(Incident::clone(incident));
            retrials.extend((*verdict == Verdict::Replayed).then(|| Retrial::new(survey, account.replay, incident)));
        }
        // The log's own come first, so that they are first to have their fixes tried.
        let all = faults(survey, &[&incidents[..], &simulation.incidents].concat());
        let replay = |after: &Survey| retrials.iter().flat_map(|retrial| retrial.incidents(after)).collect();
        let mut trials = Trials::new(self.container, self.changes, &self.options.catalogue, simulation, self.progress);
        trials.also_run = Some(&replay);
        let empty = Finding::new(&rules::OTHER_FAILURE, Severity::Error, None, String::new(), String::new());
        let mut offers = vec![empty; all.len()];
        fixes::offer(survey, &mut trials, &all, all.iter().zip(&mut offers));
        for (account, finding) in accounts.iter().zip(findings) {
            let Ground::Incident(incident, _) = &account.ground else {
                fixes::offer_for_rejected_jars(survey, &mut trials, &all, std::slice::from_mut(finding));
                fixes::offer_for_unthrown(survey, &mut trials, &all, std::slice::from_mut(finding));
                continue;
            };
            let own = faults(survey, std::slice::from_ref(incident));
            if let Some((_, offer)) = all.iter().zip(&offers).find(|(fault, _)| fault.is_same(&own[0])) {
                finding.fixes.clone_from(&offer.fixes);
                finding.not_tried.clone_from(&offer.not_tried);
                finding.details.extend(offer.details.iter().cloned());
            }
        }
    }

    /// The server's disk may list the jars of a folder in another order than this one.
    fn try_other_orders(&self, survey: &Survey, traces: &[&Trace], explanations: &mut [Option<Explanation>]) {
        let mut orders: Vec<((Change, String), Vec<usize>)> = Vec::new();
        for (index, trace) in traces.iter().enumerate().filter(|&(index, _)| explanations[index].is_none()) {
            let Some((position, _)) = telling(trace) else { continue };
            let replays =
                suspects(survey, trace).into_iter().map(|application| Replay { trace, position, application });
            for order in replays.flat_map(|replay| unaccounted::other_orders(survey, replay)) {
                match orders.iter_mut().find(|(known, _)| *known == order) {
                    Some((_, indices)) => indices.push(index),
                    None => orders.push((order, vec![index])),
                }
            }
        }
        for ((order, condition), mut indices) in orders.into_iter().take(MOST_ORDERS) {
            indices.retain(|&index| explanations[index].is_none());
            indices.dedup();
            let changes = &[self.changes, &[order]].concat();
            let Ok(deployment) = self.container.deploy(changes) else { continue };
            let traces: Vec<_> = indices.iter().map(|&index| traces[index]).collect();
            let found = Inquiry { changes, ..*self }.reproduce(&Survey::new(&deployment), &traces);
            for (index, mut explanation) in indices.into_iter().zip(found) {
                let finding = explanation.as_mut().and_then(|explanation| explanation.finding.as_mut());
                finding.into_iter().for_each(|finding| finding.depends_on = Some(condition.clone()));
                explanations[index] = explanation;
            }
        }
    }
}

fn finding(survey: &Survey, simulation: &Simulation, account: &Account) -> Finding {
    match &account.ground {
        Ground::Problem(problem) => {
            let webapp = survey.webapp(account.replay.application);
            problems::findings(survey, webapp, std::slice::from_ref(problem)).remove(0)
        }
        Ground::Incident(incident, verdict) => {
            let faults = faults(survey, std::slice::from_ref(incident));
            let mut finding = faults[0].finding(survey);
            chosen_by::add_details(survey, simulation, &faults, std::slice::from_mut(&mut finding));
            if *verdict == Verdict::Replayed {
                finding.route = Some(survey.route(None, &incident.escape.route)).filter(|it| !it.frames.is_empty());
            }
            finding
        }
    }
}

/// What the log itself says.
fn blank(survey: &Survey, replay: Replay) -> Explanation {
    let trace = replay.trace;
    let logged = |thrown: &Throwable| Logged {
        exception: thrown.class.clone(),
        message: Some(thrown.message.clone()).filter(|message| !message.is_empty()),
    };
    let Logged { exception, message } = logged(&trace.chain[own_exception(trace)]);
    let webapp = survey.webapp(replay.application);
    let renamed = absent_webapp(survey, trace).zip(webapp);
    Explanation {
        webapp: webapp.map(str::to_owned).or_else(|| trace.named_webapp.clone()),
        other_webapps: Vec::new(),
        exception,
        message,
        chain: trace.chain.iter().map(logged).collect(),
        explained: replay.position,
        first_line: trace.line,
        last_line: trace.last_line,
        count: trace.count,
        verdict: Verdict::Unaccounted,
        cause: None,
        finding: None,
        sides: Vec::new(),
        details: Vec::from_iter(renamed.map(|(there, here)| format!("The log's {there} is taken to be {here}."))),
    }
}
