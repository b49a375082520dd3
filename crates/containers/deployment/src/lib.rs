//! What every container describes: its loaders, its applications, their entry points, and the changes that a
//! person could make. Containers produce this, and diagnoses read it; neither knows the other.
//!
//! The public modules are what containers produce it with: [`files`], [`java`] and [`xml`] read as Java does,
//! [`shell`] reads start scripts, [`problem`] states what is wrong, and [`what_if`] applies changes.

mod change;
mod entry;
pub mod files;
mod input;
pub mod java;
mod jvm;
mod layout;
mod model;
mod packages;
pub mod problem;
mod published;
mod recipe;
mod relocation;
mod repositories;
pub mod shell;
pub mod what_if;
pub mod xml;

pub use change::{Change, Container};
pub use entry::{Action, Call, Entry, Guard, OnFailure, Phase, Registration, Starter};
pub use input::{InputError, Place, did_you_mean};
pub use jvm::{JavaCommand, Jvm};
pub use layout::{JarFolder, Layout, Listing, ManifestClassPath};
pub use model::{Application, Cleanup, Deployment, Parameters, Platform, Problem, ProblemKind};
pub use packages::Packages;
pub use published::is_published;
pub use recipe::{Argument, ObjectKey, Recipe, Step, XmlElement};
pub use repositories::Repositories;
pub use what_if::Delegate;
