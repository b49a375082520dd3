//! The phases of a check.

use std::cmp::Reverse;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use artifacts::Catalogue;
use deployment::{Change, Container, InputError};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::failure::Key;
use crate::seen::{Review, Seen};
use crate::simulation::{Scope, Simulation, simulate};
use crate::survey::Survey;
use crate::trials::Trials;
use crate::verdict::not_followed;
use crate::{
    Finding, Report, WebappVerdict, accept, chosen_by, fixes, folding, hazards, idle, incidents, leaks, mixed_versions,
    order, problems, scan, unchecked,
};

/// How much a check does.
#[derive(Clone, Debug)]
pub struct Options {
    /// Whether to try fixes for each error. On by default.
    pub try_fixes: bool,
    /// Whether to link also the classes that nothing reaches, which gives notes. On by default.
    pub link_everything: bool,
    /// The evidence of good runs. There is none by default.
    pub seen: Option<Arc<Seen>>,
    /// The build, and the jars that a fix can add. It is empty by default.
    pub catalogue: Arc<Catalogue>,
}

impl Default for Options {
    fn default() -> Self {
        Self { try_fixes: true, link_everything: true, seen: None, catalogue: Arc::default() }
    }
}

/// How far a check is. It may be told from any thread.
#[derive(Clone, Copy, Debug)]
pub struct Progress {
    /// What is being done, such as `linking classes`.
    pub stage: &'static str,
    pub done: usize,
    pub total: usize,
}

/// Diagnoses what `container` deploys after the user's own `changes`.
pub fn check(
    container: &dyn Container,
    changes: &[Change],
    options: &Options,
    progress: &(dyn Fn(Progress) + Sync),
) -> Result<Report, InputError> {
    let deployment = container.deploy(changes)?;
    let survey = Survey::new(&deployment);
    let (mut simulation, mut notes, overlaps) = simulate_and_scan(&survey, options, progress);
    let seen = options.seen.as_deref();
    let review = seen.map(|seen| Review::of(&survey, seen, &mut simulation));
    let mut report = Report::new(&survey);
    report.seen = seen.map_or_else(Vec::new, |seen| seen.files().to_vec());

    let mut findings = problems::findings(&survey, None, &deployment.problems);
    for application in &deployment.applications {
        findings.extend(problems::findings(&survey, Some(&application.path), &application.problems));
    }
    let faults = incidents::faults(&survey, &simulation.incidents);
    let mut reached: Vec<_> = faults.iter().map(|fault| fault.finding(&survey)).collect();
    accept::note_occurrences(&survey, &simulation.incidents, &faults, &mut reached);
    let mut trials = Trials::new(container, changes, &options.catalogue, &simulation, progress);
    trials.seen = seen;
    if options.try_fixes {
        fixes::offer(&survey, &mut trials, &faults, faults.iter().zip(&mut reached));
        fixes::offer_for_rejected_jars(&survey, &mut trials, &faults, &mut findings);
        trials.renew();
    }
    let in_other_orders =
        order::try_other_orders(&survey, (&simulation, &overlaps), &mut trials, &faults, &mut reached);
    if let Some(review) = &review {
        review.ground_failures(&faults, &mut reached);
    }
    drop_reached(&mut notes, reached.iter().chain(&in_other_orders));
    mark_caught(&survey, &simulation, &mut notes);

    chosen_by::add_details(&survey, &simulation, &faults, &mut reached);
    mixed_versions::name_odd_jars(&survey, &mut reached);
    findings.extend(mixed_versions::latent(&survey, &reached, &notes));
    findings.extend(folding::fold_related(&faults, reached));
    findings.extend(in_other_orders);
    findings.extend(hazards::find(&survey, &simulation, &overlaps));
    findings.extend(leaks::findings(&survey, &simulation.holds));
    findings.extend(unchecked::findings(&survey, &simulation, report.classes));
    findings.extend(notes);
    idle::raise_causes(&survey, &mut findings);
    if options.try_fixes {
        trials.renew();
        fixes::offer_for_unthrown(&survey, &mut trials, &faults, &mut findings);
        fixes::offer_for_packed_apis(&survey, &mut trials, &faults, &mut findings);
    }
    if let Some(review) = review {
        review.complete(&mut findings);
    }
    report.wanted = fixes::wanted(&findings);
    report.findings = arranged(&report.webapps, findings);
    let verdict =
        |(index, webapp): (_, &String)| WebappVerdict::of(webapp, &report.findings, not_followed(&simulation, index));
    report.verdicts = report.webapps.iter().enumerate().map(verdict).collect();
    Ok(report)
}

/// One webapp is followed by one thread, so the scan and the search for overlaps have the other cores meanwhile.
fn simulate_and_scan(
    survey: &Survey,
    options: &Options,
    progress: &(dyn Fn(Progress) + Sync),
) -> (Simulation, Vec<Finding>, Vec<hazards::Overlap>) {
    let (mut notes, mut overlaps, scanned) = (Vec::new(), Vec::new(), AtomicBool::new(false));
    let simulation = rayon::in_place_scope(|scope| {
        scope.spawn(|_| overlaps = hazards::overlaps(survey));
        scope.spawn(|_| {
            if options.link_everything {
                notes = scan::notes(survey, progress);
            }
            scanned.store(true, Ordering::Relaxed);
        });
        simulate(survey.deployment, Scope { unreached_own_code: true, ..Scope::default() }, &|done, total| {
            if scanned.load(Ordering::Relaxed) {
                progress(Progress { stage: "following entry points", done, total });
            }
        })
    });
    (simulation, notes, overlaps)
}

/// Drops the notes whose cause is reported as reached. One in a shared loader is reached through any webapp.
fn drop_reached<'a>(notes: &mut Vec<Finding>, reached: impl Iterator<Item = &'a Finding>) {
    let causes = reached.flat_map(|it| [it.webapp.as_ref(), None].map(|webapp| (webapp, &it.rule, &it.subject)));
    let causes: FxHashSet<_> = causes.collect();
    notes.retain(|note| !causes.contains(&(note.webapp.as_ref(), &note.rule, &note.subject)));
}

fn mark_caught(survey: &Survey, simulation: &Simulation, notes: &mut [Finding]) {
    let caught =
        simulation.caught.iter().map(|(index, failure)| (survey.webapp(Some(*index)), Key::of(survey, failure)));
    let caught: FxHashSet<_> = caught.map(|(webapp, key)| (webapp, key.rule().id, key.subject)).collect();
    for note in notes {
        if caught.contains(&(note.webapp.as_deref(), note.rule.as_str(), note.subject.clone())) {
            note.details.push("Where the webapp reaches it, the failure is caught.".to_owned());
        }
    }
}

/// Sorts by severity and webapp, keeping the order of events, and tells apart findings with one fingerprint.
fn arranged(webapps: &[String], mut findings: Vec<Finding>) -> Vec<Finding> {
    let position: FxHashMap<_, _> = webapps.iter().zip(0..).collect();
    findings.sort_by_key(|it| (Reverse(it.severity), it.webapp.as_ref().and_then(|path| position.get(path).copied())));
    let mut seen = FxHashMap::<String, usize>::default();
    for finding in &mut findings {
        let number = seen.entry(finding.fingerprint.clone()).and_modify(|count| *count += 1).or_insert(1);
        if *number > 1 {
            finding.fingerprint += &format!("|{number}");
        }
    }
    findings
}
