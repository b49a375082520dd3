//! Method selection (JVMS 5.4.6 and 6.5): which body a call runs.

use super::class::is_virtual;
use super::gaps::Filler;
use super::wording::Mismatch;
use super::{ClassId, MethodId, ResolvedMethod, Vm};
use crate::{Failure, MemberRef, Name};

/// In older classes, a method overrides only what it can see itself.
const TRANSITIVE_OVERRIDE_MAJOR: u16 = 51;

impl Vm {
    /// The method that `invokevirtual` or `invokeinterface` runs on an instance of `receiver`.
    pub fn select_method(&self, receiver: ClassId, resolved: ResolvedMethod) -> Result<MethodId, Failure> {
        let through_interface = self.class(resolved.named).is_interface();
        if through_interface && !self.is_subtype(receiver, resolved.named) {
            return Err(self.interface_not_implemented(receiver, resolved.named));
        }
        let declared = self.method(resolved.method);
        if declared.access.is_private() {
            return Ok(resolved.method);
        }
        let is_selected = |&own: &MethodId| {
            let is_in_the_way = through_interface && !self.dialect.has_nests && !self.method(own).access.is_static();
            own == resolved.method || is_in_the_way || self.can_override(own, resolved.method)
        };
        let Some(selected) = self.declarations(receiver, declared.name, declared.descriptor).find(is_selected) else {
            return self.select_filler(receiver, resolved);
        };
        let access = self.method(selected).access;
        if through_interface && !access.is_public() {
            Err(self.implementation_not_public(receiver, resolved.method))
        } else if access.is_abstract() {
            Err(self.abstract_selected(receiver, resolved, Some(selected)))
        } else {
            Ok(selected)
        }
    }

    /// The instance method of this signature that the class declares or inherits, if there is exactly one.
    pub fn instance_method(&self, class: ClassId, name: Name, descriptor: Name) -> Option<MethodId> {
        let mut in_classes = self.declarations(class, name, descriptor);
        in_classes.find(|&id| is_virtual(&self.method(id))).or_else(|| {
            match self.maximally_specific_defaults(&self.interface_methods(class, name, descriptor))[..] {
                [default] => Some(default),
                _ => None,
            }
        })
    }

    /// JVMS 5.4.5, for two methods of one name and descriptor.
    pub(super) fn can_override(&self, own: MethodId, inherited: MethodId) -> bool {
        let method = self.method(inherited);
        if !is_virtual(&self.method(own)) || !is_virtual(&method) {
            return false;
        }
        let is_open = |id: MethodId| self.method(id).access.is_public() || self.method(id).access.is_protected();
        let shares_package = |id: ClassId| self.class(id).shares_package_with(self.class(inherited.class));
        // A method of the package that widens access passes overriding on to other packages.
        let widened_between = || {
            let between = self.lineage(own.class).skip(1).take_while(|&id| id != inherited.class);
            let mut declared = between.filter_map(|id| self.declared_method(id, method.name, method.descriptor));
            declared.any(|id| shares_package(id.class) && is_virtual(&self.method(id)) && is_open(id))
        };
        is_open(inherited)
            || shares_package(own.class)
            || (self.class(own.class).summary.version.major >= TRANSITIVE_OVERRIDE_MAJOR && widened_between())
    }

    fn select_filler(&self, receiver: ClassId, resolved: ResolvedMethod) -> Result<MethodId, Failure> {
        let method = self.method(resolved.method);
        let through_interface = self.class(resolved.named).is_interface();
        let filler = match through_interface {
            true => self.own_filler(receiver, method),
            false => self.filler(receiver, method).map(|(filler, _)| filler),
        };
        // Look-up by name meets a static method before the stub beside it, and passes over both.
        let hides_stub = || {
            let own = self.declared_method(receiver, method.name, method.descriptor);
            own.is_some_and(|own| self.method(own).access.is_static())
        };
        match filler {
            Some(Filler::Default(default)) => Ok(default),
            Some(Filler::Stub(class)) if !through_interface || (self.dialect.stubs_in_itables && !hides_stub()) => {
                Err(self.thrown_by_stub(class, resolved.method))
            }
            Some(Filler::Abstract(selected)) => Err(self.abstract_selected(receiver, resolved, Some(selected))),
            _ => Err(self.abstract_selected(receiver, resolved, None)),
        }
    }

    fn thrown_by_stub(&self, class: ClassId, resolved: MethodId) -> Failure {
        let method = self.method(resolved);
        let candidates = self.interface_methods(class, method.name, method.descriptor);
        if self.maximally_specific_defaults(&candidates).is_empty() {
            return self.abstract_stub(class, resolved);
        }
        let listed =
            if self.dialect.lists_overridden_defaults { candidates } else { self.maximally_specific(&candidates) };
        self.conflicting_defaults(class, resolved, &self.in_visiting_order(class, &listed))
    }

    pub(super) fn select_special(
        &mut self,
        from: ClassId,
        resolved: ResolvedMethod,
        reference: &MemberRef,
    ) -> Result<ResolvedMethod, Failure> {
        let ResolvedMethod { named, mut method } = resolved;
        if reference.name == Name::CONSTRUCTOR {
            return Ok(resolved);
        }
        let class = self.class(from);
        if self.class(named).is_interface() && named != from && !class.interfaces.contains(&named) {
            return Err(self.method_mismatch(from, named, method.class, reference, Mismatch::IndirectInterface));
        }
        let start = class.superclass.filter(|_| named != from && self.is_subclass(from, named)).unwrap_or(named);
        let nearest = self
            .declarations(start, reference.name, reference.descriptor)
            .find(|&id| !self.method(id).access.is_static());
        let selected = match nearest
            .filter(|_| start != named || method.class == named || !self.class(method.class).is_interface())
        {
            Some(nearest) => nearest,
            None => match self.own_filler(start, self.method(method)) {
                Some(Filler::Default(default)) => default,
                Some(Filler::Stub(class)) => return Err(self.thrown_by_stub(class, method)),
                _ if self.class(named).is_interface() || named == from || self.dialect.terse => method,
                _ => return Err(self.abstract_super_call(from, method.class, method)),
            },
        };
        if selected != method {
            self.constrain_call(from, named, selected.class, selected)?;
            method = selected;
        }
        if self.method(method).access.is_abstract() {
            return Err(self.abstract_super_call(from, named, method));
        }
        Ok(ResolvedMethod { named, method })
    }
}
