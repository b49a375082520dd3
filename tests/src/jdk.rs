//! The real JDKs.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};

use crate::cache;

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
