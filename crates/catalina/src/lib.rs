//! Tomcat's configuration, loader tree and deployment.

mod tomcat;

pub use settings::{Overrides, TomcatVersion};
pub use tomcat::Tomcat;
