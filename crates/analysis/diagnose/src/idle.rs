//! Webapps that start without a word in the log, and then serve nothing because none of their code is ever called.

use deployment::{Application, Entry, OnFailure, ProblemKind};
use loader::{Cause, Failure, Name, SourceKind, Vm};

use crate::failure::{Item, describe};
use crate::survey::Survey;
use crate::{Finding, Severity, hazards};

const CONSEQUENCE: &str = "The container starts the webapp without it, and answers 404.";

/// Gives each such webapp that has no error yet an error for the cause, in place of the milder finding about it.
pub(crate) fn raise_causes(survey: &Survey, findings: &mut Vec<Finding>) {
    let mut vm = Vm::order_free(survey.world.clone());
    for application in &survey.deployment.applications {
        let is_its = |finding: &Finding| finding.webapp.as_ref() == Some(&application.path);
        let error = match (Webapp { survey, application, vm: &mut vm }).cause() {
            Some(Reason::Failure(failure)) => {
                Some(describe(survey, Some(&application.path), &failure, None, &[Item::of(&failure)]))
            }
            Some(Reason::WrongNamespace) => hazards::wrong_namespace(survey, application.loader),
            None => None,
        };
        let Some(mut error) = error else { continue };
        // A webapp that fails aloud serves nothing for that reason.
        let fails_aloud = |finding: &Finding| {
            let entry = finding.route.as_ref().and_then(|route| route.entry.as_ref());
            let is_page = entry.is_some_and(|entry| entry.role.starts_with("JSP"));
            finding.severity == Severity::Error && (finding.rule == error.rule || (entry.is_some() && !is_page))
        };
        if findings.iter().any(|finding| is_its(finding) && fails_aloud(finding)) {
            continue;
        }
        error.severity = Severity::Error;
        error.depends_on = None;
        error.details.push(CONSEQUENCE.to_owned());
        findings.retain(|finding| finding.fingerprint != error.fingerprint);
        findings.push(error);
    }
}

/// The failure for which the application serves nothing, if it has one.
pub(crate) fn failure(survey: &Survey, application: &Application, vm: &mut Vm) -> Option<Failure> {
    match (Webapp { survey, application, vm }).cause()? {
        Reason::Failure(failure) => Some(failure),
        Reason::WrongNamespace => None,
    }
}

enum Reason {
    Failure(Failure),
    WrongNamespace,
}

struct Webapp<'a> {
    survey: &'a Survey<'a>,
    application: &'a Application,
    vm: &'a mut Vm,
}

impl Webapp<'_> {
    /// Why it serves nothing, if it was meant to.
    fn cause(&mut self) -> Option<Reason> {
        let is_webapp = self.survey.world.loader(self.application.loader).name.starts_with("webapp:");
        let never_runs = |kind| matches!(kind, ProblemKind::Fatal | ProblemKind::Unchecked);
        if !is_webapp || self.application.problems.iter().any(|problem| never_runs(problem.kind)) {
            return None;
        }
        if let Some(failure) = self.all_own_classes_are_too_new() {
            return Some(Reason::Failure(failure));
        }
        if self.application.entries.iter().any(|entry| self.is_alive(entry)) {
            return None;
        }
        if self.application.problems.iter().any(|problem| problem.kind == ProblemKind::IgnoredEntryPoint) {
            return Some(Reason::WrongNamespace);
        }
        self.dropped_entry().or_else(|| self.need_of_absent_jars()).map(Reason::Failure)
    }

    fn own_classes(&self) -> Vec<Name> {
        let all = self.application.own_code.iter().flat_map(|source| source.class_names()).copied();
        let mut classes: Vec<_> = all.filter(|class| !class.ends_with("-info")).collect();
        classes.sort_by_key(|class| class.as_str());
        classes
    }

    fn is_own(&self, class: Name) -> bool {
        let found = self.survey.world.locate(self.application.loader, class);
        found.is_some_and(|found| self.application.own_code.contains(&found.source))
    }

    fn failure_to_load(&mut self, class: Name) -> Option<Failure> {
        self.vm.load(self.application.loader, class).err()
    }

    /// Whether the container gets to the webapp's own code through this entry, or sends requests there.
    fn is_alive(&mut self, entry: &Entry) -> bool {
        let found = self.survey.world.locate(self.application.loader, entry.class);
        let is_users = found.is_some_and(|found| !self.survey.is_platform(&found.source));
        let gets_requests = is_users && entry.role == "servlet";
        let is_ignored = |problem: &deployment::Problem| {
            problem.kind == ProblemKind::IgnoredEntryPoint && problem.place == entry.declared_at
        };
        (gets_requests || self.is_own(entry.class))
            && !self.application.problems.iter().any(is_ignored)
            && self.failure_to_load(entry.class).is_none()
    }

    fn all_own_classes_are_too_new(&mut self) -> Option<Failure> {
        let mut first = None;
        for class in self.own_classes() {
            let failure = self.failure_to_load(class).filter(|it| matches!(it.cause, Cause::Version { .. }))?;
            first.get_or_insert(failure);
        }
        first
    }

    /// The container skips a class that an initializer asks for if it does not load.
    fn dropped_entry(&mut self) -> Option<Failure> {
        let mut dropped = self.application.entries.iter().filter(|entry| entry.on_failure == OnFailure::Ignored);
        dropped.find_map(|entry| {
            // Libraries bring such classes for frameworks that need not be there.
            let failure = self.failure_to_load(entry.class)?;
            (self.is_own(entry.class) || matches!(failure.cause, Cause::Version { .. })).then_some(failure)
        })
    }

    /// Without its framework's jars there is no initializer either, so nothing asks for the webapp's classes.
    fn need_of_absent_jars(&mut self) -> Option<Failure> {
        let has_jars = self.survey.user_sources(self.application.loader).any(|it| it.kind() == SourceKind::Jar);
        self.own_classes().into_iter().find_map(|class| {
            let failure = self.failure_to_load(class)?;
            let Cause::MissingClass { name, .. } = failure.cause else { return None };
            let is_way_in = ["Initializer", "Servlet"].iter().any(|suffix| name.ends_with(suffix));
            (!has_jars || is_way_in).then_some(failure)
        })
    }
}
