//! Holds wholoads against real Tomcats and real JVMs. docs/contributing/testing.md describes the fixture format.

pub mod archives;
pub mod cache;
pub mod central;
pub mod compare;
pub mod files;
pub mod fixture;
pub mod jdk;
pub mod jetty12;
pub mod models;
pub mod observation;
mod peer;
pub mod product;
pub mod running;
pub mod sample;
pub mod tomcat;
pub mod toolbox;

pub use files::{debian_jar, repository};
pub use fixture::{Fixture, Platform};
pub use jdk::Jdk;
pub use product::wholoads;
pub use running::RunningTomcat;
pub use tomcat::Tomcat;

/// A number from the environment, such as a seed or a count of cases.
pub fn setting(variable: &str, default: u64) -> anyhow::Result<u64> {
    Ok(std::env::var(variable).map_or(Ok(default), |value| value.parse())?)
}
