//! Objects that hold one value: `Optional`, references, atomics and thread-local variables.

use super::{Call, jdk_object, opaque};
use crate::completion::{Completion, OrUndecodable, VOID};
use crate::state::{Hidden, Native, ObjectId, Value};
use crate::{DoubtKind, Machine};

pub(super) fn is_holder(class: &str) -> bool {
    matches!(
        class,
        "java/lang/ThreadLocal"
            | "java/lang/InheritableThreadLocal"
            | "java/lang/ref/Reference"
            | "java/lang/ref/SoftReference"
            | "java/lang/ref/WeakReference"
            | "java/util/concurrent/atomic/AtomicBoolean"
            | "java/util/concurrent/atomic/AtomicInteger"
            | "java/util/concurrent/atomic/AtomicReference"
    )
}

pub(super) fn new_optional(machine: &mut Machine, content: Value) -> Value {
    jdk_object(machine, "java/util/Optional", Native::Optional(content))
}

pub(super) fn static_method(machine: &mut Machine, call: &Call) -> Completion {
    Ok(match (call.name, call.argument(0)) {
        ("empty", _) => new_optional(machine, Value::Null),
        ("of", Value::Unknown { taint, .. }) => new_optional(machine, Value::Unknown { taint, non_null: true }),
        ("of" | "ofNullable", content) => new_optional(machine, content),
        ("withInitial", supplier) => {
            let variable = jdk_object(machine, "java/lang/ThreadLocal", Native::None);
            machine.heap.set_hidden(variable.object().or_undecodable()?, Hidden::Content, Value::Unset);
            machine.heap.set_hidden(variable.object().or_undecodable()?, Hidden::Task, supplier);
            variable
        }
        _ => return opaque::call(machine, call),
    })
}

pub(super) fn optional_method(machine: &mut Machine, call: &Call, content: Value) -> Completion {
    let Some(is_empty) = machine.heap.is_null(content) else {
        return match call.name {
            "get" | "orElseThrow" => Ok(content),
            "isPresent" | "isEmpty" => Ok(Value::tainted(content.taint())),
            "orElse" => Ok(machine.heap.join(content, call.argument(1), None)),
            _ if let Some(kind) = content.taint()
                && machine.strategy.uses_approximate_models =>
            {
                machine.with_doubt(kind, |machine| opaque::call(machine, call))
            }
            _ => opaque::call(machine, call),
        };
    };
    Ok(match (call.name, is_empty) {
        ("isPresent", _) => Value::boolean(!is_empty),
        ("isEmpty", _) => Value::boolean(is_empty),
        ("get" | "orElse" | "orElseGet" | "orElseThrow", false) => content,
        ("orElse", true) => call.argument(1),
        ("orElseGet" | "or", true) => opaque::apply(machine, call, 1, &[])?,
        ("map" | "flatMap" | "filter" | "ifPresent", true) | ("or", false) => call.argument(0),
        ("ifPresent" | "ifPresentOrElse" | "flatMap", false) => opaque::apply(machine, call, 1, &[content])?,
        ("ifPresentOrElse", true) => opaque::apply(machine, call, 2, &[])?,
        ("map", false) => {
            let mapped = opaque::apply(machine, call, 1, &[content])?;
            new_optional(machine, mapped)
        }
        _ => return opaque::call(machine, call),
    })
}

pub(super) fn method(machine: &mut Machine, call: &Call, id: ObjectId) -> Completion {
    let is_thread_local = call.owner.ends_with("ThreadLocal");
    let mut content = machine.heap.hidden(id, Hidden::Content);
    if machine.heap.object(id).escaped {
        content = machine.heap.join(content, Value::UNKNOWN, None);
    }
    let counts = call.owner.ends_with("Integer") || call.owner.ends_with("Boolean");
    let plus = |step: i32| content.int().map_or(Value::UNKNOWN, |count| Value::Int(count.wrapping_add(step)));
    let (stored, result) = match call.name {
        "<init>" if call.arguments.len() > 1 => (call.argument(1), Value::UNKNOWN),
        "<init>" if counts => (Value::Int(0), Value::UNKNOWN),
        "<init>" | "remove" if is_thread_local => (Value::Unset, Value::UNKNOWN),
        "<init>" | "clear" => (Value::Null, Value::UNKNOWN),
        "get" if is_thread_local => return thread_local_value(machine, id, content),
        "get" => return Ok(machine.heap.as_read(content)),
        "initialValue" => match machine.heap.hidden(id, Hidden::Task) {
            supplier @ Value::Object(_) => {
                return machine.call_virtual(
                    "java/util/function/Supplier",
                    "get",
                    "()Ljava/lang/Object;",
                    vec![supplier],
                );
            }
            _ => return Ok(machine.heap.as_read(Value::Null)),
        },
        "set" | "lazySet" | "getAndSet" => (call.argument(1), content),
        "incrementAndGet" => (plus(1), plus(1)),
        "decrementAndGet" => (plus(-1), plus(-1)),
        "getAndIncrement" => (plus(1), content),
        "compareAndSet" => match machine.heap.same(content, call.argument(1)) {
            Some(true) => (call.argument(2), Value::boolean(true)),
            Some(false) => return Ok(Value::boolean(false)),
            None => (machine.heap.join(content, call.argument(2), None), Value::UNKNOWN),
        },
        _ => return opaque::call(machine, call),
    };
    machine.heap.set_hidden(id, Hidden::Content, stored);
    if call.name == "<init>" { VOID } else { Ok(result) }
}

fn thread_local_value(machine: &mut Machine, id: ObjectId, content: Value) -> Completion {
    let initialise = |machine: &mut Machine| {
        let initial = machine.call_virtual(
            "java/lang/ThreadLocal",
            "initialValue",
            "()Ljava/lang/Object;",
            vec![Value::Object(id)],
        )?;
        machine.heap.set_hidden(id, Hidden::Content, initial);
        Ok(initial)
    };
    match content {
        Value::Unset => initialise(machine),
        _ if content.is_known() || !machine.strategy.forks => Ok(content),
        _ => {
            let initial = machine.with_doubt(DoubtKind::Branch, initialise);
            Ok(machine.heap.any_of(initial.into_iter().chain([content]), None))
        }
    }
}
