//! The search for every class from several loaders, stored compactly enough for a page.

use std::collections::BTreeMap;
use std::hash::Hash;

use deployment::Deployment;
use loader::{LoaderId, Name, Source, Steps, World};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::answer::{Action, Answer};
use super::answerer::Answerer;

/// How many packages are searched at once, which bounds the answers that wait to be merged.
const BATCH: usize = 256;

/// Classes that are searched for alike form a group, and what several groups have in common is stored once.
#[derive(Serialize)]
pub(crate) struct ClassIndex<'a> {
    /// The loaders that were asked.
    asked: Vec<&'a str>,
    groups: Vec<Group>,
    /// Positions in `answers`, one for each of `asked`.
    rows: Vec<Vec<usize>>,
    answers: Vec<Shared<'a>>,
    searches: Vec<Vec<BareStep<'a>>>,
    /// For each loader of the deployment, the steps that it takes itself for a class that no rule singles out.
    orders: Vec<Vec<BareStep<'a>>>,
}

#[derive(Serialize)]
struct Group {
    package: String,
    /// Without the package.
    classes: Vec<&'static str>,
    /// A position in `rows`.
    row: usize,
    /// Where there are several copies: for each source that can be read, a number that is equal for equal bytes.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    contents: BTreeMap<String, usize>,
}

/// An answer that names no class, and whose steps are at a position in `searches`.
#[derive(Serialize)]
struct Shared<'a> {
    #[serde(flatten)]
    answer: Answer<'a>,
    search: usize,
}

/// A step that does not name the jar, so that all the jars of a loader share it.
#[derive(Serialize, Clone, PartialEq, Eq, Hash)]
struct BareStep<'a> {
    depth: usize,
    loader: &'a str,
    action: Action,
    target: &'a str,
    reason: &'static str,
    found: bool,
}

impl<'a> ClassIndex<'a> {
    pub(crate) fn new(deployment: &'a Deployment, answerer: &'a Answerer<'a>, asked: &[LoaderId]) -> Self {
        let world = &deployment.world;
        let mut rows = Table::new();
        let mut answers = Table::new();
        let mut searches = Table::new();
        let mut groups = Vec::new();
        for batch in classes_by_package(world).chunks(BATCH) {
            let alike = batch.par_iter().flat_map_iter(|classes| searched_alike(world, classes));
            let search = |class| asked.iter().map(|&loader| answerer.search(class, loader)).collect::<Vec<_>>();
            for (found, classes) in alike.map(|classes| (search(classes[0]), classes)).collect::<Vec<_>>() {
                let share = |mut answer: Answer<'a>| {
                    let steps = take_steps(&mut answer);
                    let shared = Shared { search: searches.add(steps.clone(), steps), answer };
                    answers.add(serde_json::to_string(&shared).expect("an answer is plain data"), shared)
                };
                let row: Vec<_> = found.into_iter().map(share).collect();
                let simple = |class: &Name| class.as_str().rsplit('/').next().unwrap_or_default();
                groups.push(Group {
                    package: classes[0].package().replace('/', "."),
                    classes: classes.iter().map(simple).collect(),
                    row: rows.add(row.clone(), row),
                    contents: contents_of(deployment, classes[0]),
                });
            }
        }
        let order = |(loader, _)| {
            let steps = take_steps(&mut answerer.search(loader::name!("any/ordinary/Class"), loader));
            steps.into_iter().filter(|step| step.depth == 0).collect()
        };
        Self {
            asked: asked.iter().map(|&loader| world.loader(loader).name.as_str()).collect(),
            groups,
            rows: rows.values,
            answers: answers.values,
            searches: searches.values,
            orders: world.loaders().map(order).collect(),
        }
    }
}

fn contents_of(deployment: &Deployment, class: Name) -> BTreeMap<String, usize> {
    let SearchInputs { copies, first_identical, .. } = SearchInputs::of(&deployment.world, class);
    let mut contents = BTreeMap::new();
    for ((_, source), first) in copies.iter().zip(first_identical) {
        if source.has_code() {
            contents.insert(source.location().relative_to(&deployment.root), first);
        }
    }
    contents
}

fn take_steps<'a>(answer: &mut Answer<'a>) -> Vec<BareStep<'a>> {
    let steps = answer.steps.drain(..).map(|step| BareStep {
        depth: step.depth,
        loader: step.loader,
        action: step.action,
        target: step.target,
        reason: step.reason,
        found: step.found.is_some(),
    });
    steps.collect()
}

/// The name of every class that any loader has, sorted.
fn classes_by_package(world: &World) -> Vec<Vec<Name>> {
    let mut packages = BTreeMap::<_, Vec<Name>>::new();
    for source in world.loaders().flat_map(|(_, loader)| loader.sources()) {
        for run in source.class_names().chunk_by(|a, b| a.package() == b.package()) {
            packages.entry(run[0].package()).or_default().extend(run);
        }
    }
    let mut packages: Vec<_> = packages.into_values().collect();
    packages.par_iter_mut().for_each(|classes| {
        classes.sort_unstable();
        classes.dedup();
    });
    packages
}

/// All that the answers about a class depend on.
#[derive(PartialEq)]
struct SearchInputs<'a> {
    copies: Vec<(LoaderId, &'a Source)>,
    /// For each copy, the first that has the same bytes. Empty if there is only one copy.
    first_identical: Vec<usize>,
    /// A policy may single out one class of a package.
    steps: Vec<Steps>,
}

impl<'a> SearchInputs<'a> {
    fn of(world: &'a World, class: Name) -> Self {
        let mut copies = Vec::new();
        let mut steps = Vec::new();
        for (id, loader) in world.loaders() {
            copies.extend(loader.sources_with_class(class).map(|source| (id, source)));
            let mut own = Steps::default();
            loader.policy.class_steps(&class, &mut own);
            steps.push(own);
        }
        let rivals = if copies.len() > 1 { &copies[..] } else { &[] };
        // An index has no bytes to compare.
        let fingerprint =
            |source: &Source| if source.has_code() { source.fingerprint(&format!("{class}.class")) } else { None };
        let fingerprints: Vec<_> = rivals.iter().map(|(_, source)| (source.has_code(), fingerprint(source))).collect();
        let first_equal = |own| fingerprints.iter().position(|other| other == own);
        let first_identical = fingerprints.iter().filter_map(first_equal).collect();
        Self { copies, first_identical, steps }
    }
}

/// Splits the classes of a package into those that get the same answers.
fn searched_alike(world: &World, classes: &[Name]) -> Vec<Vec<Name>> {
    let mut groups: Vec<(SearchInputs, Vec<Name>)> = Vec::new();
    for &class in classes {
        let inputs = SearchInputs::of(world, class);
        match groups.iter_mut().find(|(known, _)| *known == inputs) {
            Some((_, group)) => group.push(class),
            None => groups.push((inputs, vec![class])),
        }
    }
    groups.into_iter().map(|(_, group)| group).collect()
}

/// Values in the order in which they first came, one for each key.
struct Table<K, V> {
    positions: FxHashMap<K, usize>,
    values: Vec<V>,
}

impl<K: Hash + Eq, V> Table<K, V> {
    fn new() -> Self {
        Self { positions: FxHashMap::default(), values: Vec::new() }
    }

    fn add(&mut self, key: K, value: V) -> usize {
        *self.positions.entry(key).or_insert_with(|| {
            self.values.push(value);
            self.values.len() - 1
        })
    }
}
