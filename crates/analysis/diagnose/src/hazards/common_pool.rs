//! Code that asks for the context loader in the common pool.

use flow::ObservationKind;

use super::Site;
use crate::{Finding, Rule};

pub(super) const RULE: Rule = Rule {
    id: "common-pool",
    summary: "Code that may run in the common pool uses the thread's context loader.",
    explanation: "Parallel streams and `CompletableFuture` run tasks on threads that all webapps share. Their context \
        loader is the system loader, which sees no webapp. Since the calling thread runs some of the tasks itself, \
        the look-up fails only now and then.",
    example: "A task of `CompletableFuture.supplyAsync` calls `ServiceLoader.load` or `JAXBContext.newInstance`.",
    fix: "Pass an executor of your own, or name the loader in the call.",
};

pub(super) fn find(site: &Site) -> Vec<Finding> {
    let mut findings: Vec<Finding> = Vec::new();
    for observation in
        site.observations().filter(|observation| observation.kind == ObservationKind::ContextLoaderInCommonPool)
    {
        let Some(frame) = observation.route.last() else { continue };
        let (class, webapp) = (frame.class.name.dotted(), site.survey.label(site.loader));
        if findings.iter().all(|known| known.subject != class) {
            let title = format!("{class} uses the context loader in the common pool, where it does not see {webapp}");
            let mut finding = site.note(&RULE, class, title);
            finding.route = Some(site.survey.route(None, &observation.route));
            finding.warn_if("a pool thread runs the task, and it looks for something of the webapp's");
            findings.push(finding);
        }
    }
    findings
}
