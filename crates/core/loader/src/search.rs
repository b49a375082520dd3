//! Who would load what: runs the loaders' policies, and loads nothing.

use smallvec::SmallVec;

use crate::policy::{Lookup, Steps};
use crate::{LoaderId, Name, Origin, Source, World};

/// A copy of a class or resource, and the loader that has it among its own sources.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Found {
    pub loader: LoaderId,
    pub source: Source,
}

impl Found {
    /// This copy of `class`.
    pub fn origin_of(self, class: Name) -> Origin {
        Origin { name: class, loader: self.loader, source: Some(self.source) }
    }
}

/// One step of a search, for people.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct SearchStep {
    /// How many delegations lead to this step.
    pub depth: usize,
    /// The loader whose policy takes the step.
    pub loader: LoaderId,
    pub lookup: Lookup,
    pub reason: &'static str,
    /// What the step, with the steps nested under it, finds.
    pub found: Option<Found>,
}

/// The whole search for one name.
#[derive(Clone, Debug)]
pub struct Search {
    /// Each delegation is followed by the steps of the loader that it asks.
    pub steps: Vec<SearchStep>,
    pub winner: Option<Found>,
    /// The other copies that the search could reach, in the order in which it would.
    pub hidden: Vec<Found>,
}

#[derive(Clone, Copy)]
enum Target<'a> {
    Class(Name),
    Resource(&'a str),
}

/// A loader that is being asked, and whether the JVM knows.
pub(crate) type Asked = SmallVec<[(LoaderId, bool); 8]>;

struct Walk<'a> {
    world: &'a World,
    target: Target<'a>,
    /// Whether to go on past the first copy.
    exhaustive: bool,
    steps: Option<Vec<SearchStep>>,
    /// Says whether a loader has the class already, which ends the walk there.
    has_loaded: &'a dyn Fn(LoaderId) -> bool,
    ended_at_loaded: bool,
    /// A loader that goes on as if it had no copy of its own.
    passes_over: Option<LoaderId>,
    asked: Asked,
    copies: SmallVec<[Found; 1]>,
}

impl<'a> Walk<'a> {
    fn new(world: &'a World, target: Target<'a>, exhaustive: bool) -> Self {
        Self {
            world,
            target,
            exhaustive,
            steps: None,
            has_loaded: &|_| false,
            ended_at_loaded: false,
            passes_over: None,
            asked: Asked::new(),
            copies: SmallVec::new(),
        }
    }

    fn is_done(&self) -> bool {
        self.ended_at_loaded || (!self.exhaustive && !self.copies.is_empty())
    }

    fn ask(&mut self, loader: LoaderId, through_jvm: bool) {
        // Bundles and custom loaders may delegate in a circle.
        if self.asked.iter().any(|&(asked, _)| asked == loader) {
            return;
        }
        self.asked.push((loader, through_jvm));
        if (self.has_loaded)(loader) {
            self.ended_at_loaded = true;
            return;
        }
        let mut steps = Steps::default();
        let policy = &self.world.loader(loader).policy;
        match self.target {
            Target::Class(name) => policy.class_steps(&name, &mut steps),
            Target::Resource(path) => policy.resource_steps(path, &mut steps),
        }
        let found_before = self.copies.len();
        for (lookup, reason) in steps.0 {
            let lists_resources = matches!(self.target, Target::Resource(_));
            if lookup == Lookup::OwnAsLastResort && lists_resources && self.copies.len() > found_before {
                continue;
            }
            let step = SearchStep { depth: self.asked.len() - 1, loader, lookup, reason, found: None };
            let position = self.steps.as_mut().map(|steps| {
                steps.push(step);
                steps.len() - 1
            });
            self.look(loader, lookup);
            if let (Some(position), Some(steps)) = (position, &mut self.steps) {
                steps[position].found = self.copies.first().cloned();
            }
            if self.is_done() {
                return;
            }
        }
        self.asked.pop();
    }

    fn look(&mut self, loader: LoaderId, lookup: Lookup) {
        match lookup {
            Lookup::Own if self.passes_over == Some(loader) => {}
            Lookup::Own | Lookup::OwnAsLastResort => self.own_sources(loader),
            Lookup::OwnOf(other) => self.own_sources(other),
            Lookup::Source(other, index) => {
                let source = self.world.loader(other).sources().get(index);
                let has_target = |source: &&Source| match self.target {
                    Target::Class(name) => source.has_class(name),
                    Target::Resource(path) => source.has_entry(path),
                };
                let source = source.filter(has_target);
                self.collect(other, source.into_iter());
            }
            Lookup::Ask(other) => self.ask(other, false),
            Lookup::AskThroughJvm(other) => self.ask(other, true),
            Lookup::Probe(other) => {
                let present = match self.target {
                    Target::Class(name) => self.world.locate_resource(other, &[&name, ".class"].concat()).is_some(),
                    Target::Resource(_) => true,
                };
                if present {
                    self.ask(other, false);
                }
            }
        }
    }

    fn own_sources(&mut self, id: LoaderId) {
        let loader = self.world.loader(id);
        match self.target {
            Target::Class(name) => self.collect(id, loader.sources_with_class(name)),
            Target::Resource(path) => {
                if let Some(path) = loader.policy.own_resource_path(path) {
                    self.collect(id, loader.sources_with_entry(path));
                }
            }
        }
    }

    fn collect<'s>(&mut self, loader: LoaderId, sources: impl Iterator<Item = &'s Source>) {
        let wanted = if self.exhaustive { usize::MAX } else { 1 };
        self.copies.extend(sources.take(wanted).map(|source| Found { loader, source: source.clone() }));
    }
}

impl World {
    /// The copy of `class` that `loader` would load.
    pub fn locate(&self, loader: LoaderId, class: Name) -> Option<Found> {
        self.walk(loader, Target::Class(class), false).copies.pop()
    }

    /// The chain of loaders that are asked until `class` is found, `loader` first, and the copy to define. There is no
    /// copy if the last of them `has_loaded` the class already.
    pub(crate) fn delegate(
        &self,
        loader: LoaderId,
        class: Name,
        has_loaded: &dyn Fn(LoaderId) -> bool,
        passes_over: Option<LoaderId>,
    ) -> Option<(Asked, Option<Found>)> {
        let mut walk = Walk { has_loaded, passes_over, ..Walk::new(self, Target::Class(class), false) };
        walk.ask(loader, false);
        if !walk.is_done() {
            return None;
        }
        Some((walk.asked, walk.copies.pop()))
    }

    /// The copy of the resource that `getResource` returns.
    pub fn locate_resource(&self, loader: LoaderId, path: &str) -> Option<Found> {
        self.walk(loader, Target::Resource(path), false).copies.pop()
    }

    /// The copies of the resource, in the order of `getResources`.
    pub fn resources(&self, loader: LoaderId, path: &str) -> Vec<Found> {
        self.walk(loader, Target::Resource(path), true).copies.into_vec()
    }

    /// Every step that `loader` takes to find `class`, and the copies that lose.
    pub fn search_class(&self, loader: LoaderId, class: Name) -> Search {
        self.search(loader, Target::Class(class))
    }

    /// Every step that `loader` takes to find a resource, and the copies that lose.
    pub fn search_resource(&self, loader: LoaderId, path: &str) -> Search {
        self.search(loader, Target::Resource(path))
    }

    fn walk<'a>(&'a self, loader: LoaderId, target: Target<'a>, exhaustive: bool) -> Walk<'a> {
        let mut walk = Walk::new(self, target, exhaustive);
        walk.ask(loader, false);
        walk
    }

    fn search(&self, loader: LoaderId, target: Target<'_>) -> Search {
        let mut walk = Walk { steps: Some(Vec::new()), ..Walk::new(self, target, false) };
        walk.ask(loader, false);
        let winner = walk.copies.pop();
        let mut hidden = Vec::new();
        for copy in self.walk(loader, target, true).copies {
            if winner.as_ref() != Some(&copy) && !hidden.contains(&copy) {
                hidden.push(copy);
            }
        }
        Search { steps: walk.steps.unwrap_or_default(), winner, hidden }
    }
}
