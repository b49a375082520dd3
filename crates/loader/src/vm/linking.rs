//! Linking (JVMS 5.4): verification, and the constraints that preparation imposes. Also the order of initialisation.

use super::derivation::{SealBreach, declares_defaults};
use super::{ClassId, MethodId, Milestone, Vm};
use crate::{Failure, Name, verify};

impl Vm {
    /// Links the class and its supertypes, without initialising them. A failure repeats on every attempt.
    pub fn link(&mut self, id: ClassId) -> Result<(), Failure> {
        if self.linked[id.index()] {
            return Ok(());
        }
        let class = self.classes[id.index()].clone();
        for &supertype in class.superclass.iter().chain(&class.interfaces) {
            self.link(supertype)?;
        }
        let made_by_jvm = class.component.is_some() || class.is_primitive();
        if !made_by_jvm && !class.source.as_ref().is_some_and(|source| source.is_jdk()) {
            if self.world.loader(class.loader).verifies && self.world.loader(crate::LoaderId::SYSTEM).verifies {
                self.verifying = Some(id);
                let verdict = verify::verify(self, id);
                self.verifying = None;
                verdict?;
                self.record(Milestone::Verified(id));
            }
            self.prepare(id)?;
            self.record(Milestone::Prepared(id));
        }
        self.linked[id.index()] = true;
        Ok(())
    }

    /// Defines and links the class of a lambda in `host`, which implements one method of `interface`.
    pub fn link_lambda(
        &mut self,
        host: MethodId,
        interface: ClassId,
        name: Name,
        descriptor: Name,
    ) -> Result<(), Failure> {
        if self.class(interface).summary.permitted.is_some() {
            return Err(self.sealed_supertype(host.class, interface, SealBreach::NotListed));
        }
        self.link(interface)?;
        let declared = self.declared_method(interface, name, descriptor);
        let Some(declared) = declared.or_else(|| self.lookup_in_interfaces(interface, name, descriptor)) else {
            return Ok(());
        };
        self.constrain(descriptor, [host.class, declared.class])
            .map_err(|violation| self.implementation_breaks_constraint(host.class, declared, host, *violation))
    }

    /// Whether the class has linked.
    pub fn is_linked(&self, id: ClassId) -> bool {
        self.linked[id.index()]
    }

    /// The supertypes that are initialised before the class, in order (JVMS 5.5, step 7).
    pub fn initialised_before(&self, id: ClassId) -> Vec<ClassId> {
        let class = self.class(id);
        let mut order = Vec::new();
        if !class.is_interface() {
            order.extend(class.superclass);
            self.push_interfaces_with_defaults(id, &mut order, &mut Vec::new());
        }
        order
    }

    fn push_interfaces_with_defaults(&self, id: ClassId, order: &mut Vec<ClassId>, seen: &mut Vec<ClassId>) {
        for &interface in &self.class(id).interfaces {
            if self.class(interface).has_defaults && !seen.contains(&interface) {
                seen.push(interface);
                self.push_interfaces_with_defaults(interface, order, seen);
                if declares_defaults(&self.class(interface).summary) {
                    order.push(interface);
                }
            }
        }
    }

    /// The loading constraints of JVMS 5.4.2.
    fn prepare(&mut self, id: ClassId) -> Result<(), Failure> {
        if self.class(id).is_interface() || !self.inherits_across_loaders(id) {
            return Ok(());
        }
        for (overriding, overridden) in self.overrides(id) {
            self.constrain(self.method(overriding).descriptor, [overriding.class, overridden.class])
                .map_err(|violation| self.override_breaks_constraint(id, overriding, overridden, *violation))?;
        }
        for (declared, selected) in self.implementations(id) {
            self.constrain(self.method(declared).descriptor, [selected.class, declared.class])
                .map_err(|violation| self.implementation_breaks_constraint(id, declared, selected, *violation))?;
        }
        Ok(())
    }

    /// Nearly every class shares a loader with all supertypes whose methods name more than `java.*`.
    fn inherits_across_loaders(&self, id: ClassId) -> bool {
        let class = self.class(id);
        let supertypes = self.lineage(id).skip(1).chain(class.all_interfaces.iter().copied());
        let mut foreign = supertypes.map(|id| self.class(id)).filter(|supertype| supertype.loader != class.loader);
        foreign.any(|supertype| !supertype.constrainable_methods().is_empty())
    }

    /// The class's methods that replace an entry of its superclass's virtual table, each with that entry.
    fn overrides(&self, id: ClassId) -> Vec<(MethodId, MethodId)> {
        let Some(superclass) = self.class(id).superclass else { return Vec::new() };
        let replaced = |&index: &u16| {
            let own = MethodId { class: id, index };
            let method = self.method(own);
            let mut inherited = self.declarations(superclass, method.name, method.descriptor);
            let overridden = inherited.find(|&inherited| self.can_override(own, inherited));
            Some((own, overridden.or_else(|| self.lookup_in_interfaces(superclass, method.name, method.descriptor))?))
        };
        let mut overrides: Vec<_> = self.class(id).constrainable_methods().iter().filter_map(replaced).collect();
        // A virtual table lists the methods of the topmost class first.
        overrides.sort_by_key(|&(_, overridden)| (self.class(overridden.class).depth, overridden.index));
        overrides
    }

    /// Each method of a superinterface, with the public body that the class selects for it.
    fn implementations(&self, id: ClassId) -> Vec<(MethodId, MethodId)> {
        let mut implementations = Vec::new();
        for &interface in self.class(id).all_interfaces.iter() {
            for &index in self.class(interface).constrainable_methods() {
                let declared = MethodId { class: interface, index };
                let method = self.method(declared);
                let selected = self.instance_method(id, method.name, method.descriptor).filter(|&selected| {
                    let access = self.method(selected).access;
                    access.is_public() && !access.is_abstract()
                });
                implementations.extend(selected.map(|selected| (declared, selected)));
            }
        }
        implementations
    }
}
