//! Does with one entry point what its container does.

use deployment::{Action, Call, Entry, Guard, OnFailure, Phase, Registration};
use flow::{Duty, Escape, Instance, Machine};
use loader::{ClassId, Exception, Failure, LoaderId, MethodId, Name, Vm};
use rustc_hash::{FxHashMap, FxHashSet};

use super::UNHURRIED_STEPS;
use super::severity::unknown_guard;

/// What is kept from one entry point of an application to the next.
pub(super) struct Session {
    /// By role and class; `None` if it could not be made.
    instances: FxHashMap<(String, Name), Option<Instance>>,
    /// The entries that code has added, and that have yet to run.
    registered: Vec<Entry>,
    ever_registered: FxHashSet<(usize, Name)>,
    steps_left: u64,
    pub(super) cut_short: bool,
    /// The entries that could hold an error, and that a bound kept from being followed to their end.
    pub(super) unfinished: Vec<Entry>,
    /// Whether requests and the shutdown are known to happen, as start-up is.
    pub(super) happens_surely: bool,
    /// Whether the application has surely failed to start, and the JVM as it was then.
    pub(super) has_failed: bool,
    pub(super) machine_at_failure: Option<Box<Machine>>,
}

impl Session {
    pub(super) fn new(steps: u64) -> Self {
        Self {
            instances: FxHashMap::default(),
            registered: Vec::new(),
            ever_registered: FxHashSet::default(),
            steps_left: steps,
            cut_short: false,
            unfinished: Vec::new(),
            happens_surely: false,
            has_failed: false,
            machine_at_failure: None,
        }
    }

    /// Runs the entry, unless a guard rules it out, and gives the failures that escape from it.
    pub(super) fn run(&mut self, machine: &mut Machine, entry: &Entry) -> Vec<Escape> {
        let is_present =
            |class| entry.loaders.iter().any(|&loader| machine.vm().world().locate(loader, class).is_some());
        let holds = |guard: &Guard| match *guard {
            Guard::ClassPresent(class) => is_present(class),
            Guard::ClassAbsent(class) => !is_present(class),
            _ => true,
        };
        if !entry.guards.iter().all(holds) {
            return Vec::new();
        }
        let before = machine.steps();
        machine.allow_steps(UNHURRIED_STEPS, self.steps_left);
        machine.set_duty(match entry.phase {
            Phase::Startup => Duty::Starting,
            Phase::Request => Duty::Serving,
            Phase::Shutdown => Duty::Stopping,
        });
        match (entry.phase, unknown_guard(entry)) {
            (_, None) if self.happens_surely => self.perform(machine, entry),
            (Phase::Startup, None) => self.perform(machine, entry),
            (_, guard) => machine.perhaps(guard.is_none(), |machine| self.perform(machine, entry)),
        };
        self.cut_short |= machine.is_exhausted();
        if machine.is_exhausted() && could_hold_error(entry) {
            self.unfinished.push(entry.clone());
        }
        self.steps_left = self.steps_left.saturating_sub(machine.steps() - before);
        machine.take_escapes()
    }

    fn perform(&mut self, machine: &mut Machine, entry: &Entry) -> Option<()> {
        let key = (entry.role.clone(), entry.class);
        let known = self.instances.get(&key).copied();
        if known == Some(None) {
            return None;
        }
        let class = match known.flatten().and_then(|instance| machine.class_of_instance(instance)) {
            Some(class) => class,
            None => load(machine.vm_mut(), entry).map_err(|failure| machine.raise(failure)).ok()?,
        };
        match &entry.action {
            Action::Introspect => machine.introspect(class).then_some(()),
            Action::Initialise => machine.initialise(class).then_some(()),
            Action::CallStatic(calls) => {
                machine.initialise(class).then_some(())?;
                make_calls(machine, entry, class, None, calls)
            }
            Action::Use(calls) => {
                let (constructor, calls) = match calls.split_first() {
                    Some((first, others)) if &*first.name == "<init>" => (Some(first), others),
                    _ => (None, &calls[..]),
                };
                let instance = known.unwrap_or_else(|| {
                    let constructor =
                        constructor.and_then(|call| machine.vm().declared_method(class, call.name, call.descriptor?));
                    machine.instantiate(class, constructor).filter(|_| check_cast(machine, entry, class).is_some())
                });
                self.instances.insert(key, instance);
                for (loader, name) in &entry.bound_as {
                    machine.bind(*loader, name, instance?);
                }
                make_calls(machine, entry, class, Some(instance?), calls)
            }
            _ => check_cast(machine, entry, class),
        }
    }

    /// Queues the entries that the code of `adder` has just added through the container's API.
    pub(super) fn register(&mut self, machine: &mut Machine, registrations: &[Registration], adder: &Entry) {
        for handoff in machine.take_handoffs() {
            if !self.ever_registered.insert((handoff.watch, handoff.class)) {
                continue;
            }
            for template in &registrations[handoff.watch].entries {
                let mut entry = template.clone();
                (entry.class, entry.declared_at) = (handoff.class, adder.declared_at.clone());
                entry.guards.extend(adder.guards.iter().cloned());
                if !handoff.certain {
                    entry.guards.push(Guard::Unknown(format!(
                        "{} registers {}",
                        adder.class.dotted(),
                        entry.class.dotted()
                    )));
                }
                if handoff.instance.is_some() {
                    self.instances.insert((entry.role.clone(), entry.class), handoff.instance);
                }
                self.registered.push(entry);
            }
        }
    }

    pub(super) fn next_registered(&mut self, phase: Phase) -> Option<Entry> {
        let position = self.registered.iter().position(|entry| entry.phase <= phase)?;
        Some(self.registered.remove(position))
    }
}

/// Whether the entry runs code in which a failure would be an error.
fn could_hold_error(entry: &Entry) -> bool {
    !matches!(entry.action, Action::Load | Action::Introspect)
        && entry.phase != Phase::Shutdown
        && entry.on_failure != OnFailure::Ignored
        && unknown_guard(entry).is_none()
}

fn load(vm: &mut Vm, entry: &Entry) -> Result<ClassId, Failure> {
    let (&last, earlier) = entry.loaders.split_last().unwrap_or((&LoaderId::SYSTEM, &[]));
    let mut attempts = earlier.iter().map(|&loader| vm.load_class(loader, entry.class));
    let found = attempts
        .find(|attempt| !attempt.as_ref().is_err_and(|failure| failure.exception == Exception::CLASS_NOT_FOUND));
    found.unwrap_or_else(|| vm.load_class(last, entry.class))
}

fn check_cast(machine: &mut Machine, entry: &Entry, class: ClassId) -> Option<()> {
    let expected = entry.must_extend.and_then(|(name, loader)| machine.vm_mut().load(loader, name).ok());
    if let Some(expected) = expected.filter(|&expected| !machine.vm().is_subtype(class, expected)) {
        machine.raise(machine.vm().cast_failure(class, expected));
        return None;
    }
    Some(())
}

fn make_calls(
    machine: &mut Machine,
    entry: &Entry,
    class: ClassId,
    instance: Option<Instance>,
    calls: &[Call],
) -> Option<()> {
    for call in calls {
        for method in targets(machine.vm_mut(), entry, class, call) {
            // At start-up each call follows the one before; requests come in any order, and fail one by one.
            let completes = match instance.zip(entry.handed.as_ref()) {
                Some((instance, names)) => {
                    let load = |&name| machine.vm_mut().load(*entry.loaders.first()?, name).ok();
                    let classes: Vec<_> = names.iter().filter_map(load).collect();
                    machine.call_with_classes(instance, method, &classes)
                }
                None => machine.call(instance, method),
            };
            if !completes && entry.phase == Phase::Startup {
                return None;
            }
        }
    }
    Some(())
}

/// The methods that a call stands for, as its caller names them.
fn targets(vm: &mut Vm, entry: &Entry, class: ClassId, call: &Call) -> Vec<MethodId> {
    let named = match call.through {
        None => class,
        Some(interface) => {
            let loader = entry.must_extend.map_or(vm.class(class).loader, |(_, loader)| loader);
            match vm.load(loader, interface) {
                Ok(interface) if vm.is_subtype(class, interface) => interface,
                _ => return Vec::new(),
            }
        }
    };
    let types = vm.supertypes(named);
    let mut descriptors = FxHashSet::default();
    let is_target = |&id: &MethodId| {
        let method = vm.method(id);
        method.name == call.name
            && call.descriptor.is_none_or(|wanted| wanted == method.descriptor)
            && descriptors.insert(method.descriptor)
    };
    types.flat_map(|id| vm.declared_methods(id)).filter(is_target).collect()
}

/// Calls each method of the class that reflection is likely to call, and that has not been followed.
pub(super) fn call_everything(machine: &mut Machine, loader: LoaderId, name: Name) -> Vec<Escape> {
    match machine.vm_mut().load(loader, name) {
        Err(failure) => machine.raise(failure),
        Ok(class) => machine.perhaps(false, |machine| {
            let summary = machine.vm().class(class).summary.clone();
            let is_exposed = summary.access.is_public() || !summary.annotations.is_empty();
            for method in machine.vm().declared_methods(class).filter(|_| is_exposed) {
                let access = machine.vm().method(method).access;
                if access.is_public()
                    && !access.is_abstract()
                    && !access.is_synthetic()
                    && !machine.has_followed(method)
                {
                    if !machine.initialise(class) {
                        break;
                    }
                    machine.call(None, method);
                }
            }
        }),
    }
    machine.take_escapes()
}
