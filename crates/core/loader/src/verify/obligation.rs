//! The questions that verification asks about other classes, and their answers under one loader.

use super::{Rejection, Step, Stop};
use crate::{ClassId, Exception, Failure, MemberRef, Name, Vm};

/// Something that must hold for a class to verify. A class that is `None` stands for any array.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Obligation {
    /// A `from` is used as a `to` (JVMS 4.10.1.2).
    Assignable { from: Option<Name>, to: Name },
    /// The member at this position of [`References::members`](crate::References::members) is used on a `receiver`,
    /// which matters if it is a protected member of a superclass in another package (JVMS 4.10.1.8).
    Protected { member: u32, receiver: Option<Name> },
    /// An old class calls a method of this class with `invokespecial`.
    Superclass(Name),
    /// The types in this old method depend on the class hierarchy, so it is verified when its class is linked.
    Infer { method: u16 },
}

impl Obligation {
    /// Answers for `class`, and loads what HotSpot loads to find out.
    pub(super) fn holds(self, vm: &mut Vm, class: ClassId) -> Result<bool, Failure> {
        match self {
            Self::Assignable { from, to } => {
                let target = vm.load_for(class, to)?;
                match from {
                    // Java 8 takes an array for any interface.
                    None if vm.world().jdk().release() <= 8 => Ok(vm.class(target).is_interface()),
                    None => Ok(to == Name::CLONEABLE || to == Name::SERIALIZABLE),
                    Some(_) if vm.class(target).is_interface() => Ok(true),
                    Some(from) => vm.load_for(class, from).map(|value| vm.is_subclass(value, target)),
                }
            }
            Self::Protected { member, receiver } => {
                let Some(member) = member_at(vm, class, member) else { return Ok(true) };
                if !is_protected_elsewhere(vm, class, member)? {
                    return Ok(true);
                }
                match receiver {
                    None => Ok(false),
                    Some(receiver) if vm.class(class).is_interface() => Ok(receiver != Name::OBJECT),
                    Some(receiver) => vm.load_for(class, receiver).map(|value| vm.is_subclass(value, class)),
                }
            }
            // The older verifier compares classes here, and not their names.
            Self::Superclass(name) if is_superclass(vm, class, name) => {
                vm.load_for(class, name).map(|named| vm.is_subclass(class, named))
            }
            Self::Superclass(_) => Ok(false),
            Self::Infer { .. } => Ok(true),
        }
    }

    /// As [`holds`](Self::holds), with the words for a failure that need no code.
    pub(super) fn require(self, vm: &mut Vm, class: ClassId) -> Step {
        if self.holds(vm, class)? {
            return Ok(());
        }
        let quoted = |name: Option<Name>| name.map_or("array".to_owned(), |name| format!("'{name}'"));
        let unassignable = |from, to| format!("Type {} is not assignable to '{to}'", quoted(from));
        let this = vm.class(class).name();
        let (message, reason) = match self {
            Self::Assignable { from, to } => ("Bad type on operand stack", unassignable(from, to)),
            Self::Protected { receiver, .. } => ("Bad access to protected data", unassignable(receiver, this)),
            _ => ("Illegal use of nonvirtual function call", "Error exists in the bytecode".to_owned()),
        };
        let message = super::wording::with_details(message, this, reason);
        Err(Box::new(Stop::Unmet(Rejection { culprit: self.culprit(), ..Rejection::new(Exception::VERIFY, message) })))
    }

    /// The class that is not what the code takes it for, if this fails.
    pub(super) fn culprit(self) -> Option<Name> {
        match self {
            Self::Assignable { from, .. } => from,
            _ => None,
        }
    }
}

fn member_at(vm: &Vm, class: ClassId, position: u32) -> Option<MemberRef> {
    vm.class(class).summary.references.members.get(position as usize).map(|&(_, member)| member)
}

fn is_superclass(vm: &Vm, class: ClassId, name: Name) -> bool {
    vm.lineage(class).skip(1).any(|superclass| vm.class(superclass).name() == name)
}

/// Whether the reference names a superclass, and leads to a protected member in another run-time package.
fn is_protected_elsewhere(vm: &mut Vm, class: ClassId, member: MemberRef) -> Result<bool, Failure> {
    if !is_superclass(vm, class, member.class) {
        return Ok(false);
    }
    let named = vm.load_for(class, member.class)?;
    let declared = match member.descriptor.is_method_descriptor() {
        true => vm.lookup_method(named, member.name, member.descriptor).map(|id| (id.class, vm.method(id).access)),
        false => vm.lookup_field(named, member.name, member.descriptor).map(|id| (id.class, vm.field(id).access)),
    };
    Ok(declared.is_some_and(|(declarer, access)| {
        access.is_protected()
            && vm.is_subclass(class, named)
            && !vm.class(class).shares_package_with(vm.class(declarer))
    }))
}
