//! From a failure of the JVM to a finding: its cause, its words, and where a missing class does exist.

mod describe;
mod key;
mod whereabouts;

pub(crate) use describe::describe;
pub(crate) use key::{Item, Key, family, parties};
pub(crate) use whereabouts::{holders, in_other_namespace, remedy_for_removal};
