//! The JVM's class loading and linking (JVMS chapter 5), emulated over real jars and JDKs.
//!
//! A [`World`] holds what never changes: a [`Jdk`], and [`Loader`]s over [`Source`]s, each with a delegation
//! [`Policy`]. A [`Vm`] holds the ordered state on top of it: what has loaded, and the loader constraints.

mod class_loader;
mod column;
mod failure;
mod hash_map;
mod index;
mod jdk;
mod memo;
mod module;
mod name;
mod policy;
mod relocation;
mod scratch;
mod search;
mod source;
mod summary;
mod verify;
mod vm;
mod world;

pub use class_loader::{Loader, LoaderId, Unordered};
pub use failure::{Cause, Exception, Failure, FailureDetails, Origin};
pub use hash_map::hash_map_bucket;
pub use index::{Index, IndexWriter, Keep, WITHHELD};
pub use jdk::{Jdk, JvmOptions};
pub use memo::{Digest, Memo};
pub use module::{LayerId, LayerPlan, Module, ModuleId, ModuleRef, Modules};
pub use name::Name;
pub use policy::{Lookup, ParentFirst, Policy, Steps};
pub use relocation::{Placement, Relocate, Relocation};
pub use search::{Found, Search, SearchStep};
pub use source::{
    Coordinates, Library, Location, Manifest, PropertiesError, ReadError, Reading, Source, SourceKind, image_root,
    parse_properties, summarise_all,
};
pub use summary::{Access, ClassSummary, ClassVersion, Malformed, Member, MemberRef, MemberUse, References};
pub use vm::{Class, ClassId, FieldId, MethodId, Milestone, ResolvedMethod, Vm};
pub use world::World;
