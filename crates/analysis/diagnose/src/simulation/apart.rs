//! Follows each webapp on a machine of its own.
//!
//! A webapp is handed the properties and drivers that the others leave behind. Its run holds for any state in which
//! all that it has read is the same, so it can be made before that state is known, and used again for a copy of the
//! webapp or after a what-if elsewhere. Where webapps meet in anything else, nothing is answered here.

use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use deployment::{Deployment, Phase};
use flow::{Footprint, JvmState};
use loader::{Digest, Placement, Relocation};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::{Scope, Simulation, Simulator};

/// The tests set this, to hold the two ways against each other.
static IS_OFF: LazyLock<bool> = LazyLock::new(|| std::env::var_os("WHOLOADS_ONE_MACHINE").is_some());

/// One webapp's life, alone in its container.
struct Run {
    at: Placement,
    start: Stretch,
    left: JvmState,
    /// `None` if it fails to start.
    after_start: Option<Stretch>,
    of_container: Simulation,
    reached: Simulation,
    /// What its unreached code adds, if that was followed.
    explored: Option<Simulation>,
    classes: usize,
}

/// A part of a run: the state in which it began, and what it did with that.
struct Stretch {
    state: JvmState,
    footprint: Footprint,
}

impl Stretch {
    fn holds_in(&self, state: &JvmState) -> bool {
        self.footprint.cannot_tell(&self.state, state)
    }
}

/// `None` if the applications need one machine.
pub(super) fn simulate(deployment: &Deployment, scope: Scope, advance: &(dyn Fn() + Sync)) -> Option<Simulation> {
    if *IS_OFF || scope.together || deployment.applications.is_empty() {
        return None;
    }
    let server = Server { deployment, scope, advance, digests: digests(deployment, scope)? };
    server.run_ahead();

    let mut state = JvmState::default();
    let mut started: Vec<(JvmState, Arc<Run>)> = Vec::new();
    for index in 0..deployment.applications.len() {
        let run = server.run(index, &state, None);
        if started.iter().any(|(_, earlier)| earlier.start.footprint.meets(&run.start.footprint)) {
            return None;
        }
        started.push((state.clone(), run.clone()));
        state.extend(&run.left);
    }
    // Requests come once every webapp has started.
    let runs: Vec<_> =
        (0..).zip(&started).map(|(index, (before, _))| server.run(index, before, Some(&state))).collect();

    let footprints: Vec<_> = runs.iter().map(|run| run.whole_footprint()).collect();
    let meets_earlier = |(index, footprint): (_, &Footprint)| footprints[..index].iter().any(|it| it.meets(footprint));
    if footprints.iter().enumerate().any(meets_earlier) {
        return None;
    }
    Some(server.joined(&runs))
}

/// For each application, all that its run depends on beside the other applications.
fn digests(deployment: &Deployment, scope: Scope) -> Option<Vec<Digest>> {
    let Deployment { entries, driver_manager_loader, set_once, properties, options_known, .. } = deployment;
    let container =
        Digest::of((format!("{entries:?}"), driver_manager_loader, set_once, properties, options_known, scope.loads));
    let digest = |application: &deployment::Application| {
        let bindings = entries.iter().flat_map(|entry| &entry.bound_as);
        let is_bound: Vec<_> = bindings.map(|(loader, _)| *loader == application.loader).collect();
        Some(Digest::of((container, application.likeness?, application.is_refused(), is_bound)))
    };
    deployment.applications.iter().map(digest).collect()
}

struct Server<'a> {
    deployment: &'a Deployment,
    scope: Scope<'a>,
    advance: &'a (dyn Fn() + Sync),
    digests: Vec<Digest>,
}

impl Server<'_> {
    /// Runs the distinct webapps on all cores, each in the state that those before it have been seen to leave.
    fn run_ahead(&self) {
        let mut seen = FxHashSet::default();
        let distinct: Vec<_> = (0..self.digests.len()).filter(|&index| seen.insert(self.digests[index])).collect();
        let is_new = |&&index: &&usize| self.deployment.memo.find(self.digests[index], |_: &Run| true).is_none();
        if distinct.iter().filter(is_new).count() < 2 {
            return;
        }
        let finished = Mutex::new(vec![None::<Arc<Run>>; self.digests.len()]);
        let so_far = || finished.lock().unwrap_or_else(PoisonError::into_inner);
        // A bridge hands the webapps out in their order, and so makes the best guesses.
        _ = distinct.into_iter().par_bridge().try_for_each(|index| {
            let mut state = JvmState::default();
            so_far()[..index].iter().flatten().for_each(|earlier| state.extend(&earlier.left));
            let run = self.run(index, &state, None);
            let mut finished = so_far();
            let is_apart = finished.iter().flatten().all(|it| !it.start.footprint.meets(&run.start.footprint));
            finished[index] = Some(run);
            is_apart.then_some(())
        });
    }

    /// The run of a webapp that starts in the state `before`, and gets its requests in the state `after`.
    fn run(&self, index: usize, before: &JvmState, after: Option<&JvmState>) -> Arc<Run> {
        let Self { deployment, scope, .. } = self;
        let as_seen = |state: &JvmState| state.seen_by(&deployment.world, deployment.applications[index].loader);
        let (before, after) = (as_seen(before), after.map(as_seen));
        let fits = |run: &Run| {
            run.start.holds_in(&before)
                && run.after_start.as_ref().zip(after.as_ref()).is_none_or(|(later, state)| later.holds_in(state))
                && (run.explored.is_some() || !scope.unreached_own_code)
        };
        let known = deployment.memo.find(self.digests[index], fits);
        known.unwrap_or_else(|| deployment.memo.keep(self.digests[index], self.follow(index, before, after)))
    }

    fn follow(&self, index: usize, before: JvmState, after: Option<JvmState>) -> Run {
        let application = &self.deployment.applications[index];
        tracing::debug!(application.path, ?before, ?after, "following apart");
        let mut simulator = Simulator::new(self.deployment, self.scope, self.advance);
        simulator.start_container();
        let of_container = simulator.take_result();
        simulator.machine.begin_footprint();
        simulator.machine.inherit(&before);

        let has_started = simulator.start(index);
        let left = simulator.machine.state_left_by(application.loader);
        let start = Stretch { footprint: simulator.take_footprint(index), state: before };
        let state = after.unwrap_or_else(|| {
            let mut state = start.state.clone();
            state.extend(&left);
            state
        });
        if has_started {
            simulator.machine.inherit(&state);
            simulator.run_phase(index, Phase::Request);
            simulator.run_phase(index, Phase::Shutdown);
        }
        let reached = simulator.take_result();
        let classes = simulator.machine.vm().classes().len();
        if has_started && self.scope.unreached_own_code {
            simulator.find_holds(index);
            simulator.explore(index);
        }
        let explored = self.scope.unreached_own_code.then(|| simulator.take_result());
        let after_start = has_started.then(|| Stretch { state, footprint: simulator.take_footprint(index) });
        let at = application.placement(&self.deployment.world);
        Run { at, start, left, after_start, of_container, reached, explored, classes }
    }

    fn joined(&self, runs: &[Arc<Run>]) -> Simulation {
        let mut all = Simulation::default();
        for (index, (run, application)) in runs.iter().zip(&self.deployment.applications).enumerate() {
            let relocation = Relocation::between(&run.at, &application.placement(&self.deployment.world));
            if index == 0 {
                all.absorb(relocation.of(&run.of_container), None);
            }
            let explored = run.explored.as_ref().filter(|_| self.scope.unreached_own_code);
            for part in [&run.reached].into_iter().chain(explored) {
                all.absorb(relocation.of(part), Some(index));
            }
            all.costs.push((Some(self.digests[index]), run.classes));
        }
        all.cut_short.dedup();
        all
    }
}

impl Run {
    fn whole_footprint(&self) -> Footprint {
        let mut footprint = self.start.footprint.clone();
        self.after_start.iter().for_each(|later| footprint.extend(&later.footprint));
        footprint
    }
}
