//! The bootstrap methods that javac uses for joining strings, for records and for switches on patterns.

use classfile::MethodDescriptor;
use loader::{ClassId, FieldId};

use super::{objects, text_output};
use crate::Machine;
use crate::completion::{Completion, OrUndecodable};
use crate::state::Value;

/// The markers in a recipe of `StringConcatFactory`.
const ARGUMENT: char = '\u{1}';
const CONSTANT: char = '\u{2}';

/// `toString` or `equals` of the record class `record`.
pub(crate) fn record_method(machine: &mut Machine, record: ClassId, method: &str, arguments: &[Value]) -> Completion {
    let components: Vec<FieldId> =
        machine.vm.declared_fields(record).filter(|&id| !machine.vm.field(id).access.is_static()).collect();
    match (method, arguments) {
        ("toString", &[this]) => {
            let mut parts = Vec::new();
            for id in components {
                let field = machine.vm.field(id);
                let value = machine.get_field(this, id)?;
                let Some(text) = text_output::string_of(machine, value, &field.descriptor)?.text() else {
                    return Ok(Value::SOMETHING);
                };
                parts.push(format!("{}={text}", field.name));
            }
            let name = machine.vm.class(record).name().as_str().rsplit(['/', '$']).next().unwrap_or_default();
            let name = name.trim_start_matches(|first: char| first.is_ascii_digit());
            Ok(machine.heap.text(&format!("{name}[{}]", parts.join(", "))))
        }
        ("equals", &[this, other]) => {
            let mut verdict = machine.is_instance(other, record);
            for id in components {
                if verdict == Some(true) {
                    let own = machine.get_field(this, id)?;
                    let theirs = machine.get_field(other, id)?;
                    verdict = objects::equal(machine, own, theirs);
                }
            }
            Ok(Value::perhaps(verdict, None))
        }
        _ => Ok(Value::UNKNOWN),
    }
}

/// The index of the first label from `start` on that matches, as `SwitchBootstraps.typeSwitch` gives it.
pub(crate) fn type_switch(machine: &mut Machine, labels: &[Value], target: Value, start: Value) -> Value {
    let Some(start) = start.int().filter(|_| target.is_known()) else { return Value::tainted(target.taint()) };
    if target.is_null() {
        return Value::Int(-1);
    }
    for (index, &label) in (0..).zip(labels).skip(start as usize) {
        let matches = match label {
            Value::Class(class) => machine.is_instance(target, class),
            Value::Int(_) => Some(target.unboxed() == label),
            _ => objects::equal(machine, label, target),
        };
        if matches != Some(false) {
            return matches.map_or(Value::UNKNOWN, |_| Value::Int(index));
        }
    }
    Value::Int(labels.len() as i32)
}

/// What `StringConcatFactory` makes of a recipe and its constants.
pub(crate) fn concatenate(
    machine: &mut Machine,
    constants: &[Value],
    descriptor: MethodDescriptor<'_>,
    arguments: &[Value],
) -> Completion {
    let plain = ARGUMENT.to_string().repeat(arguments.len());
    let recipe = constants.first().and_then(|recipe| recipe.text()).unwrap_or(&plain);
    let mut arguments = arguments.iter().zip(descriptor.parameters());
    let mut constants = constants.iter().skip(1);
    let mut whole = Some(String::new());
    let mut taint = None;
    for marker in recipe.chars() {
        let piece = match marker {
            ARGUMENT => {
                let (&value, kind) = arguments.next().or_undecodable()?;
                text_output::string_of(machine, value, kind.as_str())?
            }
            CONSTANT => *constants.next().or_undecodable()?,
            other => {
                if let Some(whole) = &mut whole {
                    whole.push(other);
                }
                continue;
            }
        };
        whole = whole.zip(piece.text()).map(|(whole, piece)| whole + piece);
        taint = taint.max(piece.taint());
    }
    Ok(whole.map_or(Value::Unknown { taint, non_null: true }, |whole| machine.heap.text(&whole)))
}
