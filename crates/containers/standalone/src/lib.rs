//! The JVMs with no servlet container: a program that `java` starts, loaders that a program makes, an OSGi framework.

pub mod custom;
pub mod launcher;
pub mod osgi;
