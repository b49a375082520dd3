//! Constants that need resolving, and call sites (JVMS 5.4.3.5 and 5.4.3.6).

use classfile::MethodDescriptor;
use loader::{ClassId, Exception, Failure};

use super::lambdas;
use crate::Machine;
use crate::code::{ClassCode, Entry};
use crate::completion::{Abrupt, Completion, OrUndecodable};
use crate::models::bootstraps;
use crate::state::{Lambda, MayThrow, Value};

/// Dynamic constants may name each other in a circle.
const DEEPEST_CONSTANT: usize = 16;

/// `ldc`, and the static arguments of bootstrap methods.
pub(super) fn constant(machine: &mut Machine, from: ClassId, code: &ClassCode, index: u16, depth: usize) -> Completion {
    let resolved = match *code.entry(index) {
        Entry::Value(value) => Ok(value),
        Entry::Class(name) => machine.vm.resolve_class(from, name).map(Value::Class),
        Entry::MethodType(descriptor) => machine.vm.resolve_method_type(from, descriptor).map(|()| Value::SOMETHING),
        Entry::Handle(usage, reference) => {
            machine.vm.resolve_method_handle(from, usage, &reference, index).map(|()| Value::SOMETHING)
        }
        Entry::Dynamic { .. } if depth < DEEPEST_CONSTANT && machine.take_step() => {
            return resolve_bootstrap(machine, from, code, index, depth + 1).map(|_| Value::UNKNOWN);
        }
        _ => Ok(Value::UNKNOWN),
    };
    machine.or_throw(resolved)
}

/// Resolves the bootstrap method, the type, and then the static arguments, which it gives.
fn resolve_bootstrap(
    machine: &mut Machine,
    from: ClassId,
    code: &ClassCode,
    index: u16,
    depth: usize,
) -> Completion<Vec<Value>> {
    let Entry::Dynamic { bootstrap, descriptor, .. } = *code.entry(index) else { return Err(Abrupt::Undecodable) };
    let indices = code.bootstraps.get(usize::from(bootstrap)).or_undecodable()?;
    let (&handle, arguments) = indices.split_first().or_undecodable()?;
    let mark = machine.exceptions.mark();
    let resolved = (|| {
        constant(machine, from, code, handle, depth)?;
        let typed = machine.vm.resolve_method_type(from, descriptor);
        machine.or_throw(typed)?;
        arguments.iter().map(|&argument| constant(machine, from, code, argument, depth)).collect()
    })();
    // Java 8 wraps every failure to link a call site.
    if machine.vm.world().jdk().release() < 9
        && let Some(inner) = machine.exceptions.since(mark).first().and_then(|thrown| thrown.failure.clone())
    {
        machine.exceptions.discard_since(mark);
        let failure = Failure::new(Exception::BOOTSTRAP_METHOD, inner.to_string(), inner.cause.clone());
        return machine.fail_because(failure, inner);
    }
    resolved
}

/// `invokedynamic`.
pub(super) fn call_site(
    machine: &mut Machine,
    from: ClassId,
    code: &ClassCode,
    index: u16,
    arguments: Vec<Value>,
) -> Completion {
    let Entry::Dynamic { bootstrap, name, descriptor } = *code.entry(index) else { return Err(Abrupt::Undecodable) };
    let is_first_use = !machine.method_area.linked_sites.contains_key(&(from, index));
    let constants = match machine.method_area.linked_sites.get(&(from, index)) {
        Some(constants) => constants.clone(),
        None => {
            let constants = resolve_bootstrap(machine, from, code, index, 0)?.into();
            machine.method_area.linked_sites.entry((from, index)).or_insert(constants).clone()
        }
    };
    let indices = code.bootstraps.get(usize::from(bootstrap)).or_undecodable()?;
    let Entry::Handle(_, factory) = code.entry(indices[0]) else { return Err(Abrupt::Undecodable) };
    let descriptor = MethodDescriptor::parse(descriptor.as_str()).or_undecodable()?;
    match (factory.class.as_str(), indices.get(2).map(|&index| code.entry(index))) {
        ("java/lang/invoke/LambdaMetafactory", Some(&Entry::Handle(usage, target))) => {
            let target = machine.vm.resolve_method(from, usage, &target).or_undecodable()?;
            let interface =
                machine.vm.resolve_type(from, descriptor.result().or_undecodable()?.as_str()).or_undecodable()?;
            let lambda = Lambda { method: name, host: from, usage, target, captured: arguments };
            if is_first_use {
                let method_type = |position: usize| match indices.get(position).map(|&index| code.entry(index)) {
                    Some(&Entry::MethodType(descriptor)) => Ok(descriptor),
                    _ => Err(Abrupt::Undecodable),
                };
                if let Err(abrupt) = lambdas::spin_class(machine, interface, &lambda, method_type(1)?, method_type(3)?)
                {
                    // So that the next use fails in the same way.
                    machine.method_area.linked_sites.remove(&(from, index));
                    return Err(abrupt);
                }
            }
            Ok(lambdas::new_lambda(machine, interface, lambda))
        }
        ("java/lang/invoke/StringConcatFactory", _) => {
            bootstraps::concatenate(machine, &constants, descriptor, &arguments)
        }
        ("java/lang/runtime/ObjectMethods", _) => bootstraps::record_method(machine, from, &name, &arguments),
        ("java/lang/runtime/SwitchBootstraps", _) if &*factory.name == "typeSwitch" => {
            let [target, start, ..] = arguments[..] else { return Err(Abrupt::Undecodable) };
            Ok(bootstraps::type_switch(machine, &constants, target, start))
        }
        _ => {
            machine.heap.escape_all(arguments);
            machine.exceptions.note_may_throw(MayThrow::Ordinary);
            Ok(Value::UNKNOWN)
        }
    }
}
