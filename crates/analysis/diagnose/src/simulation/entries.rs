//! Does with one entry point what its container does.

use deployment::{Action, Application, Call, Entry, OnFailure, Phase, Recipe};
use flow::{DoubtKind, Escape, Instance, Machine, Objects};
use loader::{ClassId, Exception, Failure, LoaderId, MethodId, Name, Vm};
use rustc_hash::{FxHashMap, FxHashSet};

use super::FULL_DETAIL_STEPS;
use super::added::{Added, Caller};
use super::recipes;
use super::severity::unknown_guard;

/// What is kept from one entry point of an application to the next.
pub(super) struct Context {
    /// By role and class; `None` if it could not be made.
    instances: FxHashMap<(String, Name), Option<Instance>>,
    /// The objects that frameworks manage, and the classes of those that files define.
    objects: Objects,
    defined_classes: FxHashSet<Name>,
    pub(super) added: Added,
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

impl Context {
    pub(super) fn new(steps: u64) -> Self {
        Self {
            instances: FxHashMap::default(),
            objects: Objects::default(),
            defined_classes: FxHashSet::default(),
            added: Added::default(),
            steps_left: steps,
            cut_short: false,
            unfinished: Vec::new(),
            happens_surely: false,
            has_failed: false,
            machine_at_failure: None,
        }
    }

    /// Runs the entry, which may continue a call, and gives the failures that escape from it.
    pub(super) fn run(&mut self, machine: &mut Machine, entry: &Entry, caller: Option<&Caller>) -> Vec<Escape> {
        // A parser's code registers again the beans that the files have shown in full.
        if caller.is_some() && matches!(entry.action, Action::Manage(_)) && self.defined_classes.contains(&entry.class)
        {
            return Vec::new();
        }
        let before = machine.steps();
        machine.allow_steps(FULL_DETAIL_STEPS, self.steps_left);
        machine.answer_for_entry(&entry.parameters);
        machine.set_phase(entry.phase);
        let is_likely = unknown_guard(entry).is_none() && caller.and_then(Caller::doubt) <= Some(DoubtKind::Callback);
        if is_likely && (self.happens_surely || entry.phase == Phase::Startup) {
            self.perform(machine, entry);
        } else {
            machine.perhaps(is_likely, |machine| self.perform(machine, entry));
        }
        self.cut_short |= machine.is_exhausted();
        if machine.is_exhausted() && could_hold_error(entry) {
            self.unfinished.push(entry.clone());
        }
        tracing::debug!(steps = machine.steps() - before, left = self.steps_left, "ran");
        self.steps_left = self.steps_left.saturating_sub(machine.steps() - before);
        let escapes = machine.take_escapes().into_iter();
        escapes
            .filter_map(|escape| if let Some(caller) = caller { caller.extend(escape) } else { Some(escape) })
            .collect()
    }

    fn manage(&mut self, machine: &mut Machine, entry: &Entry, recipe: &Recipe) -> Option<()> {
        let class = load(machine.vm_mut(), entry).map_err(|failure| machine.raise(failure)).ok()?;
        check_cast(machine, entry, class)?;
        let key = (entry.role.clone(), entry.class);
        let known = match recipe.object {
            Some(object) => self.objects.get(&object).copied(),
            None => self.instances.get(&key).copied().flatten(),
        };
        let made = recipes::follow(machine, entry, recipe, (class, known), &mut self.objects)?;
        for (loader, name) in &entry.bound_as {
            machine.bind(*loader, name, made.product?);
        }
        let instance = made.object?;
        if let Some(object) = recipe.object {
            self.objects.insert(object, instance);
            self.defined_classes.insert(entry.class);
        } else {
            self.instances.insert(key, Some(instance));
        }
        Some(())
    }

    fn perform(&mut self, machine: &mut Machine, entry: &Entry) -> Option<()> {
        if let Action::Manage(recipe) = &entry.action {
            return self.manage(machine, entry, recipe);
        }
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

    /// Queues the entries that the code of `adder` has just added.
    pub(super) fn register(
        &mut self,
        machine: &mut Machine,
        application: &Application,
        adder: &Entry,
        caller: Option<&Caller>,
    ) {
        for call in machine.take_watched_calls() {
            let registration = &application.registrations[call.watch];
            if self.added.add(&call, registration, adder, caller)
                && let Some((class, instance)) = call.class.zip(call.instance)
            {
                // A servlet that web.xml declares gets an instance of its own, even if code adds one of its class.
                let is_declared = |role| application.entries.iter().any(|it| it.class == class && it.role == role);
                for entry in registration.entries.iter().filter(|entry| !is_declared(entry.role.as_str())) {
                    self.instances.insert((entry.role.clone(), class), Some(instance));
                }
            }
        }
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
