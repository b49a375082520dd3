//! Resolution of symbolic references (JVMS 5.4.3), with the checks in HotSpot's order.

use super::wording::Mismatch;
use super::{ClassId, FieldId, MethodId, Vm};
use crate::{Cause, Exception, Failure, Member, MemberRef, MemberUse, ModuleRef, Name};

/// From Java 9 on, only an initialiser may assign a final field.
const STRICT_FINAL_MAJOR: u16 = 53;

/// A method reference after resolution.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct ResolvedMethod {
    /// The class or interface that the reference names.
    pub named: ClassId,
    /// The declaration; for `invokespecial`, the method that runs.
    pub method: MethodId,
}

impl ResolvedMethod {
    /// A reference that names the method through the class that declares it.
    pub fn new(method: MethodId) -> Self {
        Self { named: method.class, method }
    }
}

impl Vm {
    /// Class and interface resolution (JVMS 5.4.3.1).
    pub fn resolve_class(&mut self, from: ClassId, name: Name) -> Result<ClassId, Failure> {
        if name == self.class(from).name() {
            return Ok(from);
        }
        let id = self.load_for(from, name)?;
        let element = self.element_of(id);
        self.class_access(from, element).map_err(|denial| self.class_denied(from, element, denial))?;
        Ok(id)
    }

    /// Resolves the operand of `new`, and checks that it can have instances.
    pub fn resolve_new(&mut self, from: ClassId, name: Name) -> Result<ClassId, Failure> {
        let id = self.resolve_class(from, name)?;
        if self.class(id).access.is_abstract() || self.class(id).is_interface() {
            return Err(Failure::new(Exception::INSTANTIATION, name.dotted(), self.incompatible(from, id)));
        }
        Ok(id)
    }

    /// Field resolution (JVMS 5.4.3.2) and the checks of the instruction. `in_method` names the method that has it.
    ///
    /// HotSpot initialises the class of a static field between this and [`constrain_field`](Self::constrain_field).
    pub fn resolve_field(
        &mut self,
        from: ClassId,
        usage: MemberUse,
        reference: &MemberRef,
        in_method: Option<Name>,
    ) -> Result<FieldId, Failure> {
        let named = self.resolve_class(from, reference.class)?;
        let id = self.lookup_field(named, reference.name, reference.descriptor);
        let id = id.ok_or_else(|| self.no_such_field(from, named, reference))?;
        let field = self.field(id);
        if !self.member_accessible(from, named, id.class, field.access) {
            return Err(self.member_denied(from, id.class, field));
        }
        if field.access.is_static() != matches!(usage, MemberUse::GetStatic | MemberUse::PutStatic) {
            return Err(self.field_kind_changed(from, named, id));
        }
        if field.access.is_final() && matches!(usage, MemberUse::PutField | MemberUse::PutStatic) {
            let initialiser = if field.access.is_static() { Name::CLASS_INITIALISER } else { Name::CONSTRUCTOR };
            let is_strict = self.class(id.class).summary.version.major >= STRICT_FINAL_MAJOR;
            if id.class != from {
                return Err(self.final_field_assigned(from, named, id, None));
            } else if is_strict && in_method.is_some_and(|method| method != initialiser) {
                return Err(self.final_field_assigned(from, named, id, in_method));
            }
        }
        Ok(id)
    }

    /// The last step of field resolution: both loaders must agree on the field's type.
    pub fn constrain_field(&mut self, from: ClassId, field: FieldId) -> Result<(), Failure> {
        self.constrain(self.field(field).descriptor, [from, field.class])
            .map_err(|violation| self.field_breaks_constraint(from, field, *violation))
    }

    /// Method and interface method resolution (JVMS 5.4.3.3 and 5.4.3.4), and the linking checks of the instruction.
    pub fn resolve_method(
        &mut self,
        from: ClassId,
        usage: MemberUse,
        reference: &MemberRef,
    ) -> Result<ResolvedMethod, Failure> {
        let named = self.resolve_class(from, reference.class)?;
        let is_interface = self.class(named).is_interface();
        let mismatch = match usage {
            MemberUse::InvokeVirtual if is_interface => Some(Mismatch::FoundInterface),
            MemberUse::InvokeInterface if !is_interface => Some(Mismatch::FoundClass),
            _ if is_interface != reference.on_interface && !self.dialect.terse => Some(Mismatch::ConstantTag),
            _ => None,
        };
        if let Some(mismatch) = mismatch {
            return Err(self.method_mismatch(from, named, named, reference, mismatch));
        }
        let id = self.find_method(named, reference).ok_or_else(|| self.no_such_method(from, named, reference))?;
        let method = self.method(id);
        let clones_array = self.class(named).component.is_some() && method.name == Name::CLONE;
        if !clones_array && !self.member_accessible(from, named, id.class, method.access) {
            return Err(self.member_denied(from, id.class, method));
        }
        let holder = self.holder(named, id);
        if method.descriptor == reference.descriptor {
            self.constrain_call(from, named, holder, id)?;
        } else {
            // A signature polymorphic call loads the types of its own descriptor.
            self.resolve_method_type(from, reference.descriptor)?;
        }
        if method.name == Name::CONSTRUCTOR && id.class != named {
            return Err(self.no_such_constructor(from, named, reference));
        }
        if method.access.is_static() != (usage == MemberUse::InvokeStatic) {
            let (mismatch, shown) = match method.access.is_static() {
                true if is_interface => (Mismatch::StaticInInterface, named),
                true => (Mismatch::Static, holder),
                false => (Mismatch::NotStatic, holder),
            };
            let shown = if self.dialect.terse { named } else { shown };
            return Err(self.method_mismatch(from, id.class, shown, reference, mismatch));
        }
        if usage == MemberUse::InvokeInterface && method.access.is_private() && !self.dialect.has_nests {
            return Err(self.method_mismatch(from, id.class, named, reference, Mismatch::PrivateInInterface));
        }
        let resolved = ResolvedMethod { named, method: id };
        if usage == MemberUse::InvokeSpecial { self.select_special(from, resolved, reference) } else { Ok(resolved) }
    }

    /// Method type resolution (JVMS 5.4.3.5): every class in the descriptor is resolved.
    pub fn resolve_method_type(&mut self, from: ClassId, descriptor: Name) -> Result<(), Failure> {
        for part in super::wording::types_in(descriptor.as_str()) {
            self.resolve_type(from, part)?;
        }
        Ok(())
    }

    /// Resolves a field descriptor, or `V`.
    pub fn resolve_type(&mut self, from: ClassId, descriptor: &str) -> Result<ClassId, Failure> {
        match self.primitive_type(descriptor) {
            Some(primitive) => Ok(primitive),
            None => self.resolve_class(from, class_name_of(descriptor)),
        }
    }

    /// Loads a field descriptor, or `V`, as reflection does: with no access check.
    pub fn load_type(&mut self, from: ClassId, descriptor: &str) -> Result<ClassId, Failure> {
        match self.primitive_type(descriptor) {
            Some(primitive) => Ok(primitive),
            None => self.load_for(from, class_name_of(descriptor)),
        }
    }

    /// Method handle resolution (JVMS 5.4.3.5), for the constant at `index`.
    pub fn resolve_method_handle(
        &mut self,
        from: ClassId,
        usage: MemberUse,
        reference: &MemberRef,
        index: u16,
    ) -> Result<(), Failure> {
        let named = self.resolve_class(from, reference.class)?;
        let is_method = reference.descriptor.is_method_descriptor();
        if is_method && reference.on_interface != self.class(named).is_interface() && !self.dialect.terse {
            return Err(self.handle_tag_mismatch(from, named, reference, index));
        }
        self.link(named)?;
        self.resolve_member(from, usage, reference)?;
        self.resolve_method_type(from, reference.descriptor)
    }

    /// Resolves a reference of any kind, for its verdict.
    pub fn resolve_member(&mut self, from: ClassId, usage: MemberUse, reference: &MemberRef) -> Result<(), Failure> {
        if !reference.descriptor.is_method_descriptor() {
            let field = self.resolve_field(from, usage, reference, None)?;
            return self.constrain_field(from, field);
        }
        // Most of the work is for calls into the JDK, and every class makes the same ones.
        let loader = self.class(from).loader;
        let is_unnamed = matches!(self.class(from).module, ModuleRef::Unnamed(_));
        let may_share = self.order_free
            && is_unnamed
            && reference.class != self.class(from).name()
            && (usage != MemberUse::InvokeSpecial || reference.name == Name::CONSTRUCTOR);
        let key = (loader, usage, *reference);
        if may_share && self.open_to_all.contains(&key) {
            return Ok(());
        }
        let ResolvedMethod { named, method } = self.resolve_method(from, usage, reference)?;
        if may_share && self.class(method.class).loader != loader {
            let Member { access, descriptor, .. } = self.method(method);
            let is_public = access.is_public() && self.class(self.element_of(named)).access.is_public();
            if is_public && descriptor == reference.descriptor {
                self.open_to_all.insert(key);
            }
        }
        Ok(())
    }

    fn primitive_type(&mut self, descriptor: &str) -> Option<ClassId> {
        match descriptor.as_bytes() {
            &[letter] => self.primitive(letter),
            _ => None,
        }
    }

    fn find_method(&self, named: ClassId, reference: &MemberRef) -> Option<MethodId> {
        let MemberRef { name, descriptor, .. } = *reference;
        let in_classes = self.lookup_method(named, name, descriptor).filter(|&id| {
            let access = self.method(id).access;
            // An interface inherits only the public instance methods of Object.
            id.class == named || !self.class(named).is_interface() || (access.is_public() && !access.is_static())
        });
        in_classes
            .or_else(|| self.lookup_in_interfaces(named, name, descriptor))
            .or_else(|| self.signature_polymorphic(named, name))
    }

    /// JVMS 2.9.3.
    fn signature_polymorphic(&self, class: ClassId, name: Name) -> Option<MethodId> {
        if !matches!(&*self.class(class).name(), "java/lang/invoke/MethodHandle" | "java/lang/invoke/VarHandle") {
            return None;
        }
        self.declared_methods(class).find(|&id| {
            let method = self.method(id);
            method.name == name && method.access.is_native() && method.access.is_varargs()
        })
    }

    pub(super) fn constrain_call(
        &mut self,
        from: ClassId,
        named: ClassId,
        holder: ClassId,
        method: MethodId,
    ) -> Result<(), Failure> {
        let method = self.method(method);
        self.constrain(method.descriptor, [from, holder])
            .map_err(|violation| self.call_breaks_constraint(from, named, holder, method, *violation))
    }

    pub(super) fn incompatible(&self, from: ClassId, target: ClassId) -> Cause {
        Cause::Incompatible { target: self.origin(target), user: Some(self.origin(from)) }
    }
}

/// `Lp/A;` names `p/A`; an array's descriptor is its name.
fn class_name_of(descriptor: &str) -> Name {
    Name::new(descriptor.strip_prefix('L').and_then(|rest| rest.strip_suffix(';')).unwrap_or(descriptor))
}
