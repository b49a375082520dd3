//! A release of the binary under test.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use wholoads_tests::{Jdk, cache, files, product, repository, toolbox};

pub(super) const VERSION: &str = env!("CARGO_PKG_VERSION");
pub(super) const PLATFORM: &str = if cfg!(target_arch = "aarch64") { "linux-aarch64" } else { "linux-x86_64" };

/// `python3 -m release`, in the checkout.
pub(super) fn script() -> Result<Command> {
    let mut script = as_user("python3")?;
    script.current_dir(repository()).args(["-B", "-m", "release"]);
    Ok(script)
}

/// The argument that has the script take the binary under test.
pub(super) fn prebuilt() -> Result<String> {
    Ok(format!("{}-unknown-linux-gnu={}", std::env::consts::ARCH, product::binary()?.display()))
}

/// The folder that the script has filled.
pub(super) fn folder() -> Result<PathBuf> {
    let mut sources = Vec::new();
    for folder in ["plugins", "release"].map(|name| repository().join(name)) {
        for name in files::list(&folder)? {
            sources.push(fs::read(folder.join(name))?);
        }
    }
    cache::folder("distribution/release", (sources, cache::stamp(product::binary()?)?), |out| {
        let _lock = cache::lock(&cache::root()?.join("maven"))?;
        toolbox::run(script()?.arg(prebuilt()?).arg("--out").arg(out)).map(drop)
    })
}

/// The file of the release whose name ends so.
pub(super) fn file(ending: &str) -> Result<PathBuf> {
    let folder = folder()?;
    let name = files::list(&folder)?.into_iter().find(|name| name.ends_with(ending) && !name.contains('/'));
    Ok(folder.join(name.with_context(|| format!("the release has no *{ending}"))?))
}

pub(super) fn repository_url() -> Result<String> {
    Ok(format!("file://{}", folder()?.join("repository").display()))
}

/// A program on a machine that has Java, Maven, Gradle and Python, and neither Rust nor wholoads.
pub(super) fn as_user(program: impl AsRef<Path>) -> Result<Command> {
    let gradle = files::installed(cache::root()?.join("tools/gradle/bin"))?;
    let has_rust = |folder: &PathBuf| ["cargo", "rustc", "wholoads"].iter().any(|name| folder.join(name).exists());
    let inherited = std::env::var_os("PATH").unwrap_or_default();
    let folders = std::env::split_paths(&inherited).filter(|folder| !has_rust(folder));
    let path: OsString = std::env::join_paths([gradle].into_iter().chain(folders))?;

    let mut command = Command::new(program.as_ref());
    command.env("PATH", path).env("JAVA_HOME", Jdk::find(17)?.home);
    command.env("MAVEN_OPTS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC");
    command.env("GRADLE_OPTS", "-XX:TieredStopAtLevel=1").env("GRADLE_USER_HOME", gradle_home()?);
    Ok(command)
}

/// The tests' own, so that to stop its daemons stops no one else's.
pub(super) fn gradle_home() -> Result<PathBuf> {
    // A daemon that a killed test leaves behind ends by itself.
    let properties = "org.gradle.jvmargs=-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xmx512m\n\
        org.gradle.daemon.idletimeout=120000\norg.gradle.vfs.watch=false\n";
    cache::folder("distribution/gradle-home", properties, |home| {
        files::write(&home.join("gradle.properties"), properties)
    })
}

/// How a program ended, and all that it printed.
pub(super) struct Ran {
    status: Option<i32>,
    pub(super) output: String,
}

impl Ran {
    pub(super) fn of(command: &mut Command) -> Result<Self> {
        let finished = command.output().with_context(|| format!("cannot start {command:?}"))?;
        let output = String::from_utf8_lossy(&[finished.stdout, finished.stderr].concat()).into_owned();
        Ok(Self { status: finished.status.code(), output })
    }

    pub(super) fn exits(self, status: i32) -> Result<Self> {
        ensure!(self.status == Some(status), "the status is {:?}, not {status}:\n{}", self.status, self.output);
        Ok(self)
    }

    pub(super) fn says(self, text: &str) -> Result<Self> {
        ensure!(self.output.contains(text), "`{text}` is not in:\n{}", self.output);
        Ok(self)
    }
}
