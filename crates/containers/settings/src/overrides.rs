//! What the command line says, which wins over the file.

use std::path::PathBuf;

use crate::TomcatVersion;

/// The flags that choose the JDK, the container and the JVM's options. Paths are relative to the current folder.
#[derive(Clone, Default, PartialEq, Eq, Debug)]
pub struct Overrides {
    /// `--jdk`: a real JDK. It wins over `java`.
    pub jdk: Option<PathBuf>,
    /// `--java`: the built-in index of this release.
    pub java: Option<u16>,
    /// `--home`: a real installation of the container. It wins over `tomcat`.
    pub home: Option<PathBuf>,
    /// `--tomcat`: the built-in index of this Tomcat.
    pub tomcat: Option<TomcatVersion>,
    /// Options of the `java` launcher, which follow those of the server and the file.
    pub jvm_options: Vec<String>,
    /// `--against`: the snapshot of a server, on which the webapp is deployed.
    pub against: Option<PathBuf>,
}
