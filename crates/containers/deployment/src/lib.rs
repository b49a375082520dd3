//! What every container describes: its loaders, its applications, their entry points, and the changes that a
//! person could make. Containers produce this, and diagnoses read it; neither knows the other.

mod change;
mod entry;
pub mod files;
mod input;
mod layout;
mod model;
mod published;
mod recipe;

pub use change::{Change, Container};
pub use entry::{Action, Call, Entry, Guard, OnFailure, Phase, Registration, Starter};
pub use input::{InputError, Place};
pub use layout::{JarFolder, Layout, Listing, ManifestClassPath};
pub use model::{Application, Cleanup, Deployment, Parameters, Platform, Problem, ProblemKind};
pub use published::is_published;
pub use recipe::{Argument, ObjectKey, Recipe, Step, XmlElement};
