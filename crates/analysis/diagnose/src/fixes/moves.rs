//! Which classes a change makes come from somewhere else.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use artifacts::{Identity, version};
use deployment::{Change, Deployment};
use loader::{Found, LoaderId, Location, Name, Source};
use rustc_hash::FxHashSet;

use super::{MovedClasses, Provenance};
use crate::survey::{Survey, same_class};
use crate::words::{counted, listed};

const MOST_EXAMPLES: usize = 3;

/// The classes that the applications of `before` get from another jar in `after`, or from none. The largest group of
/// classes whose bytes change comes first.
pub fn moved_classes(before: &Deployment, after: &Deployment) -> Vec<MovedClasses> {
    let (before, after) = (Survey::new(before), Survey::new(after));
    let mut by_jars = BTreeMap::<_, (Move, Vec<String>)>::new();
    for (viewer, moves) in moves_by_viewer(&before, &after) {
        let Some(application) = before.deployment.application_with_loader(viewer) else { continue };
        for (jars, group) in moves {
            let (_, webapps) = by_jars.entry((jars, group.classes.clone())).or_insert((group, Vec::new()));
            webapps.push(application.path.clone());
        }
    }
    let mut moved: Vec<_> = by_jars.into_values().map(|(it, webapps)| it.describe(&before, &after, webapps)).collect();
    moved.sort_by_key(|it| Reverse((it.differing, it.count)));
    moved
}

/// How many classes move, for the effect of a fix.
pub(super) struct Moves {
    /// Classes that some loader then gets from another jar or loader.
    pub(super) moved: usize,
    /// Those of them that then come from an older version of their library.
    pub(super) downgraded: usize,
    /// Classes that some loader then no longer finds.
    pub(super) lost: usize,
}

impl Moves {
    pub(super) fn between(before: &Survey, after: &Survey) -> Self {
        let [mut moved, mut downgraded, mut lost] = <[FxHashSet<Name>; 3]>::default();
        for group in moves_by_viewer(before, after).into_values().flat_map(BTreeMap::into_values) {
            if group.is_downgrade(before, after) {
                downgraded.extend(&group.classes);
            }
            if group.to.is_some() { &mut moved } else { &mut lost }.extend(group.classes);
        }
        let kept = |classes: &FxHashSet<Name>| classes.difference(&lost).count();
        Self { moved: kept(&moved), downgraded: kept(&downgraded), lost: lost.len() }
    }
}

/// Classes that one loader got from one jar, and now gets from another or not at all.
struct Move {
    from: Found,
    to: Option<Found>,
    classes: BTreeSet<Name>,
}

/// The loader and the place of a copy, which compare across deployments.
type CopyKey = (String, Location);
type MovesByJars = BTreeMap<(CopyKey, Option<CopyKey>), Move>;

/// By the ids of `before`.
fn moves_by_viewer(before: &Survey, after: &Survey) -> BTreeMap<LoaderId, MovesByJars> {
    let key = |survey: &Survey, copy: &Found| (survey.loader_name(copy.loader), copy.source.location().clone());
    let mut all = BTreeMap::<_, MovesByJars>::new();
    for (changed, _) in before.world.loaders() {
        let sources = sources_in_question(before, after, changed);
        let is_affected = |&(id, _): &(LoaderId, _)| before.world.lineage(id).any(|parent| parent == changed);
        for (viewer, loader) in before.world.loaders().filter(|_| !sources.is_empty()).filter(is_affected) {
            let Some(viewer_after) = after.world.loader_named(&loader.name) else { continue };
            for &class in sources.iter().flat_map(|source| source.class_names()) {
                let Some(from) = before.world.locate(viewer, class) else { continue };
                let to = after.world.locate(viewer_after, class);
                let jars = (key(before, &from), to.as_ref().map(|to| key(after, to)));
                let is_overwritten = |to: &Found| to.source.content_id() != from.source.content_id();
                if Some(&jars.0) != jars.1.as_ref() || to.as_ref().is_some_and(is_overwritten) {
                    let group = Move { from, to, classes: BTreeSet::new() };
                    all.entry(viewer).or_default().entry(jars).or_insert(group).classes.insert(class);
                }
            }
        }
    }
    all
}

/// The sources that the loader gains or loses, or all its own if it searches in the other direction afterwards.
fn sources_in_question<'a>(before: &Survey<'a>, after: &Survey<'a>, loader: LoaderId) -> Vec<&'a Source> {
    let Some(loader_after) = after.world.loader_named(&before.world.loader(loader).name) else { return Vec::new() };
    let delegate = |survey: &Survey, id| survey.deployment.application_with_loader(id).map(|it| it.delegate);
    let old: FxHashSet<_> = before.user_sources(loader).collect();
    let new: FxHashSet<_> = after.user_sources(loader_after).collect();
    if delegate(before, loader) == delegate(after, loader_after) {
        old.symmetric_difference(&new).copied().collect()
    } else {
        old.union(&new).copied().collect()
    }
}

impl Move {
    fn is_downgrade(&self, before: &Survey, after: &Survey) -> bool {
        let numbers = |copy: &Found| Some(version::numbers(&Identity::of(&copy.source).version?));
        let Some(to) = &self.to else { return false };
        before.library(&self.from.source) == after.library(&to.source)
            && numbers(&self.from).zip(numbers(to)).is_some_and(|(old, new)| new < old)
    }

    fn describe(&self, before: &Survey, after: &Survey, webapps: Vec<String>) -> MovedClasses {
        let differs = |class: &&Name| {
            self.to.as_ref().is_none_or(|to| same_class(&self.from.source, &to.source, **class) != Some(true))
        };
        let differing: Vec<_> = self.classes.iter().filter(differs).collect();
        let examples = if differing.is_empty() { self.classes.iter().collect() } else { differing.clone() };
        let is_downgrade = self.is_downgrade(before, after);

        let (viewers, classes) = (listed(webapps.iter().cloned()), counted(self.classes.len(), "class"));
        let from = in_words(before, &self.from);
        let summary = match &self.to {
            None => format!("for {viewers}, {classes} of {from} can no longer be found"),
            Some(to) => {
                let remark = match differing.len() {
                    0 => "the same bytes".to_owned(),
                    count if is_downgrade => format!("an older version, {count} with other bytes"),
                    count => format!("{count} with other bytes"),
                };
                format!("for {viewers}, {} takes {classes} over from {from}: {remark}", in_words(after, to))
            }
        };
        MovedClasses {
            summary,
            webapps,
            from: provenance(before, &self.from),
            to: self.to.as_ref().map(|to| provenance(after, to)),
            count: self.classes.len(),
            differing: differing.len(),
            is_downgrade,
            examples: examples.into_iter().take(MOST_EXAMPLES).map(|class| class.dotted()).collect(),
        }
    }
}

fn provenance(survey: &Survey, copy: &Found) -> Provenance {
    Provenance {
        loader: survey.loader_name(copy.loader),
        source: survey.path(&copy.source),
        version: Identity::of(&copy.source).version,
    }
}

/// `guava.jar 33.0 of Common`, without a version that the name has already.
fn in_words(survey: &Survey, copy: &Found) -> String {
    let name = survey.short_name(&copy.source);
    let version = Identity::of(&copy.source).version.filter(|version| !name.contains(version));
    let version = version.map(|version| format!(" {version}")).unwrap_or_default();
    format!("{name}{version} of {}", survey.label(copy.loader))
}

/// The loader that has the jar at `location`, and the jar.
pub(super) fn holder<'a>(survey: &Survey<'a>, location: &Location) -> Option<(LoaderId, &'a Source)> {
    let mut all = survey.world.loaders().flat_map(|(id, loader)| loader.sources().iter().map(move |it| (id, it)));
    all.find(|(_, source)| source.location() == location)
}

/// Whether the change is to something that all webapps share.
pub(super) fn reaches_server(survey: &Survey, change: &Change) -> bool {
    let loader = match change {
        Change::JvmOption(_) | Change::SkipScan(_) => return true,
        Change::Remove(location) => holder(survey, location).map(|(loader, _)| loader),
        Change::Add { loader, .. } => survey.world.loader_named(loader),
        _ => None,
    };
    loader.is_some_and(|loader| survey.application_of(loader).is_none())
}
