//! What HotSpot puts where a class has a method only from its interfaces. The specification leaves that open, but it
//! decides the words of an error and the loaders that a constraint ties.

use super::class::is_virtual;
use super::{ClassId, MethodId, Vm};
use crate::Member;

/// What fills a gap in a virtual table.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum Filler {
    /// The one most specific default method.
    Default(MethodId),
    /// A method that HotSpot adds to this class or interface, and that throws.
    Stub(ClassId),
    /// An interface's abstract method as it is, where no default methods are near.
    Abstract(MethodId),
}

impl Filler {
    /// The class that HotSpot takes to declare it.
    pub(super) fn holder(self) -> ClassId {
        match self {
            Self::Default(method) | Self::Abstract(method) => method.class,
            Self::Stub(class) => class,
        }
    }
}

impl Vm {
    /// What the class has for `method`, which no class in its lineage declares as a virtual one, and the class in the
    /// lineage that put it there.
    pub(super) fn filler(&self, class: ClassId, method: Member) -> Option<(Filler, ClassId)> {
        let Member { name, descriptor, .. } = method;
        let declared = |id| self.declared_method(id, name, descriptor);
        let mut filled = None;
        let mut has_stub = false;
        let mut has_static = false;
        for id in self.lineage(class).collect::<Vec<_>>().into_iter().rev() {
            let direct = self.class(id).interfaces.iter();
            let brought = direct.flat_map(|id| std::iter::once(id).chain(self.class(*id).all_interfaces.iter()));
            let brought = brought.filter_map(|&id| declared(id)).find(|&id| is_virtual(&self.method(id)));
            let nearest = self.lookup_method(id, name, descriptor).map(|id| self.method(id).access);
            let is_hidden = nearest.is_some_and(|access| !access.is_static());
            let is_reopened = has_static || matches!(filled, Some((Filler::Default(_) | Filler::Stub(_), _)));
            let candidates = self.interface_methods(id, name, descriptor);
            let is_gap = (brought.is_some() && !has_stub) || (is_reopened && !is_hidden);
            if self.class(id).has_defaults && is_gap && !candidates.is_empty() {
                filled = match self.maximally_specific_defaults(&candidates)[..] {
                    [default] => Some((Filler::Default(default), id)),
                    _ => Some((Filler::Stub(id), id)),
                };
                has_stub |= filled == Some((Filler::Stub(id), id));
            }
            filled = filled.or(brought.map(|method| (Filler::Abstract(method), id)));
            has_static |= declared(id).is_some_and(|id| self.method(id).access.is_static());
        }
        filled
    }

    /// The filler that the class has itself, which is the only one that look-up by name finds.
    pub(super) fn own_filler(&self, class: ClassId, method: Member) -> Option<Filler> {
        let (filler, by) = self.filler(class, method)?;
        match filler {
            Filler::Default(_) | Filler::Stub(_) if by == class => Some(filler),
            _ => None,
        }
    }

    /// The class that HotSpot takes to declare a method that was resolved through `named`.
    pub(super) fn holder(&self, named: ClassId, method: MethodId) -> ClassId {
        let is_inherited = method.class != named && self.class(method.class).is_interface();
        if !is_inherited || !self.class(named).has_defaults {
            return method.class;
        }
        self.own_filler(named, self.method(method)).map_or(method.class, Filler::holder)
    }
}
