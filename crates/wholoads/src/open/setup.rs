//! The flags of the command line, for Rust callers.

use std::path::{Path, PathBuf};

use deployment::InputError;
use loader::Library;

use super::DeploymentFlags;
use crate::{Error, Server};

/// Chooses the platform and the what-ifs with which a deployment is opened. Each method is the flag of the same name,
/// and nothing is written to disk.
///
/// ```
/// # let sample = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");
/// let server = wholoads::Setup::new(sample).java(21).delegate("/shop", true).open()?;
/// assert_eq!(server.class("/shop", "model.User")?.loader(), Some("common"));
/// # Ok::<(), wholoads::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Setup {
    path: PathBuf,
    flags: DeploymentFlags,
    tomcat: Option<String>,
}

impl Setup {
    /// `path` is a wholoads.toml, a folder with conf/wholoads.toml, a CATALINA_BASE, or one WAR or exploded webapp.
    pub fn new(path: impl AsRef<Path>) -> Self {
        Self { path: path.as_ref().to_owned(), flags: DeploymentFlags::default(), tomcat: None }
    }

    /// Uses the built-in index of this Java release.
    pub fn java(mut self, release: u16) -> Self {
        (self.flags.platform.java, self.flags.platform.jdk) = (Some(release), None);
        self
    }

    /// Uses the JDK that is installed in this folder.
    pub fn jdk(mut self, home: impl AsRef<Path>) -> Self {
        self.flags.platform.jdk = Some(home.as_ref().to_owned());
        self
    }

    /// Uses the built-in index of this Tomcat, such as `"10.1"`.
    pub fn tomcat(self, version: &str) -> Self {
        Self { tomcat: Some(version.to_owned()), ..self }
    }

    /// Uses the container that is installed in this folder.
    pub fn home(mut self, home: impl AsRef<Path>) -> Self {
        self.flags.platform.home = Some(home.as_ref().to_owned());
        self
    }

    /// Deploys on this container, such as `"jetty"`, whatever the TOML says.
    pub fn container(mut self, name: &str) -> Self {
        self.flags.container = Some(name.to_owned());
        self
    }

    /// Deploys on the server of this snapshot.
    pub fn against(mut self, snapshot: impl AsRef<Path>) -> Self {
        self.flags.against = Some(snapshot.as_ref().to_owned());
        self
    }

    /// Adds the evidence of a good run, against which [`Server::test`] holds the deployment.
    pub fn seen(mut self, evidence: impl AsRef<Path>) -> Self {
        self.flags.seen.push(evidence.as_ref().to_owned());
        self
    }

    /// Adds an option of the `java` launcher.
    pub fn jvm_option(mut self, option: &str) -> Self {
        self.flags.platform.jvm_options.push(option.to_owned());
        self
    }

    /// Makes a webapp ask its parent first, or last.
    pub fn delegate(mut self, webapp: &str, delegate: bool) -> Self {
        self.flags.what_if.delegate.push(format!("{webapp}={delegate}"));
        self
    }

    /// Leaves out a jar or class folder, named by its path or the end of it.
    pub fn without(mut self, jar: &str) -> Self {
        self.flags.what_if.without.push(jar.to_owned());
        self
    }

    /// Adds a jar or class folder, on disk or of the deployment, to a webapp or loader.
    pub fn with(mut self, jar: impl AsRef<Path>, loader: &str) -> Self {
        self.flags.what_if.with.push(format!("{}={loader}", jar.as_ref().display()));
        self
    }

    /// Reads the deployment.
    pub fn open(mut self) -> Result<Server, Error> {
        self.flags.platform.tomcat = self.tomcat.map(|version| version.parse()).transpose().map_err(InputError::new)?;
        Server::with_flags(self.path, self.flags, Library::new())
    }
}
