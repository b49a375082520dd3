//! Linking (JVMS 5.4): verification, and the constraints that preparation imposes. Also the order of initialisation.

use super::class::is_virtual;
use super::derivation::{SealBreach, declares_defaults};
use super::gaps::Filler;
use super::{ClassId, MethodId, Milestone, Vm};
use crate::{Cause, Exception, Failure, Member, Name, verify};

impl Vm {
    /// Links the class and its supertypes, without initialising them. A failure repeats on every attempt.
    pub fn link(&mut self, id: ClassId) -> Result<(), Failure> {
        if self.linked[id.index()] {
            return Ok(());
        }
        let class = self.classes[id.index()].clone();
        for &supertype in class.superclass.iter().chain(&class.interfaces) {
            if self.dialect.erroneous_supertype_stops_linking && self.erroneous.contains(&supertype) {
                let class = self.origin(supertype);
                return Err(Failure::new(
                    Exception::NO_CLASS_DEF_FOUND,
                    class.name.dotted(),
                    Cause::Initialiser { class },
                ));
            }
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
        self.constrain(descriptor, [host.class, declared.class]).map_err(|violation| {
            self.implementation_breaks_constraint(
                host.class,
                declared.class,
                host.class,
                self.method(declared),
                *violation,
            )
        })
    }

    /// Records that the initialisation of the class has failed, which in Java 8 keeps its subtypes from linking.
    pub fn mark_erroneous(&mut self, id: ClassId) {
        self.erroneous.push(id);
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
            self.constrain(self.method(overriding).descriptor, [overriding.class, overridden])
                .map_err(|violation| self.override_breaks_constraint(id, overriding, overridden, *violation))?;
        }
        for (interface, holder, method) in self.implementations(id) {
            self.constrain(method.descriptor, [holder, interface]).map_err(|violation| {
                self.implementation_breaks_constraint(id, interface, holder, method, *violation)
            })?;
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

    /// The methods that replace an entry of the superclass's virtual table, each with the holder of that entry.
    fn overrides(&self, id: ClassId) -> Vec<(MethodId, ClassId)> {
        let Some(superclass) = self.class(id).superclass else { return Vec::new() };
        let replaced = |own: MethodId| {
            let method = self.method(own);
            let mut inherited = self.declarations(superclass, method.name, method.descriptor);
            let (entry, holder) = match inherited.find(|&inherited| self.can_override(own, inherited)) {
                Some(entry) => {
                    // A method that narrows the access of the entry has taken its place in the table.
                    let below = self.declarations(superclass, method.name, method.descriptor);
                    let below = below.take_while(|&other| other != entry);
                    (entry, below.filter(|&other| self.can_override(other, entry)).last().unwrap_or(entry).class)
                }
                None => (
                    self.lookup_in_interfaces(superclass, method.name, method.descriptor)?,
                    self.filler_if_gap(superclass, method)?.0.holder(),
                ),
            };
            Some((own, holder, entry))
        };
        let defaults = self.class(id).all_interfaces.iter().flat_map(|&interface| self.constrainable(interface));
        let defaults = defaults.filter(|&default| {
            let method = self.method(default);
            !method.access.is_abstract() && self.filler_if_gap(id, method) == Some((Filler::Default(default), id))
        });
        let mut overrides: Vec<_> = self.constrainable(id).chain(defaults).filter_map(replaced).collect();
        // A virtual table lists the methods of the topmost class first.
        overrides.sort_by_key(|&(_, _, entry)| (self.class(entry.class).depth, entry.index));
        overrides.into_iter().map(|(own, holder, _)| (own, holder)).collect()
    }

    /// Each method of a superinterface: the interface, the holder of the public body that the class selects, and it.
    fn implementations(&self, id: ClassId) -> Vec<(ClassId, ClassId, Member)> {
        let mut implementations = Vec::new();
        for &interface in self.class(id).all_interfaces.iter() {
            // A stub from the loader of the method that it stands for adds no constraint.
            let foreign = self.class(interface).all_interfaces.iter();
            let foreign = foreign.filter(|&&above| self.class(above).loader != self.class(interface).loader);
            let stubbed = foreign.flat_map(|&above| self.constrainable(above)).filter(|&inherited| {
                self.filler_if_gap(interface, self.method(inherited)) == Some((Filler::Stub(interface), interface))
            });
            for method in self.constrainable(interface).chain(stubbed).map(|method| self.method(method)) {
                let selected = self.instance_method(id, method.name, method.descriptor).filter(|&selected| {
                    let access = self.method(selected).access;
                    access.is_public() && !access.is_abstract()
                });
                let stub = || {
                    let has_stub =
                        self.dialect.constrains_stubs && self.filler_if_gap(id, method) == Some((Filler::Stub(id), id));
                    if has_stub { Some(id) } else { None }
                };
                let holder = selected.map(|selected| selected.class).or_else(stub);
                implementations.extend(holder.map(|holder| (interface, holder, method)));
            }
        }
        implementations
    }

    fn filler_if_gap(&self, class: ClassId, method: Member) -> Option<(Filler, ClassId)> {
        let is_declared =
            self.declarations(class, method.name, method.descriptor).any(|id| is_virtual(&self.method(id)));
        if is_declared { None } else { self.filler(class, method) }
    }

    fn constrainable(&self, class: ClassId) -> impl Iterator<Item = MethodId> {
        self.class(class).constrainable_methods().iter().map(move |&index| MethodId { class, index })
    }
}
