//! The five ways in which HotSpot says "loader constraint violation".

use crate::vm::constraints::Violation;
use crate::{Cause, ClassId, Exception, Failure, FieldId, LoaderId, Member, MethodId, Vm};

impl Vm {
    pub(in crate::vm) fn load_breaks_constraint(
        &self,
        loader: LoaderId,
        id: ClassId,
        promised: ClassId,
        cause: Cause,
    ) -> Failure {
        let asking = self.describe_loader(loader);
        let name = self.class(id).name();
        let wish = format!("loader {asking} wants to load {} {}.", self.kind_of(id), name.dotted());
        let detail = if self.dialect.terse {
            format!(
                "loader (instance of {asking}) previously initiated loading for a different type with name \"{name}\""
            )
        } else if self.class(promised).loader == loader {
            format!("{wish} ({})", self.placed_with_parent(id))
        } else {
            format!(
                "{wish} A different {} with the same name was previously loaded by {}. ({})",
                self.kind_of(promised),
                self.loader_of(promised),
                self.placed_with_parent(promised)
            )
        };
        Failure::new(Exception::LINKAGE, format!("loader constraint violation: {detail}"), cause)
    }

    pub(in crate::vm) fn call_breaks_constraint(
        &self,
        from: ClassId,
        named: ClassId,
        holder: ClassId,
        member: Member,
        violation: Violation,
    ) -> Failure {
        let kind = if self.class(named).is_interface() { "interface method" } else { "method" };
        let message = format!(
            "loader constraint violation: when resolving {kind} {} the class loader {} of the current class, {}, and the \
             class loader {} for the method's defining class, {}, have different Class objects for the type {} used in \
             the signature{}",
            self.violating_method(named, member),
            self.violating_loader(from),
            self.class(from).name(),
            self.violating_loader(holder),
            self.class(holder).name(),
            violation.type_name,
            self.sides(from, holder),
        );
        Failure::new(Exception::LINKAGE, message, violation.cause)
    }

    pub(in crate::vm) fn field_breaks_constraint(&self, from: ClassId, id: FieldId, violation: Violation) -> Failure {
        let name = self.field(id).name;
        let own = self.violating_loader(from);
        let other = self.violating_loader(id.class);
        let detail = if self.dialect.terse {
            format!(
                "the class loader {own} of the referring class, {}, and the class loader {other} for the field's \
                 resolved type, {}, have different Class objects for that type",
                self.class(id.class).name(),
                violation.type_name,
            )
        } else {
            let type_name = violation.type_name.dotted();
            let kind = if self.dialect.names_field_holder_kind { self.kind_of(id.class) } else { "type" };
            format!(
                "of type {type_name}, the class loader {own} of the current class, {}, and the class loader {other} for \
                 the field's defining {kind}, {}, have different Class objects for type {type_name}{}",
                self.dotted(from),
                self.dotted(id.class),
                self.sides(from, id.class),
            )
        };
        let message = format!("loader constraint violation: when resolving field \"{name}\" {detail}");
        Failure::new(Exception::LINKAGE, message, violation.cause)
    }

    pub(in crate::vm) fn override_breaks_constraint(
        &self,
        class: ClassId,
        overriding: MethodId,
        overridden: ClassId,
        violation: Violation,
    ) -> Failure {
        let method = self.violating_method(overriding.class, self.method(overriding));
        let own = self.violating_loader(overriding.class);
        let other = self.violating_loader(overridden);
        let message = if self.dialect.terse {
            format!(
                "loader constraint violation: when resolving overridden method {method} the class loader {own} of the \
                 current class, {}, and its superclass loader {other}, have different Class objects for the type {} used \
                 in the signature",
                self.class(overriding.class).name(),
                violation.type_name,
            )
        } else {
            format!(
                "loader constraint violation for class {}: when selecting overriding method {method} the class loader \
                 {own} of the selected method's type {}, and the class loader {other} for its super type {} have \
                 different Class objects for the type {} used in the signature{}",
                self.dotted(class),
                self.dotted(overriding.class),
                self.dotted(overridden),
                violation.type_name.dotted(),
                self.sides(overriding.class, overridden),
            )
        };
        Failure::new(Exception::LINKAGE, message, violation.cause)
    }

    pub(in crate::vm) fn implementation_breaks_constraint(
        &self,
        class: ClassId,
        interface: ClassId,
        holder: ClassId,
        method: Member,
        violation: Violation,
    ) -> Failure {
        let own = self.violating_loader(holder);
        let other = self.violating_loader(interface);
        let detail = if self.dialect.terse {
            format!(
                ": when resolving method {} the class loader {own} of the current class, {}, and the class loader \
                 {other} for interface {} have different Class objects for the type {} used in the signature",
                self.violating_method(holder, method),
                self.class(class).name(),
                self.class(interface).name(),
                violation.type_name,
            )
        } else {
            format!(
                " for class {}: when selecting method {} the class loader {other} for super interface {}, and the class \
                 loader {own} of the selected method's {}, {} have different Class objects for the type {} used in the \
                 signature{}",
                self.dotted(class),
                self.violating_method(interface, method),
                self.dotted(interface),
                self.kind_of(holder),
                self.dotted(holder),
                violation.type_name.dotted(),
                self.sides(interface, holder),
            )
        };
        let message = format!("loader constraint violation in interface itable initialization{detail}");
        Failure::new(Exception::LINKAGE, message, violation.cause)
    }

    fn violating_method(&self, class: ClassId, method: Member) -> String {
        let method = self.quoted_method(class, method.name, method.descriptor);
        if self.dialect.terse { format!("\"{method}\"") } else { method }
    }

    fn violating_loader(&self, class: ClassId) -> String {
        let loader = self.loader_of(class);
        if self.dialect.terse { format!("(instance of {loader})") } else { loader }
    }

    fn sides(&self, first: ClassId, second: ClassId) -> String {
        if self.dialect.terse {
            return String::new();
        }
        format!(" ({}; {})", self.placed_with_parent(first), self.placed_with_parent(second))
    }
}
