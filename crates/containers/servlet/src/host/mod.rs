//! What servlet containers share.

mod context_name;
pub mod layout;
mod plan;
mod webapp;

pub use context_name::ContextName;
pub use plan::{Planned, absolute, not_deployed, overlay, single_application, source_of, webapps_in};
pub use webapp::{Webapp, class_path_in, find_entries, jars_of, open_tree, path_beside, read_descriptor};
