//! Lets applications with the same jars under the same kind of loader share one scan of them.

use std::sync::Arc;

use loader::{Digest, LoaderId, Source};
use rustc_hash::{FxHashMap, FxHashSet};

use super::linker::Scan;
use crate::survey::Survey;

#[derive(Clone, Copy, Hash)]
pub(super) enum Part {
    Libraries,
    OwnCode,
}

/// The scan of a part of a loader's sources. A copy of the application, or an earlier what-if, may have made it.
pub(super) fn scan(
    survey: &Survey,
    loader: LoaderId,
    part: Part,
    sources: &[&Source],
    advance: &(dyn Fn(usize) + Sync),
) -> Arc<Scan> {
    let scan = || Scan::of(survey, loader, sources, advance);
    let likeness = survey.deployment.application_with_loader(loader).and_then(|application| application.likeness);
    let Some(digest) = likeness.map(|likeness| Digest::of((likeness, part))) else { return Arc::new(scan()) };
    let memo = &survey.deployment.memo;
    memo.find(digest, |_| true).unwrap_or_else(|| memo.keep(digest, scan()))
}

/// The loader's sources that are an application's own code, which is scanned apart from its libraries.
pub(super) fn own_code<'a>(survey: &Survey<'a>, loader: LoaderId) -> &'a [Source] {
    let mut applications = survey.deployment.applications.iter();
    applications.find(|application| application.loader == loader).map_or(&[], |application| &application.own_code)
}

/// For each application's loader that has an earlier twin, that twin.
pub(super) fn models(survey: &Survey) -> FxHashMap<LoaderId, LoaderId> {
    let (mut first_with, mut models) = (FxHashMap::default(), FxHashMap::default());
    for application in survey.deployment.applications.iter().filter(|_| survey.deployment.applications.len() > 1) {
        let (id, loader) = (application.loader, survey.world.loader(application.loader));
        let configuration = (loader.parent, loader.verifies, format!("{:?}", loader.policy));
        let model = *first_with.entry((configuration, contents(survey, id))).or_insert(id);
        if model != id {
            models.insert(id, model);
        }
    }
    models
}

/// The libraries, with the names that findings give them. Only those that share a package keep their order.
fn contents(survey: &Survey, loader: LoaderId) -> [Vec<(u64, String)>; 2] {
    let shared = survey.packages(loader).values().filter(|sources| sources.len() > 1);
    let ordered: FxHashSet<&Source> = shared.flatten().collect();
    let mut contents = [Vec::new(), Vec::new()];
    for source in survey.user_sources(loader).filter(|source| !own_code(survey, loader).contains(source)) {
        contents[usize::from(ordered.contains(source))].push((source.content_id(), survey.short_name(source)));
    }
    contents[0].sort();
    contents
}

/// Whether the scan of `model` holds for its twin: it does unless the libraries meet the own code of either.
pub(super) fn holds_for(survey: &Survey, scan: &Scan, model: LoaderId, twin: LoaderId) -> bool {
    let missed = scan.latent.iter().filter(|latent| latent.item.is_missing_class());
    let missed: FxHashSet<_> = missed.filter_map(|latent| latent.item.class).collect();
    let is_unrelated = |&class| {
        let copy = survey.world.locate(model, class);
        !missed.contains(&class) && copy.is_none_or(|copy| own_code(survey, model).contains(&copy.source))
    };
    !scan.touched_own_code && own_code(survey, twin).iter().flat_map(Source::class_names).all(is_unrelated)
}
