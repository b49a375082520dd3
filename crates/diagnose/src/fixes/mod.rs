//! Tries changes on an overlay, and offers those that cure an error.

mod model;

pub use model::{Edit, Fix};
