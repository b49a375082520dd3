//! Runs entry points on one machine, in the order in which the container would.

use std::collections::BTreeMap;

use deployment::{Action, Application, Deployment, Entry, OnFailure, Phase};
use flow::{Escape, Footprint, Machine, Observation, ObservationKind};
use loader::{Name, Vm};

use super::added::Caller;
use super::entries::{self, Context};
use super::severity::{self, Judgement, judge, stands_alone};
use super::{EntryLoads, FULL_DETAIL_STEPS, Incident, LoadedClasses, Scope, Simulation, UNREACHED_ROLE, machine_for};
use crate::Ground;
use crate::needs::Needs;

/// Instructions for one application's entry points, and for its code that none of them reaches.
pub(super) const ENTRY_STEPS: u64 = 30_000_000;
const UNREACHED_STEPS: u64 = 5_000_000;

/// An application with more code has more to start.
pub(super) fn entry_steps(deployment: &Deployment, application: &Application) -> u64 {
    const STEPS_FOR_A_CLASS: u64 = 2000;
    let sources = deployment.world.loader(application.loader).sources().iter().filter(|it| deployment.is_users(it));
    ENTRY_STEPS + STEPS_FOR_A_CLASS * sources.map(|source| source.class_names().len() as u64).sum::<u64>()
}

pub(super) struct Simulator<'a> {
    deployment: &'a Deployment,
    pub(super) machine: Machine,
    /// For the applications that have begun to start.
    pub(super) contexts: BTreeMap<usize, Context>,
    needs: Needs,
    pub(super) result: Simulation,
    /// Of the runs that were followed past a failure, and then taken back.
    undone: Footprint,
    /// Is told of each entry that is done.
    advance: &'a dyn Fn(),
}

impl<'a> Simulator<'a> {
    pub(super) fn new(deployment: &'a Deployment, scope: Scope, advance: &'a dyn Fn()) -> Self {
        let mut machine = machine_for(deployment, Vm::new(deployment.world.clone()));
        if let Some(with_routes) = scope.loads {
            machine.record_loads(with_routes.iter().copied());
        }
        Self {
            deployment,
            machine,
            contexts: BTreeMap::new(),
            needs: Needs::default(),
            result: Simulation::default(),
            undone: Footprint::default(),
            advance,
        }
    }

    /// What has been found since the last call.
    pub(super) fn take_result(&mut self) -> Simulation {
        let mut result = std::mem::take(&mut self.result);
        for (&index, context) in &mut self.contexts {
            result.cut_short.extend(context.cut_short.then_some(index));
            result.unfinished.push((Some(index), std::mem::take(&mut context.unfinished)));
        }
        result.loaded = LoadedClasses::of(self.deployment, self.machine.vm());
        result.costs.push((None, self.machine.vm().classes().len()));
        result
    }

    pub(super) fn take_footprint(&mut self, index: usize) -> Footprint {
        let mut footprint = self.machine.take_footprint(self.deployment.applications[index].loader);
        footprint.extend(&std::mem::take(&mut self.undone));
        footprint
    }

    fn context(&mut self, index: usize) -> (&mut Context, &mut Machine) {
        let new = || Context::new(entry_steps(self.deployment, &self.deployment.applications[index]));
        (self.contexts.entry(index).or_insert_with(new), &mut self.machine)
    }

    pub(super) fn start_container(&mut self) {
        let mut context = Context::new(ENTRY_STEPS);
        if let Some(loader) = self.deployment.driver_manager_loader {
            self.machine.enter(loader);
            self.machine.allow_steps(FULL_DETAIL_STEPS, ENTRY_STEPS);
            self.machine.search_for_drivers();
            let search =
                Entry::new("driver search of", Name::new("java/sql/DriverManager"), loader, Action::Initialise);
            let loads = self.machine.take_loads();
            self.result.loads.extend((!loads.is_empty()).then_some(EntryLoads {
                application: None,
                entry: search,
                loads,
            }));
        }
        for entry in &self.deployment.entries {
            entry.loaders.first().into_iter().for_each(|&loader| self.machine.enter(loader));
            let escapes = context.run(&mut self.machine, entry, None);
            self.record(None, entry, escapes);
        }
        self.result.unfinished.push((None, context.unfinished));
    }

    /// Starts an application, and says whether it runs.
    pub(super) fn start(&mut self, index: usize) -> bool {
        let application = &self.deployment.applications[index];
        if application.is_refused() {
            return false;
        }
        self.enter(index);
        self.machine.watch(&application.registrations);
        self.run_phase(index, Phase::Startup);
        let Some(after_failure) = self.context(index).0.machine_at_failure.take() else { return true };
        // The rest was followed only to report its failures too; the other applications never see its effects.
        self.run_phase(index, Phase::Request);
        self.undone = self.machine.take_footprint(application.loader);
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

    pub(super) fn run_phase(&mut self, index: usize, phase: Phase) {
        let application = &self.deployment.applications[index];
        for entry in application.entries.iter().filter(|entry| entry.phase == phase) {
            self.run_entry(index, entry, None);
            (self.advance)();
        }
        while let Some((entry, caller)) = self.context(index).0.added.next(phase) {
            self.run_entry(index, &entry, caller.as_deref());
        }
    }

    fn run_entry(&mut self, index: usize, entry: &Entry, caller: Option<&Caller>) {
        tracing::debug!(entry.role, class = %entry.class, phase = ?entry.phase, caller = ?caller.and_then(Caller::doubt), guard = severity::unknown_guard(entry), "running");
        self.enter(index);
        let application = &self.deployment.applications[index];
        let (context, machine) = self.context(index);
        let escapes = context.run(machine, entry, caller);
        context.register(machine, application, entry, caller);
        let is_sure_to_fail =
            escapes.iter().any(|escape| escape.doubt.is_none()) && severity::unknown_guard(entry).is_none();
        self.record(Some(index), entry, escapes);
        let (context, machine) = self.context(index);
        if is_sure_to_fail
            && entry.phase == Phase::Startup
            && entry.on_failure == OnFailure::Fatal
            && !context.has_failed
        {
            context.has_failed = true;
            context.machine_at_failure = Some(Box::new(machine.clone()));
        }
    }

    /// Notes what would keep the application's loader in memory, now that it has stopped.
    pub(super) fn find_holds(&mut self, index: usize) {
        // A shutdown that was not followed to its end may clean up unseen.
        if !self.context(index).0.cut_short {
            let holds = crate::leaks::holds(&self.machine, &self.deployment.applications[index]);
            self.result.holds.extend(holds.into_iter().map(|hold| (index, hold)));
        }
    }

    /// Follows what no entry point is known to reach: late receivers, and what a framework may call by reflection.
    pub(super) fn explore(&mut self, index: usize) {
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
                self.context(index).0.cut_short = true;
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
        let has_failed = application.is_some_and(|index| self.context(index).0.has_failed);
        if let Some(index) = application {
            self.result.caught.extend(caught.into_iter().map(|failure| (index, failure)));
            let is_at_start = entry.phase == Phase::Startup && entry.guards.is_empty();
            let is_wanted =
                |observation: &Observation| is_at_start || observation.kind != ObservationKind::UnknownClassName;
            let observations: Vec<_> = observations.into_iter().filter(is_wanted).collect();
            self.result.observations.extend(observations.into_iter().map(|observation| (index, observation)));
        }
        let loads = self.machine.take_loads();
        if !loads.is_empty() {
            self.result.loads.push(EntryLoads { application, entry: entry.clone(), loads });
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
