//! Findings for what a check did not get to. A verdict that was not reached is never a pass.

use deployment::{Application, Deployment, Entry, InputError, Place};
use loader::{LoaderId, Location};
use settings::Settings;

use crate::simulation::Simulation;
use crate::survey::Survey;
use crate::words::counted;
use crate::{Finding, Report, Severity, problems, rules};

/// `classes` is how many the user deploys.
pub(crate) fn findings(survey: &Survey, simulation: &Simulation, classes: usize) -> Vec<Finding> {
    let mut findings = Vec::from_iter(nothing_deployed(survey, classes));
    findings.extend(survey.deployment.applications.iter().filter_map(|it| unreadable_classes(survey, it)));
    findings.extend(survey.world.loaders().flat_map(|(loader, _)| unreadable_service_files(survey, loader)));
    for (application, entries) in &simulation.unfinished {
        let webapp = survey.webapp(*application);
        if !entries.is_empty() {
            findings.push(unfinished(survey, webapp, entries));
        } else if application.is_some_and(|index| simulation.cut_short.contains(&index)) {
            let title = "there is more code than wholoads follows, so some notes may be reachable".to_owned();
            findings.push(Finding::new(&rules::INCOMPLETE, Severity::Note, webapp, "step limit".to_owned(), title));
        }
    }
    findings
}

/// For the commands that judge who loads what: refuses a deployment of which a part is hidden from wholoads, or in
/// which there is nothing, unless `settings` suppress that finding.
pub fn require_readable(deployment: &Deployment, settings: &Settings) -> Result<(), InputError> {
    let survey = Survey::new(deployment);
    let mut report = Report::new(&survey);
    report.findings = problems::findings(&survey, None, &deployment.problems);
    for application in &deployment.applications {
        report.findings.extend(problems::findings(&survey, Some(&application.path), &application.problems));
    }
    if report.classes == 0 {
        report.findings.extend(nothing_deployed(&survey, 0));
    }
    report.apply_suppressions(settings)?;
    let Some(finding) = report.findings.iter().find(|it| it.rule == rules::NOT_CHECKED.id) else { return Ok(()) };
    let mut error = InputError::new(&finding.title).with_help("`wholoads rule not-checked` says what to do");
    if let Some(place) = &finding.place {
        error = error.at(Place::new(Location::new(deployment.root.join(&place.file)), place.line));
    }
    Err(error)
}

fn nothing_deployed(survey: &Survey, classes: usize) -> Option<Finding> {
    let deployment = survey.deployment;
    let mut problems = deployment.applications.iter().flat_map(|it| &it.problems).chain(&deployment.problems);
    let has_webapp = survey.world.loaders().any(|(_, loader)| loader.name.starts_with("webapp:"));
    // An error of the container's has said why already.
    if has_webapp || problems.any(problems::is_error) {
        return None;
    }
    let (title, advice) = if deployment.platform.servlet_namespace.is_some() && deployment.applications.is_empty() {
        ("no webapp was found", "Name a built WAR, or give each [[webapp]] in wholoads.toml a `source`.")
    } else if classes == 0 {
        ("no class was found", "Build the code first, and name its jars or folders in wholoads.toml.")
    } else {
        return None;
    };
    let title = format!("{title}, so nothing was checked");
    let mut finding = Finding::new(&rules::NOT_CHECKED, Severity::Error, None, "nothing".to_owned(), title);
    finding.details.push(advice.to_owned());
    Some(finding)
}

/// Any of the application's own classes may declare an entry point with an annotation.
fn unreadable_classes(survey: &Survey, application: &Application) -> Option<Finding> {
    let mut errors = Vec::new();
    for source in &application.own_code {
        let failing = source.class_names().iter().filter(|&&class| matches!(source.class(class), Some(Err(_))));
        errors.extend(failing.filter_map(|&class| source.class_error(class)));
    }
    errors.sort_by(|one, other| one.location.cmp(&other.location));
    let first = errors.first()?;
    let title = format!("{} is not checked, since it cannot be read: {}", first.location.file_name(), first.problem);
    let subject = "class files".to_owned();
    let mut finding = Finding::new(&rules::NOT_CHECKED, Severity::Error, Some(&application.path), subject, title);
    finding.place = Some(survey.place(&Place::new(first.location.clone(), None)));
    finding.count = errors.len();
    Some(finding)
}

/// Code that looks for providers is followed as if such a file were empty.
fn unreadable_service_files(survey: &Survey, loader: LoaderId) -> Vec<Finding> {
    let mut findings = Vec::new();
    // The container reads the list of initializers itself, and reports it as its own problem.
    let is_service_file =
        |path: &&str| path.starts_with("META-INF/services/") && !path.ends_with("ContainerInitializer");
    for source in survey.user_sources(loader) {
        for error in source.entries().filter(is_service_file).filter_map(|path| source.read(path).err()) {
            let service = error.location.file_name().to_owned();
            let title = format!("the providers of {service} are not checked: {}", error.problem);
            let mut finding =
                Finding::new(&rules::NOT_CHECKED, Severity::Error, survey.webapp_of(loader), service, title);
            finding.place = Some(survey.place(&Place::new(error.location, None)));
            findings.push(finding);
        }
    }
    findings
}

fn unfinished(survey: &Survey, webapp: Option<&str>, entries: &[Entry]) -> Finding {
    let mut names: Vec<_> = entries.iter().map(|entry| format!("{} {}", entry.role, entry.class.dotted())).collect();
    names.dedup();
    let title = format!(
        "there is more code than wholoads follows, so the check of {} is unfinished",
        counted(names.len(), "entry point")
    );
    let mut finding = Finding::new(&rules::NOT_CHECKED, Severity::Error, webapp, "step limit".to_owned(), title);
    finding.route = Some(survey.route(entries.first(), &[]));
    finding.standing_for(names.len(), names)
}
