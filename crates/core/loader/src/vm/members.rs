//! Finding fields and methods in a hierarchy (JVMS 5.4.3.2 and 5.4.3.3), with no checks.

use smallvec::SmallVec;

use super::class::is_virtual;
use super::{ClassId, FieldId, MethodId, Vm};
use crate::Name;

pub(super) type Methods = SmallVec<[MethodId; 4]>;

impl Vm {
    /// The methods that the class declares.
    pub fn declared_methods(&self, class: ClassId) -> impl Iterator<Item = MethodId> + use<> {
        (0..self.class(class).summary.methods.len()).map(move |index| MethodId { class, index: index as u16 })
    }

    /// The fields that the class declares.
    pub fn declared_fields(&self, class: ClassId) -> impl Iterator<Item = FieldId> + use<> {
        (0..self.class(class).summary.fields.len()).map(move |index| FieldId { class, index: index as u16 })
    }

    /// The method that the class itself declares.
    pub fn declared_method(&self, class: ClassId, name: Name, descriptor: Name) -> Option<MethodId> {
        let summary = &self.class(class).summary;
        summary.method_index.find(&summary.methods, name, descriptor).map(|index| MethodId { class, index })
    }

    /// The nearest declaration in the class or its superclasses.
    pub fn lookup_method(&self, class: ClassId, name: Name, descriptor: Name) -> Option<MethodId> {
        self.declarations(class, name, descriptor).next()
    }

    /// Every declaration in the class and its superclasses, nearest first.
    pub(super) fn declarations(&self, class: ClassId, name: Name, descriptor: Name) -> impl Iterator<Item = MethodId> {
        self.lineage(class).filter_map(move |id| self.declared_method(id, name, descriptor))
    }

    /// Field lookup: the class, its superinterfaces, then its superclass.
    pub(crate) fn lookup_field(&self, class: ClassId, name: Name, descriptor: Name) -> Option<FieldId> {
        let declared = |class: ClassId| {
            let fields = &self.class(class).summary.fields;
            let index = fields.iter().position(|field| field.name == name && field.descriptor == descriptor)?;
            Some(FieldId { class, index: index as u16 })
        };
        self.lineage(class).find_map(|id| {
            declared(id).or_else(|| {
                // Most searches fail in every interface, which the flat list shows without a walk.
                let class = self.class(id);
                let any = !class.interfaces.is_empty() && class.all_interfaces.iter().any(|&i| declared(i).is_some());
                if !any {
                    return None;
                }
                self.interfaces_depth_first(id).into_iter().find_map(declared)
            })
        })
    }

    /// The direct superinterfaces of a class, each followed by its own, and each once.
    fn interfaces_depth_first(&self, class: ClassId) -> Vec<ClassId> {
        let mut order = Vec::new();
        let mut pending: Vec<_> = self.class(class).interfaces.iter().rev().copied().collect();
        while let Some(interface) = pending.pop() {
            if !order.contains(&interface) {
                order.push(interface);
                pending.extend(self.class(interface).interfaces.iter().rev());
            }
        }
        order
    }

    /// Every instance method of this signature that a superinterface passes on.
    pub(super) fn interface_methods(&self, class: ClassId, name: Name, descriptor: Name) -> Methods {
        let declared =
            self.class(class).all_interfaces.iter().filter_map(|&id| self.declared_method(id, name, descriptor));
        declared.filter(|&method| is_virtual(&self.method(method))).collect()
    }

    /// Those of `candidates` that no other overrides.
    pub(super) fn maximally_specific(&self, candidates: &[MethodId]) -> Methods {
        let overridden = |method: &MethodId| {
            candidates.iter().any(|other| self.class(other.class).all_interfaces.contains(&method.class))
        };
        candidates.iter().filter(|method| !overridden(method)).copied().collect()
    }

    /// Those of `candidates` that have a body, and that no other overrides.
    pub(super) fn maximally_specific_defaults(&self, candidates: &[MethodId]) -> Methods {
        let mut defaults = self.maximally_specific(candidates);
        defaults.retain(|method| !self.method(*method).access.is_abstract());
        defaults
    }

    /// What the class inherits from its interfaces: the one most specific default, or else any declaration.
    pub(super) fn lookup_in_interfaces(&self, class: ClassId, name: Name, descriptor: Name) -> Option<MethodId> {
        let candidates = self.interface_methods(class, name, descriptor);
        match self.maximally_specific_defaults(&candidates)[..] {
            [default] => Some(default),
            _ => candidates.first().copied(),
        }
    }

    /// The interface methods of this signature in the order in which HotSpot's messages list them.
    pub(super) fn in_visiting_order(&self, class: ClassId, methods: &[MethodId]) -> Methods {
        let lineage: Vec<_> = self.lineage(class).collect();
        let visited: Vec<_> = lineage.iter().rev().flat_map(|&id| self.interfaces_depth_first(id)).collect();
        let mut methods = Methods::from_slice(methods);
        methods.sort_by_key(|method| visited.iter().position(|&id| id == method.class));
        methods
    }
}
