//! What the command line says, which wins over the file.

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::{JavaClue, TomcatVersion};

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
    /// Set if the server or program is that of a container image.
    pub image: Option<InImage>,
}

/// What an image's configuration says, which a server's own files do not.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct InImage {
    /// The server's base, or the program's working directory.
    pub base: PathBuf,
    /// The variables that it starts with.
    pub environment: BTreeMap<String, String>,
    pub java: Option<JavaClue>,
    /// The JVM's options, for a server that does not take them from `environment`.
    pub jvm_options: Vec<String>,
}
