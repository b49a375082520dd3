//! Which sources have classes of the same names.

use std::collections::BTreeMap;

use loader::{Found, LoaderId, Name, Source, Unordered};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::simulation::LoadedClasses;
use crate::survey::{Survey, same_class};
use crate::words::counted;
use crate::{Finding, Side, SideRole};

/// The classes of one source that lose to those of another.
pub(crate) struct Overlap {
    /// The loader that chooses between them. It holds at least one of the two.
    pub(crate) viewer: LoaderId,
    pub(crate) winner: Found,
    pub(crate) loser: Source,
    /// The loader that holds the loser.
    pub(crate) loader: LoaderId,
    /// Sorted.
    pub(crate) classes: Vec<Name>,
    /// Those of `classes` whose bytes are known to differ.
    pub(crate) differing: Vec<Name>,
}

impl Overlap {
    /// The run of jars that has both, if the disk decides which wins.
    pub(crate) fn unordered<'a>(&self, survey: &Survey<'a>) -> Option<&'a Unordered> {
        survey.shared_run(self.loader, &self.winner.source, &self.loser)
    }

    /// Whether a class that differs was loaded.
    pub(crate) fn differs_in_use(&self, loaded: &LoadedClasses) -> bool {
        self.differing.iter().any(|&class| loaded.contains(self.winner.loader, class))
    }

    /// `12 classes, 3 of them different`.
    pub(super) fn extent(&self) -> String {
        let classes = counted(self.classes.len(), "class");
        match self.differing.len() {
            0 => format!("{classes} with the same bytes"),
            all if all == self.classes.len() => format!("{classes} with different bytes"),
            some => format!("{classes}, {some} of them different"),
        }
    }

    /// Adds both sides, and examples.
    pub(super) fn illustrate(&self, survey: &Survey, mut finding: Finding) -> Finding {
        let is_open = self.unordered(survey).is_some_and(|run| !run.observed);
        let roles = if is_open { [SideRole::MaySee; 2] } else { [SideRole::Sees, SideRole::Hides] };
        let same_bytes = (!survey.is_platform(&self.winner.source)).then_some(self.differing.is_empty());
        let viewer = survey.loader_name(self.viewer);
        finding.sides = vec![
            Side { loader: viewer.clone(), ..survey.side(self.winner.loader, roles[0], &self.winner.source, None) },
            Side { loader: viewer, same_bytes, ..survey.side(self.loader, roles[1], &self.loser, None) },
        ];
        let examples = if self.differing.is_empty() { &self.classes } else { &self.differing };
        finding.standing_for(self.classes.len(), examples.iter().map(|class| class.dotted()))
    }
}

pub(crate) fn overlaps(survey: &Survey) -> Vec<Overlap> {
    let loaders: Vec<_> = survey.world.loaders().map(|(id, _)| id).collect();
    loaders.par_iter().flat_map_iter(|&loader| seen_from(survey, loader)).collect()
}

fn seen_from(survey: &Survey, viewer: LoaderId) -> Vec<Overlap> {
    let (mut overlaps, mut seen) = (BTreeMap::new(), FxHashSet::default());
    for source in survey.user_sources(viewer) {
        for class in contested_classes(survey, viewer, source).filter(|&class| seen.insert(class)) {
            let search = survey.world.search_class(viewer, class);
            let Some(winner) = search.winner else { continue };
            for loser in search.hidden.into_iter().filter(|loser| winner.loader == viewer || loser.loader == viewer) {
                // The same file may be on the class path of two loaders.
                let pair = [&winner, &loser].map(|copy| (copy.source.location().clone(), copy.loader));
                let overlap = overlaps.entry(pair).or_insert_with(|| Overlap {
                    viewer,
                    winner: winner.clone(),
                    loser: loser.source.clone(),
                    loader: loser.loader,
                    classes: Vec::new(),
                    differing: Vec::new(),
                });
                overlap.classes.push(class);
                let comparable = !survey.is_platform(&winner.source) && !survey.is_platform(&loser.source);
                if comparable && same_class(&winner.source, &loser.source, class) == Some(false) {
                    overlap.differing.push(class);
                }
            }
        }
    }
    let sorted = |mut overlap: Overlap| {
        overlap.classes.sort();
        overlap.differing.sort();
        overlap
    };
    overlaps.into_values().map(sorted).collect()
}

/// The classes of `source` that another source of the loader or its parents has too.
fn contested_classes<'a>(survey: &'a Survey, loader: LoaderId, source: &'a Source) -> impl Iterator<Item = Name> {
    let mut rivals: Vec<&Source> = Vec::new();
    for (id, package) in survey.world.lineage(loader).flat_map(|id| source.packages().iter().map(move |it| (id, it))) {
        for rival in survey.packages(id).get(package.as_str()).into_iter().flatten() {
            if (id != loader || rival != source) && !rivals.contains(&rival) {
                rivals.push(rival);
            }
        }
    }
    let classes = if rivals.is_empty() { &[] } else { source.class_names() };
    // Jars that share a package often each describe it, which is no conflict.
    let has_code = |class: &Name| !class.ends_with("/package-info");
    classes.iter().copied().filter(move |&class| rivals.iter().any(|rival| rival.has_class(class))).filter(has_code)
}
