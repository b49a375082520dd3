//! Loads, links and resolves the classes of one loader on all cores, and keeps one witness for each thing that fails.

use std::sync::atomic::{AtomicBool, Ordering};

use loader::{Cause, Failure, LoaderId, Name, Source, Vm, summarise_all};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::sharing;
use crate::failure::{Item, Key};
use crate::survey::Survey;

/// How many classes one `Vm` examines. Each derives the classes that its part refers to again, so larger parts cost
/// less time and more memory.
const PART: usize = 8192;
const PROGRESS_STEP: usize = 256;

/// Something that fails if it is ever reached.
pub(super) struct Latent {
    pub(super) item: Item,
    pub(super) key: Key,
    /// The first class, by name, that meets it.
    pub(super) class: Name,
    /// The sources whose classes meet it.
    pub(super) users: Vec<Source>,
    /// Whether it is a missing class that each of them can do without.
    pub(super) is_optional: bool,
}

pub(super) struct Scan {
    /// An item is here once for each part that meets it.
    pub(super) latent: Vec<Latent>,
    /// Whether the result depends on the application's own classes.
    pub(super) touched_own_code: bool,
}

impl Scan {
    /// `advance` is told of each batch of classes twice: when it is parsed, and when it is linked.
    pub(super) fn of(survey: &Survey, loader: LoaderId, sources: &[&Source], advance: &(dyn Fn(usize) + Sync)) -> Self {
        // In small batches, which keep the cores busy to the end as whole parts would not.
        summarise_all(&sources.iter().copied().cloned().collect::<Vec<_>>(), advance);
        let classes = |&source| Source::class_names(source).iter().map(move |&name| (source, name));
        let classes: Vec<(&Source, Name)> = sources.par_iter().flat_map_iter(classes).collect();
        let (own_code, touched) = (sharing::own_code(survey, loader), AtomicBool::new(false));
        let link = |part: &[(&Source, Name)]| {
            let mut vm = Vm::order_free(survey.world.clone());
            let (latent, hidden_by_own_code) = link_part(survey, &mut vm, loader, part, advance);
            let is_own = |id| vm.class(id).source.as_ref().is_some_and(|source| own_code.contains(source));
            touched.fetch_or(hidden_by_own_code || vm.classes().any(is_own), Ordering::Relaxed);
            latent
        };
        let latent = classes.par_chunks(PART).with_max_len(1).flat_map_iter(link).collect();
        Self { latent, touched_own_code: touched.into_inner() }
    }
}

/// Also says whether a class of the part is hidden by the application's own.
fn link_part(
    survey: &Survey,
    vm: &mut Vm,
    loader: LoaderId,
    part: &[(&Source, Name)],
    advance: &dyn Fn(usize),
) -> (Vec<Latent>, bool) {
    let (mut latent, mut by_item) = (Vec::<Latent>::new(), FxHashMap::default());
    let (own_code, mut hidden_by_own_code) = (sharing::own_code(survey, loader), false);
    for batch in part.chunks(PROGRESS_STEP) {
        for &(source, class) in batch {
            // A copy that loses can never run.
            let winner = match vm.load(loader, class) {
                Ok(id) => vm.class(id).source.clone(),
                Err(_) => survey.world.locate(loader, class).map(|found| found.source),
            };
            if winner.as_ref() != Some(source) {
                hidden_by_own_code |= winner.is_some_and(|winner| own_code.contains(&winner));
                continue;
            }
            examine(vm, loader, class, &mut |failure| {
                let item = Item::of(&failure);
                let index = *by_item.entry(item).or_insert_with(|| {
                    latent.push(Latent {
                        item,
                        key: Key::of(survey, &failure),
                        class,
                        users: Vec::new(),
                        is_optional: true,
                    });
                    latent.len() - 1
                });
                let known = &mut latent[index];
                known.class = known.class.min(class);
                if known.users.last() != Some(source) {
                    known.is_optional &= survey.needs.is_dispensable(survey.world, source, &failure.cause);
                    known.users.push(source.clone());
                }
            });
        }
        advance(batch.len());
    }
    (latent, hidden_by_own_code)
}

/// Loads and links a class, resolves all that its code refers to, and tells `failed` of each failure.
pub(crate) fn examine(vm: &mut Vm, loader: LoaderId, class: Name, failed: &mut dyn FnMut(Failure)) {
    let id = match vm.load(loader, class) {
        Ok(id) => id,
        Err(failure) => return failed(failure),
    };
    if let Err(failure) = vm.link(id) {
        failed(failure);
    }
    let summary = vm.class(id).summary.clone();
    // Wording a failure costs more than resolving, so a missing class is asked for once.
    let mut missing = Vec::new();
    let mut attempt = |name: Name, resolve: &mut dyn FnMut() -> Option<Failure>| {
        if let Some(failure) = (!missing.contains(&name)).then(resolve).flatten() {
            if matches!(failure.cause, Cause::MissingClass { name: lacking, .. } if lacking == name) {
                missing.push(name);
            }
            failed(failure);
        }
    };
    for &name in &summary.references.classes {
        attempt(name, &mut || vm.resolve_class(id, name).err());
    }
    for &name in &summary.references.instantiated {
        attempt(name, &mut || vm.resolve_new(id, name).err());
    }
    for (usage, member) in &summary.references.members {
        attempt(member.class, &mut || vm.resolve_member(id, *usage, member).err());
    }
}
