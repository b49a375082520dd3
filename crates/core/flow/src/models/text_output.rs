//! Values as text, and printing.

use std::fmt::{Debug, UpperExp};

use super::Call;
use super::strings::first_parameter;
use crate::Machine;
use crate::completion::{Completion, VOID};
use crate::state::{Collection, Shape, Value};

const MOST_OUTPUT_BYTES: usize = 1 << 24;

/// What the program has written to `System.out`.
#[derive(Clone, Default, Debug)]
pub(crate) struct Console(String);

impl Console {
    pub(crate) fn printed(&self) -> &str {
        &self.0
    }

    fn is_full(&self) -> bool {
        self.0.len() >= MOST_OUTPUT_BYTES
    }

    fn print(&mut self, text: &str, ends_line: bool) {
        self.0.push_str(text);
        if ends_line {
            self.0.push('\n');
        }
    }
}

/// `Double.toString` and `Float.toString`.
fn decimal<T: Debug + UpperExp + Into<f64> + Copy>(number: T) -> String {
    let magnitude = number.into().abs();
    if magnitude.is_infinite() {
        format!("{number:?}").replace("inf", "Infinity")
    } else if magnitude == 0.0 || magnitude.is_nan() || (1e-3..1e7).contains(&magnitude) {
        format!("{number:?}")
    } else {
        let scientific = format!("{number:E}");
        if scientific.contains('.') { scientific } else { scientific.replace('E', ".0E") }
    }
}

/// `String.valueOf` for a value of the type `descriptor`, which may run a `toString` method.
pub(crate) fn string_of(machine: &mut Machine, value: Value, descriptor: &str) -> Completion {
    let text = match (value, descriptor) {
        (Value::Text { .. }, _) => return Ok(value),
        (Value::Int(number), "Z") => (number != 0).to_string(),
        (Value::Int(code), "C") => match char::from_u32(code as u32) {
            Some(character) => character.to_string(),
            None => return Ok(Value::SOMETHING),
        },
        (Value::Int(number), _) => number.to_string(),
        (Value::Long(number), _) => number.to_string(),
        (Value::Float(bits), _) => decimal(f32::from_bits(bits)),
        (Value::Double(bits), _) => decimal(f64::from_bits(bits)),
        (Value::Null, _) => "null".to_owned(),
        (Value::Class(_) | Value::Loader(_) | Value::Boxed(..) | Value::Object(_), _) => {
            return machine.call_virtual("java/lang/Object", "toString", "()Ljava/lang/String;", vec![value]);
        }
        _ => return Ok(Value::Unknown { taint: value.taint(), non_null: true }),
    };
    Ok(machine.heap.text(&text))
}

/// `String.format`, for the conversions that need no flags.
pub(super) fn format(machine: &mut Machine, pattern: Value, arguments: Value) -> Completion {
    let (Some(pattern), Some(arguments)) = (pattern.text(), machine.heap.elements(arguments)) else {
        return Ok(Value::SOMETHING);
    };
    let mut whole = String::new();
    let mut characters = pattern.chars();
    let mut arguments = arguments.into_iter();
    while let Some(character) = characters.next() {
        if character != '%' {
            whole.push(character);
            continue;
        }
        match characters.next() {
            Some('n') => whole.push('\n'),
            Some('%') => whole.push('%'),
            Some('s' | 'd') => match string_of(machine, arguments.next().unwrap_or(Value::UNKNOWN), "")?.text() {
                Some(piece) => whole.push_str(piece),
                None => return Ok(Value::SOMETHING),
            },
            _ => return Ok(Value::SOMETHING),
        }
    }
    Ok(machine.heap.text(&whole))
}

pub(super) fn collection_to_string(machine: &mut Machine, collection: &Collection) -> Completion {
    let (brackets, count) = if collection.shape == Shape::Map { (["{", "}"], 2) } else { (["[", "]"], 1) };
    let mut entries = Vec::new();
    for &(key, value) in &collection.entries {
        let Some(parts) = texts_of(machine, &[key, value][..count])? else { return Ok(Value::SOMETHING) };
        entries.push(parts.join("="));
    }
    Ok(machine.heap.text(&brackets.join(&entries.join(", "))))
}

/// `String.valueOf` of each value, if all are known. A collection that holds itself is not.
pub(crate) fn texts_of(machine: &mut Machine, values: &[Value]) -> Completion<Option<Vec<&'static str>>> {
    let text = |&value: &Value| match machine.heap.collection(value) {
        Some(nested) if nested.entries.iter().any(|entry| entry.0.object().or(entry.1.object()).is_some()) => Ok(None),
        _ => string_of(machine, value, "").map(Value::text),
    };
    Ok(values.iter().map(text).collect::<Completion<Vec<_>>>()?.into_iter().collect())
}

pub(super) fn console_method(machine: &mut Machine, call: &Call, is_error: bool) -> Completion {
    let text = match (call.name, first_parameter(call)) {
        ("flush", _) => return VOID,
        ("println", None) => Value::literal(""),
        ("print" | "println", Some(parameter)) if parameter != "[C" => string_of(machine, call.argument(1), parameter)?,
        ("printf" | "format", Some("Ljava/lang/String;")) => format(machine, call.argument(1), call.argument(2))?,
        _ => Value::UNKNOWN,
    };
    if machine.strategy.computes_output && !is_error {
        let Some(text) = text.text().filter(|_| !machine.jdk.console.is_full()) else {
            return Err(machine.halt("the program prints a value that is not known"));
        };
        machine.jdk.console.print(text, call.name == "println");
    }
    Ok(call.argument(0))
}

#[cfg(test)]
mod tests {
    use super::decimal;

    #[test]
    fn numbers_print_as_in_java() {
        let printed = [1.0, 0.001, 1e-4, 1.5e7, f64::NEG_INFINITY, f64::NAN].map(decimal);
        assert_eq!(printed, ["1.0", "0.001", "1.0E-4", "1.5E7", "-Infinity", "NaN"]);
        assert_eq!(decimal(0.1f32), "0.1");
    }
}
