//! The servlet containers other than Tomcat.

pub mod jetty;
pub mod weblogic;
