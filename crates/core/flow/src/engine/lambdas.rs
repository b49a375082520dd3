//! Lambdas and method references, whose classes `LambdaMetafactory` makes.

use std::rc::Rc;

use classfile::{FieldType, Kind, MethodDescriptor};
use loader::{Cause, ClassId, Exception, Failure, MemberUse, Name};

use super::{calls, unknown_receivers};
use crate::Machine;
use crate::completion::{Completion, OrUndecodable};
use crate::state::{Lambda, Native, Value};

/// Checks and links the class for a lambda. `erased` is the type of the interface's method, and `precise` the type
/// with which the lambda implements it.
pub(super) fn spin_class(
    machine: &mut Machine,
    interface: ClassId,
    lambda: &Lambda,
    erased: Name,
    precise: Name,
) -> Completion<()> {
    let user = Some(machine.vm.origin(lambda.host));
    let misfit = if machine.vm.class(interface).is_interface() {
        misfit_parameter(machine, lambda, precise)
    } else {
        Some(interface)
    };
    if let Some(misfit) = misfit {
        let what = if machine.vm.world().jdk().release() <= 8 { "call site" } else { "bootstrap method" };
        let cause = Cause::Incompatible { target: machine.vm.origin(misfit), user };
        return machine.fail(Failure::new(
            Exception::BOOTSTRAP_METHOD,
            format!("{what} initialization exception"),
            cause,
        ));
    }
    if !machine.is_followed(interface) {
        return Ok(());
    }
    let linked =
        machine.vm.link_lambda(machine.stack.site().or_undecodable()?.method, interface, lambda.method, erased);
    // The metafactory takes a class that it cannot define for a fault of its own.
    let Err(inner) = linked else { return Ok(()) };
    let failure = Failure::new(Exception::named("java.lang.InternalError"), inner.to_string(), inner.cause.clone());
    machine.fail_because(failure, inner)
}

/// A class that the lambda is given, and that its target does not take.
fn misfit_parameter(machine: &mut Machine, lambda: &Lambda, precise: Name) -> Option<ClassId> {
    let target = machine.vm.method(lambda.target.method);
    let given: Vec<_> = MethodDescriptor::parse(precise.as_str()).ok()?.parameters().collect();
    let taken: Vec<_> = MethodDescriptor::parse(target.descriptor.as_str()).ok()?.parameters().collect();
    let mut pairs = given.iter().rev().zip(taken.iter().rev());
    pairs.find_map(|(given, taken)| {
        let mut load = |one: &FieldType<'_>| machine.vm.load_for(lambda.host, Name::new(one.class_name()?)).ok();
        let given = load(given)?;
        let taken = load(taken)?;
        if machine.vm.is_subtype(given, taken) { None } else { Some(given) }
    })
}

pub(super) fn new_lambda(machine: &mut Machine, interface: ClassId, lambda: Lambda) -> Value {
    unknown_receivers::note_lambda(machine, interface, &lambda);
    machine.heap.new_object_below(interface, Native::Lambda(Rc::new(lambda)))
}

/// Runs a lambda that was called through an interface method with this descriptor.
pub(super) fn call(machine: &mut Machine, lambda: &Lambda, called_as: Name, given: &[Value]) -> Completion {
    let target = machine.vm.method(lambda.target.method);
    let called_as = MethodDescriptor::parse(called_as.as_str()).or_undecodable()?;
    let declared = MethodDescriptor::parse(target.descriptor.as_str()).or_undecodable()?;
    let constructs = &*target.name == "<init>";
    let created = if constructs { Some(Value::Object(machine.new_instance(lambda.target.named)?)) } else { None };

    let mut arguments: Vec<_> = created.into_iter().chain(lambda.captured.iter().copied()).collect();
    let receivers = usize::from(lambda.usage != MemberUse::InvokeStatic);
    for (&value, from) in given.iter().zip(called_as.parameters()) {
        let to = arguments.len().checked_sub(receivers).and_then(|index| declared.parameters().nth(index));
        arguments.push(to.map_or(value, |to| adapt(value, from, to)));
    }
    if arguments.len() != receivers + declared.parameters().count() {
        return Ok(calls::skip(machine, lambda.target.method, &arguments));
    }
    let result = machine.invoke(lambda.usage, lambda.target, arguments)?;
    Ok(created.unwrap_or_else(|| {
        declared.result().zip(called_as.result()).map_or(result, |(from, to)| adapt(result, from, to))
    }))
}

/// Boxes, unboxes or widens a value as a lambda's generated class does.
pub(crate) fn adapt(value: Value, from: FieldType<'_>, to: FieldType<'_>) -> Value {
    match (from.kind() == Kind::Reference, to.kind() == Kind::Reference) {
        (true, true) => value,
        (false, true) => value.boxed(from.as_str().as_bytes()[0]),
        (true, false) => super::arithmetic::convert(value.unboxed(), to.element()),
        (false, false) => super::arithmetic::convert(value, to.element()),
    }
}
