//! Which classes a change makes come from somewhere else.

use deployment::Change;
use loader::{LoaderId, Location, Name, Source};
use rustc_hash::FxHashSet;

use crate::survey::Survey;

pub(super) struct Moves {
    /// Classes that some loader then gets from another jar or loader.
    pub(super) moved: usize,
    /// Classes that some loader then no longer finds.
    pub(super) lost: usize,
}

impl Moves {
    pub(super) fn between(before: &Survey, after: &Survey, changes: &[Change]) -> Self {
        let (mut moved, mut lost) = (FxHashSet::<Name>::default(), FxHashSet::<Name>::default());
        for (changed, source) in changes.iter().flat_map(|change| sources_of(before, change)) {
            let is_affected = |&(id, _): &(LoaderId, _)| before.world.lineage(id).any(|parent| parent == changed);
            for (old, loader) in before.world.loaders().filter(is_affected) {
                let Some(new) = after.world.loader_named(&loader.name) else { continue };
                for &class in source.class_names() {
                    let place = |survey: &Survey, id| {
                        let found = survey.world.locate(id, class)?;
                        Some((survey.world.loader(found.loader).name.clone(), found.source.location().clone()))
                    };
                    match (place(before, old), place(after, new)) {
                        (Some(_), None) => _ = lost.insert(class),
                        (Some(old), Some(new)) if old != new => _ = moved.insert(class),
                        _ => {}
                    }
                }
            }
        }
        Self { moved: moved.difference(&lost).count(), lost: lost.len() }
    }
}

/// The loader that has the jar at `location`, and the jar.
pub(super) fn holder<'a>(survey: &Survey<'a>, location: &Location) -> Option<(LoaderId, &'a Source)> {
    let mut all = survey.world.loaders().flat_map(|(id, loader)| loader.sources().iter().map(move |it| (id, it)));
    all.find(|(_, source)| source.location() == location)
}

/// The sources whose classes may move, each with the loader that changes.
fn sources_of<'a>(survey: &Survey<'a>, change: &'a Change) -> Vec<(LoaderId, &'a Source)> {
    match change {
        Change::Remove(location) => holder(survey, location).into_iter().collect(),
        Change::Add { source, loader } => {
            survey.world.loader_named(loader).map(|id| (id, source)).into_iter().collect()
        }
        Change::Delegate { application: path, .. } => {
            let named = survey.deployment.applications.iter().filter(|application| application.path == *path);
            named.flat_map(|it| survey.user_sources(it.loader).map(|source| (it.loader, source))).collect()
        }
        _ => Vec::new(),
    }
}

/// Whether the change is to something that all webapps share.
pub(super) fn reaches_server(survey: &Survey, change: &Change) -> bool {
    matches!(change, Change::JvmOption(_))
        || sources_of(survey, change).iter().any(|&(loader, _)| survey.application_of(loader).is_none())
}
