//! The real JDKs.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};

use crate::{cache, toolbox};

/// With what they require, these have about a third of a JDK's classes.
const SERVER_MODULES: &str =
    "java.compiler,java.instrument,java.management,java.naming,java.rmi,java.security.jgss,java.sql,jdk.unsupported";

/// An installed JDK.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Jdk {
    /// The feature release: 8, 11, 17, 21 or 25.
    pub version: u32,
    /// The folder that holds `bin/java`.
    pub home: PathBuf,
}

impl Jdk {
    /// The JDK in `WHOLOADS_JDK_<version>`, or else the one that tests/set-up installed.
    pub fn find(version: u32) -> Result<Self> {
        let variable = format!("WHOLOADS_JDK_{version}");
        let home = match std::env::var_os(&variable) {
            Some(home) => PathBuf::from(home),
            None => cache::root()?.join(format!("jdk/{version}")),
        };
        let missing = || format!("no JDK {version} in {}: run tests/set-up, or set {variable}", home.display());
        Ok(Self { version, home: home.canonicalize().with_context(missing)? })
    }

    /// One of the JDK's programs, such as `keytool`, free of the options that the environment would add.
    pub fn tool(&self, name: &str) -> Command {
        let mut command = Command::new(self.home.join("bin").join(name));
        without_java_environment(&mut command);
        command
    }

    /// `java`, tuned for short runs.
    pub fn java(&self) -> Command {
        let mut command = self.tool("java");
        command.args(QUICK_START);
        command
    }

    /// An image of this JDK with only the modules that a server commonly uses.
    pub fn trimmed(&self) -> Result<Self> {
        let folder = cache::folder("trimmed-jdk", (self.stamp()?, SERVER_MODULES), |folder| {
            let mut jlink = self.tool("jlink");
            jlink.args(["-J-XX:TieredStopAtLevel=1", "--add-modules", SERVER_MODULES, "--output"]);
            toolbox::run(jlink.arg(folder.join("image"))).map(drop)
        })?;
        Ok(Self { version: self.version, home: folder.join("image") })
    }

    /// Identifies this very build in a cache recipe.
    pub fn stamp(&self) -> Result<impl std::hash::Hash + use<>> {
        cache::stamp(&self.home.join("bin/java"))
    }
}

pub(crate) const QUICK_START: [&str; 3] = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData"];

pub(crate) fn without_java_environment(command: &mut Command) {
    for name in ["CLASSPATH", "JAVA_OPTS", "CATALINA_OPTS", "JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"] {
        command.env_remove(name);
    }
    command.env("LC_ALL", "C.UTF-8");
}
