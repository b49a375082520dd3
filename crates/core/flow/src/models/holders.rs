//! Objects that hold one value: `Optional`, references, atomics and thread-local variables.

use super::DONE;
use crate::engine::{Call, Completion};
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

impl Machine {
    fn optional(&mut self, content: Value) -> Value {
        self.jdk_object("java/util/Optional", Native::Optional(content))
    }

    pub(super) fn optional_of(&mut self, content: Option<Value>) -> Value {
        self.optional(content.unwrap_or(Value::Null))
    }

    pub(super) fn holder_static(&mut self, call: &Call) -> Completion {
        Some(match (call.name, call.argument(0)) {
            ("empty", _) => self.optional(Value::Null),
            ("of", Value::Unknown { taint, .. }) => self.optional(Value::Unknown { taint, non_null: true }),
            ("of" | "ofNullable", content) => self.optional(content),
            ("withInitial", supplier) => {
                let variable = self.jdk_object("java/lang/ThreadLocal", Native::None);
                self.set_hidden(variable.object()?, Hidden::Content, Value::Unset);
                self.set_hidden(variable.object()?, Hidden::Task, supplier);
                variable
            }
            _ => return self.opaque(call),
        })
    }

    pub(super) fn optional_method(&mut self, call: &Call, content: Value) -> Completion {
        let Some(is_empty) = self.heap.is_null(content) else {
            return match call.name {
                "get" | "orElseThrow" => Some(content),
                "isPresent" | "isEmpty" => Some(Value::tainted(content.taint())),
                "orElse" => Some(self.heap.join(content, call.argument(1), None)),
                _ if content.taint().is_some() && !self.is_exact() => {
                    self.doubting(content.taint()?, |machine| machine.opaque(call))
                }
                _ => self.opaque(call),
            };
        };
        Some(match (call.name, is_empty) {
            ("isPresent", _) => Value::boolean(!is_empty),
            ("isEmpty", _) => Value::boolean(is_empty),
            ("get" | "orElse" | "orElseGet" | "orElseThrow", false) => content,
            ("orElse", true) => call.argument(1),
            ("orElseGet" | "or", true) => self.apply(call, 1, &[])?,
            ("map" | "flatMap" | "filter" | "ifPresent", true) | ("or", false) => call.argument(0),
            ("ifPresent" | "ifPresentOrElse" | "flatMap", false) => self.apply(call, 1, &[content])?,
            ("ifPresentOrElse", true) => self.apply(call, 2, &[])?,
            ("map", false) => {
                let mapped = self.apply(call, 1, &[content])?;
                self.optional(mapped)
            }
            _ => return self.opaque(call),
        })
    }

    pub(super) fn holder_method(&mut self, call: &Call, id: ObjectId) -> Completion {
        let is_thread_local = call.owner.ends_with("ThreadLocal");
        let mut content = self.hidden(id, Hidden::Content);
        if self.heap.object(id).escaped {
            content = self.heap.join(content, Value::UNKNOWN, None);
        }
        let counts = call.owner.ends_with("Integer") || call.owner.ends_with("Boolean");
        let plus = |step: i32| content.int().map_or(Value::UNKNOWN, |count| Value::Int(count.wrapping_add(step)));
        let (stored, result) = match call.name {
            "<init>" if call.arguments.len() > 1 => (call.argument(1), Value::UNKNOWN),
            "<init>" if counts => (Value::Int(0), Value::UNKNOWN),
            "<init>" | "remove" if is_thread_local => (Value::Unset, Value::UNKNOWN),
            "<init>" | "clear" => (Value::Null, Value::UNKNOWN),
            "get" if is_thread_local => return self.thread_local_value(id, content),
            "get" => return Some(self.as_read(content)),
            "initialValue" => match self.hidden(id, Hidden::Task) {
                supplier @ Value::Object(_) => {
                    return self.call_virtual(
                        "java/util/function/Supplier",
                        "get",
                        "()Ljava/lang/Object;",
                        vec![supplier],
                    );
                }
                _ => return Some(self.as_read(Value::Null)),
            },
            "set" | "lazySet" | "getAndSet" => (call.argument(1), content),
            "incrementAndGet" => (plus(1), plus(1)),
            "decrementAndGet" => (plus(-1), plus(-1)),
            "getAndIncrement" => (plus(1), content),
            "compareAndSet" => match self.same(content, call.argument(1)) {
                Some(true) => (call.argument(2), Value::boolean(true)),
                Some(false) => return Some(Value::boolean(false)),
                None => (self.heap.join(content, call.argument(2), None), Value::UNKNOWN),
            },
            _ => return self.opaque(call),
        };
        self.set_hidden(id, Hidden::Content, stored);
        if call.name == "<init>" { DONE } else { Some(result) }
    }

    fn thread_local_value(&mut self, id: ObjectId, content: Value) -> Completion {
        let initialise = |machine: &mut Self| {
            let initial = machine.call_virtual(
                "java/lang/ThreadLocal",
                "initialValue",
                "()Ljava/lang/Object;",
                vec![Value::Object(id)],
            )?;
            machine.set_hidden(id, Hidden::Content, initial);
            Some(initial)
        };
        match content {
            Value::Unset => initialise(self),
            _ if content.is_known() || self.is_exact() => Some(content),
            _ => {
                let initial = self.doubting(DoubtKind::Branch, initialise);
                Some(self.any_of(initial.into_iter().chain([content]), None))
            }
        }
    }
}
