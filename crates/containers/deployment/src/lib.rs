//! What every container describes: its loaders, its applications, their entry points, and the changes that a
//! person could make. Containers produce this, and diagnoses read it; neither knows the other.

mod change;
pub mod changes;
mod entry;
pub mod files;
mod host;
mod input;
pub mod java;
mod launcher;
mod layout;
mod model;
mod packages;
pub mod problem;
mod published;
mod recipe;
mod repositories;
pub mod xml;

pub use change::{Change, Container};
pub use entry::{Action, Call, Entry, Guard, OnFailure, Phase, Registration, Starter};
pub use host::Host;
pub use input::{InputError, Place, did_you_mean};
pub use launcher::Launcher;
pub use layout::{JarFolder, Layout, Listing, ManifestClassPath};
pub use model::{Application, Cleanup, Deployment, Parameters, Platform, Problem, ProblemKind};
pub use packages::Packages;
pub use published::is_published;
pub use recipe::{Argument, ObjectKey, Recipe, Step, XmlElement};
pub use repositories::Repositories;
