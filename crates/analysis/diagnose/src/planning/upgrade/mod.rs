//! What a move to another Java or Tomcat changes, and the work that makes up for it.
//!
//! The [`uses`] of all that the move takes away are read from the class files, so no failure hides another. The
//! [`steps`] are then tried on the new platform, round by round, until no new error has a cure.

mod items;
mod model;
mod steps;
mod uses;

use deployment::{Change, Container, Deployment, InputError};
use loader::LoaderId;
pub use model::{ChangeKind, Cure, CureKind, OwnClass, Step, Upgrade, UpgradeOutcome, WorkItem, WorkList};
use rustc_hash::FxHashMap;

use super::loads::{Loads, trace};
use crate::survey::Survey;
use crate::{Options, Progress, Report, Severity, check};
use uses::Uses;

/// The containers have the same files: as they run today, on the new Java, and on the new container too.
pub fn upgrade(
    [from, on_new_java, to]: [&dyn Container; 3],
    options: &Options,
    progress: &(dyn Fn(Progress) + Sync),
) -> Result<Upgrade, InputError> {
    let quick = Options { try_fixes: false, link_everything: false, seen: None, ..options.clone() };
    let (old, new) = (from.deploy(&[])?, to.deploy(&[])?);
    let (before, after) = (Survey::new(&old), Survey::new(&new));
    let today = check(from, &[], &quick, progress)?;
    let simulation = trace(&old, &[], progress);
    let loads = Loads::of(&simulation);

    progress(Progress { stage: "finding what the move changes", done: 0, total: 0 });
    let mut uses = for_each_loader(&old, &new, |old, new| Uses::of_lost_classes(&before, old, &after, new));
    let needs_conversion = |it: &&deployment::Application| uses.get(&it.loader).is_some_and(Uses::has_old_namespace);
    let conversions =
        old.applications.iter().filter(needs_conversion).map(|it| Change::Convert { application: it.path.clone() });
    let conversions: Vec<_> = conversions.collect();
    let converted = to.deploy(&conversions)?;
    let after_conversion = Survey::new(&converted);
    for (loader, more) in
        for_each_loader(&old, &converted, |old, new| Uses::of_lost_members(&before, old, &after_conversion, new))
    {
        uses.entry(loader).or_default().extend(more);
    }

    // What has left the JDK comes back under its old names, so that is cured before anything is converted.
    let mut trial = steps::Trial::default();
    trial.cure(on_new_java, Vec::new(), &today, &quick, progress)?;
    trial.cure(to, conversions, &today, &quick, progress)?;
    for (loader, more) in trial.closed_internals(&before) {
        uses.entry(loader).or_default().extend(more);
    }
    let wording = items::Wording { before: &before, after: &after, loads: &loads, options };
    let items_of = |loader: LoaderId| uses.get(&loader).map_or_else(Vec::new, |uses| wording.items(loader, uses));
    let work_list = |application: &deployment::Application| {
        let (outcome, remaining) = trial.outcome_of(Some(&application.path));
        let errors_today = errors(&today).filter(|it| it.webapp.as_ref() == Some(&application.path)).count();
        WorkList {
            webapp: application.path.clone(),
            items: items_of(application.loader),
            outcome,
            remaining,
            errors_today,
        }
    };
    let webapps: Vec<_> = old.applications.iter().map(work_list).collect();
    let shared = old.world.loaders().map(|(id, _)| id).filter(|&id| old.application_with_loader(id).is_none());
    let shared: Vec<_> = shared.flat_map(items_of).collect();
    let (of_server, remaining) = trial.outcome_of(None);
    let Report { jdk: to_jdk, container: to_container, .. } = Report::new(&after);
    Ok(Upgrade {
        steps: trial.order_of_work(&old, &new, &webapps),
        outcome: webapps.iter().map(|it| it.outcome).fold(of_server, Ord::max),
        to_jdk,
        to_container,
        webapps,
        shared,
        remaining,
    })
}

/// What `find` gives for each loader of `old` and its namesake in `new`. The copies of a webapp are searched once.
fn for_each_loader(
    old: &Deployment,
    new: &Deployment,
    find: impl Fn(LoaderId, LoaderId) -> Uses,
) -> FxHashMap<LoaderId, Uses> {
    let mut by_likeness = FxHashMap::default();
    let likeness = |deployment: &Deployment, loader| deployment.application_with_loader(loader)?.likeness;
    let uses = old.world.loaders().filter_map(|(id, loader)| {
        let namesake = new.world.loader_named(&loader.name)?;
        let uses = match likeness(old, id).zip(likeness(new, namesake)) {
            Some(key) => by_likeness.entry(key).or_insert_with(|| find(id, namesake)).clone(),
            None => find(id, namesake),
        };
        Some((id, uses))
    });
    uses.collect()
}

/// With those that a report folds into others.
fn errors(report: &Report) -> impl Iterator<Item = &crate::Finding> {
    report.findings.iter().flat_map(crate::Finding::with_folded).filter(|finding| finding.severity == Severity::Error)
}
