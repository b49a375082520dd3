//! The errors that no followed code throws, as faults for the search for fixes: a webapp that serves nothing, and a
//! missing class that a framework reports in its own words.

use deployment::{Action, Application, Entry};
use flow::Escape;
use loader::{Cause, Exception, Failure, Name, Vm};

use crate::failure::Item;
use crate::incidents::{self, Fault};
use crate::simulation::{Incident, UNREACHED_ROLE};
use crate::survey::Survey;
use crate::{Finding, Ground, idle, problems};

/// `reached` is what followed code throws.
pub(crate) fn faults(survey: &Survey, reached: &[Fault]) -> Vec<Fault> {
    let mut vm = Vm::order_free(survey.world.clone());
    let mut incidents = Vec::new();
    for (index, application) in survey.deployment.applications.iter().enumerate() {
        let errors = application.problems.iter().filter(|problem| problems::is_error(problem));
        let mut failures: Vec<_> = errors.filter_map(|problem| Some(absence(application, problem.missing?))).collect();
        let fails_aloud = |fault: &Fault| {
            fault.application() == Some(index) && fault.is_error() && !fault.incident.entry.role.starts_with("JSP")
        };
        if !reached.iter().any(fails_aloud) {
            failures.extend(idle::failure(survey, application, &mut vm));
        }
        incidents.extend(failures.into_iter().filter_map(|failure| incident(index, application, failure)));
    }
    incidents::faults(survey, &incidents)
}

/// Whether `finding` is the error for `fault`, which is one of these.
pub(super) fn is_about(survey: &Survey, finding: &Finding, fault: &Fault) -> bool {
    let Some(application) = fault.application().map(|index| &survey.deployment.applications[index]) else {
        return false;
    };
    let problem = application.problems.iter().find(|problem| problem.summary == finding.title);
    let has_its_cause = match problem {
        Some(problem) => problem.missing.is_some() && fault.items.iter().any(|item| item.class == problem.missing),
        None => fault.key.subject == finding.subject,
    };
    has_its_cause && finding.webapp.as_ref() == Some(&application.path)
}

fn absence(application: &Application, name: Name) -> Failure {
    let cause = Cause::MissingClass { name, loader: application.loader, user: None };
    Failure::new(Exception::CLASS_NOT_FOUND, name.dotted(), cause)
}

fn incident(index: usize, application: &Application, failure: Failure) -> Option<Incident> {
    Some(Incident {
        application: Some(index),
        entry: Entry::new(UNREACHED_ROLE, Item::of(&failure).class?, application.loader, Action::Load),
        escape: Escape::new(failure, Vec::new()),
        depends_on: None,
        ground: Ground::Model,
    })
}
