//! What containers share: starting the JVM, class paths, finding webapps, and applying the changes of a what-if.

pub mod changes;
mod context_name;
pub mod files;
mod host;
mod launcher;
pub mod layout;
mod packages;
mod plan;
pub mod problem;
mod repositories;
mod webapp;

pub use context_name::ContextName;
pub use host::Host;
pub use launcher::Launcher;
pub use packages::Packages;
pub use plan::{Planned, absolute, not_deployed, overlay, single_application, source_of};
pub use repositories::{Repositories, listed_paths};
pub use webapp::{Webapp, class_path_in, jars_of, open_tree, path_beside, read_descriptor};
