//! Values as text, and printing.

use std::fmt::{Debug, UpperExp};

use super::DONE;
use super::strings::first_parameter;
use crate::Machine;
use crate::engine::{Call, Completion};
use crate::state::{Collection, Shape, Value};

const MOST_OUTPUT_BYTES: usize = 1 << 24;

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

impl Machine {
    /// `String.valueOf` for a value of the type `descriptor`, which may run a `toString` method.
    pub(crate) fn string_of(&mut self, value: Value, descriptor: &str) -> Completion {
        let text = match (value, descriptor) {
            (Value::Text { .. }, _) => return Some(value),
            (Value::Int(number), "Z") => (number != 0).to_string(),
            (Value::Int(code), "C") => match char::from_u32(code as u32) {
                Some(character) => character.to_string(),
                None => return Some(Value::SOMETHING),
            },
            (Value::Int(number), _) => number.to_string(),
            (Value::Long(number), _) => number.to_string(),
            (Value::Float(bits), _) => decimal(f32::from_bits(bits)),
            (Value::Double(bits), _) => decimal(f64::from_bits(bits)),
            (Value::Null, _) => "null".to_owned(),
            (Value::Class(_) | Value::Loader(_) | Value::Boxed(..) | Value::Object(_), _) => {
                return self.call_virtual("java/lang/Object", "toString", "()Ljava/lang/String;", vec![value]);
            }
            _ => return Some(Value::Unknown { taint: value.taint(), non_null: true }),
        };
        Some(self.text(&text))
    }

    /// `String.format`, for the conversions that need no flags.
    pub(super) fn format(&mut self, pattern: Value, arguments: Value) -> Completion {
        let (Some(pattern), Some(arguments)) = (pattern.text(), self.elements(arguments)) else {
            return Some(Value::SOMETHING);
        };
        let (mut whole, mut characters, mut arguments) = (String::new(), pattern.chars(), arguments.into_iter());
        while let Some(character) = characters.next() {
            match (character, (character == '%').then(|| characters.next()).flatten()) {
                ('%', Some('n')) => whole.push('\n'),
                ('%', Some('%')) => whole.push('%'),
                ('%', Some('s' | 'd')) => {
                    match self.string_of(arguments.next().unwrap_or(Value::UNKNOWN), "")?.text() {
                        Some(piece) => whole.push_str(piece),
                        None => return Some(Value::SOMETHING),
                    }
                }
                ('%', _) => return Some(Value::SOMETHING),
                _ => whole.push(character),
            }
        }
        Some(self.text(&whole))
    }

    pub(super) fn collection_to_string(&mut self, collection: &Collection) -> Completion {
        let (brackets, count) = if collection.shape == Shape::Map { (["{", "}"], 2) } else { (["[", "]"], 1) };
        let mut entries = Vec::new();
        for &(key, value) in &collection.entries {
            let Some(parts) = self.texts_of(&[key, value][..count])? else { return Some(Value::SOMETHING) };
            entries.push(parts.join("="));
        }
        Some(self.text(&brackets.join(&entries.join(", "))))
    }

    /// `String.valueOf` of each value, if all are known. A collection that holds itself is not.
    pub(crate) fn texts_of(&mut self, values: &[Value]) -> Option<Option<Vec<&'static str>>> {
        let text = |&value: &Value| match self.collection(value) {
            Some(nested) if nested.entries.iter().any(|entry| entry.0.object().or(entry.1.object()).is_some()) => {
                Some(None)
            }
            _ => self.string_of(value, "").map(Value::text),
        };
        Some(values.iter().map(text).collect::<Option<Vec<_>>>()?.into_iter().collect())
    }

    pub(super) fn console_method(&mut self, call: &Call, is_error: bool) -> Completion {
        let text = match (call.name, first_parameter(call)) {
            ("flush", _) => return DONE,
            ("println", None) => Value::literal(""),
            ("print" | "println", Some(parameter)) if parameter != "[C" => {
                self.string_of(call.argument(1), parameter)?
            }
            ("printf" | "format", Some("Ljava/lang/String;")) => self.format(call.argument(1), call.argument(2))?,
            _ => Value::UNKNOWN,
        };
        if self.is_exact() && !is_error {
            let Some(text) = text.text().filter(|_| self.jdk.standard_output.len() < MOST_OUTPUT_BYTES) else {
                self.halts_on("the program prints a value that is not known");
                return None;
            };
            self.jdk.standard_output.extend([text, if call.name == "println" { "\n" } else { "" }]);
        }
        Some(call.argument(0))
    }

    /// What an exact run has written to `System.out`.
    pub fn standard_output(&self) -> &str {
        &self.jdk.standard_output
    }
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
