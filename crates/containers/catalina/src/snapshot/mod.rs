//! One file that stands for a server, so that a webapp can be checked for it on another machine.

mod contents;
mod format;
mod redact;
mod restore;
mod take;
mod values;
mod webapps;

pub(crate) use format::KnownWebapp;
pub(crate) use restore::restore;
pub(crate) use take::take;
pub(crate) use webapps::{name_and_host, webapps_under};
