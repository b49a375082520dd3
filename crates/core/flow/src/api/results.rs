//! What a run has found, and how far it has got.

use loader::{Cause, ClassId, Failure, LoaderId, MethodId, Vm};

use crate::engine::events;
use crate::models::retention;
use crate::state::{ClassState, Thrown};
use crate::{Escape, Event, Frame, Hold, Machine, Observation, Trigger, WatchedCall};

impl Machine {
    /// What has loaded so far.
    pub fn vm(&self) -> &Vm {
        &self.vm
    }

    /// What has loaded, at the end.
    pub fn into_vm(self) -> Vm {
        self.vm
    }

    /// How many instructions have run.
    pub fn steps(&self) -> u64 {
        self.budget.steps()
    }

    /// Whether the steps that were allowed are used up.
    pub fn is_exhausted(&self) -> bool {
        self.budget.is_exhausted()
    }

    /// Why and where an exact run has stopped short, if it has.
    pub fn halted(&self) -> Option<(&'static str, Vec<Frame>)> {
        self.budget.halted().map(|halt| (halt.reason, self.method_area.frames(&self.vm, &halt.route)))
    }

    /// Whether the method has been followed for the current application.
    pub fn has_followed(&self, method: MethodId) -> bool {
        self.histories.has_followed(method, self.application)
    }

    /// Whether some thread has begun to initialise the class.
    pub fn has_initialised(&self, class: ClassId) -> bool {
        !matches!(self.initialisation.state(class), ClassState::NotBegun)
    }

    /// Whether one of the failures that [`take_escapes`](Self::take_escapes) will give is on every path.
    pub fn has_surely_failed(&self) -> bool {
        self.exceptions.has_sure_failure()
    }

    /// The failures that nothing has caught, since the last call. An exact run gives every exception.
    pub fn take_escapes(&mut self) -> Vec<Escape> {
        self.exceptions.take_uncaught().into_iter().filter_map(|thrown| as_escape(self, thrown)).collect()
    }

    /// The failures that code has caught and carried on from, since the last call.
    pub fn take_caught(&mut self) -> Vec<Failure> {
        self.reports.take_caught()
    }

    /// What has been observed since the last call.
    pub fn take_observations(&mut self) -> Vec<Observation> {
        let observations = self.reports.take_observations().into_iter().map(|observed| Observation {
            kind: observed.kind,
            route: self.method_area.frames(&self.vm, &observed.route),
            context_loader: observed.context_loader,
            certain: observed.certain,
        });
        observations.collect()
    }

    /// The calls of watched methods since the last call.
    pub fn take_watched_calls(&mut self) -> Vec<WatchedCall> {
        self.reports.take_watched_calls()
    }

    /// The events since the last call.
    pub fn take_events(&mut self) -> Vec<Event> {
        events::note_milestones(self, Trigger::Use);
        self.reports.take_events()
    }

    /// What keeps `loader` from being unloaded while the loaders in `live` are in use: a chain for each root.
    pub fn holds_on(&self, loader: LoaderId, live: &[LoaderId]) -> Vec<Hold> {
        retention::holds_on(self, loader, live)
    }

    /// What an exact run has written to `System.out`.
    pub fn standard_output(&self) -> &str {
        self.jdk.console.printed()
    }

    /// The status that an exact run has given to `System.exit`.
    pub fn exit_status(&self) -> Option<i32> {
        self.jdk.exit_status
    }
}

fn as_escape(machine: &mut Machine, mut thrown: Thrown) -> Option<Escape> {
    let failure = match (thrown.failure, thrown.object) {
        (Some(failure), _) => failure,
        (None, Some(object)) if machine.strategy.reports_every_exception => {
            machine.describe_throwable(object, Cause::Other, None)
        }
        _ => return None,
    };
    thrown.route.reverse();
    let route = machine.method_area.frames(&machine.vm, &thrown.route);
    let doubts = machine.method_area.placed_doubts(&machine.vm, &thrown.doubts, &route);
    let doubt = doubts.iter().max_by_key(|doubt| doubt.kind).cloned();
    Some(Escape { failure, route, doubt, doubts, caused_by: thrown.caused_by })
}
