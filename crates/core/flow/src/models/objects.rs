//! `Object`, enums, wrappers, the JDK's constants, and small static helpers.

use classfile::{Element, FieldType};
use loader::{FieldId, name};

use super::DONE;
use crate::Machine;
use crate::engine::{Call, Completion, convert};
use crate::state::{Cell, Hidden, Native, ObjectId, Value};

impl Machine {
    pub(super) fn get_class(&mut self, value: Value) -> Value {
        match self.class_of(value) {
            Some((class, true)) => Value::Class(class),
            _ => Value::Unknown { taint: value.taint(), non_null: true },
        }
    }

    /// `Object.equals`, where that can be said without running code.
    pub(super) fn equal(&self, left: Value, right: Value) -> Option<bool> {
        let overrides_equals = |id: ObjectId| {
            let equals =
                self.vm.instance_method(self.heap.object(id).class, name!("equals"), name!("(Ljava/lang/Object;)Z"));
            let is_identity = equals
                .is_some_and(|id| matches!(&*self.vm.class(id.class).name(), "java/lang/Object" | "java/lang/Enum"));
            !is_identity || self.heap.object(id).approximate
        };
        match (left, right) {
            (Value::Text { text, .. }, Value::Text { text: other, .. }) => Some(text == other),
            (Value::Boxed(..), Value::Boxed(..)) => Some(left == right),
            (Value::Object(id), Value::Object(other)) if id != other && overrides_equals(id) => None,
            _ => self.same(left, right),
        }
    }

    pub(super) fn plain_object_method(&mut self, call: &Call, id: ObjectId) -> Completion {
        let (receiver, class) = (call.argument(0), self.heap.object(id).class);
        match (call.owner, call.name) {
            ("java/lang/Enum", "<init>") => {
                self.set_hidden(id, Hidden::Name, call.argument(1));
                self.set_hidden(id, Hidden::Ordinal, call.argument(2));
                DONE
            }
            (_, "<init>" | "notify" | "notifyAll") => DONE,
            ("java/lang/Enum", "name" | "toString") => Some(self.hidden(id, Hidden::Name)),
            ("java/lang/Enum", "ordinal") => Some(self.hidden(id, Hidden::Ordinal)),
            (_, "equals") if self.is_followed(class) => {
                Some(Value::perhaps(self.same(receiver, call.argument(1)), call.taint()))
            }
            ("java/lang/Object", "toString") if self.is_exact() && !self.heap.object(id).approximate => {
                let text = format!("{}@{:x}", self.vm.class(class).name().dotted(), id.identity_hash());
                Some(self.text(&text))
            }
            ("java/lang/Object", "clone") if self.is_followed(class) => {
                let cloneable = self.jdk_class("java/lang/Cloneable")?;
                if self.is_exact() && !self.vm.is_subtype(class, cloneable) {
                    let name = self.vm.class(class).name().dotted();
                    return self.throw_new("java/lang/CloneNotSupportedException", Some(&name));
                }
                self.heap.escape(receiver);
                Some(Value::Object(self.stand_in(class, Native::None)))
            }
            _ => self.opaque(call),
        }
    }

    /// `Enum.valueOf`.
    pub(super) fn enum_constant(&mut self, call: &Call) -> Completion {
        let (Some(class), Some(name)) = (call.argument(0).class(), call.argument(1).text()) else {
            return self.opaque(call);
        };
        self.initialise_class(class)?;
        let is_named = |&id: &FieldId| self.vm.field(id).access.is_enum() && &*self.vm.field(id).name == name;
        match self.vm.declared_fields(class).find(is_named) {
            Some(constant) => Some(self.get_static(constant)),
            None => {
                let message =
                    format!("No enum constant {}.{name}", self.vm.class(class).name().dotted().replace('$', "."));
                self.throw_new("java/lang/IllegalArgumentException", Some(&message))
            }
        }
    }

    /// A copy of an array, cut or padded with nulls to `length`.
    pub(super) fn copy_array(&mut self, id: ObjectId, length: Option<usize>) -> Value {
        let class = self.heap.object(id).class;
        let zero = Value::zero_of(&self.vm.class(class).name()[1..]);
        let cells = self.elements(Value::Object(id)).map(|mut elements| {
            elements.resize(length.unwrap_or(elements.len()), zero);
            elements.into_iter().map(Cell::new).collect()
        });
        self.allocate(class, Native::Array(cells))
    }

    /// A static field of a class that is not followed.
    pub(crate) fn jdk_static(&mut self, field: FieldId) -> Value {
        if let Some(&value) = self.jdk.constants.get(&field) {
            return value;
        }
        let (owner, member) = (self.vm.class(field.class).name().as_str(), self.vm.field(field));
        let value = match (owner, member.name.as_str()) {
            ("java/lang/System", "out" | "err") => {
                self.jdk_object("java/io/PrintStream", Native::Console(&*member.name == "err"))
            }
            ("java/lang/Boolean", "TRUE") => Value::Int(1).boxed(b'Z'),
            ("java/lang/Boolean", "FALSE") => Value::Int(0).boxed(b'Z'),
            ("java/lang/Void", "TYPE") => self.vm.primitive(b'V').map_or(Value::SOMETHING, Value::Class),
            (_, "TYPE") => Self::wrapped_letter(owner)
                .and_then(|letter| self.vm.primitive(letter))
                .map_or(Value::SOMETHING, Value::Class),
            _ => return Value::Unknown { taint: None, non_null: member.access.is_final() },
        };
        *self.jdk.constants.entry(field).or_insert(value)
    }

    pub(super) fn wrapper_method(&mut self, call: &Call, letter: u8) -> Completion {
        let (receiver, result) = (call.argument(0), call.descriptor.strip_prefix("()"));
        match call.name {
            "equals" => Some(Value::perhaps(self.equal(receiver, call.argument(1)), call.taint())),
            "compareTo" if let Some((left, right)) = receiver.unboxed().int().zip(call.argument(1).unboxed().int()) => {
                Some(Value::Int(left.cmp(&right) as i32))
            }
            "toString" => self.string_of(receiver.unboxed(), str::from_utf8(&[letter]).ok()?),
            name if name.ends_with("Value") => {
                let element =
                    result.and_then(|result| FieldType::parse(result).ok()).map_or(Element::Int, FieldType::element);
                Some(convert(receiver.unboxed(), element))
            }
            _ => self.opaque(call),
        }
    }

    pub(super) fn wrapper_static(&mut self, call: &Call, letter: u8) -> Completion {
        let first = call.argument(0);
        let takes_text = call.descriptor.starts_with("(Ljava/lang/String;)");
        let value = match (call.name, letter) {
            ("valueOf", _) if call.descriptor.as_bytes().get(1..3) == Some(&[letter, b')']) => first,
            ("toString", _) if call.arguments.len() == 1 => {
                return self.string_of(first, str::from_utf8(&[letter]).ok()?);
            }
            ("compare", b'I') if let Some((left, right)) = first.int().zip(call.argument(1).int()) => {
                Value::Int(left.cmp(&right) as i32)
            }
            ("getBoolean", b'Z') => is_true(self.property(first)),
            ("parseBoolean" | "valueOf", b'Z') if takes_text => is_true(first),
            ("parseInt" | "valueOf", b'I') if takes_text && first.is_known() => {
                match (first.text().filter(|text| text.is_ascii()).map(str::parse), first) {
                    (Some(Ok(number)), _) => Value::Int(number),
                    (Some(Err(_)), _) => {
                        let message = format!("For input string: \"{}\"", first.text()?);
                        return self.throw_new("java/lang/NumberFormatException", Some(&message));
                    }
                    (None, Value::Null) => return self.throw_unworded("java/lang/NumberFormatException"),
                    (None, _) => return self.opaque(call),
                }
            }
            _ => return self.opaque(call),
        };
        Some(if call.name == "valueOf" { value.boxed(letter) } else { value })
    }

    /// `Modifier.isAbstract` and its like.
    pub(super) fn modifier_test(&mut self, call: &Call) -> Completion {
        let flag = match call.name {
            "isPublic" => 0x1,
            "isPrivate" => 0x2,
            "isProtected" => 0x4,
            "isStatic" => 0x8,
            "isFinal" => 0x10,
            "isTransient" => 0x80,
            "isInterface" => 0x200,
            "isAbstract" => 0x400,
            _ => return self.opaque(call),
        };
        Some(Value::perhaps(call.argument(0).int().map(|modifiers| modifiers & flag != 0), call.taint()))
    }

    /// `Objects` and `Math`.
    pub(super) fn utility_static(&mut self, call: &Call) -> Completion {
        let (first, second) = (call.argument(0), call.argument(1));
        Some(match (call.name, first, second) {
            ("requireNonNull", Value::Unknown { taint, .. }, _) => Value::Unknown { taint, non_null: true },
            ("requireNonNull", ..) => self.dereference(first).map(|()| first)?,
            ("requireNonNullElse", ..) if first.is_known() => {
                if first.is_null() {
                    second
                } else {
                    first
                }
            }
            ("isNull" | "nonNull", ..) => Value::perhaps(
                self.heap.is_null(first).map(|is_null| is_null == (call.name == "isNull")),
                first.taint(),
            ),
            ("equals", ..) => match self.equal(first, second) {
                Some(equal) => Value::boolean(equal),
                None => return self.opaque(call),
            },
            ("toString", ..) if call.arguments.len() == 1 => return self.string_of(first, "Ljava/lang/Object;"),
            ("max", Value::Int(left), Value::Int(right)) => Value::Int(left.max(right)),
            ("min", Value::Int(left), Value::Int(right)) => Value::Int(left.min(right)),
            ("abs", Value::Int(number), _) => Value::Int(number.wrapping_abs()),
            _ => return self.opaque(call),
        })
    }
}

/// `Boolean.parseBoolean`.
fn is_true(text: Value) -> Value {
    let known = text.is_known().then(|| text.text().is_some_and(|text| text.eq_ignore_ascii_case("true")));
    Value::perhaps(known, text.taint())
}
