//! `Object`, enums, wrappers, the JDK's constants, and small static helpers.

use classfile::{Element, FieldType};
use loader::{FieldId, name};

use super::{Call, jdk_object, opaque, system, text_output};
use crate::Machine;
use crate::completion::{Completion, OrUndecodable, VOID};
use crate::engine::{convert, wrapped_letter};
use crate::state::{Cell, Hidden, Native, ObjectId, Value};

pub(super) fn get_class(machine: &mut Machine, value: Value) -> Value {
    match machine.class_of(value) {
        Some((class, true)) => Value::Class(class),
        _ => Value::Unknown { taint: value.taint(), non_null: true },
    }
}

/// `Object.equals`, where that can be said without running code.
pub(super) fn equal(machine: &Machine, left: Value, right: Value) -> Option<bool> {
    let overrides_equals = |id: ObjectId| {
        let equals =
            machine.vm.instance_method(machine.heap.object(id).class, name!("equals"), name!("(Ljava/lang/Object;)Z"));
        let is_identity = equals
            .is_some_and(|id| matches!(&*machine.vm.class(id.class).name(), "java/lang/Object" | "java/lang/Enum"));
        !is_identity || machine.heap.object(id).approximate
    };
    match (left, right) {
        (Value::Text { text, .. }, Value::Text { text: other, .. }) => Some(text == other),
        (Value::Boxed(..), Value::Boxed(..)) => Some(left == right),
        (Value::Object(id), Value::Object(other)) if id != other && overrides_equals(id) => None,
        _ => machine.heap.same(left, right),
    }
}

pub(super) fn method(machine: &mut Machine, call: &Call, id: ObjectId) -> Completion {
    let receiver = call.argument(0);
    let class = machine.heap.object(id).class;
    match (call.owner, call.name) {
        ("java/lang/Enum", "<init>") => {
            machine.heap.set_hidden(id, Hidden::Name, call.argument(1));
            machine.heap.set_hidden(id, Hidden::Ordinal, call.argument(2));
            VOID
        }
        (_, "<init>" | "notify" | "notifyAll") => VOID,
        ("java/lang/Enum", "name" | "toString") => Ok(machine.heap.hidden(id, Hidden::Name)),
        ("java/lang/Enum", "ordinal") => Ok(machine.heap.hidden(id, Hidden::Ordinal)),
        (_, "equals") if machine.is_followed(class) => {
            Ok(Value::perhaps(machine.heap.same(receiver, call.argument(1)), call.taint()))
        }
        ("java/lang/Object", "toString")
            if machine.strategy.computes_output && !machine.heap.object(id).approximate =>
        {
            let text = format!("{}@{:x}", machine.vm.class(class).name().dotted(), id.identity_hash());
            Ok(machine.heap.text(&text))
        }
        ("java/lang/Object", "clone") if machine.is_followed(class) => {
            let cloneable = machine.jdk_class("java/lang/Cloneable").or_undecodable()?;
            if machine.strategy.checks_object_methods && !machine.vm.is_subtype(class, cloneable) {
                let name = machine.vm.class(class).name().dotted();
                return machine.throw_new("java/lang/CloneNotSupportedException", Some(&name));
            }
            machine.heap.escape(receiver);
            Ok(Value::Object(machine.heap.stand_in(class, Native::None)))
        }
        _ => opaque::call(machine, call),
    }
}

/// `Enum.valueOf`.
pub(super) fn enum_constant(machine: &mut Machine, call: &Call) -> Completion {
    let (Some(class), Some(name)) = (call.argument(0).class(), call.argument(1).text()) else {
        return opaque::call(machine, call);
    };
    machine.initialise_class(class)?;
    let is_named = |&id: &FieldId| machine.vm.field(id).access.is_enum() && &*machine.vm.field(id).name == name;
    match machine.vm.declared_fields(class).find(is_named) {
        Some(constant) => Ok(machine.get_static(constant)),
        None => {
            let message =
                format!("No enum constant {}.{name}", machine.vm.class(class).name().dotted().replace('$', "."));
            machine.throw_new("java/lang/IllegalArgumentException", Some(&message))
        }
    }
}

/// A copy of an array, cut or padded with nulls to `length`.
pub(super) fn copy_array(machine: &mut Machine, id: ObjectId, length: Option<usize>) -> Value {
    let class = machine.heap.object(id).class;
    let zero = Value::zero_of(&machine.vm.class(class).name()[1..]);
    let cells = machine.heap.elements(Value::Object(id)).map(|mut elements| {
        elements.resize(length.unwrap_or(elements.len()), zero);
        elements.into_iter().map(Cell::new).collect()
    });
    machine.heap.new_object(class, Native::Array(cells))
}

/// A static field of a class that is not followed.
pub(crate) fn static_field(machine: &mut Machine, field: FieldId) -> Value {
    if let Some(&value) = machine.jdk.caches.constants.get(&field) {
        return value;
    }
    let owner = machine.vm.class(field.class).name().as_str();
    let member = machine.vm.field(field);
    let value = match (owner, member.name.as_str()) {
        ("java/lang/System", "out" | "err") => {
            jdk_object(machine, "java/io/PrintStream", Native::Console(&*member.name == "err"))
        }
        ("java/lang/Boolean", "TRUE") => Value::Int(1).boxed(b'Z'),
        ("java/lang/Boolean", "FALSE") => Value::Int(0).boxed(b'Z'),
        ("java/lang/Void", "TYPE") => machine.vm.primitive(b'V').map_or(Value::SOMETHING, Value::Class),
        (_, "TYPE") => {
            wrapped_letter(owner).and_then(|letter| machine.vm.primitive(letter)).map_or(Value::SOMETHING, Value::Class)
        }
        _ => return Value::Unknown { taint: None, non_null: member.access.is_final() },
    };
    *machine.jdk.caches.constants.entry(field).or_insert(value)
}

pub(super) fn wrapper_method(machine: &mut Machine, call: &Call, letter: u8) -> Completion {
    let receiver = call.argument(0);
    let result = call.descriptor.strip_prefix("()");
    match call.name {
        "equals" => Ok(Value::perhaps(equal(machine, receiver, call.argument(1)), call.taint())),
        "compareTo" if let Some((left, right)) = receiver.unboxed().int().zip(call.argument(1).unboxed().int()) => {
            Ok(Value::Int(left.cmp(&right) as i32))
        }
        "toString" => text_output::string_of(machine, receiver.unboxed(), str::from_utf8(&[letter]).or_undecodable()?),
        name if name.ends_with("Value") => {
            let element =
                result.and_then(|result| FieldType::parse(result).ok()).map_or(Element::Int, FieldType::element);
            Ok(convert(receiver.unboxed(), element))
        }
        _ => opaque::call(machine, call),
    }
}

pub(super) fn wrapper_static(machine: &mut Machine, call: &Call, letter: u8) -> Completion {
    let first = call.argument(0);
    let takes_text = call.descriptor.starts_with("(Ljava/lang/String;)");
    let value = match (call.name, letter) {
        ("valueOf", _) if call.descriptor.as_bytes().get(1..3) == Some(&[letter, b')']) => first,
        ("toString", _) if call.arguments.len() == 1 => {
            return text_output::string_of(machine, first, str::from_utf8(&[letter]).or_undecodable()?);
        }
        ("compare", b'I') if let Some((left, right)) = first.int().zip(call.argument(1).int()) => {
            Value::Int(left.cmp(&right) as i32)
        }
        ("getBoolean", b'Z') => is_true(system::property(machine, first)),
        ("parseBoolean" | "valueOf", b'Z') if takes_text => is_true(first),
        ("parseInt" | "valueOf", b'I') if takes_text && first.is_known() => {
            match (first.text().filter(|text| text.is_ascii()).map(str::parse), first) {
                (Some(Ok(number)), _) => Value::Int(number),
                (Some(Err(_)), _) => {
                    let message = format!("For input string: \"{}\"", first.text().or_undecodable()?);
                    return machine.throw_new("java/lang/NumberFormatException", Some(&message));
                }
                (None, Value::Null) => return machine.throw_unworded("java/lang/NumberFormatException"),
                (None, _) => return opaque::call(machine, call),
            }
        }
        _ => return opaque::call(machine, call),
    };
    Ok(if call.name == "valueOf" { value.boxed(letter) } else { value })
}

/// `Modifier.isAbstract` and its like.
pub(super) fn modifier_test(machine: &mut Machine, call: &Call) -> Completion {
    let flag = match call.name {
        "isPublic" => 0x1,
        "isPrivate" => 0x2,
        "isProtected" => 0x4,
        "isStatic" => 0x8,
        "isFinal" => 0x10,
        "isTransient" => 0x80,
        "isInterface" => 0x200,
        "isAbstract" => 0x400,
        _ => return opaque::call(machine, call),
    };
    Ok(Value::perhaps(call.argument(0).int().map(|modifiers| modifiers & flag != 0), call.taint()))
}

/// `Objects` and `Math`.
pub(super) fn utility_static(machine: &mut Machine, call: &Call) -> Completion {
    let first = call.argument(0);
    let second = call.argument(1);
    Ok(match (call.name, first, second) {
        ("requireNonNull", Value::Unknown { taint, .. }, _) => Value::Unknown { taint, non_null: true },
        ("requireNonNull", ..) => machine.dereference(first).map(|()| first)?,
        ("requireNonNullElse", ..) if first.is_known() => {
            if first.is_null() {
                second
            } else {
                first
            }
        }
        ("isNull" | "nonNull", ..) => {
            Value::perhaps(machine.heap.is_null(first).map(|is_null| is_null == (call.name == "isNull")), first.taint())
        }
        ("equals", ..) => match equal(machine, first, second) {
            Some(equal) => Value::boolean(equal),
            None => return opaque::call(machine, call),
        },
        ("toString", ..) if call.arguments.len() == 1 => {
            return text_output::string_of(machine, first, "Ljava/lang/Object;");
        }
        ("max", Value::Int(left), Value::Int(right)) => Value::Int(left.max(right)),
        ("min", Value::Int(left), Value::Int(right)) => Value::Int(left.min(right)),
        ("abs", Value::Int(number), _) => Value::Int(number.wrapping_abs()),
        _ => return opaque::call(machine, call),
    })
}

/// `Boolean.parseBoolean`.
fn is_true(text: Value) -> Value {
    if !text.is_known() {
        return Value::tainted(text.taint());
    }
    Value::boolean(text.text().is_some_and(|text| text.eq_ignore_ascii_case("true")))
}
