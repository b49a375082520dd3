//! Servers and libraries that Debian lacks, from Maven Central.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::{Jdk, cache, files, toolbox};

const COPY: &str = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy";

/// `mvn`, tuned for short runs.
pub fn maven(jdk: &Jdk) -> Command {
    let mut maven = Command::new("mvn");
    maven.env("JAVA_HOME", &jdk.home).env("MAVEN_OPTS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC");
    maven.args(["--batch-mode", "--no-transfer-progress"]);
    maven
}

/// The file of `GROUP:ARTIFACT:VERSION`, which may be followed by `:TYPE`.
pub fn artifact(coordinates: &str) -> Result<PathBuf> {
    let folder = cache::folder("central/artifact", coordinates, |out| {
        // Two runs of Maven 3.8 that download the same file can corrupt its local repository.
        let _lock = cache::lock(&cache::root()?.join("maven"))?;
        let mut maven = maven(&Jdk::find(17)?);
        maven.current_dir(out).args([COPY, &format!("-Dartifact={coordinates}")]);
        toolbox::run(maven.arg(format!("-DoutputDirectory={}", out.display()))).map(drop)
    })?;
    Ok(folder.join(files::list(&folder)?.first().context("Maven copied no file")?))
}

/// The unpacked `tar.gz` of `GROUP:ARTIFACT:VERSION`, without its one top folder.
pub fn distribution(coordinates: &str) -> Result<PathBuf> {
    cache::folder("central/distribution", coordinates, |out| unpack(&artifact(&format!("{coordinates}:tar.gz"))?, out))
}

fn unpack(archive: &Path, out: &Path) -> Result<()> {
    let mut tar = Command::new("tar");
    tar.args(["--no-same-owner", "--strip-components=1", "-xzf"]).arg(archive).arg("-C").arg(out);
    toolbox::run(&mut tar).map(drop)
}
