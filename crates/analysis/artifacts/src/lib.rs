//! Jars as a build knows them.
//!
//! [`Identity`] says which artifact a jar is, and [`Family`] which artifacts are released together. A [`Catalogue`] adds
//! what the [`Build`] has resolved and what a [`Repository`] has at hand. A [`Project`] is a Maven or Gradle build on
//! disk. Nothing here uses the network, or runs a build.

mod artifact;
mod build;
mod catalogue;
mod dependency;
mod family;
mod identity;
mod known;
mod pom;
mod project;
mod repository;
pub mod version;

pub use artifact::Artifact;
pub use build::{Build, Tool};
pub use catalogue::{Catalogue, Place};
pub use dependency::{Dependency, Need};
pub use family::{Family, Mix};
pub use identity::{Identity, without_version};
pub use known::{Hint, driver_for, hint_for, jakarta_successor};
pub use project::{Description, Module, Project};
pub use repository::{Repository, StoredJar};
