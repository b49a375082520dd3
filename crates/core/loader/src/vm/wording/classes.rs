//! Messages about supertypes, access to classes, and casts.

use crate::vm::access::Denial;
use crate::vm::derivation::SealBreach;
use crate::{Cause, ClassId, Exception, Failure, Member, ModuleRef, Origin, Vm};

impl Vm {
    /// What `checkcast` throws for an instance of `actual`.
    pub fn cast_failure(&self, actual: ClassId, expected: ClassId) -> Failure {
        let from = self.dotted(actual);
        let to = self.dotted(expected);
        let message = if self.dialect.terse {
            format!("{from} cannot be cast to {to}")
        } else {
            format!("class {from} cannot be cast to class {to} ({})", self.both_placed(actual, expected))
        };
        let cause = Cause::Cast { actual: self.origin(actual), expected: self.origin(expected) };
        Failure::new(Exception::CLASS_CAST, message, cause)
    }

    pub(in crate::vm) fn superclass_is_interface(&self, class: &Origin, superclass: ClassId) -> Failure {
        let message = format!("class {} has interface {} as super class", class.name.dotted(), self.dotted(superclass));
        self.wrong_kind_of_supertype(class, superclass, message)
    }

    pub(in crate::vm) fn superinterface_is_class(&self, class: &Origin, interface: ClassId) -> Failure {
        let message = if self.dialect.terse {
            "Implementing class".to_owned()
        } else {
            let name = class.name.dotted();
            let other = self.dotted(interface);
            let placed = self.placed(interface);
            format!("class {name} can not implement {other}, because it is not an interface ({placed})")
        };
        self.wrong_kind_of_supertype(class, interface, message)
    }

    fn wrong_kind_of_supertype(&self, class: &Origin, supertype: ClassId, message: String) -> Failure {
        let cause = Cause::Incompatible { target: self.origin(supertype), user: Some(class.clone()) };
        Failure::new(Exception::INCOMPATIBLE_CLASS_CHANGE, message, cause)
    }

    pub(in crate::vm) fn final_superclass(&self, id: ClassId, superclass: ClassId) -> Failure {
        let message = if self.dialect.final_is_verified {
            "Cannot inherit from final class".to_owned()
        } else {
            format!("class {} cannot inherit from final class {}", self.dotted(id), self.dotted(superclass))
        };
        Failure::new(self.final_exception(), message, self.incompatible(id, superclass))
    }

    pub(in crate::vm) fn final_overridden(&self, id: ClassId, ancestor: ClassId, method: Member) -> Failure {
        let method = if self.dialect.terse {
            format!("{}.{}", method.name, method.descriptor)
        } else {
            self.terse_method(ancestor, method.name, method.descriptor)
        };
        let message = format!("class {} overrides final method {method}", self.dotted(id));
        Failure::new(self.final_exception(), message, self.incompatible(id, ancestor))
    }

    fn final_exception(&self) -> Exception {
        if self.dialect.final_is_verified { Exception::VERIFY } else { Exception::INCOMPATIBLE_CLASS_CHANGE }
    }

    pub(in crate::vm) fn sealed_supertype(&self, id: ClassId, sealed: ClassId, breach: SealBreach) -> Failure {
        let name = self.dotted(id);
        let sealed_name = self.dotted(sealed);
        let in_module = |id: ClassId| {
            let module = match self.class(id).module {
                ModuleRef::Named(module) => self.world.modules().get(module).name.as_str(),
                ModuleRef::Unnamed(_) => "unnamed module",
            };
            format!("is in module '{module}' with loader {}", self.loader_of(id))
        };
        let in_package = |id: ClassId| {
            let package = Some(self.class(id).name().package()).filter(|package| !package.is_empty());
            format!("is in package '{}' with classloader {}", package.unwrap_or("unnamed"), self.loader_of(id))
        };
        let message = match breach {
            _ if !self.dialect.explains_sealing => {
                let relation = match (self.class(id).is_interface(), self.class(sealed).is_interface()) {
                    (_, false) => "inherit from sealed class",
                    (true, true) => "extend sealed interface",
                    (false, true) => "implement sealed interface",
                };
                format!("class {name} cannot {relation} {sealed_name}")
            }
            SealBreach::Module => format!(
                "Failed same module check: subclass {name} {}, and sealed class {sealed_name} {}",
                in_module(id),
                in_module(sealed)
            ),
            SealBreach::Package => format!(
                "Failed same package check: non-public subclass {name} {}, and sealed class {sealed_name} {}",
                in_package(id),
                in_package(sealed)
            ),
            SealBreach::NotListed => format!(
                "Failed listed permitted subclass check: class {name} is not a permitted subclass of {sealed_name}"
            ),
        };
        Failure::new(Exception::INCOMPATIBLE_CLASS_CHANGE, message, self.incompatible(id, sealed))
    }

    pub(in crate::vm) fn supertype_denied(&self, id: ClassId, supertype: ClassId, denial: Denial) -> Failure {
        let name = self.dotted(id);
        let other = self.dotted(supertype);
        let target = self.class(supertype);
        let relation = if target.is_interface() { "superinterface" } else { "superclass" };
        let message = match self.module_denial(id, supertype, denial) {
            Some(reason) if target.is_interface() => format!("superinterface check failed: {reason}"),
            Some(reason) => format!("superclass access check failed: {reason}"),
            None if self.dialect.terse => format!("class {name} cannot access its {relation} {other}"),
            None => {
                let is_abstract = !target.is_interface() && target.summary.access.is_abstract();
                let modifier = if is_abstract { "abstract " } else { "" };
                format!(
                    "class {name} cannot access its {modifier}{relation} {other} ({})",
                    self.both_placed(id, supertype)
                )
            }
        };
        Failure::new(Exception::ILLEGAL_ACCESS, message, self.denial_cause(id, supertype, denial))
    }

    pub(in crate::vm) fn class_denied(&self, from: ClassId, target: ClassId, denial: Denial) -> Failure {
        let user = self.dotted(from);
        let name = self.dotted(target);
        let message = self.module_denial(from, target, denial).unwrap_or_else(|| match self.dialect.terse {
            true => format!("tried to access class {name} from class {user}"),
            false => format!("failed to access class {name} from class {user} ({})", self.both_placed(target, from)),
        });
        Failure::new(Exception::ILLEGAL_ACCESS, message, self.denial_cause(from, target, denial))
    }

    fn module_denial(&self, from: ClassId, target: ClassId, denial: Denial) -> Option<String> {
        let [own, other] = [from, target].map(|id| self.describe_module(self.class(id).module, "0x"));
        let reason = match denial {
            Denial::PackagePrivate => return None,
            Denial::Unread => format!("{own} does not read {other}"),
            Denial::Unexported => {
                format!("{other} does not export {} to {own}", self.class(target).name().package().replace('/', "."))
            }
        };
        let user = self.dotted(from);
        let name = self.dotted(target);
        Some(format!("class {user} (in {own}) cannot access class {name} (in {other}) because {reason}"))
    }

    fn denial_cause(&self, from: ClassId, id: ClassId, denial: Denial) -> Cause {
        let user = self.origin(from);
        let target = self.origin(id);
        match (denial, self.class(id).module) {
            (Denial::Unread, _) => Cause::Unread { target, user },
            (Denial::Unexported, ModuleRef::Named(module)) => {
                let module = self.world.modules().get(module).name;
                Cause::Encapsulated { target, user, module, needs_opening: false }
            }
            _ => Cause::Inaccessible { target, user },
        }
    }

    pub(in crate::vm) fn duplicate_definition(&self, id: ClassId) -> Failure {
        let loader = self.loader_of(id);
        let name = self.class(id).name();
        let message = if self.dialect.terse {
            format!("loader (instance of  {loader}): attempted  duplicate class definition for name: \"{name}\"")
        } else {
            let kind = self.kind_of(id);
            let placed = self.placed_with_parent(id);
            format!("loader {loader} attempted duplicate {kind} definition for {}. ({placed})", name.dotted())
        };
        Failure::new(Exception::LINKAGE, message, Cause::Duplicate { class: self.origin(id) })
    }
}
