//! One file that stands for a server, so that a webapp can be checked for it on another machine.

mod format;
mod redact;
mod restore;
mod take;

pub(crate) use format::KnownWebapp;
pub(crate) use restore::restore;
