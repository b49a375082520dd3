//! Runs a deployment's entry points in their order, and collects what fails.

mod added;
mod entries;
mod recipes;
mod running;
mod severity;

use deployment::{Action, Application, Deployment, Entry, OnFailure, Phase, ProblemKind};
use flow::{Escape, Hold, Machine, Mode, Observation, ObservationKind};
use loader::{Failure, Vm};

use crate::Ground;
use crate::needs::Needs;
use added::Caller;
use entries::Context;
pub use running::{EntryResults, RunningServer};
pub(crate) use severity::{Judgement, judge, stands_alone};

/// How much to simulate.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Scope {
    /// Whether to follow also the applications' own classes that no entry point reaches, which give only warnings.
    pub(crate) unreached_own_code: bool,
}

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

/// What happened.
#[derive(Debug)]
pub(crate) struct Simulation {
    /// In the order in which they happen. A failure that many routes reach may be here more than once.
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
    /// The JVM afterwards: what has loaded.
    pub(crate) vm: Vm,
}

impl Simulation {
    pub(crate) fn caught_by(&self, application: Option<usize>) -> impl Iterator<Item = &Failure> {
        self.caught.iter().filter(move |(index, _)| Some(*index) == application).map(|(_, failure)| failure)
    }
}

/// The role of an application's own class that no entry point is known to reach.
pub(crate) const UNREACHED_ROLE: &str = "own class";

/// Instructions for one entry point, after which even its sure paths are followed only roughly.
const FULL_DETAIL_STEPS: u64 = 4_000_000;
/// Instructions for one application's entry points, and for its code that none of them reaches.
const ENTRY_STEPS: u64 = 30_000_000;
const UNREACHED_STEPS: u64 = 5_000_000;

/// An application with more code has more to start.
fn entry_steps(deployment: &Deployment, application: &Application) -> u64 {
    const STEPS_FOR_A_CLASS: u64 = 2000;
    let sources = deployment.world.loader(application.loader).sources().iter().filter(|it| deployment.is_users(it));
    ENTRY_STEPS + STEPS_FOR_A_CLASS * sources.map(|source| source.class_names().len() as u64).sum::<u64>()
}

/// `progress` is told of each entry that is done, and of how many are known.
pub(crate) fn simulate(deployment: &Deployment, scope: Scope, progress: &dyn Fn(usize, usize)) -> Simulation {
    let mut simulator = Simulator::new(deployment, progress);
    simulator.start_container();
    // Every application starts before any request, and the order decides what the shared loaders have loaded.
    let running: Vec<_> = (0..deployment.applications.len()).filter(|&index| simulator.start(index)).collect();
    for phase in [Phase::Request, Phase::Shutdown] {
        running.iter().for_each(|&index| simulator.run_phase(index, phase));
    }
    if scope.unreached_own_code {
        // A shutdown that was not followed to its end may clean up unseen.
        for &index in running.iter().filter(|&&index| !simulator.contexts[index].cut_short) {
            let holds = crate::leaks::holds(&simulator.machine, &deployment.applications[index]);
            simulator.result.holds.extend(holds.into_iter().map(|hold| (index, hold)));
        }
        running.iter().for_each(|&index| simulator.explore(index));
    }
    let Simulator { machine, contexts, mut result, .. } = simulator;
    result.cut_short = (0..contexts.len()).filter(|&index| contexts[index].cut_short).collect();
    result.unfinished.extend(contexts.into_iter().enumerate().map(|(index, it)| (Some(index), it.unfinished)));
    result.vm = machine.into_vm();
    result
}

/// A machine that knows what the container provides, and the properties that it sets.
pub(crate) fn machine_for(deployment: &Deployment, vm: Vm) -> Machine {
    let mut machine = Machine::new(vm, Mode::Merging);
    machine.never_follow(deployment.provided.iter().cloned());
    machine.treat_as_own(deployment.applications.iter().flat_map(|it| it.own_code.iter().cloned()));
    deployment.set_once.iter().for_each(|(class, method)| machine.note_set_once(class, method));
    deployment.properties.iter().for_each(|(name, value)| machine.set_property(name, value));
    if !deployment.options_known {
        machine.expect_other_properties();
    }
    machine
}

struct Simulator<'a> {
    deployment: &'a Deployment,
    machine: Machine,
    /// One for each application.
    contexts: Vec<Context>,
    needs: Needs,
    result: Simulation,
    progress: &'a dyn Fn(usize, usize),
    entries_done: usize,
}

impl<'a> Simulator<'a> {
    fn new(deployment: &'a Deployment, progress: &'a dyn Fn(usize, usize)) -> Self {
        let vm = Vm::new(deployment.world.clone());
        let contexts = deployment.applications.iter().map(|it| Context::new(entry_steps(deployment, it))).collect();
        let result = Simulation {
            incidents: Vec::new(),
            caught: Vec::new(),
            observations: Vec::new(),
            holds: Vec::new(),
            cut_short: Vec::new(),
            unfinished: Vec::new(),
            vm: vm.clone(),
        };
        let machine = machine_for(deployment, vm);
        Self { deployment, machine, contexts, needs: Needs::default(), result, progress, entries_done: 0 }
    }

    fn start_container(&mut self) {
        let mut context = Context::new(ENTRY_STEPS);
        if let Some(loader) = self.deployment.driver_manager_loader {
            self.machine.enter(loader);
            self.machine.allow_steps(FULL_DETAIL_STEPS, ENTRY_STEPS);
            self.machine.search_for_drivers();
        }
        for entry in &self.deployment.entries {
            entry.loaders.first().into_iter().for_each(|&loader| self.machine.enter(loader));
            let escapes = context.run(&mut self.machine, entry, None);
            self.record(None, entry, escapes);
        }
        self.result.unfinished.push((None, context.unfinished));
    }

    /// Starts an application, and says whether it runs.
    fn start(&mut self, index: usize) -> bool {
        let application = &self.deployment.applications[index];
        if application.problems.iter().any(|problem| problem.kind == ProblemKind::Fatal) {
            return false;
        }
        self.enter(index);
        self.machine.watch(&application.registrations);
        self.run_phase(index, Phase::Startup);
        let Some(after_failure) = self.contexts[index].machine_at_failure.take() else { return true };
        // The rest was followed only to report its failures too; the other applications never see its effects.
        self.run_phase(index, Phase::Request);
        self.machine = *after_failure;
        false
    }

    fn enter(&mut self, index: usize) {
        let application = &self.deployment.applications[index];
        self.machine.enter_with_context(application.loader, application.context_loader);
        if let Some(parameters) = &application.parameters {
            self.machine.answer(parameters);
        }
    }

    fn run_phase(&mut self, index: usize, phase: Phase) {
        let (deployment, application) = (self.deployment, &self.deployment.applications[index]);
        let total = deployment.applications.iter().map(|application| application.entries.len()).sum();
        for entry in application.entries.iter().filter(|entry| entry.phase == phase) {
            self.run_entry(index, entry, None);
            self.entries_done += 1;
            (self.progress)(self.entries_done, total);
        }
        while let Some((entry, caller)) = self.contexts[index].added.next(phase) {
            self.run_entry(index, &entry, caller.as_deref());
        }
    }

    fn run_entry(&mut self, index: usize, entry: &Entry, caller: Option<&Caller>) {
        tracing::debug!(entry.role, class = %entry.class, phase = ?entry.phase, caller = ?caller.and_then(Caller::doubt), guard = severity::unknown_guard(entry), "running");
        self.enter(index);
        let context = &mut self.contexts[index];
        let escapes = context.run(&mut self.machine, entry, caller);
        context.register(&mut self.machine, &self.deployment.applications[index], entry, caller);
        let is_sure_to_fail =
            escapes.iter().any(|escape| escape.doubt.is_none()) && severity::unknown_guard(entry).is_none();
        self.record(Some(index), entry, escapes);
        let context = &mut self.contexts[index];
        if is_sure_to_fail
            && entry.phase == Phase::Startup
            && entry.on_failure == OnFailure::Fatal
            && !context.has_failed
        {
            context.has_failed = true;
            context.machine_at_failure = Some(Box::new(self.machine.clone()));
        }
    }

    /// Follows what no entry point is known to reach: late receivers, and what a framework may call by reflection.
    fn explore(&mut self, index: usize) {
        let application = &self.deployment.applications[index];
        self.enter(index);
        self.machine.allow_steps(0, UNREACHED_STEPS);
        self.machine.revisit_unknown_receivers();
        for escape in self.machine.take_escapes() {
            let origin = escape.route.first().map(|frame| frame.class.name);
            if let Some(entry) = application.entries.iter().find(|entry| Some(entry.class) == origin) {
                self.record(Some(index), entry, vec![escape]);
            }
        }
        for &class in application.own_code.iter().flat_map(|source| source.class_names()) {
            if self.machine.is_exhausted() {
                self.contexts[index].cut_short = true;
                return;
            }
            let mut entry = Entry::new(UNREACHED_ROLE, class, application.loader, Action::Load);
            entry.guards.push(deployment::Guard(format!("something uses {} by name", class.dotted())));
            let escapes = entries::call_everything(&mut self.machine, application.loader, class);
            self.record(Some(index), &entry, escapes);
        }
    }

    fn record(&mut self, application: Option<usize>, entry: &Entry, escapes: Vec<Escape>) {
        let (caught, observations) = (self.machine.take_caught(), self.machine.take_observations());
        let has_failed = application.is_some_and(|index| self.contexts[index].has_failed);
        if let Some(index) = application {
            self.result.caught.extend(caught.into_iter().map(|failure| (index, failure)));
            let is_at_start = entry.phase == Phase::Startup && entry.guards.is_empty();
            let is_wanted =
                |observation: &Observation| is_at_start || observation.kind != ObservationKind::UnknownClassName;
            let observations: Vec<_> = observations.into_iter().filter(is_wanted).collect();
            self.result.observations.extend(observations.into_iter().map(|observation| (index, observation)));
        }
        if entry.on_failure == OnFailure::Ignored {
            return;
        }
        for escape in escapes.into_iter().filter(|escape| !has_failed || stands_alone(escape)) {
            let depends_on = match judge(self.deployment, &self.needs, application, entry, &escape) {
                Judgement::Error => None,
                Judgement::Warning(condition) => Some(condition),
                Judgement::Optional => continue,
            };
            self.result.incidents.push(Incident {
                application,
                entry: entry.clone(),
                escape,
                depends_on,
                ground: Ground::Model,
            });
        }
    }
}
