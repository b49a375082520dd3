//! An OSGi framework, as Apache Felix implements it: manifests become requirements and capabilities, the resolver
//! wires them, and each bundle's wires become the delegation [`Policy`](loader::Policy) of its loader.
//!
//! "Core" in comments is the OSGi Core specification, release 8.

mod class_path;
mod deploy;
mod entries;
mod framework;
mod hash_order;
mod install;
mod manifest;
mod policy;
mod release;
mod resolver;
mod system;
mod wording;

pub use framework::Framework;
