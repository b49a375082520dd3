//! A servlet API that a build packs into its WAR, which is a mistake in the build and no failure on Tomcat.

use deployment::Change;
use loader::Name;

use super::{STAGE, judge, new_errors};
use crate::incidents::Fault;
use crate::survey::Survey;
use crate::trials::Trials;
use crate::{Finding, hazards};

/// Where the build is known, makes the note on such a jar a warning, and offers the scope `provided`.
pub(crate) fn offer_for_packed_apis(survey: &Survey, trials: &mut Trials, before: &[Fault], findings: &mut [Finding]) {
    if trials.catalogue.tool().is_none() {
        return;
    }
    let before: Vec<_> = before.iter().collect();
    for application in &survey.deployment.applications {
        let Some(namespace) = application.servlet_namespace else { continue };
        let servlet = Name::new(&format!("{namespace}/servlet/Servlet"));
        for jar in survey.world.loader(application.loader).sources_with_class(servlet) {
            let is_api = jar.packages().iter().all(|package| package.is_empty() || package.contains("/servlet"));
            let is_about_it = |note: &&mut Finding| {
                note.rule == hazards::DEAD_JAR.id && note.sides.iter().any(|side| side.source == Some(survey.path(jar)))
            };
            let Some(finding) = findings.iter_mut().find(is_about_it).filter(|_| is_api) else { continue };
            finding.warn_if("the code uses what only this copy has, or another container lets it win");
            let removal = vec![Change::Remove(jar.location().clone())];
            trials.run(STAGE, [&removal]);
            let outcome = trials.outcome(&removal).filter(|outcome| new_errors(&before, outcome).next().is_none());
            let fix = outcome.and_then(|outcome| judge(survey, trials.catalogue, &before, &removal, &outcome));
            finding.fixes.extend(fix.map(|(_, fix)| crate::Fix { effect: "causes no error".to_owned(), ..fix }));
        }
    }
}
