//! Which classes moved between two locks.

use std::collections::{BTreeMap, BTreeSet};

use loader::{Source, SourceKind};
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::Serialize;

use super::causes::{self, Cause};
use super::why::Moved;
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
                let why = Moved { sides: [self, new], asked: loader, before, after }.why(&changes);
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
            // Neither side knows the classes, as when two files are compared.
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
            let sources: Vec<_> = if source == JDK || source == CONTAINER {
                self.sides[side].live.values().collect()
            } else {
                vec![self.source(side, loader, source)?]
            };
            // A lock that was read from a file has no sources.
            if sources.is_empty() {
                return None;
            }
            for source in sources {
                let members = self.members.entry(source).or_insert_with(|| members_of(source));
                names.extend(members.get(package).into_iter().flatten());
            }
        }
        Some(names)
    }

    /// A side's own source or, for a file, the other side's jar of the same name and version.
    fn source(&self, side: usize, loader: &str, name: &str) -> Option<&'a Source> {
        let key = (loader.to_owned(), name.to_owned());
        let ours = self.sides[side];
        let theirs = self.sides[1 - side];
        let version = |lock: &'a Lock, loader: &str| lock.loaders.get(loader)?.sources.get(name);
        let is_same_jar = |((holder, its_name), source): &(&(String, String), &Source)| {
            its_name == name && source.kind() == SourceKind::Jar && version(ours, loader) == version(theirs, holder)
        };
        if let Some(source) = ours.live.get(&key) {
            return Some(source);
        }
        // The jar in the same loader is preferred.
        let (_, source) = theirs.live.iter().filter(is_same_jar).min_by_key(|(its_key, _)| **its_key != key)?;
        Some(source)
    }
}

fn members_of(source: &Source) -> Members {
    let mut members = FxHashMap::<&str, BTreeSet<_>>::default();
    for &class in source.class_names() {
        members.entry(class.package()).or_default().insert(simple_name(class));
    }
    members.into_iter().map(|(package, classes)| (package.replace('/', "."), classes)).collect()
}
