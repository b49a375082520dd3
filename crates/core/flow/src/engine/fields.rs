//! Static and instance fields.

use loader::{ClassId, FieldId, MemberRef, MemberUse, MethodId};

use super::unknown_receivers;
use crate::Machine;
use crate::completion::Completion;
use crate::models::{objects, retention};
use crate::state::{Cell, Native, ObjectId, Slot, Value};

impl Machine {
    /// Resolves the field, and initialises the class of a static one.
    pub(super) fn resolve_field(
        &mut self,
        user: MethodId,
        usage: MemberUse,
        index: u16,
        reference: &MemberRef,
    ) -> Completion<FieldId> {
        let key = (user.class, index, usage);
        let known = self.method_area.resolved_fields.get(&key).copied();
        let field = known
            .map(Ok)
            .unwrap_or_else(|| self.vm.resolve_field(user.class, usage, reference, Some(self.vm.method(user).name)));
        let field = self.or_throw(field)?;
        if matches!(usage, MemberUse::GetStatic | MemberUse::PutStatic) {
            self.initialise_class(field.class)?;
        }
        if known.is_none() {
            let constrained = self.vm.constrain_field(user.class, field);
            self.or_throw(constrained)?;
            self.method_area.resolved_fields.insert(key, field);
        }
        retention::note_field_use(self, field, usage);
        Ok(field)
    }

    pub(crate) fn get_static(&mut self, field: FieldId) -> Value {
        if !self.is_followed(field.class) {
            return objects::static_field(self, field);
        }
        let cell = self.static_cell(field);
        let value = self.heap.read(cell);
        self.heap.as_read(value)
    }

    pub(crate) fn put_static(&mut self, field: FieldId, value: Value) {
        let cell = self.static_cell(field);
        let cell = self.heap.written_globally(cell, value);
        self.heap.statics.insert(field, cell);
    }

    /// Until it is assigned, a static field has what preparation gave it (JVMS 5.4.2, 4.7.2).
    fn static_cell(&mut self, field: FieldId) -> Cell {
        self.heap.statics.get(&field).copied().unwrap_or_else(|| {
            let constant = self.code(field.class).and_then(|code| code.fields.get(usize::from(field.index))?.constant);
            Cell::new(constant.unwrap_or_else(|| Value::zero_of(&self.vm.field(field).descriptor)))
        })
    }

    pub(crate) fn get_field(&mut self, object: Value, field: FieldId) -> Completion {
        self.dereference(object)?;
        if let Value::Object(id) = object {
            return Ok(self.field_of(id, field));
        }
        let alternatives = self.heap.non_null_alternatives(object);
        let read = |one: Value| one.object().map_or(Value::UNKNOWN, |id| self.field_of(id, field));
        let values: Vec<_> = alternatives.into_iter().map(read).collect();
        Ok(self.heap.any_of(values, object.taint()))
    }

    fn field_of(&mut self, id: ObjectId, field: FieldId) -> Value {
        let value = self.heap.get(id, Slot::Field(field)).unwrap_or_else(|| self.initial_value(id, field));
        if self.heap.object(id).escaped && self.heap.untracked_fields.contains(&field) {
            return self.heap.join(value, Value::UNKNOWN, None);
        }
        self.heap.as_read(value)
    }

    fn initial_value(&mut self, id: ObjectId, field: FieldId) -> Value {
        if self.heap.object(id).blank || !self.is_followed(field.class) {
            return Value::UNKNOWN;
        }
        Value::zero_of(&self.vm.field(field).descriptor)
    }

    pub(crate) fn put_field(&mut self, object: Value, field: FieldId, value: Value) -> Completion<()> {
        self.dereference(object)?;
        for one in self.heap.alternatives(object) {
            if let Value::Object(id) = one {
                let initial = self.initial_value(id, field);
                // With alternatives, each of them is only perhaps written to.
                let outer = if one == object { self.heap.region } else { self.heap.enter_fork(None) };
                self.heap.set(id, Slot::Field(field), initial, value);
                self.heap.region = outer;
            } else if one == object || !one.is_null() {
                self.heap.escape(value);
                // A constructor writes to a new object, which is none of those that are tracked.
                let in_constructor =
                    self.stack.site().is_some_and(|site| &*self.vm.method(site.method).name == "<init>");
                if !in_constructor {
                    self.heap.untracked_fields.insert(field);
                }
            }
        }
        Ok(())
    }

    /// Throws if the reference is surely null.
    pub(crate) fn dereference(&mut self, reference: Value) -> Completion<()> {
        if reference == Value::Null { self.throw_unworded("java/lang/NullPointerException") } else { Ok(()) }
    }

    /// `new`, short of the constructor.
    pub(crate) fn new_instance(&mut self, class: ClassId) -> Completion<ObjectId> {
        self.initialise_class(class)?;
        unknown_receivers::note_instance(self, class);
        Ok(self.heap.allocate(class, Native::None))
    }
}
