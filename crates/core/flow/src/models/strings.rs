//! `String` and `StringBuilder`, through which programs compute the names of classes.

use classfile::MethodDescriptor;

use super::{Call, objects, opaque, text_output};
use crate::Machine;
use crate::completion::{Completion, VOID};
use crate::state::{Native, ObjectId, Value};

const LONGEST_BUILDER: usize = 1 << 16;

/// A string, or a `char` that is passed as an int.
fn piece(value: Value) -> Option<String> {
    match value {
        Value::Int(code) => char::from_u32(code as u32).map(String::from),
        _ => value.text().map(str::to_owned),
    }
}

fn position(found: Option<usize>) -> Value {
    Value::Int(found.map_or(-1, |index| index as i32))
}

/// The text that a pattern of `String.split` matches, if it matches only that.
fn plain_separator(pattern: &str) -> Option<&str> {
    let is_special = |character: char| r"\^$.|?*+()[]{}".contains(character);
    match pattern.strip_prefix('\\') {
        Some(escaped) => (escaped.len() == 1 && escaped.chars().all(is_special)).then_some(escaped),
        None => (!pattern.is_empty() && !pattern.contains(is_special)).then_some(pattern),
    }
}

pub(super) fn method(machine: &mut Machine, call: &Call, text: &'static str) -> Completion {
    if call.name == "equals" {
        return Ok(Value::perhaps(objects::equal(machine, call.argument(0), call.argument(1)), call.taint()));
    }
    match string_result(machine, call, text) {
        Some(result) => Ok(result),
        None => opaque::call(machine, call),
    }
}

/// `None` if the result is not known.
fn string_result(machine: &mut Machine, call: &Call, text: &'static str) -> Option<Value> {
    let other = || piece(call.argument(1));
    let index = |at: usize| usize::try_from(call.argument(at).int()?).ok();
    // Java counts UTF-16 units, which are bytes only in ASCII.
    let ascii = text.is_ascii().then_some(text);
    Some(match (call.name, call.arguments.len() - 1) {
        ("toString", 0) => call.argument(0),
        ("intern", 0) => Value::literal(text),
        ("length", 0) => Value::Int(text.encode_utf16().count() as i32),
        ("isEmpty", 0) => Value::boolean(text.is_empty()),
        ("isBlank", 0) => Value::boolean(ascii?.trim().is_empty()),
        ("hashCode", 0) => {
            Value::Int(text.encode_utf16().fold(0i32, |hash, unit| hash.wrapping_mul(31).wrapping_add(i32::from(unit))))
        }
        ("charAt", 1) => Value::Int(i32::from(text.encode_utf16().nth(index(1)?)?)),
        ("equalsIgnoreCase", 1) if call.argument(1).is_null() => Value::boolean(false),
        ("equalsIgnoreCase", 1) => {
            Value::boolean(ascii?.eq_ignore_ascii_case(&other().filter(|other| other.is_ascii())?))
        }
        ("startsWith", 1) => Value::boolean(text.starts_with(&other()?)),
        ("endsWith", 1) => Value::boolean(text.ends_with(&other()?)),
        ("contains", 1) => Value::boolean(text.contains(&other()?)),
        ("indexOf", 1) => position(ascii?.find(&other()?)),
        ("indexOf", 2) => position(ascii?.get(index(2)?..)?.find(&other()?).and_then(|found| Some(found + index(2)?))),
        ("lastIndexOf", 1) => position(ascii?.rfind(&other()?)),
        ("substring", 1) => machine.heap.text(ascii?.get(index(1)?..)?),
        ("substring", 2) => machine.heap.text(ascii?.get(index(1)?..index(2)?)?),
        ("concat", 1) => machine.heap.text(&(text.to_owned() + &other()?)),
        ("replace", 2) => {
            let from = other().filter(|from| !from.is_empty())?;
            let to = piece(call.argument(2))?;
            if text.len() * to.len() > LONGEST_BUILDER {
                return None;
            }
            machine.heap.text(&text.replace(&from, &to))
        }
        ("repeat", 1) => {
            machine.heap.text(&text.repeat(index(1).filter(|count| count * text.len() <= LONGEST_BUILDER)?))
        }
        ("trim", 0) => machine.heap.text(text.trim_matches(|character| character <= ' ')),
        ("strip", 0) => machine.heap.text(ascii?.trim()),
        ("toLowerCase", _) => machine.heap.text(&ascii?.to_ascii_lowercase()),
        ("toUpperCase", _) => machine.heap.text(&ascii?.to_ascii_uppercase()),
        ("split", 1) => {
            let mut parts: Vec<_> = text.split(plain_separator(call.argument(1).text()?)?).collect();
            while !text.is_empty() && parts.last() == Some(&"") {
                parts.pop();
            }
            let parts: Vec<_> = parts.into_iter().map(|part| machine.heap.text(part)).collect();
            machine.array_of("[Ljava/lang/String;", parts)
        }
        _ => return None,
    })
}

pub(super) fn static_method(machine: &mut Machine, call: &Call) -> Completion {
    match (call.name, first_parameter(call)) {
        ("valueOf", Some(parameter)) if parameter != "[C" => {
            text_output::string_of(machine, call.argument(0), parameter)
        }
        ("format", Some("Ljava/lang/String;")) => text_output::format(machine, call.argument(0), call.argument(1)),
        ("join", _) => {
            let listed = machine.heap.collection(call.argument(1)).filter(|list| list.exact && list.ordered);
            let parts =
                listed.map(|list| list.elements().collect()).or_else(|| machine.heap.elements(call.argument(1)));
            let (Some(separator), Some(parts)) = (call.argument(0).text(), parts) else {
                return opaque::call(machine, call);
            };
            Ok(text_output::texts_of(machine, &parts)?
                .map_or(Value::SOMETHING, |parts| machine.heap.text(&parts.join(separator))))
        }
        ("toString", _) => Ok(call.argument(0)),
        _ => opaque::call(machine, call),
    }
}

pub(super) fn new_builder(machine: &mut Machine, call: &Call, id: ObjectId) -> Completion {
    let is_empty = matches!(first_parameter(call), None | Some("I"));
    let text = if is_empty { Some("") } else { call.argument(1).text() };
    machine.heap.object_mut(id).native = Native::Builder(text.map(str::to_owned));
    VOID
}

pub(super) fn builder_method(machine: &mut Machine, call: &Call, id: ObjectId) -> Completion {
    let appended = match (call.name, first_parameter(call)) {
        ("append", Some(parameter)) if call.arguments.len() == 2 && parameter != "[C" => {
            text_output::string_of(machine, call.argument(1), parameter)?
        }
        ("append", _) => Value::UNKNOWN,
        ("toString" | "length", _) => {
            let Native::Builder(Some(text)) = machine.heap.object(id).native.clone() else {
                return Ok(Value::SOMETHING);
            };
            return Ok(if call.name == "length" {
                Value::Int(text.encode_utf16().count() as i32)
            } else {
                machine.heap.text(&text)
            });
        }
        _ => return opaque::call(machine, call),
    };
    let piece = appended.text().filter(|_| machine.heap.changes_surely(id));
    if let Native::Builder(text) = &mut machine.heap.object_mut(id).native {
        *text = text.take().zip(piece).map(|(text, piece)| text + piece).filter(|text| text.len() <= LONGEST_BUILDER);
    }
    Ok(call.argument(0))
}

pub(super) fn first_parameter(call: &Call) -> Option<&'static str> {
    Some(MethodDescriptor::parse(call.descriptor).ok()?.parameters().next()?.as_str())
}
