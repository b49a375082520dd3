//! The rules for the field and invoke instructions (JVMS 4.10.1.8, 4.10.1.9).

use classfile::{ClassIndex, Constant, ConstantIndex, DynamicIndex, MemberIndex, MemberKind};

use super::Checker;
use super::errors::{Place, Reason};
use crate::Name;
use crate::summary::{Site, major};
use crate::verify::{Signature, Step, Type};

impl<'s> Checker<'_, 's, '_> {
    #[inline(always)]
    fn operand(&mut self, index: MemberIndex, kinds: [MemberKind; 2]) -> Step<&'s Site> {
        self.scan.site(index).filter(|site| kinds.contains(&site.kind)).ok_or_else(|| self.bad_constant(index.0))
    }

    /// The two bytes after the index in an instruction of five.
    fn extra_operands(&self) -> [u8; 2] {
        [3, 4].map(|after| self.body.code.bytes[self.offset as usize + after])
    }

    #[inline(always)]
    pub(super) fn push_results(&mut self, signature: Signature) -> Step {
        let Some(value) = signature.result() else { return Ok(()) };
        self.push_value(value)
    }

    #[inline(always)]
    fn pop_arguments(&mut self, signature: Signature) -> Step {
        for wanted in signature.parameters().rev() {
            self.pop(wanted)?;
        }
        Ok(())
    }

    pub(super) fn pop_field_value(&mut self, signature: Signature) -> Step {
        let Some(value) = signature.result() else { return Ok(()) };
        value.second_half().map(|half| self.pop(half)).transpose()?;
        self.pop(value).map(drop)
    }

    #[inline(always)]
    pub(super) fn field(&mut self, index: MemberIndex, is_static: bool) -> Step<&'s Site> {
        let site = self.operand(index, [MemberKind::Field; 2])?;
        if !is_static && site.class.is_array() {
            let class = self.subject.summary.name.dotted();
            let message = format!("Expecting reference to class in class {class} at constant pool index {}", index.0);
            return Err(self.reject(message, Reason::Invalid((site.class, Place::Pool(index.0)))));
        }
        Ok(site)
    }

    pub(super) fn get_field(&mut self, index: MemberIndex) -> Step {
        let site = self.field(index, false)?;
        let object = self.pop(site.class)?;
        self.check_protected(site, object, "getfield")?;
        self.push_results(site.signature)
    }

    pub(super) fn put_field(&mut self, index: MemberIndex) -> Step {
        let site = self.field(index, false)?;
        self.pop_field_value(site.signature)?;
        let object = self.pop_any()?;
        if object == Type::UNINITIALISED_THIS && self.subject.is_own_field(site) {
            return self.subject.spend(1);
        }
        if !self.is_assignable(object, site.class)? {
            let reason = Reason::Mismatch(self.popped(object), (site.class, Place::Pool(index.0)));
            return Err(self.bad_operand(reason));
        }
        self.check_protected(site, object, "putfield")
    }

    #[inline(always)]
    fn check_protected(&mut self, site: &Site, object: Type, instruction: &str) -> Step {
        if self.subject.require_access(site, object)? {
            return Ok(());
        }
        let reason = Reason::Mismatch(self.popped(object), (self.subject.this, Place::Implied));
        Err(self.reject(["Bad access to protected data in ", instruction].concat(), reason))
    }

    #[inline]
    fn refuse_initialiser(&mut self, name: Name) -> Step {
        if name.is_initialiser() { Err(self.bad_code("Illegal call to internal method")) } else { Ok(()) }
    }

    /// What `invokestatic` and `invokespecial` may name.
    fn direct_kinds(&self) -> [MemberKind; 2] {
        let has_bodies_in_interfaces = self.subject.file.major_version >= major::JAVA_8;
        [MemberKind::Method, if has_bodies_in_interfaces { MemberKind::InterfaceMethod } else { MemberKind::Method }]
    }

    pub(super) fn invoke_virtual(&mut self, index: MemberIndex) -> Step {
        let site = self.operand(index, [MemberKind::Method; 2])?;
        self.refuse_initialiser(site.name)?;
        self.pop_arguments(site.signature)?;
        let receiver = self.pop(site.class)?;
        self.check_protected(site, receiver, "invokevirtual")?;
        self.push_results(site.signature)
    }

    pub(super) fn invoke_static(&mut self, index: MemberIndex) -> Step {
        let site = self.operand(index, self.direct_kinds())?;
        self.refuse_initialiser(site.name)?;
        self.pop_arguments(site.signature)?;
        self.push_results(site.signature)
    }

    pub(super) fn invoke_interface(&mut self, index: MemberIndex) -> Step {
        let site = self.operand(index, [MemberKind::InterfaceMethod; 2])?;
        let [count, zero] = self.extra_operands();
        if usize::from(count) != 1 + site.signature.parameters().len() {
            return Err(self.bad_code("Inconsistent args count operand in invokeinterface"));
        }
        if zero != 0 {
            return Err(self.bad_code("Fourth operand byte of invokeinterface must be zero"));
        }
        self.refuse_initialiser(site.name)?;
        self.pop_arguments(site.signature)?;
        self.pop(site.class)?;
        self.push_results(site.signature)
    }

    pub(super) fn invoke_dynamic(&mut self, index: DynamicIndex) -> Step {
        let pool = &self.subject.file.pool;
        let call_site = match pool.get(ConstantIndex(index.0)) {
            Ok(Constant::InvokeDynamic { name_and_type, .. }) => pool.name_and_type(name_and_type).ok(),
            _ => None,
        };
        let (name, descriptor) = call_site.ok_or_else(|| self.bad_constant(index.0))?;
        if self.extra_operands() != [0, 0] {
            return Err(self.bad_code("Third and fourth operand bytes of invokedynamic must be zero"));
        }
        if let Ok(name) = self.subject.symbols.name(name) {
            self.refuse_initialiser(name)?;
        }
        let signature = self.subject.symbols.signature(descriptor);
        self.pop_arguments(signature)?;
        self.push_results(signature)
    }

    pub(super) fn invoke_special(&mut self, index: MemberIndex) -> Step {
        let site = self.operand(index, self.direct_kinds())?;
        if site.name == Name::CONSTRUCTOR {
            self.pop_arguments(site.signature)?;
            return self.construct(site);
        }
        self.refuse_initialiser(site.name)?;
        let this = self.subject.this;
        if site.class != this && Some(site.class) != self.subject.superclass && !self.is_direct_interface(site.class)? {
            if !self.is_assignable(this, site.class)? {
                return Err(
                    self.bad_code("Bad invokespecial instruction: current class isn't assignable to reference class.")
                );
            }
            if site.kind == MemberKind::InterfaceMethod {
                let problem = "interface method reference is in an indirect superinterface";
                return Err(self.bad_code(format_args!("Bad invokespecial instruction: {problem}.")));
            }
        }
        self.pop_arguments(site.signature)?;
        self.pop(this)?;
        self.push_results(site.signature)
    }

    fn is_direct_interface(&mut self, class: Type) -> Step<bool> {
        let interfaces = &self.subject.file.interfaces;
        self.subject.spend(interfaces.len())?;
        Ok(interfaces.iter().any(|&index| self.subject.symbols.class(index) == Some(class)))
    }

    fn construct(&mut self, site: &Site) -> Step {
        let (object, this) = (self.pop_reference()?, self.subject.this);
        let class = match object {
            Type::UNINITIALISED_THIS if site.class == this || Some(site.class) == self.subject.superclass => this,
            Type::UNINITIALISED_THIS => {
                let reason = Reason::Mismatch((site.class, Place::Implied), (this, Place::Implied));
                return Err(self.reject("Bad <init> method call", reason));
            }
            _ if object.is_uninitialised() => self.created_class(site, object.offset() as usize)?,
            _ => return Err(self.reject("Bad operand type when invoking <init>", Reason::Invalid(self.popped(object)))),
        };
        // A handler must also accept the object before it is initialised.
        self.check_handlers(object == Type::UNINITIALISED_THIS)?;
        self.initialise(object, class)
    }

    /// The class of the `new` at `offset`, whose constructor `site` must be.
    fn created_class(&mut self, site: &Site, offset: usize) -> Step<Type> {
        let code = self.body.code.bytes;
        let index = ClassIndex(u16::from_be_bytes([code[offset + 1], code[offset + 2]]));
        let created = (self.class_operand(index)?, Place::Pool(index.0));
        if created.0 != site.class {
            let reason = Reason::Mismatch(created, (site.class, Place::Pool(site.index.0)));
            return Err(self.reject("Call to wrong <init> method", reason));
        }
        if !self.subject.require_access(site, site.class)? {
            let reason = Reason::Mismatch(created, (self.subject.this, Place::Implied));
            return Err(self.reject("Bad access to protected <init> method", reason));
        }
        Ok(site.class)
    }
}
