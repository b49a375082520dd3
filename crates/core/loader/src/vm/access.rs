//! Access control (JVMS 5.4.4): run-time packages, modules and nests.

use super::{ClassId, Vm};
use crate::{Access, Failure, ModuleRef};

/// Why one class may not use another.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum Denial {
    PackagePrivate,
    Unread,
    Unexported,
}

/// Why a class is not in the nest that it claims.
pub(super) enum NestFault {
    Unresolved(Failure),
    Refused { host: ClassId, reason: &'static str },
}

impl Vm {
    pub(super) fn class_access(&self, from: ClassId, to: ClassId) -> Result<(), Denial> {
        let user = self.class(from);
        let target = self.class(to);
        let modules = self.world.modules();
        if target.is_open_to_unnamed && matches!(user.module, ModuleRef::Unnamed(_)) {
            return Ok(());
        }
        if !target.access.is_public() {
            return if user.shares_package_with(target) { Ok(()) } else { Err(Denial::PackagePrivate) };
        }
        if user.module == target.module || target.is_primitive() {
            return Ok(());
        }
        if !modules.reads(user.module, target.module) {
            return Err(Denial::Unread);
        }
        if !modules.exports(target.module, target.package, user.module) {
            return Err(Denial::Unexported);
        }
        Ok(())
    }

    /// Whether `from` may use a member of `declarer` that it names through the class `named`. Deciding on a private
    /// member loads nest hosts.
    pub(super) fn member_accessible(
        &mut self,
        from: ClassId,
        named: ClassId,
        declarer: ClassId,
        access: Access,
    ) -> bool {
        if from == declarer || access.is_public() {
            return true;
        }
        if access.is_private() {
            let own = self.nest_host(from);
            return (own.is_ok() || !self.dialect.false_nest_is_error)
                && own.unwrap_or(from) == self.nest_host(declarer).unwrap_or(declarer);
        }
        let inherits = access.is_protected() && !self.class(from).is_interface() && self.is_subclass(from, declarer);
        (inherits && (access.is_static() || self.is_subclass(from, named) || self.is_subclass(named, from)))
            || self.class(from).shares_package_with(self.class(declarer))
    }

    /// The host of the class's nest.
    pub(super) fn nest_host(&mut self, id: ClassId) -> Result<ClassId, NestFault> {
        let Some(name) = self.class(id).summary.nest_host else { return Ok(id) };
        let host = self.resolve_class(id, name).map_err(NestFault::Unresolved)?;
        let reason = if !self.class(id).shares_package_with(self.class(host)) {
            "types are in different packages"
        } else if !self.class(host).summary.nest_members.contains(&self.class(id).name()) {
            "current type is not listed as a nest member"
        } else {
            return Ok(host);
        };
        Err(NestFault::Refused { host, reason })
    }
}
