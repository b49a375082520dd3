//! What has become of each class of a good run.

use std::sync::OnceLock;

use deployment::{Action, Entry, Phase, is_published};
use flow::{Escape, Machine};
use loader::{Failure, Found, LoaderId, Name, Origin, Source, Vm};
use logs::{OWN_CLASSES, Order};
use rustc_hash::{FxHashMap, FxHashSet};

use super::mentions::Mentions;
use super::{Load, Owner, Run};
use crate::Ground;
use crate::simulation::{Incident, machine_for};
use crate::survey::Survey;

pub(super) enum State {
    Loads(Found),
    /// Its file is there, and the JVM refuses it, or lacks a supertype.
    Fails(Found, Failure),
    Gone,
}

/// One run against the deployment. A class goes by its position in the run.
pub(super) struct Comparison<'a> {
    pub(super) survey: &'a Survey<'a>,
    pub(super) run: &'a Run,
    pub(super) application: Option<usize>,
    pub(super) loader: LoaderId,
    pub(super) states: Vec<State>,
    positions: FxHashMap<&'static str, usize>,
    /// The jars that gave their classes under the same name then. Of a jar that gave none, nothing is known.
    unchanged: FxHashSet<Source>,
    changed: FxHashSet<Source>,
    mentions: OnceLock<Mentions>,
}

impl<'a> Comparison<'a> {
    /// `None` if the run's webapp is not deployed.
    pub(super) fn new(survey: &'a Survey<'a>, run: &'a Run) -> Option<Self> {
        let applications = &survey.deployment.applications;
        let application = match &run.webapp {
            Some(path) => Some(applications.iter().position(|it| it.path == *path)?),
            None => None,
        };
        let shared = survey.deployment.shared_loader.unwrap_or(LoaderId::SYSTEM);
        let loader = application.map_or(shared, |index| applications[index].loader);
        let others: Vec<_> = match application {
            Some(_) => vec![loader],
            None => survey.world.loaders().map(|(id, _)| id).collect(),
        };
        let mut vm = Vm::order_free(survey.world.clone());
        let state = |load: &Load| {
            let first = if load.owner == Owner::Webapp { loader } else { shared };
            let mut viewers = std::iter::once(first).chain(others.iter().copied());
            let Some(found) = viewers.find_map(|viewer| survey.world.locate(viewer, load.class)) else {
                return State::Gone;
            };
            if survey.is_platform(&found.source) {
                return State::Loads(found);
            }
            match vm.load(found.loader, load.class) {
                Ok(_) => State::Loads(found),
                Err(failure) => State::Fails(found, failure),
            }
        };
        let states = run.loads.iter().map(state).collect();
        let mut positions = FxHashMap::default();
        for (position, load) in run.loads.iter().enumerate() {
            let known = positions.entry(load.class.as_str()).or_insert(position);
            // Where a webapp and the server each had a copy, the webapp's code meant its own.
            if load.owner > run.loads[*known].owner {
                *known = position;
            }
        }
        let mut comparison = Self {
            survey,
            run,
            application,
            loader,
            states,
            positions,
            unchanged: FxHashSet::default(),
            changed: FxHashSet::default(),
            mentions: OnceLock::new(),
        };
        comparison.compare_sources();
        Some(comparison)
    }

    fn compare_sources(&mut self) {
        // Generators put their classes beside those that they extend, mostly with a `$` in the name.
        let gone = self.run.loads.iter().zip(&self.states).filter(|(_, state)| matches!(state, State::Gone));
        let thinned: FxHashSet<_> =
            gone.filter(|(it, _)| !it.class.contains('$')).map(|(it, _)| (it.source, it.class.package())).collect();
        for (position, load) in self.run.loads.iter().enumerate().filter(|(_, load)| load.owner != Owner::Jdk) {
            let Some(found) = self.users_copy(position).cloned() else { continue };
            let has_lost_classes =
                thinned.contains(&(load.source, load.class.package())) && !self.is_own(&found.source);
            if has_lost_classes || self.has_moved(position) {
                self.changed.insert(found.source);
            } else if load.jar.is_some() {
                self.unchanged.insert(found.source);
            }
        }
        self.unchanged.retain(|source| !self.changed.contains(source));
    }

    pub(super) fn load(&self, position: usize) -> &'a Load {
        &self.run.loads[position]
    }

    /// `class` is in internal form.
    pub(super) fn position_of(&self, class: &str) -> Option<usize> {
        self.positions.get(class).copied()
    }

    pub(super) fn was_loaded(&self, class: Name) -> bool {
        self.positions.contains_key(class.as_str())
    }

    pub(super) fn found(&self, position: usize) -> Option<&Found> {
        match &self.states[position] {
            State::Loads(found) | State::Fails(found, _) => Some(found),
            State::Gone => None,
        }
    }

    /// Where the class is now, unless that is in the JDK or the container.
    pub(super) fn users_copy(&self, position: usize) -> Option<&Found> {
        self.found(position).filter(|found| !self.survey.is_platform(&found.source))
    }

    /// As [`users_copy`](Self::users_copy), if the class still loads.
    pub(super) fn working_copy(&self, position: usize) -> Option<&Found> {
        self.users_copy(position).filter(|_| !self.is_lost(position))
    }

    pub(super) fn origin(&self, position: usize) -> Option<Origin> {
        Some(self.found(position)?.clone().origin_of(self.load(position).class))
    }

    pub(super) fn is_lost(&self, position: usize) -> bool {
        !matches!(self.states[position], State::Loads(_))
    }

    /// Whether `one` loaded before `other`, or may have.
    pub(super) fn may_precede(&self, one: usize, other: usize) -> bool {
        match self.run.order {
            Order::Whole => one < other,
            Order::WithinSource => one < other || self.load(one).source != self.load(other).source,
            Order::None => one != other,
        }
    }

    pub(super) fn is_own(&self, source: &Source) -> bool {
        self.application.is_some_and(|index| self.survey.deployment.applications[index].own_code.contains(source))
    }

    /// Whether it is the application's own code, or a jar that nobody has released.
    pub(super) fn is_in_house(&self, source: &Source) -> bool {
        self.is_own(source) || !is_published(source)
    }

    /// Whether `source` has the name of the jar or folder from which the class came then.
    pub(super) fn has_name_of(&self, source: &Source, load: &Load) -> bool {
        load.jar.is_some_and(|jar| match jar.as_str() {
            OWN_CLASSES => self.is_own(source),
            jar => source.location().file_name() == jar.trim_end_matches('/'),
        })
    }

    /// Whether the class now comes from another jar, or from the other side of the webapp's boundary.
    pub(super) fn has_moved(&self, position: usize) -> bool {
        let load = self.load(position);
        let Some(found) = self.found(position) else { return false };
        if load.owner == Owner::Jdk || (load.owner == Owner::Server && self.survey.is_platform(&found.source)) {
            return false;
        }
        let is_in_webapp = self.application.is_some() && found.loader == self.loader;
        // A log gives the path, which does not show that a jar from elsewhere is mounted in the webapp.
        let is_mounted = || {
            load.jar.is_some()
                && !["WEB-INF", "BOOT-INF"].iter().any(|it| found.source.location().to_string().contains(it))
        };
        let has_changed_sides = match load.owner {
            Owner::Webapp => !is_in_webapp,
            _ => is_in_webapp && !is_mounted(),
        };
        has_changed_sides || (load.jar.is_some() && !self.has_name_of(&found.source, load))
    }

    pub(super) fn has_changed(&self, class: &Origin) -> bool {
        class.source.as_ref().is_some_and(|source| self.changed.contains(source))
    }

    pub(super) fn is_unchanged(&self, source: &Source) -> bool {
        self.unchanged.contains(source)
    }

    pub(super) fn unchanged_sources(&self) -> impl Iterator<Item = &Source> {
        self.unchanged.iter()
    }

    pub(super) fn has_changed_sources(&self) -> bool {
        !self.changed.is_empty()
    }

    /// Whether the class is lost, and was the user's or may have been needed by the user's code.
    pub(super) fn is_loss(&self, position: usize) -> bool {
        let load = self.load(position);
        // A generated class has the name of the class that it was made for, and a `$`.
        let is_generated = || {
            let outer = load.class.split('$').next().and_then(|outer| self.position_of(outer));
            matches!(self.states[position], State::Gone) && outer.is_some_and(|it| it != position && !self.is_lost(it))
        };
        self.is_lost(position) && !is_generated()
    }

    /// Whether nothing shows that the webapp differs from the one that ran.
    pub(super) fn shows_no_change(&self) -> bool {
        let is_missed = |position: usize| {
            self.is_loss(position) && (self.load(position).owner == Owner::Webapp || self.found(position).is_some())
        };
        self.changed.is_empty() && !(0..self.states.len()).any(is_missed)
    }

    pub(super) fn mentions(&self) -> &Mentions {
        self.mentions.get_or_init(|| Mentions::of(self))
    }

    /// A JVM in which nothing of the webapp has run yet.
    pub(super) fn machine(&self) -> Machine {
        let deployment = self.survey.deployment;
        let mut machine = machine_for(deployment, Vm::new(deployment.world.clone()));
        // The code that ran before may have set any.
        machine.expect_other_properties();
        let context = self.application.map_or(self.loader, |index| deployment.applications[index].context_loader);
        machine.enter_with_context(self.loader, context);
        machine
    }

    /// An error that is reached from the class at `position`.
    pub(super) fn incident(&self, position: usize, phase: Phase, escape: Escape) -> Incident {
        let load = self.load(position);
        let entry = Entry { phase, ..Entry::new("the good run's class", load.class, self.loader, Action::Load) };
        // Nothing says for which of several webapps the server's own class ran.
        let is_webapps = load.owner == Owner::Webapp || self.survey.deployment.applications.len() == 1;
        let application = self.application.filter(|_| is_webapps);
        Incident { application, entry, escape, depends_on: None, ground: Ground::Evidence }
    }
}
