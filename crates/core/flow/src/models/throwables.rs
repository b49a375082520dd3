//! `Throwable`: its message and its cause.

use classfile::MethodDescriptor;

use super::{Call, opaque, text_output};
use crate::Machine;
use crate::completion::{Completion, OrUndecodable, VOID};
use crate::state::{Hidden, ObjectId, Value};

/// These take a cause without making its text their message.
const SILENT_WRAPPERS: [&str; 4] = [
    "java/lang/ExceptionInInitializerError",
    "java/lang/reflect/InvocationTargetException",
    "java/lang/reflect/UndeclaredThrowableException",
    "java/security/PrivilegedActionException",
];

pub(super) fn method(machine: &mut Machine, call: &Call, id: ObjectId) -> Completion {
    let this = call.argument(0);
    Ok(match call.name {
        "<init>" => return constructor(machine, call, id),
        "getMessage" => machine.heap.hidden(id, Hidden::Message),
        "getLocalizedMessage" => {
            machine.call_virtual("java/lang/Throwable", "getMessage", "()Ljava/lang/String;", vec![this])?
        }
        "getCause" | "getException" | "getTargetException" | "getUndeclaredThrowable" => {
            machine.heap.hidden(id, Hidden::Cause)
        }
        "initCause" => {
            machine.heap.set_hidden(id, Hidden::Cause, call.argument(1));
            this
        }
        "toString" => {
            let class = machine.vm.class(machine.heap.object(id).class).name().dotted();
            match machine.call_virtual(
                "java/lang/Throwable",
                "getLocalizedMessage",
                "()Ljava/lang/String;",
                vec![this],
            )? {
                Value::Text { text, .. } => machine.heap.text(&format!("{class}: {text}")),
                message if message.is_null() => machine.heap.text(&class),
                _ => Value::SOMETHING,
            }
        }
        "fillInStackTrace" | "addSuppressed" => this,
        "printStackTrace" if call.arguments.len() == 1 => this,
        _ => return opaque::call(machine, call),
    })
}

fn constructor(machine: &mut Machine, call: &Call, id: ObjectId) -> Completion {
    let parameters = MethodDescriptor::parse(call.descriptor).or_undecodable()?.parameters().map(|one| one.as_str());
    let given: Vec<_> = parameters.zip(call.arguments.iter().skip(1).copied()).collect();
    let of_type = |wanted: &[&str]| given.iter().find(|one| wanted.contains(&one.0)).map(|one| one.1);
    let cause =
        of_type(&["Ljava/lang/Throwable;", "Ljava/lang/Exception;", "Ljava/io/IOException;", "Ljava/lang/Object;"]);
    let message = match (of_type(&["Ljava/lang/String;"]), cause) {
        (Some(message), _) => message,
        (None, Some(cause)) if !cause.is_null() && !SILENT_WRAPPERS.contains(&call.owner) => {
            text_output::string_of(machine, cause, "")?
        }
        (None, None) if !given.is_empty() => Value::UNKNOWN,
        _ => Value::Null,
    };
    machine.heap.set_hidden(id, Hidden::Message, message);
    machine.heap.set_hidden(id, Hidden::Cause, cause.unwrap_or(Value::Null));
    VOID
}
