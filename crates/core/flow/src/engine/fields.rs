//! Static and instance fields.

use loader::{ClassId, FieldId, MemberRef, MemberUse, MethodId};

use super::Completion;
use crate::state::{Cell, Native, ObjectId, RegionId, Slot, Taint, Value};
use crate::{DoubtKind, Machine};

impl Machine {
    /// Resolves the field, and initialises the class of a static one.
    pub(super) fn resolve_field(
        &mut self,
        user: MethodId,
        usage: MemberUse,
        index: u16,
        reference: &MemberRef,
    ) -> Option<FieldId> {
        let key = (user.class, index, usage);
        let known = self.resolved_fields.get(&key).copied();
        let field = known
            .map(Ok)
            .unwrap_or_else(|| self.vm.resolve_field(user.class, usage, reference, Some(self.vm.method(user).name)));
        let field = self.succeed(field)?;
        if matches!(usage, MemberUse::GetStatic | MemberUse::PutStatic) {
            self.initialise_class(field.class)?;
        }
        if known.is_none() {
            let constrained = self.vm.constrain_field(user.class, field);
            self.succeed(constrained)?;
            self.resolved_fields.insert(key, field);
        }
        self.note_field_use(field, usage);
        Some(field)
    }

    pub(crate) fn get_static(&mut self, field: FieldId) -> Value {
        if !self.is_followed(field.class) {
            return self.jdk_static(field);
        }
        let cell = self.static_cell(field);
        let value = self.heap.read(cell, self.region);
        self.as_read(value)
    }

    pub(crate) fn put_static(&mut self, field: FieldId, value: Value) {
        let cell = self.static_cell(field);
        let cell = self.heap.written(cell, RegionId::ROOT, value, self.region);
        self.statics.insert(field, cell);
    }

    /// Until it is assigned, a static field has what preparation gave it (JVMS 5.4.2, 4.7.2).
    fn static_cell(&mut self, field: FieldId) -> Cell {
        self.statics.get(&field).copied().unwrap_or_else(|| {
            let constant = self.code(field.class).and_then(|code| code.fields.get(usize::from(field.index))?.constant);
            Cell::new(constant.unwrap_or_else(|| Value::zero_of(&self.vm.field(field).descriptor)))
        })
    }

    pub(crate) fn get_field(&mut self, object: Value, field: FieldId) -> Completion {
        self.dereference(object)?;
        if let Value::Object(id) = object {
            return Some(self.field_of(id, field));
        }
        let mut alternatives = self.heap.alternatives(object);
        alternatives.retain(|one| !one.is_null());
        let read = |one: Value| one.object().map_or(Value::UNKNOWN, |id| self.field_of(id, field));
        let values: Vec<_> = alternatives.into_iter().map(read).collect();
        Some(self.any_of(values, object.taint()))
    }

    fn field_of(&mut self, id: ObjectId, field: FieldId) -> Value {
        let value = self.heap.get(id, Slot::Field(field), self.region).unwrap_or_else(|| self.initial_value(id, field));
        if self.heap.object(id).escaped && self.heap.wild_fields.contains(&field) {
            return self.heap.join(value, Value::UNKNOWN, None);
        }
        self.as_read(value)
    }

    fn initial_value(&mut self, id: ObjectId, field: FieldId) -> Value {
        if self.heap.object(id).blank || !self.is_followed(field.class) {
            return Value::UNKNOWN;
        }
        Value::zero_of(&self.vm.field(field).descriptor)
    }

    pub(crate) fn put_field(&mut self, object: Value, field: FieldId, value: Value) -> Option<()> {
        self.dereference(object)?;
        for one in self.heap.alternatives(object) {
            if let Value::Object(id) = one {
                let region = if one == object { self.region } else { self.heap.regions.fork(self.region, None) };
                let initial = self.initial_value(id, field);
                self.heap.set(id, Slot::Field(field), initial, value, region);
            } else if one == object || !one.is_null() {
                self.heap.escape(value);
                // A constructor writes to a new object, which is none of those that are tracked.
                let in_constructor =
                    self.stack.last().is_some_and(|top| &*self.vm.method(top.site.method).name == "<init>");
                if !in_constructor {
                    self.heap.wild_fields.insert(field);
                }
            }
        }
        Some(())
    }

    /// Makes the annotated fields of an object unknown, since whoever made it fills them in.
    pub(crate) fn inject_fields(&mut self, id: ObjectId) {
        for class in self.vm.lineage(self.heap.object(id).class).collect::<Vec<_>>() {
            let Some(code) = self.code(class) else { continue };
            for (field, _) in self.vm.declared_fields(class).zip(&code.fields).filter(|(_, facts)| facts.annotated) {
                let is_setting = matches!(&*self.vm.field(field).descriptor, "Z" | "I" | "Ljava/lang/String;");
                let value = Value::tainted(is_setting.then_some(DoubtKind::Setting));
                self.heap.set(id, Slot::Field(field), value, value, self.region);
            }
        }
    }

    /// A null that is read from the heap is only as sure as our view of all writes.
    pub(crate) fn as_read(&self, value: Value) -> Value {
        if value == Value::Null && !self.is_exact() { Value::Unset } else { value }
    }

    /// Throws if the reference is surely null.
    pub(crate) fn dereference(&mut self, reference: Value) -> Option<()> {
        if reference == Value::Null { self.throw_unworded("java/lang/NullPointerException") } else { Some(()) }
    }

    /// A value that may be any of `values`.
    pub(crate) fn any_of(&mut self, values: impl IntoIterator<Item = Value>, taint: Taint) -> Value {
        values.into_iter().reduce(|first, second| self.heap.join(first, second, taint)).map_or(
            Value::tainted(taint),
            |any| {
                if let Value::Unknown { taint: own, non_null } = any {
                    Value::Unknown { taint: own.max(taint), non_null }
                } else {
                    any
                }
            },
        )
    }

    pub(crate) fn allocate(&mut self, class: ClassId, native: Native) -> Value {
        Value::Object(self.heap.allocate(class, native, self.region))
    }

    /// `new`, short of the constructor.
    pub(crate) fn new_instance(&mut self, class: ClassId) -> Completion {
        self.initialise_class(class)?;
        self.note_instance(class);
        Some(self.allocate(class, Native::None))
    }
}
