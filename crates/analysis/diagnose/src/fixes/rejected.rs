//! The fix for a jar over which the container refuses a webapp before any code runs.

use deployment::{Application, Change};
use loader::Location;

use super::{STAGE, judge, new_errors, refusals};
use crate::incidents::Fault;
use crate::survey::Survey;
use crate::trials::Trials;
use crate::{Finding, problems};

/// Offers to remove the jar that a problem is in, if the webapp then works. `findings` are those of the problems.
pub(crate) fn offer_for_rejected_jars(
    survey: &Survey,
    trials: &mut Trials,
    before: &[Fault],
    findings: &mut [Finding],
) {
    for (index, application) in survey.deployment.applications.iter().enumerate() {
        let errors = application.problems.iter().filter(|problem| problems::is_error(problem));
        for place in errors.filter_map(|problem| problem.place.as_ref()) {
            // A bundle is itself a jar, and to remove what fails is no cure.
            let jar = jar_around(survey, application, &place.file).filter(|jar| *jar != application.location);
            let Some(jar) = jar else { continue };
            let changes = vec![Change::Remove(jar)];
            trials.run(STAGE, [&changes]);
            let Some(outcome) = trials.outcome(&changes) else { continue };
            let is_cured = outcome.deployment.applications.get(index).is_some_and(|after| refusals(after) == 0)
                && new_errors(before, &outcome).all(|error| error.application() != Some(index));
            let finding = findings.iter_mut().find(|finding| finding.place == Some(survey.place(place)));
            if let Some(finding) = finding.filter(|_| is_cured) {
                finding.fixes = vec![judge(survey, before, &changes, &outcome).1];
            }
        }
    }
}

/// The jar that `file` is in, or that it is: one that cannot be opened is in no loader.
fn jar_around(survey: &Survey, application: &Application, file: &Location) -> Option<Location> {
    let jars = survey.user_sources(application.loader).filter(|source| survey.is_movable(source));
    let around = jars.map(|jar| jar.location()).find(|jar| file.to_string().starts_with(&format!("{jar}!/")));
    around.or(file.file_name().ends_with(".jar").then_some(file)).cloned()
}
