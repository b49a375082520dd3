//! The JVMs with no servlet container: a program that `java` starts, loaders that a program makes, an OSGi framework.

mod boot;
pub mod custom;
pub mod executable;
pub mod launcher;
pub mod osgi;
