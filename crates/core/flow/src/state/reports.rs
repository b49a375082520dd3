//! What a run has noted for its user, beside the exceptions that nothing has caught.

use deployment::Registration;
use loader::{Failure, LoaderId, Name};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::Site;
use crate::api::LoadLog;
use crate::{DoubtKind, Event, ObservationKind, WatchedCall};

/// An [`Observation`](crate::Observation) whose frames have not been looked up yet.
#[derive(Clone, Debug)]
pub(crate) struct Observed {
    pub(crate) kind: ObservationKind,
    pub(crate) route: Vec<Site>,
    pub(crate) context_loader: Option<LoaderId>,
    pub(crate) certain: bool,
}

/// A method whose calls are reported.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) struct Watch {
    /// The position of its registration, and that of the argument that this takes.
    pub(crate) position: usize,
    pub(crate) argument: Option<usize>,
}

#[derive(Clone, Debug)]
pub(crate) struct EventLog {
    pub(crate) events: Vec<Event>,
    pub(crate) resolves_eagerly: bool,
}

#[derive(Clone, Default, Debug)]
pub(crate) struct Reports {
    caught: Vec<Failure>,
    /// With the application. This is never emptied, so each is reported once.
    caught_before: FxHashSet<(Failure, LoaderId)>,
    observations: Vec<Observed>,
    /// By application, class and method.
    watches: FxHashMap<(LoaderId, Name, Name), SmallVec<[Watch; 1]>>,
    watched_calls: Vec<WatchedCall>,
    /// Set while events are recorded.
    pub(crate) event_log: Option<EventLog>,
    /// Set while loads are recorded.
    pub(crate) load_log: Option<LoadLog>,
    /// How many classes the container had loaded when an application began on a machine of its own.
    pub(crate) classes_before_footprint: usize,
}

impl Reports {
    pub(crate) fn add_caught(&mut self, failure: Failure, application: LoaderId) {
        if self.caught_before.insert((failure.clone(), application)) {
            self.caught.push(failure);
        }
    }

    pub(crate) fn take_caught(&mut self) -> Vec<Failure> {
        std::mem::take(&mut self.caught)
    }

    /// Whether the same has been observed at this instruction, with no less certainty.
    pub(crate) fn has_observed(&self, kind: &ObservationKind, site: Option<Site>, certain: bool) -> bool {
        let is_same = |known: &&Observed| known.kind == *kind && known.route.last() == site.as_ref();
        self.observations.iter().filter(is_same).any(|known| known.certain || !certain)
    }

    pub(crate) fn add_observation(&mut self, observed: Observed) {
        self.observations.push(observed);
    }

    pub(crate) fn take_observations(&mut self) -> Vec<Observed> {
        std::mem::take(&mut self.observations)
    }

    pub(crate) fn watch(&mut self, application: LoaderId, registrations: &[Registration]) {
        for (position, registration) in registrations.iter().enumerate() {
            let watch = Watch { position, argument: registration.argument };
            let watches = self.watches.entry((application, registration.owner, registration.method)).or_default();
            if !watches.contains(&watch) {
                watches.push(watch);
            }
        }
    }

    pub(crate) fn watches(&self, application: LoaderId, owner: Name, method: Name) -> Option<SmallVec<[Watch; 1]>> {
        self.watches.get(&(application, owner, method)).cloned()
    }

    /// Whether the same call has been reported with no stronger doubt.
    pub(crate) fn has_watched_call(&self, watch: usize, class: Option<Name>, doubt: Option<DoubtKind>) -> bool {
        let mut same = self.watched_calls.iter().filter(|known| known.watch == watch && known.class == class);
        same.any(|known| known.doubts.iter().map(|doubt| doubt.kind).max() <= doubt)
    }

    pub(crate) fn add_watched_call(&mut self, call: WatchedCall) {
        self.watched_calls.push(call);
    }

    pub(crate) fn record_events(&mut self, resolves_eagerly: bool) {
        self.event_log = Some(EventLog { events: Vec::new(), resolves_eagerly });
    }

    pub(crate) fn take_events(&mut self) -> Vec<Event> {
        self.event_log.as_mut().map(|log| std::mem::take(&mut log.events)).unwrap_or_default()
    }

    pub(crate) fn take_watched_calls(&mut self) -> Vec<WatchedCall> {
        std::mem::take(&mut self.watched_calls)
    }
}
