//! Follows the code that ran in the good run, to find what a changed jar breaks in it.
//!
//! That a class was loaded does not show that each of its methods ran. A method did run if it is the only thing that
//! can have loaded another class of the run. In-house classes are followed whole, since they have little unused code.

use std::collections::BTreeMap;

use deployment::{Action, Phase};
use flow::Escape;
use loader::{Name, Vm};
use logs::Order;
use rustc_hash::FxHashSet;

use super::comparison::Comparison;
use super::handlers::{Method, Thrown, is_swallowed_above};
use super::mentions::{Kind, earlier_mentions};
use crate::failure::{Item, parties};
use crate::incidents::root;
use crate::simulation::{Incident, Judgement, Simulation, judge, stands_alone};

/// Instructions for one method, and how many of them may go into following its sure paths in full.
const STEPS: u64 = 4_000_000;
const FULL_DETAIL_STEPS: u64 = 100_000;

#[derive(Default)]
pub(super) struct Followed {
    pub(super) incidents: Vec<Incident>,
    pub(super) is_cut_short: bool,
}

/// `after_probe` are the lost classes that the run may never come to ask for.
pub(super) fn follow(comparison: &Comparison, simulation: &Simulation, after_probe: &FxHashSet<Name>) -> Followed {
    let mut followed = Followed::default();
    let stops_it = |it: &Incident| {
        it.application == comparison.application && it.depends_on.is_none() && it.entry.phase == Phase::Startup
    };
    if comparison.shows_no_change() || simulation.incidents.iter().any(stops_it) {
        return followed;
    }
    let mut machine = comparison.machine();
    for (position, load) in comparison.run.loads.iter().enumerate() {
        if let Some(found) = comparison.working_copy(position) {
            _ = machine.vm_mut().load(found.loader, load.class);
        }
    }
    let mut escapes = Vec::new();
    for (method, phase) in methods_in_use(comparison) {
        let Some(origin) = comparison.origin(method.class) else { continue };
        let Ok(class) = machine.vm_mut().load(origin.loader, origin.name) else { continue };
        let Some(id) = machine.vm().declared_methods(class).nth(method.index) else { continue };
        machine.allow_steps(FULL_DETAIL_STEPS, STEPS);
        machine.perhaps(true, |machine| match &*machine.vm().method(id).name {
            "<clinit>" => machine.initialise(class),
            _ => machine.call(None, id),
        });
        followed.is_cut_short |= machine.is_exhausted();
        escapes.extend(machine.take_escapes().into_iter().map(|escape| (method, phase, escape)));
    }

    let caught = machine.take_caught();
    let caught: FxHashSet<_> =
        caught.iter().chain(simulation.caught_by(comparison.application)).map(Item::of).collect();
    for (method, phase, escape) in escapes.into_iter().filter(|(.., escape)| stands_alone(escape)) {
        if is_left_to_the_model(comparison, &escape) {
            continue;
        }
        let mut incident = comparison.incident(method.class, phase, escape);
        let item = Item::of(root(&incident));
        let target = item.class.and_then(|class| comparison.position_of(&class));
        let deadline = target.unwrap_or(comparison.states.len() - 1);
        if caught.contains(&item)
            || item.class.is_some_and(|class| after_probe.contains(&class))
            || !is_new(comparison, &incident, item)
            || is_swallowed_above(comparison, method, Thrown::LinkageError, deadline)
        {
            continue;
        }
        // The call cannot have been made before the class that it is about had loaded.
        incident.entry.phase = target.map_or(phase, |target| phase.max(comparison.load(target).phase));
        let survey = comparison.survey;
        let Incident { application, entry, escape, .. } = &incident;
        if matches!(judge(survey.deployment, &survey.needs, *application, entry, escape), Judgement::Error) {
            tracing::debug!(failure = %escape.failure, from = %entry.class, "the good run's code fails");
            followed.incidents.push(incident);
        }
    }
    followed
}

/// Here the fields of an object are unknown. The model knows those of a library's object that it has made, and has
/// judged the branches in its class.
fn is_left_to_the_model(comparison: &Comparison, escape: &Escape) -> bool {
    let Some(class) = escape.route.first().map(|frame| &frame.class) else { return false };
    let mut entries =
        comparison.application.iter().flat_map(|&it| &comparison.survey.deployment.applications[it].entries);
    escape.doubts.iter().any(|doubt| doubt.at.class.name == class.name)
        && class.source.as_ref().is_some_and(|source| !comparison.is_in_house(source))
        && entries.any(|entry| entry.class == class.name && matches!(entry.action, Action::Use(_) | Action::Manage(_)))
}

/// Whether the good run can have gone this way, and something on it has changed since.
fn is_new(comparison: &Comparison, incident: &Incident, item: Item) -> bool {
    let Escape { route, .. } = &incident.escape;
    // From the first changed class on, the code is not what ran, and may use any class.
    let unchanged = route.iter().take_while(|frame| !comparison.has_changed(&frame.class)).count();
    if !route[..unchanged].iter().all(|frame| comparison.was_loaded(frame.class.name)) {
        return false;
    }
    let (target, user) = parties(&root(incident).cause);
    if unchanged < route.len() || user.is_some_and(|user| comparison.has_changed(user)) {
        return true;
    }
    let has_changed = item.is_missing_class() || target.is_some_and(|target| comparison.has_changed(target));
    has_changed && item.class.is_some_and(|class| comparison.was_loaded(class))
}

/// Each with the phase in which it first ran. Where that is not known, it is taken to be after the start.
fn methods_in_use(comparison: &Comparison) -> BTreeMap<Method, Phase> {
    let mut methods = BTreeMap::new();
    let entries = comparison.application.iter().flat_map(|&it| &comparison.survey.deployment.applications[it].entries);
    let entry_points: FxHashSet<_> = entries.map(|entry| entry.class).collect();
    for (class, load) in comparison.run.loads.iter().enumerate() {
        let Some(found) = comparison.working_copy(class).filter(|it| comparison.is_in_house(&it.source)) else {
            continue;
        };
        let Some(Ok(summary)) = found.source.class(load.class) else { continue };
        // What loads a class by a computed name does so to call it.
        let is_named = || earlier_mentions(comparison, class).iter().any(|it| !matches!(it.kind, Kind::Text(_)));
        let is_plugin = !entry_points.contains(&load.class) && !is_named();
        let phase = if is_plugin { load.phase } else { Phase::Request };
        // Private methods and lambdas are reached from the others, if at all.
        let callable =
            summary.methods.iter().enumerate().filter(|(_, it)| !it.access.is_abstract() && !it.access.is_private());
        methods.extend(callable.map(|(index, _)| (Method { class, index }, phase)));
    }
    for (method, phase) in sole_causes(comparison) {
        methods.entry(method).and_modify(|known| *known = phase.min(*known)).or_insert(phase);
    }
    methods
}

/// The methods each of which is the only thing that can have loaded some class, with that class's phase.
fn sole_causes(comparison: &Comparison) -> Vec<(Method, Phase)> {
    let loads = &comparison.run.loads;
    let mut vm = Vm::order_free(comparison.survey.world.clone());
    let mut supertypes = FxHashSet::default();
    let mut causes = Vec::new();
    let mut link = |vm: &mut Vm, position: usize| {
        let Some(found) = comparison.working_copy(position) else { return };
        let Ok(class) = vm.load(found.loader, loads[position].class) else { return };
        _ = vm.link(class);
        let summary = &vm.class(class).summary;
        let direct = summary.superclass.iter().chain(&summary.interfaces).filter_map(|it| comparison.position_of(it));
        // A supertype that loads just before its class loads for that class.
        let is_for_it = |&supertype: &usize| comparison.run.order == Order::None || position.abs_diff(supertype) <= 16;
        supertypes.extend(direct.filter(is_for_it));
    };
    for (position, load) in loads.iter().enumerate() {
        if let Some(found) = comparison.working_copy(position)
            && let [only] = earlier_mentions(comparison, position)[..]
            && let Kind::Operand(index) = only.kind
        {
            link(&mut vm, only.by);
            // The verifier loads a class to check an assignment, whether or not the code runs.
            if vm.find_loaded_class(found.loader, load.class).is_none() {
                causes.push((position, Method { class: only.by, index }));
            }
        }
        link(&mut vm, position);
    }
    causes.retain(|(position, _)| !supertypes.contains(position));
    causes.into_iter().map(|(position, method)| (method, loads[position].phase)).collect()
}
