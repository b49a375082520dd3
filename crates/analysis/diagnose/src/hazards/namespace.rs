//! Applications that are written for the other servlet namespace.

use deployment::ProblemKind;
use loader::{LoaderId, Name, Source};
use rayon::prelude::*;

use super::Site;
use crate::survey::Survey;
use crate::{Finding, Phase, Rule, Severity, SideRole};

pub(super) const RULE: Rule = Rule {
    id: "servlet-namespace",
    summary: "Code is written for `javax.servlet` and the container has `jakarta.servlet`, or the reverse.",
    explanation: "Tomcat 10 renamed the servlet API. A container ignores the other namespace's annotations and \
        initializers without a word, so the webapp starts and answers 404. If the webapp brings the other API in a \
        jar, its listeners even load, and are never called. It is an error when that leaves the webapp no entry point, a \
        warning when the container passes over a part of it, and a note when a library merely brings the other API \
        along.",
    example: "A Spring 5 WAR is deployed on Tomcat 10.1.",
    fix: "Use Tomcat 9 for `javax` and Tomcat 10 or later for `jakarta`, or convert the WAR with Apache's migration \
        tool for Jakarta EE.",
};

pub(super) fn find(site: &Site) -> Vec<Finding> {
    wrong_namespace(site.survey, site.loader).into_iter().collect()
}

pub(crate) fn wrong_namespace(survey: &Survey, loader: LoaderId) -> Option<Finding> {
    let platform = &survey.deployment.platform;
    let application = survey.deployment.application_with_loader(loader)?;
    let present = application.servlet_namespace.or(platform.servlet_namespace)?;
    let other = if present == "javax" { "jakarta" } else { "javax" };
    let note = |what: String| {
        let title = format!("{what} {other}.servlet, and {} {} has {present}.servlet", platform.name, platform.version);
        let note = Finding::new(&RULE, Severity::Note, Some(&application.path), format!("{other}.servlet"), title);
        // The webapp starts, and answers 404.
        Finding { phase: Phase::Request, ..note }
    };
    let is_ignored = |kind| matches!(kind, ProblemKind::WrongNamespace | ProblemKind::IgnoredEntryPoint);
    let ignored: Vec<_> = application.problems.iter().filter(|it| is_ignored(it.kind)).collect();
    let api = format!("{other}/servlet/");
    let own: Vec<_> = application.own_code.par_iter().flat_map(|source| built_on(source, &api)).collect();
    let bundled = survey.world.locate(loader, Name::new(&format!("{api}Servlet")));

    let mut finding = if let Some(first) = ignored.first() {
        let what = if own.is_empty() { "a part of the webapp is written for" } else { "the webapp is written for" };
        let mut finding = note(what.to_owned()).standing_for(ignored.len(), []);
        finding.place = first.place.as_ref().map(|place| survey.place(place));
        finding.details = ignored.iter().take(3).map(|problem| problem.summary.clone()).collect();
        finding.warn_if("the webapp needs what the container ignores");
        finding
    } else if !own.is_empty() {
        let examples = own.iter().map(|class| class.dotted());
        let mut finding = note("the webapp is written for".to_owned()).standing_for(own.len(), examples);
        finding.warn_if("the container is meant to call these classes");
        finding
    } else {
        note(format!("{} brings", survey.short_name(&bundled.as_ref()?.source)))
    };
    finding.sides.extend(bundled.map(|copy| survey.side(copy.loader, SideRole::Has, &copy.source, None)));
    Some(finding)
}

/// The classes that extend, implement or are annotated with a type of `api`.
fn built_on<'a>(source: &'a Source, api: &'a str) -> impl ParallelIterator<Item = Name> + 'a {
    source.class_names().par_iter().copied().filter(move |&class| {
        source.class(class).and_then(Result::ok).is_some_and(|summary| {
            let mut types = summary.superclass.iter().chain(&summary.interfaces).chain(&summary.annotations);
            types.any(|name| name.starts_with(api))
        })
    })
}
