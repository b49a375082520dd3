//! Tomcat's configuration, loader tree and deployment.
//!
//! [`Tomcat::open`] reads the server (its JVM, shared loaders and conf/), plans which webapps it deploys, and reads
//! each. Deploying then only arranges what was read, so that a what-if is cheap.

mod built_in;
mod cleanup;
mod conf;
mod context;
mod deploy;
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
mod server;
mod setenv;
mod snapshot;
mod tomcat;
mod version;
mod webapp;
mod what_if;

pub use built_in::javax_apis;
pub use settings::{Overrides, TomcatVersion};
pub use tomcat::Tomcat;
