//! What the model foresees and a good run with the same jars did not meet.

use deployment::Phase;
use loader::{Cause, Origin};

use super::comparison::Comparison;
use super::rules;
use crate::failure::{Item, parties};
use crate::incidents::root;
use crate::simulation::{Incident, UNREACHED_ROLE};
use crate::words::counted;
use crate::{Finding, Ground, Severity, Side, SideRole};

/// The hazards that warn of another copy winning.
const SETTLED_HAZARDS: &[&str] = &["jar-order", "duplicate-class"];

/// Whether the good run started without this failure, and with the same jars on the way to it.
pub(super) fn disproves(comparison: &Comparison, incident: &Incident) -> bool {
    let classes = || std::iter::once(incident.entry.class).chain(incident.escape.route.iter().map(|it| it.class.name));
    // A class that something may use by name was not used, if it was not loaded. If it was, any method may run later.
    let may_run_later = incident.entry.role == UNREACHED_ROLE && classes().all(|class| comparison.was_loaded(class));
    incident.entry.phase == Phase::Startup && !may_run_later && has_same_jars(comparison, incident)
}

fn has_same_jars(comparison: &Comparison, incident: &Incident) -> bool {
    let failure = root(incident);
    let (target, user) = parties(&failure.cause);
    // The evidence does not say which JDK or container ran.
    let is_platforms = |class: &Origin| class.source.as_ref().is_some_and(|it| comparison.survey.is_platform(it));
    if target.is_some_and(is_platforms) || matches!(failure.cause, Cause::Version { .. }) {
        return false;
    }
    let is_unchanged = |class: &Origin| class.source.as_ref().is_some_and(|it| comparison.is_unchanged(it));
    let is_as_it_was =
        |class: &Origin| is_unchanged(class) || class.source.as_ref().is_some_and(|it| comparison.is_own(it));
    let is_missed =
        Item::of(failure).is_missing_class() && Item::of(failure).class.is_some_and(|it| comparison.was_loaded(it));
    // The good run turned off before the first class that it did not load, so the jars beyond do not matter.
    let route = &incident.escape.route;
    let taken = route.iter().take_while(|frame| comparison.was_loaded(frame.class.name)).count();
    let parties_are_same = match taken < route.len() {
        true => !target.into_iter().chain(user).any(|class| comparison.has_changed(class)),
        false => target.into_iter().chain(user).all(is_as_it_was),
    };
    let names_jars = comparison.unchanged_sources().next().is_some();
    names_jars && !is_missed && parties_are_same && route[..taken].iter().all(|frame| is_as_it_was(&frame.class))
}

/// Makes warnings of the errors that lie behind a library's branch, if the good run had all their classes and started.
/// A failure on a sure path stays an error, since the evidence cannot show that own classes or files have changed.
pub(super) fn doubt_errors(comparisons: &[Comparison], incidents: &mut [Incident]) {
    for incident in incidents.iter_mut().filter(|incident| incident.depends_on.is_none()) {
        let contradicts = |comparison: &Comparison| {
            let is_librarys = |class: &Origin| class.source.as_ref().is_some_and(|it| !comparison.is_in_house(it));
            let route = &incident.escape.route;
            comparison.application == incident.application
                && incident.escape.doubts.iter().any(|doubt| is_librarys(&doubt.at.class))
                && comparison.was_loaded(incident.entry.class)
                && route.iter().all(|frame| comparison.was_loaded(frame.class.name))
                && disproves(comparison, incident)
        };
        if comparisons.iter().any(contradicts) {
            let condition =
                "the good run, which started with the same jars and disagrees with the model, no longer holds";
            incident.depends_on = Some(condition.to_owned());
            incident.ground = Ground::Evidence;
        }
    }
}

/// Whether the finding is about two copies of some classes, and the copy that wins is the one that ran.
pub(super) fn settles(comparison: &Comparison, finding: &Finding) -> bool {
    if !SETTLED_HAZARDS.contains(&finding.rule.as_str()) {
        return false;
    }
    let survey = comparison.survey;
    let is_as_it_ran = |side: &Side| {
        let mut sources = survey.world.lineage(comparison.loader).flat_map(|loader| survey.user_sources(loader));
        let Some(source) = sources.find(|source| side.source == Some(survey.path(source))) else { return false };
        // A jar that loses every class leaves no trace in a run. If the other order of two libraries fails, its own
        // trial says so.
        comparison.is_unchanged(source) || (side.role == SideRole::Hides && !comparison.is_in_house(source))
    };
    finding.sides.iter().all(is_as_it_ran)
}

pub(super) fn take_back(finding: &mut Finding) {
    finding.severity = Severity::Note;
    finding.depends_on = None;
    finding.rests_on = Some(Ground::Evidence);
    finding.details.push("The good run started with the same jars, and did not meet this.".to_owned());
}

/// The warning for a webapp that the model holds not to start, although it shows no change since it did.
pub(super) fn disagreement(comparison: &Comparison, findings: &[Finding]) -> Option<Finding> {
    let webapp = comparison.survey.webapp(comparison.application)?;
    let stops_it = |finding: &&Finding| {
        finding.severity == Severity::Error
            && finding.phase == crate::Phase::Start
            && finding.rests_on == Some(Ground::Model)
            && finding.rule != crate::rules::NOT_CHECKED.id
            && finding.webapp.as_deref() == Some(webapp)
    };
    let errors = findings.iter().filter(stops_it).count();
    if errors == 0 || !comparison.shows_no_change() {
        return None;
    }
    let title = format!("the evidence and the model disagree: {webapp} started with these jars");
    let mut finding = Finding::new(&rules::EVIDENCE_DISAGREES, Severity::Warning, Some(webapp), String::new(), title);
    finding.warn_if("its own classes, its files, the JDK and the container are also as they were");
    let errors = counted(errors, "error");
    finding.details.push(format!("Every class that ran is still there, yet the model finds {errors} in the start."));
    Some(finding)
}
