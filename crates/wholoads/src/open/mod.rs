//! From a PATH and the flags that go with it to a container.

mod build;
mod containers;
mod image;
mod namespace;
mod project;
mod seen;
mod select;
mod setup;
mod trial;
mod upgrade;
mod vary;
mod what_if;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use artifacts::Catalogue;
use deployment::{Change, Container, Deployment, InputError};
use loader::Library;
use settings::{JavaRelease, Overrides, Settings, TomcatVersion};

pub(crate) use self::build::BuildFlags;
use self::image::NamedImage;
use self::project::Target;
pub(crate) use self::project::settings_for;
pub(crate) use self::seen::{JudgingFlags, read_evidence};
pub(crate) use self::select::loader_named;
pub use self::setup::Setup;
pub(crate) use self::trial::{StepState, Trial};
use self::what_if::WhatIfFlags;
use crate::output::Progress;
use crate::report::Basis;

/// The help of every command's PATH.
pub(crate) const PATH_HELP: &str = "A Maven or Gradle project, a wholoads.toml or its folder, a CATALINA_BASE, one WAR \
                                    or exploded webapp, an executable jar, or a container image";

/// The flags of every command that reads a deployment.
#[derive(clap::Args, Clone, Default, PartialEq, Debug)]
pub(crate) struct DeploymentFlags {
    #[command(flatten)]
    platform: PlatformFlags,
    /// Deploy on this container, whatever the TOML says
    #[arg(long, help_heading = "JDK and container", value_name = "NAME", ignore_case = true, value_parser = containers::names())]
    container: Option<String>,
    /// Deploy on the server of this snapshot or container image
    #[arg(long, help_heading = "JDK and container", value_name = "FILE")]
    against: Option<PathBuf>,
    #[command(flatten)]
    what_if: WhatIfFlags,
    /// Only the commands with [`JudgingFlags`] take these.
    #[arg(skip)]
    seen: Vec<PathBuf>,
    /// Only the commands that try fixes take these.
    #[arg(skip)]
    build: BuildFlags,
}

impl From<PlatformFlags> for DeploymentFlags {
    fn from(platform: PlatformFlags) -> Self {
        Self { platform, ..Self::default() }
    }
}

/// The flags that choose the JDK and the container.
#[derive(clap::Args, Clone, Default, PartialEq, Debug)]
#[command(next_help_heading = "JDK and container")]
pub(crate) struct PlatformFlags {
    /// Use the built-in index of this Java release
    #[arg(long, value_name = "RELEASE", conflicts_with = "jdk", value_parser = java_release)]
    java: Option<u16>,
    /// Use the JDK that is installed here
    #[arg(long, value_name = "DIR")]
    jdk: Option<PathBuf>,
    /// Use the built-in index of this Tomcat
    #[arg(long, value_name = "VERSION")]
    tomcat: Option<TomcatVersion>,
    /// Use the container that is installed here (CATALINA_HOME, JETTY_HOME, WL_HOME)
    #[arg(long, value_name = "DIR")]
    home: Option<PathBuf>,
    /// Add an option of the java launcher, such as -J-Dname=value or -J--add-opens=java.base/java.time=ALL-UNNAMED
    #[arg(short = 'J', long = "jvm-option", value_name = "OPTION", allow_hyphen_values = true)]
    jvm_options: Vec<String>,
}

/// Reads `--java` as the TOML reads `java`.
pub(crate) fn java_release(text: &str) -> Result<u16, &'static str> {
    let release = text.parse().map(|JavaRelease(release)| release);
    release.map_err(|_| "expected a release such as 17; the folder of a JDK goes after --jdk")
}

impl PlatformFlags {
    pub(crate) fn overrides(&self) -> Overrides {
        Overrides {
            java: self.java,
            jdk: self.jdk.clone(),
            tomcat: self.tomcat,
            home: self.home.clone(),
            jvm_options: self.jvm_options.clone(),
            against: None,
            image: None,
        }
    }
}

impl DeploymentFlags {
    pub(crate) fn overrides(&self) -> Overrides {
        Overrides { against: self.against.clone(), ..self.platform.overrides() }
    }

    pub(crate) fn with_build(&self, build: &BuildFlags) -> Self {
        Self { build: build.clone(), ..self.clone() }
    }

    /// Opens `path` for a command that runs once: nothing of it is freed.
    pub(crate) fn open(&self, path: &Path, progress: &Progress) -> Result<&'static Opened, InputError> {
        progress.stage("reading the deployment", 0);
        let library = crate::runtime::until_exit(Library::new());
        Ok(crate::runtime::until_exit(self.open_in(path, library)?))
    }

    /// Opens `path`, reading only what `library` has not seen yet.
    pub(crate) fn open_in(&self, path: &Path, library: &Library) -> Result<Opened, InputError> {
        let overrides = self.overrides();
        let repository = self.build.repository()?;
        let Target { path, settings, build, assumed } = Target::of(path, &overrides, &repository, library)?;
        let catalogue = Arc::new(Catalogue::new(repository, self.build.resolved()?.or(build)));
        let container = match NamedImage::find(&path, &settings, &overrides)? {
            Some(_) if self.container.is_some() => {
                return Err(InputError::new("--container does not apply to an image, whose command chooses it"));
            }
            Some(image) => image.open(&path, &settings, &overrides, library)?,
            None => containers::open(self.container.as_deref(), &path, &settings, &overrides, library)?,
        };
        let (changes, what_if) = self.what_if.resolve(&*container, library)?.into_iter().unzip();
        Ok(Opened { settings, container, changes, what_if, seen_files: self.seen.clone(), catalogue, assumed })
    }
}

/// A container, with the user's what-ifs applied to all that it deploys.
pub(crate) struct Opened {
    pub(crate) settings: Settings,
    container: Box<dyn Container>,
    changes: Vec<Change>,
    /// Each of the changes in words.
    what_if: Vec<String>,
    /// The evidence that the flags name.
    seen_files: Vec<PathBuf>,
    catalogue: Arc<Catalogue>,
    /// What a project's build has decided.
    assumed: Vec<String>,
}

impl Opened {
    /// The default options, with the build and the repositories for fixes.
    pub(crate) fn options(&self) -> diagnose::Options {
        diagnose::Options { catalogue: self.catalogue.clone(), ..diagnose::Options::default() }
    }

    /// The findings, with the evidence of good runs and the suppressions of the settings applied.
    pub(crate) fn check(
        &self,
        options: &diagnose::Options,
        progress: &Progress,
    ) -> Result<diagnose::Report, InputError> {
        let options = diagnose::Options { seen: self.seen()?, catalogue: self.catalogue.clone(), ..options.clone() };
        let mut report = diagnose::check(self, &[], &options, &progress.listener())?;
        report.apply_suppressions(&self.settings)?;
        Ok(report)
    }

    /// The loaders, for a command whose success says something about all of them.
    pub(crate) fn loaders_to_judge(&self) -> Result<Deployment, InputError> {
        let deployment = self.deploy_loaders(&[])?;
        diagnose::require_readable(&deployment, &self.settings)?;
        Ok(deployment)
    }

    fn with_assumptions(&self, mut deployment: Deployment) -> Deployment {
        deployment.platform.assumed.splice(0..0, self.assumed.iter().cloned());
        deployment
    }

    /// What the answers about `deployment` rest on.
    pub(crate) fn basis(&self, deployment: &Deployment) -> Basis {
        Basis::new(deployment, self.what_if.clone())
    }

    /// What the findings of `report` rest on.
    pub(crate) fn basis_of(&self, report: &diagnose::Report) -> Basis {
        // The report shows that the deployment can be made.
        Basis::of_report(report, self.what_if.clone(), self.moved_since(0).unwrap_or_default())
    }
}

impl Container for Opened {
    fn deploy(&self, changes: &[Change]) -> Result<Deployment, InputError> {
        self.container.deploy(&[&self.changes, changes].concat()).map(|it| self.with_assumptions(it))
    }

    fn deploy_loaders(&self, changes: &[Change]) -> Result<Deployment, InputError> {
        self.container.deploy_loaders(&[&self.changes, changes].concat()).map(|it| self.with_assumptions(it))
    }
}
