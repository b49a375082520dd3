//! The fix for a jar over which the container refuses a webapp before any code runs.

use deployment::{Application, Change};
use loader::{Location, Name};

use super::moves::holder;
use super::{STAGE, judge, new_errors, refusals};
use crate::incidents::Fault;
use crate::survey::Survey;
use crate::trials::Trials;
use crate::{Finding, problems};

/// Offers to remove the jar that a problem is in, or to keep the container's scan away from it, if the webapp then
/// works. `findings` are those of the problems.
pub(crate) fn offer_for_rejected_jars(
    survey: &Survey,
    trials: &mut Trials,
    before: &[Fault],
    findings: &mut [Finding],
) {
    let before: Vec<_> = before.iter().collect();
    for (index, application) in survey.deployment.applications.iter().enumerate() {
        let errors = application.problems.iter().filter(|it| problems::is_error(it) && it.missing.is_none());
        for place in errors.filter_map(|problem| problem.place.as_ref()) {
            let finding = findings.iter_mut().find(|finding| finding.place == Some(survey.place(place)));
            let Some(finding) = finding else { continue };
            let candidates = candidates(survey, application, &place.file);
            trials.run(STAGE, &candidates);
            let cure = |changes: &Vec<Change>| {
                let outcome = trials.outcome(changes)?;
                let is_cured = outcome.deployment.applications.get(index).is_some_and(|after| refusals(after) == 0)
                    && new_errors(&before, &outcome).all(|error| error.application() != Some(index));
                is_cured.then(|| judge(survey, trials.catalogue, &before, changes, &outcome))?.map(|(_, fix)| fix)
            };
            finding.fixes = candidates.iter().filter_map(cure).collect();
        }
    }
}

/// A second copy of a library is best removed. Any other jar is there for a reason, so its removal comes last.
fn candidates(survey: &Survey, application: &Application, file: &Location) -> Vec<Vec<Change>> {
    let mut changes = Vec::new();
    if file.file_name() == "web-fragment.xml" {
        changes.push(Change::AbsoluteOrdering { application: application.path.clone() });
    }
    // A bundle is itself a jar, and to remove what fails is no cure.
    if let Some(jar) = jar_around(survey, application, file).filter(|jar| *jar != application.location) {
        if jar != *file {
            changes.push(Change::SkipScan(jar.file_name().to_owned()));
        }
        let position = if is_second_copy(survey, application, &jar) { 0 } else { changes.len() };
        changes.insert(position, Change::Remove(jar));
    }
    changes.into_iter().map(|change| vec![change]).collect()
}

/// Whether other jars have most of its classes.
fn is_second_copy(survey: &Survey, application: &Application, jar: &Location) -> bool {
    let classes = holder(survey, jar).map_or(&[][..], |(_, source)| source.class_names());
    let has_other_copy = |&&class: &&Name| !survey.world.search_class(application.loader, class).hidden.is_empty();
    2 * classes.iter().filter(has_other_copy).count() > classes.len()
}

/// The jar that `file` is in, or that it is: one that cannot be opened is in no loader.
fn jar_around(survey: &Survey, application: &Application, file: &Location) -> Option<Location> {
    let jars = survey.user_sources(application.loader).filter(|source| survey.is_movable(source));
    let around = jars.map(|jar| jar.location()).find(|jar| file.to_string().starts_with(&format!("{jar}!/")));
    around.or(file.file_name().ends_with(".jar").then_some(file)).cloned()
}
