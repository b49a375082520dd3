//! The JVM's ordered state: what has loaded and linked, and which loaders must agree (JVMS chapter 5).

mod access;
mod arrays;
mod class;
mod constraints;
mod depth;
mod derivation;
mod dialect;
mod gaps;
mod journal;
mod linking;
mod loading;
mod members;
mod packages;
mod resolution;
mod selection;
mod stopping;
mod wording;

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

pub use class::{Class, ClassId, FieldId, MethodId};
pub use journal::Milestone;
pub use resolution::ResolvedMethod;
pub(crate) use wording::identity_hashes;

use crate::{LoaderId, Member, MemberRef, MemberUse, Name, Origin, World};
use constraints::Constraints;
use dialect::Dialect;
use packages::Packages;

/// One run of a JVM over a [`World`]. Which error comes first depends on the order of the calls, as it does for real.
///
/// Ids belong to the `Vm` that gave them, and to its clones.
#[derive(Clone, Debug)]
pub struct Vm {
    world: World,
    dialect: &'static Dialect,
    classes: Vec<Arc<Class>>,
    linked: Vec<bool>,
    /// The classes by initiating loader (JVMS 5.3).
    dictionary: FxHashMap<(LoaderId, Name), ClassId>,
    /// The classes whose supertypes are being loaded, outermost first.
    deriving: Vec<(LoaderId, Name)>,
    too_deep: FxHashSet<(LoaderId, Name)>,
    verifying: Option<ClassId>,
    /// The classes whose initialisation has failed.
    erroneous: Vec<ClassId>,
    journal: Option<Vec<Milestone>>,
    constraints: Constraints,
    packages: Packages,
    /// The loaders that have stopped, and that load nothing any more.
    refusing: Vec<LoaderId>,
    order_free: bool,
    /// References into other loaders that resolve from every class in the unnamed module of a loader.
    open_to_all: FxHashSet<(LoaderId, MemberUse, MemberRef)>,
}

impl Vm {
    /// A JVM in which nothing has loaded.
    pub fn new(world: World) -> Self {
        Self {
            dialect: Dialect::of(world.jdk().release()),
            world,
            classes: Vec::new(),
            linked: Vec::new(),
            dictionary: FxHashMap::default(),
            deriving: Vec::new(),
            too_deep: FxHashSet::default(),
            verifying: None,
            erroneous: Vec::new(),
            journal: None,
            constraints: Constraints::default(),
            packages: Packages::default(),
            refusing: Vec::new(),
            order_free: false,
            open_to_all: FxHashSet::default(),
        }
    }

    /// A JVM whose answers do not depend on the order of the calls, for scanning classes that may never run.
    ///
    /// A loader constraint fails as soon as it is imposed on two loaders that would disagree, and no class is kept out
    /// of its package by another that came first.
    pub fn order_free(world: World) -> Self {
        Self { order_free: true, ..Self::new(world) }
    }

    /// The JDK and the loaders.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// For adding loaders while the JVM runs.
    pub fn world_mut(&mut self) -> &mut World {
        self.open_to_all.clear();
        self.too_deep.clear();
        &mut self.world
    }

    /// A class that has been defined.
    pub fn class(&self, id: ClassId) -> &Class {
        &self.classes[id.index()]
    }

    /// Every class, in the order of definition. Arrays and primitive types are among them.
    pub fn classes(&self) -> impl ExactSizeIterator<Item = ClassId> + use<> {
        (0..self.classes.len() as u32).map(ClassId)
    }

    /// The classes of which `loader` is an initiating loader, in no order.
    pub fn initiated_by(&self, loader: LoaderId) -> impl Iterator<Item = ClassId> {
        self.dictionary.iter().filter(move |((initiator, _), _)| *initiator == loader).map(|(_, &class)| class)
    }

    /// The declaration of a method.
    pub fn method(&self, id: MethodId) -> Member {
        self.class(id.class).summary.methods[usize::from(id.index)]
    }

    /// The declaration of a field.
    pub fn field(&self, id: FieldId) -> Member {
        self.class(id.class).summary.fields[usize::from(id.index)]
    }

    /// Who defined the class, and from where.
    pub fn origin(&self, id: ClassId) -> Origin {
        let class = self.class(id);
        Origin { name: class.name(), loader: class.loader, source: class.source.clone() }
    }

    /// The class, then its superclasses, nearest first.
    pub fn lineage(&self, id: ClassId) -> impl Iterator<Item = ClassId> {
        std::iter::successors(Some(id), |&id| self.class(id).superclass)
    }

    /// The [`lineage`](Self::lineage), then every superinterface.
    pub fn supertypes(&self, id: ClassId) -> impl Iterator<Item = ClassId> {
        self.lineage(id).chain(self.class(id).all_interfaces.iter().copied())
    }

    /// Whether `sub` is `sup`, or has it among its superclasses.
    pub fn is_subclass(&self, sub: ClassId, sup: ClassId) -> bool {
        self.lineage(sub).any(|id| id == sup)
    }

    /// Whether an instance of `sub` passes `checkcast` to `sup` (JVMS 6.5).
    pub fn is_subtype(&self, sub: ClassId, sup: ClassId) -> bool {
        let class = self.class(sub);
        let target = self.class(sup);
        match (class.component, target.component) {
            _ if sub == sup => true,
            (Some(component), Some(target)) => self.is_subtype(component, target),
            _ if target.is_interface() => class.all_interfaces.contains(&sup),
            _ => self.is_subclass(sub, sup),
        }
    }

    fn add_class(&mut self, class: Class) -> ClassId {
        let id = ClassId(self.classes.len() as u32);
        self.dictionary.insert((class.loader, class.name()), id);
        self.classes.push(Arc::new(class));
        self.linked.push(false);
        id
    }
}
