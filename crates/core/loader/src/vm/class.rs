//! A defined class, and the ids of classes and members.

use std::sync::{Arc, OnceLock};

use super::constraints::constrainable_types;
use crate::{Access, ClassSummary, LoaderId, Member, ModuleRef, Name, Source};

/// A class of one [`Vm`](crate::Vm): a name and a defining loader. Ids rise in the order of definition.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Debug)]
pub struct ClassId(pub(super) u32);

impl ClassId {
    /// The position among [`Vm::classes`](crate::Vm::classes).
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A method, by its class and its position in the class file.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Debug)]
pub struct MethodId {
    pub class: ClassId,
    pub index: u16,
}

/// A field, by its class and its position in the class file.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Debug)]
pub struct FieldId {
    pub class: ClassId,
    pub index: u16,
}

/// A class, interface, array class or primitive type.
#[derive(Debug)]
pub struct Class {
    pub summary: Arc<ClassSummary>,
    /// The defining loader.
    pub loader: LoaderId,
    /// `None` for arrays and primitive types.
    pub source: Option<Source>,
    pub module: ModuleRef,
    pub superclass: Option<ClassId>,
    /// The direct superinterfaces.
    pub interfaces: Box<[ClassId]>,
    /// Every superinterface, in the order in which HotSpot searches them.
    pub all_interfaces: Arc<[ClassId]>,
    /// The component type of an array class.
    pub component: Option<ClassId>,
    /// As in the summary, which is one more wait for memory away.
    pub(super) name: Name,
    pub(super) access: Access,
    /// Whether the class is public, and exported to every unnamed module.
    pub(super) is_open_to_unnamed: bool,
    pub(super) package: &'static str,
    /// The length of the longest chain of supertypes.
    pub(super) depth: usize,
    /// Whether the class, or a supertype, is an interface with an instance method that has a body.
    pub(super) has_defaults: bool,
    pub(super) lazy: Lazy,
}

/// Indexes into the methods, built when they are first needed.
#[derive(Default, Debug)]
pub(super) struct Lazy {
    finals: OnceLock<Box<[u16]>>,
    constrainable: OnceLock<Box<[u16]>>,
}

/// Whether a method takes part in overriding.
pub(super) fn is_virtual(method: &Member) -> bool {
    !method.access.is_static() && !method.access.is_private() && !method.name.is_initialiser()
}

impl Class {
    /// The name in internal form.
    pub fn name(&self) -> Name {
        self.name
    }

    /// Whether this is an interface.
    pub fn is_interface(&self) -> bool {
        self.access.is_interface()
    }

    /// Whether this is a primitive type or `void`.
    pub fn is_primitive(&self) -> bool {
        self.superclass.is_none() && self.access.is_final()
    }

    /// Whether the two are in one run-time package (JVMS 5.3).
    pub(crate) fn shares_package_with(&self, other: &Class) -> bool {
        self.loader == other.loader && self.package == other.package
    }

    /// The final methods that a subclass could try to override.
    pub(super) fn final_methods(&self) -> &[u16] {
        self.lazy.finals.get_or_init(|| self.indices_of(|method| method.access.is_final() && is_virtual(method)))
    }

    /// The virtual methods whose descriptor names a class on which two loaders could disagree.
    pub(super) fn constrainable_methods(&self) -> &[u16] {
        self.lazy.constrainable.get_or_init(|| {
            self.indices_of(|method| is_virtual(method) && constrainable_types(method.descriptor).next().is_some())
        })
    }

    fn indices_of(&self, wanted: impl Fn(&Member) -> bool) -> Box<[u16]> {
        let indexed = self.summary.methods.iter().zip(0..=u16::MAX);
        indexed.filter(|(method, _)| wanted(method)).map(|(_, index)| index).collect()
    }
}
