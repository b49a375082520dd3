//! What a simulation has found.

use std::sync::Arc;

use deployment::{Deployment, Entry};
use flow::{Escape, Hold, Load, Observation};
use loader::{Digest, Failure, LoaderId, Name, Relocate, Relocation, Vm};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Ground;

/// A failure that escapes from an entry point.
#[derive(Clone, Debug)]
pub(crate) struct Incident {
    /// An index into the applications; `None` for the container's own entries.
    pub(crate) application: Option<usize>,
    pub(crate) entry: Entry,
    pub(crate) escape: Escape,
    /// `None` for an error. For a warning, words that complete "happens only if".
    pub(crate) depends_on: Option<String>,
    pub(crate) ground: Ground,
}

/// The classes that one entry point is the first to load.
#[derive(Clone, Debug)]
pub(crate) struct EntryLoads {
    pub(crate) application: Option<usize>,
    pub(crate) entry: Entry,
    pub(crate) loads: Vec<Load>,
}

/// What happened.
#[derive(Clone, Default, Debug)]
pub(crate) struct Simulation {
    /// For each application in the order in which they happen. A failure that many routes reach may be here more than
    /// once.
    pub(crate) incidents: Vec<Incident>,
    /// Failures that an application reaches, and catches.
    pub(crate) caught: Vec<(usize, Failure)>,
    pub(crate) observations: Vec<(usize, Observation)>,
    /// What would keep each application's loader in memory after its shutdown.
    pub(crate) holds: Vec<(usize, Hold)>,
    /// The applications that had more code than the step limit allows to follow.
    pub(crate) cut_short: Vec<usize>,
    /// For each application, or the container, the entries whose verdict was not reached for that reason.
    pub(crate) unfinished: Vec<(Option<usize>, Vec<Entry>)>,
    pub(crate) loaded: LoadedClasses,
    /// Empty unless the scope asks for them.
    pub(crate) loads: Vec<EntryLoads>,
    /// How many classes each run has loaded, with what tells it from others if it can be used again.
    pub(crate) costs: Vec<(Option<Digest>, usize)>,
    /// Whether the applications had to run on one machine.
    pub(crate) is_together: bool,
}

impl Simulation {
    pub(crate) fn caught_by(&self, application: Option<usize>) -> impl Iterator<Item = &Failure> {
        self.caught.iter().filter(move |(index, _)| Some(*index) == application).map(|(_, failure)| failure)
    }

    /// Takes in what was found of one application, which has this index here, or else of the container.
    pub(super) fn absorb(&mut self, part: Self, index: Option<usize>) {
        self.incidents.extend(part.incidents.into_iter().map(|it| Incident { application: index, ..it }));
        for (_, entries) in part.unfinished {
            match self.unfinished.last_mut() {
                Some((last, earlier)) if *last == index => earlier.extend(entries),
                _ => self.unfinished.push((index, entries)),
            }
        }
        self.loads.extend(part.loads.into_iter().map(|it| EntryLoads { application: index, ..it }));
        self.loaded.0.extend(part.loaded.0);
        let Some(index) = index else { return };
        self.caught.extend(part.caught.into_iter().map(|(_, failure)| (index, failure)));
        self.observations.extend(part.observations.into_iter().map(|(_, observation)| (index, observation)));
        self.holds.extend(part.holds.into_iter().map(|(_, hold)| (index, hold)));
        self.cut_short.extend(part.cut_short.first().map(|_| index));
    }
}

impl Relocate for Simulation {
    fn relocate(&mut self, by: &Relocation) {
        for incident in &mut self.incidents {
            incident.entry.relocate(by);
            incident.escape.relocate(by);
            incident.depends_on.relocate(by);
        }
        for loads in &mut self.loads {
            loads.entry.relocate(by);
            loads.loads.relocate(by);
        }
        self.caught.iter_mut().for_each(|(_, failure)| failure.relocate(by));
        self.observations.iter_mut().for_each(|(_, observation)| observation.relocate(by));
        self.holds.iter_mut().for_each(|(_, hold)| hold.relocate(by));
        self.unfinished.iter_mut().for_each(|(_, entries)| entries.relocate(by));
        self.loaded.0.iter_mut().for_each(|(loader, _)| loader.relocate(by));
    }
}

/// The user's classes that have been defined. A loader is here once for each run that has used it.
#[derive(Clone, Default, Debug)]
pub(crate) struct LoadedClasses(Vec<(LoaderId, Arc<FxHashSet<Name>>)>);

impl LoadedClasses {
    pub(super) fn of(deployment: &Deployment, vm: &Vm) -> Self {
        let provided: FxHashSet<_> = deployment.provided.iter().collect();
        let mut by_loader = FxHashMap::<_, FxHashSet<_>>::default();
        for class in vm.classes().map(|id| vm.class(id)) {
            if class.source.as_ref().is_some_and(|source| !source.is_jdk() && !provided.contains(source)) {
                by_loader.entry(class.loader).or_default().insert(class.name());
            }
        }
        Self(by_loader.into_iter().map(|(loader, classes)| (loader, Arc::new(classes))).collect())
    }

    /// Whether `loader` has defined `class`.
    pub(crate) fn contains(&self, loader: LoaderId, class: Name) -> bool {
        self.0.iter().any(|(definer, classes)| *definer == loader && classes.contains(&class))
    }
}
