//! Which entry point first loads each class, and when.

use deployment::Deployment;
use flow::Load;
use loader::{LoaderId, Name, Source};
use rustc_hash::FxHashMap;

use crate::simulation::{EntryLoads, Scope, Simulation, UNREACHED_ROLE, simulate};
use crate::{Phase, Progress};

/// A simulation that records its loads, and the routes to the classes of these names.
pub(super) fn trace(deployment: &Deployment, routes: &[Name], progress: &(dyn Fn(Progress) + Sync)) -> Simulation {
    let scope = Scope { unreached_own_code: true, loads: Some(routes), together: false };
    simulate(deployment, scope, &|done, total| progress(Progress { stage: "following entry points", done, total }))
}

/// One application's first use of a class.
#[derive(Clone, Copy)]
pub(super) struct Reach<'a> {
    pub(super) by: &'a EntryLoads,
    pub(super) load: &'a Load,
}

impl Reach<'_> {
    /// An own class that no entry point is known to reach is taken to serve requests.
    pub(super) fn phase(&self) -> Phase {
        if self.by.entry.role == UNREACHED_ROLE { Phase::Request } else { self.by.entry.phase.into() }
    }

    /// Whether it takes a setting, an exception or an optional class to get there.
    pub(super) fn is_guarded(&self) -> bool {
        self.load.is_guarded || (self.by.entry.role != UNREACHED_ROLE && !self.by.entry.guards.is_empty())
    }

    /// The surest and earliest is the least.
    pub(super) fn rank(&self) -> (bool, Phase) {
        (self.is_guarded(), self.phase())
    }
}

/// The loads of a [`trace`], by jar.
pub(super) struct Loads<'a>(FxHashMap<(LoaderId, &'a Source), Vec<Reach<'a>>>);

impl<'a> Loads<'a> {
    pub(super) fn of(simulation: &'a Simulation) -> Self {
        let mut by_jar = FxHashMap::<_, Vec<_>>::default();
        for (by, load) in simulation.loads.iter().flat_map(|by| by.loads.iter().map(move |load| (by, load))) {
            if let Some(source) = &load.class.source {
                by_jar.entry((load.class.loader, source)).or_default().push(Reach { by, load });
            }
        }
        Self(by_jar)
    }

    /// In the order in which they happen.
    pub(super) fn from(&self, loader: LoaderId, source: &'a Source) -> &[Reach<'a>] {
        self.0.get(&(loader, source)).map_or(&[], Vec::as_slice)
    }

    /// For each class of the jar that is used, its surest and earliest use.
    pub(super) fn by_class(&self, loader: LoaderId, source: &'a Source) -> FxHashMap<Name, Reach<'a>> {
        let mut best = FxHashMap::<_, Reach>::default();
        for &reach in self.from(loader, source) {
            let known = best.entry(reach.load.class.name).or_insert(reach);
            if reach.rank() < known.rank() {
                *known = reach;
            }
        }
        best
    }
}
