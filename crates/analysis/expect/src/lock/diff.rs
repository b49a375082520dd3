//! Which classes moved between two locks, and why.

use std::collections::{BTreeMap, BTreeSet};

use loader::{Source, SourceKind};
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::Serialize;

use super::causes::{self, Cause, CauseKind};
use super::{CONTAINER, JDK, Lock, Package, Provenance, qualified, simple_name};

/// The differences between two locks.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Diff {
    /// What changed about the setup, whether or not it moves a class.
    pub changes: Vec<Cause>,
    pub moves: Vec<Move>,
}

/// Classes that came from one place and now come from another.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Move {
    /// The loaders for which this is so.
    pub seen_by: Vec<String>,
    /// Null for classes that were not visible.
    pub before: Option<Provenance>,
    /// Null for classes that are no longer visible.
    pub after: Option<Provenance>,
    /// The summaries of the changes that account for it.
    pub why: Vec<String>,
    /// Sorted. A package is written `a.b.*` where neither side knows its classes.
    pub classes: Vec<String>,
}

impl Diff {
    /// Whether the two sides agree.
    pub fn is_empty(&self) -> bool {
        self.changes.is_empty() && self.moves.is_empty()
    }
}

impl Lock {
    /// What is different in `new`.
    pub fn diff(&self, new: &Self) -> Diff {
        let changes = causes::between(self, new);
        let mut comparison = Comparison { sides: [self, new], members: FxHashMap::default() };
        let mut grouped = BTreeMap::<_, Vec<String>>::new();
        for loader in self.loaders.keys().filter(|name| new.loaders.contains_key(*name)) {
            for ([before, after], mut classes) in comparison.moved_for(loader) {
                classes.sort_unstable();
                let why = comparison.explain(loader, before, after, &changes);
                // Classes that get another home come before those that only appear or vanish.
                let key = (before.is_none() || after.is_none(), before, after, why, classes);
                grouped.entry(key).or_default().push(loader.clone());
            }
        }
        let moves = grouped.into_iter().map(|((_, before, after, why, classes), seen_by)| Move {
            seen_by,
            before: before.cloned(),
            after: after.cloned(),
            why,
            classes,
        });
        Diff { moves: moves.collect(), changes }
    }
}

/// The simple names of a source's classes, by dotted package.
type Members = FxHashMap<String, BTreeSet<&'static str>>;

struct Comparison<'a> {
    sides: [&'a Lock; 2],
    members: FxHashMap<&'a Source, Members>,
}

impl<'a> Comparison<'a> {
    fn moved_for(&mut self, loader: &str) -> BTreeMap<[Option<&'a Provenance>; 2], Vec<String>> {
        let recorded = self.sides.into_iter().flat_map(|side| side.lineage(loader));
        let packages: BTreeSet<_> = recorded.flat_map(|(_, loader)| loader.packages.keys()).collect();
        let mut moved = BTreeMap::<_, Vec<String>>::new();
        for package in packages {
            let records = self.sides.map(|side| side.package(loader, package));
            if records[0] == records[1] {
                continue;
            }
            let known = [0, 1].map(|side| self.classes_in(side, package, records[side]));
            let mut names: BTreeSet<&str> = known.iter().flatten().flatten().copied().collect();
            for record in records.into_iter().flatten() {
                if let Package::Split(classes) = record {
                    names.extend(classes.keys().map(String::as_str));
                }
            }
            if names.is_empty() {
                names.insert("*");
            }
            for name in names {
                let is_there = |side: usize| name == "*" || known[side].as_ref().is_none_or(|it| it.contains(name));
                let places = [0, 1].map(|side| records[side].filter(|_| is_there(side))?.provenance(name));
                if places[0] != places[1] {
                    moved.entry(places).or_default().push(qualified(package, name));
                }
            }
        }
        moved
    }

    /// The classes that a package has on one side, if its sources are at hand.
    fn classes_in(&mut self, side: usize, package: &str, record: Option<&Package>) -> Option<BTreeSet<&'static str>> {
        let places: BTreeSet<_> = match record? {
            Package::Whole(place) => BTreeSet::from([place.as_ref()?]),
            Package::Split(classes) => classes.values().flatten().collect(),
        };
        let mut names = BTreeSet::new();
        for (loader, source) in places.iter().flat_map(|place| place.sources.iter().map(|it| (&place.loader, it))) {
            // What loses to the JDK or the container is a class of the loaders' own sources.
            let sources = match [JDK, CONTAINER].contains(&&**source) {
                true => Some(self.sides[side].live.values().collect()).filter(|all: &Vec<_>| !all.is_empty())?,
                false => vec![self.source(side, loader, source)?],
            };
            for source in sources {
                let members = self.members.entry(source).or_insert_with(|| members_of(source));
                names.extend(members.get(package).into_iter().flatten());
            }
        }
        Some(names)
    }

    /// A side's own source or, for a file, the other side's jar of the same name and version.
    fn source(&self, side: usize, loader: &str, name: &str) -> Option<&'a Source> {
        let (key, [ours, theirs]) = ((loader.to_owned(), name.to_owned()), [self.sides[side], self.sides[1 - side]]);
        let version = |lock: &'a Lock, loader: &str| lock.loaders.get(loader)?.sources.get(name);
        let is_same_jar = |((holder, its_name), source): &(&(String, String), &Source)| {
            its_name == name && source.kind() == SourceKind::Jar && version(ours, loader) == version(theirs, holder)
        };
        let same_jar = || theirs.live.iter().filter(is_same_jar).min_by_key(|(its_key, _)| **its_key != key);
        ours.live.get(&key).or_else(|| Some(same_jar()?.1))
    }

    fn explain(
        &self,
        asked: &str,
        before: Option<&Provenance>,
        after: Option<&Provenance>,
        all: &[Cause],
    ) -> Vec<String> {
        let holds = |place: Option<&Provenance>, cause: &Cause, source: &Option<String>| {
            let place = place.filter(|place| cause.loader.as_ref() == Some(&place.loader));
            place.zip(source.as_ref()).is_some_and(|(place, source)| place.sources.contains(source))
        };
        let loaders = [before, after].map(|place| place.map(|place| &place.loader));
        let on_the_way = |cause: &Cause| {
            self.sides.iter().flat_map(|side| side.lineage(asked)).any(|(name, _)| cause.loader.as_ref() == Some(name))
        };
        let involves = |name: &str| [before, after].iter().flatten().any(|it| it.sources.iter().any(|it| it == name));
        // Delegating takes classes from the loader, and ceasing to gives them to it.
        let follows_the_flip = |cause: &Cause| {
            let own = loaders[usize::from(cause.after.as_deref() != Some("true"))];
            loaders[0] != loaders[1] && before.is_some() && after.is_some() && own == cause.loader.as_ref()
        };
        let is_direct = |cause: &&Cause| match cause.kind {
            CauseKind::SourceAdded | CauseKind::SourceRemoved | CauseKind::SourceUpgraded => {
                holds(before, cause, &cause.before) || holds(after, cause, &cause.after)
            }
            CauseKind::LoaderAdded | CauseKind::LoaderRemoved => loaders.contains(&cause.loader.as_ref()),
            CauseKind::Delegate => follows_the_flip(cause) && !involves(JDK),
            CauseKind::Java => involves(JDK),
            CauseKind::Container => involves(CONTAINER),
            CauseKind::Parent | CauseKind::Policy | CauseKind::Rejected => false,
        };
        let is_possible = |cause: &&Cause| match cause.kind {
            CauseKind::Parent | CauseKind::Policy => loaders[0] != loaders[1] && on_the_way(cause),
            CauseKind::Delegate => follows_the_flip(cause),
            // Containers differ in the packages that they keep for the parent.
            CauseKind::Container => loaders[0] != loaders[1] && before.is_some() && after.is_some(),
            _ => false,
        };
        let direct: Vec<_> = all.iter().filter(is_direct).collect();
        let causes = if direct.is_empty() { all.iter().filter(is_possible).collect() } else { direct };
        if causes.is_empty() {
            return vec![with_the_same_setup(before, after)];
        }
        causes.into_iter().map(|cause| cause.summary.clone()).collect()
    }
}

fn with_the_same_setup(before: Option<&Provenance>, after: Option<&Provenance>) -> String {
    let names = |place: &Provenance| place.sources.join(" or ");
    match (before, after) {
        (Some(before), Some(after)) if before.loader == after.loader => {
            format!("the order of the sources of {}, or what they hold, changed", after.loader)
        }
        (Some(before), Some(after)) => format!("the contents of {} or {} changed", names(before), names(after)),
        (Some(only), None) | (None, Some(only)) => format!("the contents of {} changed", names(only)),
        (None, None) => String::new(),
    }
}

fn members_of(source: &Source) -> Members {
    let mut members = FxHashMap::<&str, BTreeSet<_>>::default();
    for &class in source.class_names() {
        members.entry(class.package()).or_default().insert(simple_name(class));
    }
    members.into_iter().map(|(package, classes)| (package.replace('/', "."), classes)).collect()
}
