//! The library: what `which`, `test`, `lock` and `diff` do, for Rust tests.

mod answer;
mod expectation;
mod report;

use std::fmt;
use std::path::{Path, PathBuf};

use deployment::{Deployment, InputError};
use expect::{Lock, Target};
use loader::Library;

pub use self::answer::Answer;
pub use self::expectation::Expect;
pub use self::report::{Changes, Tests};
use crate::Setup;
use crate::open::{DeploymentFlags, Opened, loader_named};
use crate::testing::TestRun;
use crate::which::{class_named, resource_named};

/// A deployment that has been read: a container with its webapps, on a JDK.
///
/// Wherever a method takes a `webapp`, that is a context path such as `/shop`, or any loader's name such as `common`.
pub struct Server {
    path: PathBuf,
    flags: DeploymentFlags,
    library: Library,
    opened: Opened,
    deployment: Deployment,
}

impl Server {
    /// Reads what the commands take as PATH. [`Setup`] has the other platforms and the what-ifs.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Setup::new(path).open()
    }

    pub(crate) fn with_flags(path: PathBuf, flags: DeploymentFlags, library: Library) -> Result<Self, Error> {
        let opened = flags.open_in(&path, &library)?;
        let deployment = opened.loaders_to_judge()?;
        Ok(Self { path, flags, library, opened, deployment })
    }

    /// Who loads a class for a webapp.
    ///
    /// ```
    /// # let server = wholoads::Server::open(concat!(env!("CARGO_MANIFEST_DIR"), "/../.."))?;
    /// let user = server.class("/admin", "model.User")?;
    /// assert_eq!(user.loader(), Some("common"), "{user}");
    /// assert_eq!(user.source(), Some("conf/lib/model-1.4.0.jar"));
    /// # Ok::<(), wholoads::Error>(())
    /// ```
    pub fn class(&self, webapp: &str, name: &str) -> Result<Answer, Error> {
        let target = Target::Class(class_named(&self.deployment.world, name));
        Ok(Answer::new(&self.deployment, loader_named(&self.deployment, webapp)?, target))
    }

    /// Where a webapp finds a resource.
    pub fn resource(&self, webapp: &str, path: &str) -> Result<Answer, Error> {
        let target = Target::Resource(resource_named(path));
        Ok(Answer::new(&self.deployment, loader_named(&self.deployment, webapp)?, target))
    }

    /// Starts an expectation about a class, or a pattern such as `org.slf4j.**`.
    pub fn expect_class(&self, webapp: &str, class: &str) -> Expect<'_> {
        Expect::new(self, webapp, Some(class), None)
    }

    /// Starts an expectation about a resource, or a pattern such as `META-INF/services/*`.
    pub fn expect_resource(&self, webapp: &str, path: &str) -> Expect<'_> {
        Expect::new(self, webapp, None, Some(path))
    }

    /// Runs the tests of the deployment's wholoads.toml over its matrix. That there are none is an error.
    ///
    /// ```
    /// # let server = wholoads::Server::open(concat!(env!("CARGO_MANIFEST_DIR"), "/../.."))?;
    /// server.test()?.assert_passed();
    /// # Ok::<(), wholoads::Error>(())
    /// ```
    pub fn test(&self) -> Result<Tests, Error> {
        Ok(Tests(TestRun::of(&self.path, &self.flags, &[], &self.library)?))
    }

    /// Writes the lock file, atomically.
    pub fn write_lock(&self, file: impl AsRef<Path>) -> Result<(), Error> {
        Ok(Lock::of(&self.deployment).save(file.as_ref())?)
    }

    /// What has changed since a lock file was written.
    pub fn changes_since(&self, lock_file: impl AsRef<Path>) -> Result<Changes, Error> {
        Ok(Changes(Lock::load(lock_file.as_ref())?.diff(&Lock::of(&self.deployment))))
    }

    /// What is different here from another deployment.
    ///
    /// ```
    /// # let sample = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");
    /// use wholoads::{Server, Setup};
    ///
    /// let flipped = Setup::new(sample).delegate("/blog", true).open()?;
    /// assert_eq!(flipped.changes_from(&Server::open(sample)?).classes(), ["greeting.Greeting"]);
    /// # Ok::<(), wholoads::Error>(())
    /// ```
    pub fn changes_from(&self, old: &Self) -> Changes {
        Changes(Lock::of(&old.deployment).diff(&Lock::of(&self.deployment)))
    }
}

impl fmt::Debug for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Server({}: {})", self.path.display(), self.opened.basis(&self.deployment))
    }
}

/// Input that cannot be used, for which a command would exit with status 2. What the emulated JVM throws is no error.
pub struct Error(InputError);

impl From<InputError> for Error {
    fn from(error: InputError) -> Self {
        Self(error)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&crate::output::escape(&self.0.to_string()))
    }
}

/// The same as it displays, since that is what a test that returns it prints.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}
