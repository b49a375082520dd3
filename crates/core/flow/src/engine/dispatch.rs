//! `invokevirtual` and `invokeinterface`: selecting the method (JVMS 5.4.6) for each object that the receiver may be.

use loader::ResolvedMethod;

use super::{calls, lambdas, unknown_receivers};
use crate::completion::{Abrupt, Completion, OrUndecodable};
use crate::models::proxies;
use crate::state::{Native, Value};
use crate::{DoubtKind, Machine};

pub(super) fn call(machine: &mut Machine, resolved: ResolvedMethod, arguments: Vec<Value>) -> Completion {
    let receiver = *arguments.first().or_undecodable()?;
    machine.dereference(receiver)?;
    let alternatives = machine.heap.non_null_alternatives(receiver);
    let on = |machine: &mut Machine, one: Value| call_on_one(machine, resolved, with_receiver(&arguments, one));
    match alternatives[..] {
        [] => on(machine, Value::UNKNOWN),
        [only] if only == receiver => call_on_one(machine, resolved, arguments),
        [only] => match machine.heap.doubt_of_existence(only) {
            // Where the object is not made, the path that is still open does not get here.
            Some(kind) => machine.with_doubt(kind, |machine| on(machine, only)),
            None => on(machine, only),
        },
        _ => {
            let kind = receiver.taint().unwrap_or(DoubtKind::Branch);
            let mut results = Vec::new();
            let mut abrupt = Abrupt::NeverReturns;
            for &one in &alternatives {
                match machine.with_doubt(kind, |machine| on(machine, one)) {
                    Ok(result) => results.push(result),
                    Err(reason) => abrupt = reason,
                }
            }
            if results.is_empty() { Err(abrupt) } else { Ok(machine.heap.any_of(results, receiver.taint())) }
        }
    }
}

pub(super) fn with_receiver(arguments: &[Value], receiver: Value) -> Vec<Value> {
    let mut arguments = arguments.to_vec();
    arguments[0] = receiver;
    arguments
}

/// The receiver is not null, and has no alternatives.
pub(super) fn call_on_one(machine: &mut Machine, resolved: ResolvedMethod, arguments: Vec<Value>) -> Completion {
    debug_assert!(!matches!(arguments[0], Value::Null | Value::Unset | Value::OneOf(..)));
    let object = match arguments[0] {
        Value::Object(id) => machine.heap.object(id),
        Value::Unknown { .. } => return unknown_receivers::call(machine, resolved, arguments),
        // A string, class, loader or wrapper, whose model looks at the value itself.
        _ => return machine.call_method(resolved.method, arguments),
    };
    let class = object.class;
    let declared = machine.vm.method(resolved.method);
    if declared.access.is_private() && object.approximate {
        return machine.call_method(resolved.method, arguments);
    }
    match &object.native {
        &Native::Proxy(handler) => return proxies::invoke(machine, handler, resolved.method, &arguments),
        Native::Stub(results) => {
            let known = results.iter().find(|result| result.0 == declared.name && arguments.len() == 1);
            let default = machine.vm.instance_method(class, declared.name, declared.descriptor);
            return match known {
                Some(&(_, result)) => Ok(result),
                None => machine.call_method(default.unwrap_or(resolved.method), arguments),
            };
        }
        Native::Lambda(lambda) => {
            let lambda = lambda.clone();
            let default = machine.vm.instance_method(class, declared.name, declared.descriptor);
            return match default.filter(|&default| !machine.vm.method(default).access.is_abstract()) {
                Some(default) => machine.call_method(default, arguments),
                None if lambda.method == declared.name => {
                    lambdas::call(machine, &lambda, declared.descriptor, &arguments[1..])
                }
                None if machine.in_doubt() => Ok(calls::skip(machine, resolved.method, &arguments)),
                // The interface has an abstract method that the lambda was not compiled for.
                None => machine.fail(machine.vm.unimplemented_by_lambda(lambda.host, resolved.method)),
            };
        }
        _ => {}
    }
    let is_checked_array = machine.strategy.checks_object_methods && machine.vm.class(class).component.is_some();
    if !machine.is_followed(class) && !is_checked_array {
        // The class may be only a supertype of the real one, so a failure to select means nothing.
        return machine.call_method(machine.vm.select_method(class, resolved).unwrap_or(resolved.method), arguments);
    }
    if machine.in_doubt()
        && !machine.vm.is_subtype(class, resolved.named)
        && !machine.has_namesake(class, resolved.named)
    {
        // Merging has brought an object to a call that it never reaches.
        return Ok(calls::skip(machine, resolved.method, &arguments));
    }
    let selected = machine.vm.select_method(class, resolved);
    let selected = machine.or_throw(selected)?;
    machine.call_method(selected, arguments)
}
