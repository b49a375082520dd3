//! Links every class that the user deploys, whether or not anything reaches it.

mod linker;
mod sharing;

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};

use loader::{Failure, LoaderId, Source, Vm};
use rayon::prelude::*;

use crate::failure::{Item, Key, describe};
use crate::survey::Survey;
use crate::words::listed;
use crate::{Finding, Progress};
use linker::Latent;
pub(crate) use linker::examine;
use sharing::Part;

/// A note for each cause of the failures that linking everything meets.
pub(crate) fn notes(survey: &Survey, progress: &(dyn Fn(Progress) + Sync)) -> Vec<Finding> {
    let models = sharing::models(survey);
    let loaders: Vec<_> = survey.world.loaders().map(|(id, _)| id).collect();
    let own_code = |id| sharing::own_code(survey, id);
    let libraries = |id| -> Vec<&Source> { survey.user_sources(id).filter(|it| !own_code(id).contains(it)).collect() };
    let size = |sources: &[&Source]| sources.par_iter().map(|source| source.class_names().len()).sum::<usize>();

    let scanned: Vec<_> = loaders.iter().filter(|id| !models.contains_key(id)).map(|&id| (id, libraries(id))).collect();
    let (done, total) = (AtomicUsize::new(0), scanned.iter().map(|(_, sources)| size(sources)).sum());
    let advance = |classes| {
        let done = (done.fetch_add(classes, Ordering::Relaxed) + classes) / 2;
        progress(Progress { stage: "linking classes", done: done.min(total), total });
    };
    let scan =
        |(id, sources): &(LoaderId, Vec<_>)| (*id, sharing::scan(survey, *id, Part::Libraries, sources, &advance));
    let scans: BTreeMap<_, _> = scanned.par_iter().map(scan).collect();

    let notes_of = |&id: &LoaderId| {
        let model = models.get(&id).copied().unwrap_or(id);
        let unshared;
        let of_libraries = if model == id || sharing::holds_for(survey, &scans[&model], model, id) {
            &scans[&model]
        } else {
            unshared = sharing::scan(survey, id, Part::Libraries, &libraries(id), &|_| ());
            &unshared
        };
        let of_own_code = sharing::scan(survey, id, Part::OwnCode, &Vec::from_iter(own_code(id)), &|_| ());
        // What a library can do without is no finding while nothing uses it.
        let of_libraries = of_libraries.latent.iter().filter(|latent| !latent.is_optional);
        group(survey, id, of_own_code.latent.iter().chain(of_libraries))
    };
    loaders.par_iter().flat_map_iter(notes_of).collect()
}

fn group<'a>(survey: &Survey, loader: LoaderId, latent: impl Iterator<Item = &'a Latent>) -> Vec<Finding> {
    let mut groups = BTreeMap::<&Key, Vec<&Latent>>::new();
    for latent in latent {
        groups.entry(&latent.key).or_default().push(latent);
    }
    let mut vm = Vm::order_free(survey.world.clone());
    let note = |mut group: Vec<&Latent>| {
        // The order of jars on disk must not choose the example.
        group.sort_by_cached_key(|latent| (latent.item.describe(), latent.class));
        let mut items: Vec<_> = group.iter().map(|latent| latent.item).collect();
        items.dedup();
        let failure = group.iter().find_map(|latent| reproduce(&mut vm, loader, latent))?;
        let mut finding = describe(survey, survey.webapp_of(loader), &failure, None, &items);
        let mut users: Vec<_> = group.iter().flat_map(|latent| &latent.users).collect();
        users.sort_by_key(|source| source.location().file_name());
        users.dedup_by_key(|source| source.location().file_name());
        if users.len() > 1 {
            let users = listed(users.iter().map(|source| survey.short_name(source)));
            finding.details.push(format!("Classes of {users} are affected."));
        }
        Some(finding)
    };
    groups.into_values().filter_map(note).collect()
}

/// The failure in the words of this loader, which need not be the one that was scanned.
fn reproduce(vm: &mut Vm, loader: LoaderId, latent: &Latent) -> Option<Failure> {
    let mut found = None;
    linker::examine(vm, loader, latent.class, &mut |failure| {
        if found.is_none() && Item::of(&failure) == latent.item {
            found = Some(failure);
        }
    });
    found
}
