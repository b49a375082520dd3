//! A copy of the framework's deployment, and what a real Tomcat leaves of a run of it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use tempfile::TempDir;
use wholoads_tests::product::Answer;
use wholoads_tests::{Fixture, Jdk, RunningTomcat, Tomcat, cache, files, wholoads};

const FIXTURE: &str = include_str!("framework.fixture");
pub(super) const LIB: &str = "webapps/a/WEB-INF/lib";

#[derive(Debug, Hash)]
pub(super) enum Edit {
    Drop(&'static str),
    /// Adds one of the spare jars.
    Add(&'static str),
    /// Empties a list of plugins.
    Empty(&'static str),
}

pub(super) struct Base {
    folder: TempDir,
    java: u32,
    tomcat: Tomcat,
    edits: &'static [Edit],
}

impl Base {
    pub(super) fn after(java: u32, edits: &'static [Edit]) -> Result<Self> {
        let tomcat = if java == 8 { Tomcat::Nine } else { Tomcat::Ten };
        let base = Self { folder: cache::scratch()?, java, tomcat, edits };
        files::copy(&Fixture::parse("seen/framework", FIXTURE)?.build(tomcat)?.base, base.folder.path())?;
        for edit in edits {
            match edit {
                Edit::Drop(jar) => fs::remove_file(base.path(LIB).join(jar))?,
                Edit::Add(jar) => files::copy(&base.path("spare").join(jar), &base.path(LIB).join(jar))?,
                Edit::Empty(list) => fs::write(base.path("webapps/a/WEB-INF/classes").join(list), "")?,
            }
        }
        Ok(base)
    }

    pub(super) fn path(&self, relative: &str) -> PathBuf {
        self.folder.path().join(relative)
    }

    pub(super) fn command(&self, name: &str) -> Result<Command> {
        let mut command = wholoads()?;
        command.current_dir(self.folder.path()).arg(name);
        command.arg(format!("--java={}", self.java)).arg(format!("--tomcat={}", self.tomcat.version()));
        Ok(command)
    }

    pub(super) fn check(&self, evidence: &[&PathBuf]) -> Result<Answer> {
        let flags = evidence.iter().flat_map(|file| [Path::new("--seen"), file]);
        Answer::of(self.command("check")?.arg("--format=json").args(flags))
    }

    fn boot(&self) -> Result<RunningTomcat> {
        RunningTomcat::boot(self.tomcat, &Jdk::find(self.java)?, self.folder.path())
    }

    /// `works`, or the phase in which it fails and the first exception about a class.
    pub(super) fn real_outcome(&self) -> Result<String> {
        let folder = cache::folder("seen-outcome", (FIXTURE, self.java, self.edits), |folder| {
            let mut tomcat = self.boot()?;
            let phase = if tomcat.webapps()?["/a"].started { "request" } else { "start" };
            if phase == "request" {
                tomcat.call_servlets("/a")?;
            }
            let webapps = tomcat.webapps()?;
            let mut names = webapps["/a"].failure.iter().filter_map(|thrown| thrown.exception.rsplit('.').next());
            let outcome = match names.find(|name| name.starts_with("No") || name.starts_with("Class")) {
                Some(exception) => format!("{phase} {exception}"),
                None if webapps["/a"].works() => "works".to_owned(),
                None => format!("{:?}", webapps["/a"]),
            };
            files::write(&folder.join("outcome"), outcome)
        })?;
        Ok(fs::read_to_string(folder.join("outcome"))?)
    }
}

/// The files from a start of the unchanged deployment and one request. Java 8's `jcmd` has neither listing.
pub(super) struct Evidence {
    pub(super) log: PathBuf,
    pub(super) loaders: PathBuf,
    pub(super) hierarchy: PathBuf,
}

impl Evidence {
    pub(super) fn of(java: u32) -> Result<Self> {
        let folder = cache::folder("seen-evidence", (FIXTURE, java), |folder| Self::in_folder(folder).record(java))?;
        Ok(Self::in_folder(&folder))
    }

    fn in_folder(folder: &Path) -> Self {
        Self { log: folder.join("catalina.out"), loaders: folder.join("loaders"), hierarchy: folder.join("hierarchy") }
    }

    fn record(&self, java: u32) -> Result<()> {
        let base = Base::after(java, &[])?;
        // Standard output is the harness's, and standard error is Tomcat's log.
        let options = if java == 8 { "-verbose:class -XX:+DisplayVMOutputToStderr" } else { "-Xlog:class+load:stderr" };
        files::write(&base.path("bin/setenv.sh"), format!("CATALINA_OPTS='{options}'"))?;
        let mut tomcat = base.boot()?;
        let response = tomcat.get("/a/report")?;
        ensure!(response.status == 200, "{response:?}");
        if java > 8 {
            let jdk = Jdk::find(java)?;
            files::write(&self.loaders, tomcat.jcmd(&jdk, &["VM.classloaders", "show-classes=true"])?)?;
            files::write(&self.hierarchy, tomcat.jcmd(&jdk, &["VM.class_hierarchy"])?)?;
        }
        files::write(&self.log, tomcat.log()?)
    }
}
