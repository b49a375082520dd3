//! Messages about fields and methods that are missing, inaccessible, changed or unimplemented.

use super::{source_signature, source_type};
use crate::vm::access::NestFault;
use crate::{
    Access, Cause, ClassId, Exception, Failure, FieldId, Member, MemberRef, MethodId, Name, ResolvedMethod, Vm,
};

/// How a method differs from what an instruction expects.
#[derive(Clone, Copy)]
pub(in crate::vm) enum Mismatch {
    FoundInterface,
    FoundClass,
    ConstantTag,
    Static,
    StaticInInterface,
    PrivateInInterface,
    NotStatic,
    IndirectInterface,
}

fn modifiers(access: Access, with_protected: bool) -> String {
    let words = [
        (access.is_abstract(), "abstract "),
        (access.is_protected() && with_protected, "protected "),
        (access.is_private(), "private "),
    ];
    words.iter().filter(|word| word.0).map(|word| word.1).collect()
}

fn staticness(is_static: bool) -> &'static str {
    if is_static { "static" } else { "non-static" }
}

impl Vm {
    pub(in crate::vm) fn no_such_field(&self, from: ClassId, named: ClassId, reference: &MemberRef) -> Failure {
        let message = if self.dialect.describes_missing_field {
            let class = self.dotted(named);
            let field_type = source_type(&reference.descriptor);
            format!("Class {class} does not have member field '{field_type} {}'", reference.name)
        } else {
            reference.name.to_string()
        };
        Failure::new(Exception::NO_SUCH_FIELD, message, self.missing(from, named, reference))
    }

    pub(in crate::vm) fn no_such_method(&self, from: ClassId, named: ClassId, reference: &MemberRef) -> Failure {
        let message = self.quoted_method(named, reference.name, reference.descriptor);
        Failure::new(Exception::NO_SUCH_METHOD, message, self.missing(from, named, reference))
    }

    /// Lookup found the constructor of a superclass.
    pub(in crate::vm) fn no_such_constructor(&self, from: ClassId, named: ClassId, reference: &MemberRef) -> Failure {
        let method = if self.dialect.terse {
            format!("{}{}", reference.name, reference.descriptor)
        } else {
            format!("'{}'", source_signature(&reference.name, reference.descriptor))
        };
        let message = format!("{}: method {method} not found", self.dotted(named));
        Failure::new(Exception::NO_SUCH_METHOD, message, self.missing(from, named, reference))
    }

    fn missing(&self, from: ClassId, named: ClassId, reference: &MemberRef) -> Cause {
        Cause::MissingMember { member: *reference, owner: self.origin(named), user: Some(self.origin(from)) }
    }

    pub(in crate::vm) fn member_denied(&mut self, from: ClassId, declarer: ClassId, member: Member) -> Failure {
        let what = if member.descriptor.starts_with('(') {
            format!("method {}", self.quoted_method(declarer, member.name, member.descriptor))
        } else {
            format!("field {}.{}", self.dotted(declarer), member.name)
        };
        let user = self.dotted(from);
        let mut message = if self.dialect.terse {
            format!("tried to access {what} from class {user}")
        } else {
            let modifiers = modifiers(member.access, true);
            let placed = self.both_placed(from, declarer);
            format!("class {user} tried to access {modifiers}{what} ({placed})")
        };
        if member.access.is_private() {
            let mut faults = Vec::new();
            for id in [from, declarer] {
                match self.nest_host(id) {
                    Ok(_) => {}
                    Err(fault) if self.dialect.false_nest_is_error => return self.false_nest(id, fault),
                    Err(fault) => faults.push(self.describe_nest_fault(id, fault)),
                }
            }
            if !faults.is_empty() {
                message += &format!(", ({})", faults.join(", "));
            }
        }
        Failure::new(Exception::ILLEGAL_ACCESS, message, self.inaccessible(from, declarer))
    }

    fn describe_nest_fault(&self, id: ClassId, fault: NestFault) -> String {
        let name = self.dotted(id);
        match fault {
            NestFault::Unresolved(failure) => {
                format!("Nest host resolution of {name} with host {} failed: {failure}", self.claimed_host(id))
            }
            NestFault::Refused { host, reason } => format!(
                "Type {name} (loader: {}) is not a nest member of type {} (loader: {}): {reason}",
                self.loader_of(id),
                self.dotted(host),
                self.loader_of(host),
            ),
        }
    }

    fn false_nest(&self, id: ClassId, fault: NestFault) -> Failure {
        let name = self.dotted(id);
        match fault {
            NestFault::Unresolved(failure) if failure.exception == Exception::NO_CLASS_DEF_FOUND => {
                let message = format!("Unable to load nest-host class ({}) of {name}", self.claimed_host(id));
                Failure::new(failure.exception, message, failure.cause.clone())
            }
            NestFault::Unresolved(failure) => failure,
            NestFault::Refused { host, reason } => {
                let message = format!("Type {name} is not a nest member of {}: {reason}", self.dotted(host));
                Failure::new(Exception::INCOMPATIBLE_CLASS_CHANGE, message, self.incompatible(id, host))
            }
        }
    }

    fn claimed_host(&self, id: ClassId) -> Name {
        self.class(id).summary.nest_host.unwrap_or(self.class(id).name())
    }

    fn inaccessible(&self, from: ClassId, target: ClassId) -> Cause {
        Cause::Inaccessible { target: self.origin(target), user: self.origin(from) }
    }

    pub(in crate::vm) fn field_kind_changed(&self, from: ClassId, named: ClassId, id: FieldId) -> Failure {
        let field = self.field(id);
        let message =
            format!("Expected {} field {}.{}", staticness(!field.access.is_static()), self.dotted(named), field.name);
        Failure::new(Exception::INCOMPATIBLE_CLASS_CHANGE, message, self.incompatible(from, id.class))
    }

    /// `method` is given if the class is right and the method is not.
    pub(in crate::vm) fn final_field_assigned(
        &self,
        from: ClassId,
        named: ClassId,
        id: FieldId,
        method: Option<Name>,
    ) -> Failure {
        let field = self.field(id);
        let cause = self.inaccessible(from, id.class);
        if self.dialect.terse {
            return Failure::without_message(Exception::ILLEGAL_ACCESS, cause);
        }
        let is_static = field.access.is_static();
        let initialiser = if is_static { "<clinit>" } else { "<init>" };
        let culprit = match method {
            Some(method) => format!("method ({method}) than the initializer method {initialiser} "),
            None => format!("class ({}) than the field's declaring class", self.dotted(from)),
        };
        let kind = staticness(is_static);
        let class = self.dotted(named);
        let message =
            format!("Update to {kind} final field {class}.{} attempted from a different {culprit}", field.name);
        Failure::new(Exception::ILLEGAL_ACCESS, message, cause)
    }

    /// `target` has changed, and the message names the method as a member of `shown`.
    pub(in crate::vm) fn method_mismatch(
        &self,
        from: ClassId,
        target: ClassId,
        shown: ClassId,
        reference: &MemberRef,
        mismatch: Mismatch,
    ) -> Failure {
        let method = self.quoted_method(shown, reference.name, reference.descriptor);
        let message = match mismatch {
            Mismatch::FoundInterface => format!("Found interface {}, but class was expected", self.dotted(shown)),
            Mismatch::FoundClass => format!("Found class {}, but interface was expected", self.dotted(shown)),
            Mismatch::ConstantTag if reference.on_interface => format!("Method {method} must be Methodref constant"),
            Mismatch::ConstantTag => format!("Method {method} must be InterfaceMethodref constant"),
            Mismatch::Static => format!("Expecting non-static method {method}"),
            Mismatch::StaticInInterface => format!("Expected instance not static method {method}"),
            Mismatch::PrivateInInterface => {
                format!("private interface method requires invokespecial, not invokeinterface: method {method}")
            }
            Mismatch::NotStatic => format!("Expected static method {method}"),
            Mismatch::IndirectInterface => {
                format!(
                    "Interface method reference: {method}, is in an indirect superinterface of {}",
                    self.dotted(from)
                )
            }
        };
        Failure::new(Exception::INCOMPATIBLE_CLASS_CHANGE, message, self.incompatible(from, target))
    }

    pub(in crate::vm) fn interface_not_implemented(&self, receiver: ClassId, interface: ClassId) -> Failure {
        let class = self.dotted(receiver);
        let name = self.dotted(interface);
        let message = format!("Class {class} does not implement the requested interface {name}");
        let cause = Cause::Cast { actual: self.origin(receiver), expected: self.origin(interface) };
        Failure::new(Exception::INCOMPATIBLE_CLASS_CHANGE, message, cause)
    }

    pub(in crate::vm) fn implementation_not_public(&self, receiver: ClassId, resolved: MethodId) -> Failure {
        let method = self.method(resolved);
        let message = self.quoted_method(receiver, method.name, method.descriptor);
        Failure::new(Exception::ILLEGAL_ACCESS, message, self.unimplemented(receiver, resolved))
    }

    pub(in crate::vm) fn abstract_selected(
        &self,
        receiver: ClassId,
        ResolvedMethod { named, method: resolved }: ResolvedMethod,
        selected: Option<MethodId>,
    ) -> Failure {
        let method = self.method(resolved);
        let holder = self.holder(named, resolved);
        let mut message = if self.dialect.terse {
            let shown = if self.class(named).is_interface() { receiver } else { named };
            self.terse_method(shown, method.name, method.descriptor)
        } else {
            format!(
                "Receiver class {} does not define or inherit an implementation of the resolved method '{}{}' of {} {}.",
                self.dotted(receiver),
                if holder == resolved.class { modifiers(method.access, false) } else { String::new() },
                source_signature(&method.name, method.descriptor),
                self.kind_of(holder),
                self.dotted(holder),
            )
        };
        if let Some(selected) = selected.filter(|&selected| selected != resolved && !self.dialect.terse) {
            let name = format!("{}.{}", self.dotted(selected.class), method.name);
            message += &format!(" Selected method is 'abstract {}'.", source_signature(&name, method.descriptor));
        }
        Failure::new(Exception::ABSTRACT_METHOD, message, self.unimplemented(receiver, resolved))
    }

    /// What calling `method` on a lambda of `host` throws, if the lambda implements another. The name of a lambda's
    /// class ends in numbers that differ in every run, and are left out.
    pub fn unimplemented_by_lambda(&self, host: ClassId, method: MethodId) -> Failure {
        let failure = self.abstract_selected(host, ResolvedMethod::new(method), None);
        let name = self.dotted(host);
        let message = failure.message.as_deref().unwrap_or_default().replacen(&name, &format!("{name}$$Lambda"), 1);
        Failure::new(failure.exception, message, failure.cause.clone())
    }

    pub(in crate::vm) fn handle_tag_mismatch(
        &self,
        from: ClassId,
        named: ClassId,
        reference: &MemberRef,
        index: u16,
    ) -> Failure {
        let tags = ["CONSTANT_MethodRef", "CONSTANT_InterfaceMethodRef"];
        let found = tags[usize::from(reference.on_interface)];
        let wanted = tags[usize::from(!reference.on_interface)];
        let message = format!(
            "Inconsistent constant pool data in classfile for class {}. Method '{}' at index {index} is {found} and should be {wanted}",
            self.class(named).name(),
            source_signature(&reference.name, reference.descriptor),
        );
        Failure::new(Exception::INCOMPATIBLE_CLASS_CHANGE, message, self.incompatible(from, named))
    }

    pub(in crate::vm) fn abstract_stub(&self, receiver: ClassId, resolved: MethodId) -> Failure {
        let method = self.method(resolved);
        let message =
            format!("Method {}.{}{} is abstract", self.class(receiver).name(), method.name, method.descriptor);
        Failure::new(Exception::ABSTRACT_METHOD, message, self.unimplemented(receiver, resolved))
    }

    pub(in crate::vm) fn abstract_super_call(&self, from: ClassId, named: ClassId, id: MethodId) -> Failure {
        let method = self.method(id);
        let message = self.quoted_method(named, method.name, method.descriptor);
        Failure::new(Exception::ABSTRACT_METHOD, message, self.incompatible(from, id.class))
    }

    pub(in crate::vm) fn conflicting_defaults(
        &self,
        receiver: ClassId,
        resolved: MethodId,
        methods: &[MethodId],
    ) -> Failure {
        let listed = methods.iter().map(|&id| format!(" {}.{}", self.class(id.class).name(), self.method(id).name));
        let message = format!("Conflicting default methods:{}", listed.collect::<String>());
        Failure::new(Exception::INCOMPATIBLE_CLASS_CHANGE, message, self.unimplemented(receiver, resolved))
    }

    fn unimplemented(&self, receiver: ClassId, resolved: MethodId) -> Cause {
        let method = self.method(resolved);
        let declarer = self.origin(resolved.class);
        let member = MemberRef::new(declarer.name, method.name, method.descriptor);
        Cause::Unimplemented { member, declarer, receiver: self.origin(receiver) }
    }
}
