//! Tomcat's configuration, loader tree and deployment.
//!
//! Start at `container`, which plugs the server into the deploy sequence of [`servlet::deployer`]. `version` is the table
//! of versions, and `policy` is how a webapp's loader delegates.

mod built_in;
mod cleanup;
mod conf;
mod container;
mod context;
mod discovery;
mod element;
mod entries;
mod files;
mod installation;
mod launch;
mod plan;
mod policy;
mod properties;
mod repositories;
mod resources;
mod scan;
mod server;
mod service;
mod setenv;
mod snapshot;
mod standard_context;
mod tomcat;
mod version;
mod what_if;

pub use built_in::javax_apis;
pub use settings::{Overrides, TomcatVersion};
pub use tomcat::Tomcat;
