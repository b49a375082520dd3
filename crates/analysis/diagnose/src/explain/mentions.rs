//! Whether anything that is deployed asks for what a log says is missing.
//!
//! Every deployment lacks almost every class, so that a class is missing explains a trace only if something wants it.

use loader::{ClassSummary, LoaderId, Name, Source};
use memchr::memmem;
use rayon::prelude::*;

use crate::survey::Survey;

/// The files that name classes and URLs by text, beside class files.
const TEXT_FILES: &[&str] = &[".class", ".properties", ".xml", ".yaml", ".yml", ".json", ".conf", ".ini"];

/// The first of the user's classes in sight of `loader` for which `refers` holds.
pub(super) fn find_referrer(
    survey: &Survey,
    loader: LoaderId,
    refers: impl Fn(&ClassSummary) -> bool + Sync,
) -> Option<Name> {
    let sources: Vec<_> = survey.world.lineage(loader).flat_map(|id| survey.user_sources(id)).collect();
    sources.par_iter().find_map_first(|&source| {
        let wins = |class: Name| survey.world.locate(loader, class).is_some_and(|found| found.source == *source);
        let is_referrer = |&class: &Name| source.class(class).is_some_and(|it| it.is_ok_and(|it| refers(&it)));
        source.class_names().iter().copied().find(|class| is_referrer(class) && wins(*class))
    })
}

/// Whether linking or running the class may need `wanted`.
pub(super) fn needs(summary: &ClassSummary, wanted: Name, as_type: &str) -> bool {
    let references = &summary.references;
    let mut named = summary.superclass.iter().chain(&summary.interfaces).chain(&references.classes);
    let used = references.members.iter().map(|(_, member)| member);
    let mut descriptors = summary.fields.iter().chain(&summary.methods).map(|member| member.descriptor);
    named.any(|&class| class == wanted)
        || references.instantiated.contains(&wanted)
        || used.into_iter().any(|member| member.class == wanted || member.descriptor.contains(as_type))
        || descriptors.any(|descriptor| descriptor.contains(as_type))
}

/// Whether one of the classes or settings files in `sources` has the text.
pub(super) fn is_in_text(sources: &[Source], text: &str) -> bool {
    let finder = memmem::Finder::new(text);
    sources.iter().any(|source| {
        let mut files = source.entries().filter(|path| TEXT_FILES.iter().any(|suffix| path.ends_with(suffix)));
        files.any(|path| source.read(path).ok().flatten().is_some_and(|bytes| finder.find(&bytes).is_some()))
    })
}
