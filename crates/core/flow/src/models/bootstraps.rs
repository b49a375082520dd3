//! The bootstrap methods that javac uses for records and for switches on patterns.

use loader::{ClassId, FieldId};

use crate::Machine;
use crate::engine::Completion;
use crate::state::Value;

impl Machine {
    /// `toString` or `equals` of the record class `record`.
    pub(crate) fn record_method(&mut self, record: ClassId, method: &str, arguments: &[Value]) -> Completion {
        let components: Vec<FieldId> =
            self.vm.declared_fields(record).filter(|&id| !self.vm.field(id).access.is_static()).collect();
        match (method, arguments) {
            ("toString", &[this]) => {
                let mut parts = Vec::new();
                for id in components {
                    let (field, value) = (self.vm.field(id), self.get_field(this, id)?);
                    let Some(text) = self.string_of(value, &field.descriptor)?.text() else {
                        return Some(Value::SOMETHING);
                    };
                    parts.push(format!("{}={text}", field.name));
                }
                let name = self.vm.class(record).name().as_str().rsplit(['/', '$']).next()?;
                Some(self.text(&format!(
                    "{}[{}]",
                    name.trim_start_matches(|first: char| first.is_ascii_digit()),
                    parts.join(", ")
                )))
            }
            ("equals", &[this, other]) => {
                let mut verdict = self.is_instance(other, record);
                for id in components {
                    if verdict == Some(true) {
                        let (own, theirs) = (self.get_field(this, id)?, self.get_field(other, id)?);
                        verdict = self.equal(own, theirs);
                    }
                }
                Some(Value::perhaps(verdict, None))
            }
            _ => Some(Value::UNKNOWN),
        }
    }

    /// The index of the first label from `start` on that matches, as `SwitchBootstraps.typeSwitch` gives it.
    pub(crate) fn type_switch(&mut self, labels: &[Value], target: Value, start: Value) -> Value {
        let Some(start) = start.int().filter(|_| target.is_known()) else { return Value::tainted(target.taint()) };
        if target.is_null() {
            return Value::Int(-1);
        }
        for (index, &label) in (0..).zip(labels).skip(start as usize) {
            let matches = match label {
                Value::Class(class) => self.is_instance(target, class),
                Value::Int(_) => Some(target.unboxed() == label),
                _ => self.equal(label, target),
            };
            if matches != Some(false) {
                return matches.map_or(Value::UNKNOWN, |_| Value::Int(index));
            }
        }
        Value::Int(labels.len() as i32)
    }
}
