//! `Throwable`: its message and its cause.

use classfile::MethodDescriptor;

use super::DONE;
use crate::Machine;
use crate::engine::{Call, Completion};
use crate::state::{Hidden, ObjectId, Value};

/// These take a cause without making its text their message.
const SILENT_WRAPPERS: [&str; 4] = [
    "java/lang/ExceptionInInitializerError",
    "java/lang/reflect/InvocationTargetException",
    "java/lang/reflect/UndeclaredThrowableException",
    "java/security/PrivilegedActionException",
];

impl Machine {
    pub(super) fn throwable_method(&mut self, call: &Call, id: ObjectId) -> Completion {
        let this = call.argument(0);
        Some(match call.name {
            "<init>" => return self.new_throwable_object(call, id),
            "getMessage" => self.hidden(id, Hidden::Message),
            "getLocalizedMessage" => {
                self.call_virtual("java/lang/Throwable", "getMessage", "()Ljava/lang/String;", vec![this])?
            }
            "getCause" | "getException" | "getTargetException" | "getUndeclaredThrowable" => {
                self.hidden(id, Hidden::Cause)
            }
            "initCause" => {
                self.set_hidden(id, Hidden::Cause, call.argument(1));
                this
            }
            "toString" => {
                let class = self.vm.class(self.heap.object(id).class).name().dotted();
                match self.call_virtual(
                    "java/lang/Throwable",
                    "getLocalizedMessage",
                    "()Ljava/lang/String;",
                    vec![this],
                )? {
                    Value::Text { text, .. } => self.text(&format!("{class}: {text}")),
                    message if message.is_null() => self.text(&class),
                    _ => Value::SOMETHING,
                }
            }
            "fillInStackTrace" | "addSuppressed" => this,
            "printStackTrace" if call.arguments.len() == 1 => this,
            _ => return self.opaque(call),
        })
    }

    fn new_throwable_object(&mut self, call: &Call, id: ObjectId) -> Completion {
        let parameters = MethodDescriptor::parse(call.descriptor).ok()?.parameters().map(|one| one.as_str());
        let given: Vec<_> = parameters.zip(call.arguments.iter().skip(1).copied()).collect();
        let of_type = |wanted: &[&str]| given.iter().find(|one| wanted.contains(&one.0)).map(|one| one.1);
        let cause =
            of_type(&["Ljava/lang/Throwable;", "Ljava/lang/Exception;", "Ljava/io/IOException;", "Ljava/lang/Object;"]);
        let message = match (of_type(&["Ljava/lang/String;"]), cause) {
            (Some(message), _) => message,
            (None, Some(cause)) if !cause.is_null() && !SILENT_WRAPPERS.contains(&call.owner) => {
                self.string_of(cause, "")?
            }
            (None, None) if !given.is_empty() => Value::UNKNOWN,
            _ => Value::Null,
        };
        self.set_hidden(id, Hidden::Message, message);
        self.set_hidden(id, Hidden::Cause, cause.unwrap_or(Value::Null));
        DONE
    }
}
