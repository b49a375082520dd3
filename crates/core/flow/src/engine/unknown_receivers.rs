//! Calls on a receiver that is not known, which may be any instance that the program has made.

use std::rc::Rc;

use loader::{ClassId, ResolvedMethod};

use super::{calls, dispatch, handlers, watched_calls};
use crate::completion::Completion;
use crate::models::opaque::reads_setting;
use crate::state::{Doubted, Lambda, Native, ObjectId, RegionId, Value, setting_if};
use crate::{DoubtKind, Machine};

pub(super) fn note_instance(machine: &mut Machine, class: ClassId) {
    if !machine.strategy.forks || !machine.is_followed(class) {
        return;
    }
    let is_behind_test = || machine.heap.doubts_since(RegionId::ROOT).any(|doubt| doubt.kind == DoubtKind::Probe);
    if machine.receivers.note_instance(class, machine.application, is_behind_test) {
        add_candidate(machine, class, Native::None);
    }
}

pub(super) fn note_lambda(machine: &mut Machine, interface: ClassId, lambda: &Lambda) {
    if machine.strategy.forks
        && machine.is_followed(interface)
        && machine.receivers.note_lambda(interface, machine.stack.site(), machine.application)
    {
        let captured = vec![Value::UNKNOWN; lambda.captured.len()];
        add_candidate(machine, interface, Native::Lambda(Rc::new(Lambda { captured, ..*lambda })));
    }
}

fn add_candidate(machine: &mut Machine, class: ClassId, native: Native) {
    let stand_in = machine.heap.stand_in(class, native);
    for supertype in machine.vm.supertypes(class) {
        if machine.is_followed(supertype) {
            machine.receivers.add_candidate(supertype, machine.application, stand_in);
        }
    }
}

pub(super) fn call(machine: &mut Machine, resolved: ResolvedMethod, mut arguments: Vec<Value>) -> Completion {
    if !machine.is_followed(resolved.named) {
        return machine.call_method(resolved.method, arguments);
    }
    machine.require_forking("a method is called on an object that is not known")?;
    watched_calls::note(machine, resolved.method, &arguments);
    let method = machine.vm.method(resolved.method);
    let named = machine.vm.class(resolved.named);
    if method.access.is_final() || method.access.is_private() || named.summary.access.is_final() {
        return machine.call_method(resolved.method, arguments);
    }
    let candidates = machine.receivers.candidates(resolved.named, machine.application);
    let selects_it =
        |&id: &ObjectId| machine.vm.select_method(machine.heap.object(id).class, resolved) == Ok(resolved.method);
    // On a sure path the object exists, even if no instance of its class was seen to be made.
    let exists = !candidates.is_empty() || !machine.in_doubt();
    if !named.is_interface() && !method.access.is_abstract() && exists && candidates.iter().all(selects_it) {
        // Nothing overrides it so far, but a class that is instantiated later may.
        remember_call(machine, resolved);
        return machine.call_method(resolved.method, arguments);
    }
    match *candidates {
        [] if !method.access.is_abstract() => {
            try_call(machine, DoubtKind::Receiver, |machine| machine.call_method(resolved.method, arguments.clone()));
        }
        // With one implementation, the call is as likely as any branch.
        [only] => {
            let kind = arguments[0].taint().unwrap_or(DoubtKind::Branch);
            arguments[0] = Value::Object(only);
            try_call(machine, kind, |machine| dispatch::call_on_one(machine, resolved, arguments.clone()));
        }
        _ => {}
    }
    let index = remember_call(machine, resolved);
    try_new_candidates(machine, index, &arguments);
    let taint = calls::skip(machine, resolved.method, &arguments).taint();
    Ok(Value::tainted(taint.max(setting_if(reads_setting(&method.name)))))
}

/// Follows a call for what it may throw. Its result is not used, so it is no longer tracked.
fn try_call(machine: &mut Machine, kind: DoubtKind, call: impl FnOnce(&mut Machine) -> Completion) {
    if let Ok(result) = machine.with_doubt(kind, call) {
        machine.heap.escape(result);
    }
}

fn remember_call(machine: &mut Machine, resolved: ResolvedMethod) -> usize {
    if let Some(index) = machine.receivers.find_call(resolved, machine.application) {
        return index;
    }
    let is_recovered = handlers::is_recovered(machine, "java/lang/NoClassDefFoundError");
    let route = if is_recovered { None } else { Some(machine.stack.route()) };
    machine.receivers.add_call(resolved, machine.application, route)
}

fn try_new_candidates(machine: &mut Machine, index: usize, arguments: &[Value]) {
    let resolved = machine.receivers.calls()[index].resolved;
    while let Some(receiver) = machine.receivers.take_untried(index) {
        let arguments = dispatch::with_receiver(arguments, Value::Object(receiver));
        let mark = machine.exceptions.mark();
        try_call(machine, DoubtKind::Receiver, |machine| dispatch::call_on_one(machine, resolved, arguments));
        // The test that guards the making of an object guards its methods too.
        if machine.receivers.is_optional(machine.heap.object(receiver).class, machine.application) {
            for thrown in machine.exceptions.since_mut(mark).iter_mut().filter(|thrown| thrown.failure.is_some()) {
                thrown.doubts.push(Doubted { kind: DoubtKind::Probe, site: thrown.route.last().copied() });
            }
        }
    }
}

/// Tries each call on the instances that were made after it, until there are no new ones.
pub(crate) fn revisit(machine: &mut Machine) {
    let mut is_settled = false;
    while !is_settled && !machine.budget.is_exhausted() {
        is_settled = true;
        for index in 0..machine.receivers.calls().len() {
            let is_own = machine.receivers.calls()[index].application == machine.application;
            if is_own && machine.receivers.untried(index).is_some() {
                is_settled = false;
                revisit_call(machine, index);
            }
        }
    }
}

fn revisit_call(machine: &mut Machine, index: usize) {
    let call = machine.receivers.calls()[index].clone();
    let count = 1 + machine.unknown_arguments(None, call.resolved.method).len();
    let mark = machine.exceptions.mark();
    try_new_candidates(machine, index, &vec![Value::UNKNOWN; count]);
    // The methods that made the call have long returned, so their handlers and frames are made up for here.
    let Some(route) = call.route else { return machine.exceptions.discard_since(mark) };
    for thrown in machine.exceptions.since_mut(mark) {
        thrown.route.extend(route.iter().rev());
        thrown.doubts.push(Doubted { kind: DoubtKind::Receiver, site: route.last().copied() });
    }
}
