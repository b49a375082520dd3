//! A JVM whose applications start and stop one step at a time, and get new loaders.

use std::collections::BTreeMap;

use deployment::{Application, Deployment, Entry, Phase, ProblemKind};
use flow::{Escape, Hold, Machine};
use loader::LoaderId;

use super::entries::Context;
use super::simulator::{ENTRY_STEPS, entry_steps};
use super::{FULL_DETAIL_STEPS, Scope, Simulator};
use crate::leaks;

/// A running container. Applications go by their index in the deployment.
pub struct RunningServer {
    /// With the newest loaders.
    deployment: Deployment,
    machine: Machine,
    contexts: BTreeMap<usize, Context>,
    /// The id that each replaced loader has in the container's own deployment, and its newest one.
    successors: Vec<(LoaderId, LoaderId)>,
    stopped: Vec<LoaderId>,
}

/// What came of running an application's entry points.
#[derive(Debug)]
pub struct EntryResults {
    /// The failures that `check` takes for errors, in order.
    pub failures: Vec<Escape>,
    /// Whether there was more code than the step limit allows to follow.
    pub cut_short: bool,
}

impl RunningServer {
    /// The container after its own start, with no application.
    pub fn new(deployment: Deployment) -> Self {
        let mut simulator = Simulator::new(&deployment, Scope::default(), &|| ());
        simulator.start_container();
        let (machine, contexts) = (simulator.machine, simulator.contexts);
        Self { deployment, machine, contexts, successors: Vec::new(), stopped: Vec::new() }
    }

    /// The applications, with their newest loaders.
    pub fn applications(&self) -> &[Application] {
        &self.deployment.applications
    }

    /// The JVM as it is now.
    pub fn machine(&self) -> &Machine {
        &self.machine
    }

    /// The JVM, ready to run as much code as an entry point may.
    pub fn machine_mut(&mut self) -> &mut Machine {
        self.machine.allow_steps(FULL_DETAIL_STEPS, ENTRY_STEPS);
        &mut self.machine
    }

    /// Gives loaders the sources, and their applications the entry points, that they have in `fresh`, a later
    /// deployment by the same container. Those that have stopped are made anew. Gives the id of each from now on.
    pub fn renew(&mut self, fresh: &Deployment, loaders: &[LoaderId]) -> Vec<LoaderId> {
        let mut added = 0;
        for &original in loaders {
            if self.stopped.contains(&self.newest(original)) {
                self.successors.retain(|pair| pair.0 != original);
                self.successors.push((original, self.machine.vm().world().loader_id_after(added)));
                added += 1;
            }
        }
        for &original in loaders {
            let (id, loader) = (self.newest(original), fresh.world.loader(original).renumbered(&self.successors));
            let world = self.machine.vm_mut().world_mut();
            if id == world.next_loader_id() {
                world.add_loader(loader);
            } else {
                world.replace_loader(id, loader);
            }
        }
        self.deployment.world = self.machine.vm().world().clone();
        for (index, application) in fresh.applications.iter().enumerate().filter(|it| loaders.contains(&it.1.loader)) {
            self.deployment.applications[index] = self.renumbered(application.clone());
        }
        loaders.iter().map(|&original| self.newest(original)).collect()
    }

    fn newest(&self, original: LoaderId) -> LoaderId {
        self.successors.iter().find(|pair| pair.0 == original).map_or(original, |pair| pair.1)
    }

    fn renumbered(&self, mut application: Application) -> Application {
        application.loader = self.newest(application.loader);
        application.context_loader = self.newest(application.context_loader);
        let registered = application.registrations.iter_mut().flat_map(|api| &mut api.entries);
        for Entry { loaders, must_extend, bound_as, .. } in application.entries.iter_mut().chain(registered) {
            let ids = loaders.iter_mut().chain(must_extend.as_mut().map(|supertype| &mut supertype.1));
            ids.chain(bound_as.iter_mut().map(|binding| &mut binding.0)).for_each(|id| *id = self.newest(*id));
        }
        application
    }

    /// Starts an application, and says whether it runs.
    pub fn start(&mut self, index: usize) -> (EntryResults, bool) {
        let mut context = Context::new(entry_steps(&self.deployment, &self.deployment.applications[index]));
        context.happens_surely = true;
        self.contexts.insert(index, context);
        self.run_entries(index, |simulator| simulator.start(index))
    }

    /// Runs each of the entry points that requests reach.
    pub fn serve(&mut self, index: usize) -> EntryResults {
        self.run_entries(index, |simulator| simulator.run_phase(index, Phase::Request)).0
    }

    /// Runs an application's shutdown, then what the container clears by itself, which it gives.
    pub fn shut_down(&mut self, index: usize) -> (EntryResults, Vec<Hold>) {
        let has_begun = self.applications()[index].problems.iter().all(|problem| problem.kind != ProblemKind::Fatal);
        let shut_down = |simulator: &mut Simulator| has_begun.then(|| simulator.run_phase(index, Phase::Shutdown));
        let (results, _) = self.run_entries(index, shut_down);
        let application = &self.deployment.applications[index];
        let mut cleared = self.machine.holds_on(application.loader, &self.live_beside(application.loader));
        cleared.retain(|hold| leaks::is_cleared(application, hold));
        cleared.iter().for_each(|hold| self.machine.release(hold));
        (results, cleared)
    }

    /// Stops a loader, after which only references keep it.
    pub fn stop_loader(&mut self, loader: LoaderId) {
        self.stopped.push(loader);
        self.machine.vm_mut().stop_loader(loader);
    }

    /// What keeps a stopped loader from being unloaded: what surely does, and what only may.
    pub fn holds_on(&self, loader: LoaderId) -> (Vec<Hold>, Vec<Hold>) {
        self.machine.holds_on(loader, &self.live_beside(loader)).into_iter().partition(|hold| {
            self.applications().iter().any(|application| leaks::is_credible(application, hold)) || hold.certain
        })
    }

    fn live_beside(&self, loader: LoaderId) -> Vec<LoaderId> {
        let all = self.machine.vm().world().loaders().map(|(id, _)| id);
        all.filter(|id| *id != loader && !self.stopped.contains(id)).collect()
    }

    fn run_entries<T>(&mut self, index: usize, work: impl FnOnce(&mut Simulator) -> T) -> (EntryResults, T) {
        let mut simulator = Simulator::new(&self.deployment, Scope::default(), &|| ());
        std::mem::swap(&mut simulator.machine, &mut self.machine);
        simulator.contexts = std::mem::take(&mut self.contexts);
        let result = work(&mut simulator);
        (self.machine, self.contexts) = (simulator.machine, simulator.contexts);
        let is_sure = |incident: &super::Incident| {
            incident.depends_on.is_none()
                || (incident.entry.phase == Phase::Shutdown && incident.escape.doubt.is_none())
        };
        let failures = simulator.result.incidents.into_iter().filter(is_sure).map(|it| it.escape).collect();
        (
            EntryResults { failures, cut_short: self.contexts.get(&index).is_some_and(|context| context.cut_short) },
            result,
        )
    }
}
