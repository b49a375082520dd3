//! The scripts of the GitHub Action, with a `gh` that serves a release from a folder.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::{Context, Result};
use wholoads_tests::{cache, files, repository};

use super::packages::copy_sample;
use super::release::{self, PLATFORM, Ran, VERSION, as_user};

const GH: &str = r#"#!/bin/sh
while [ $# -gt 0 ]; do
    if [ "$1" = --pattern ]; then cp "$RELEASE/$2" . || exit; fi
    shift
done
"#;

fn install(runner: &Path, release: &Path) -> Result<Ran> {
    files::write(&runner.join("bin/gh"), GH)?;
    fs::set_permissions(runner.join("bin/gh"), Permissions::from_mode(0o755))?;
    let mut step = as_user("sh")?;
    step.arg(repository().join(".github/action/install"))
        .env("PATH", format!("{}/bin:/usr/bin:/bin", runner.display()));
    step.env("RELEASE", release).env("RUNNER_TEMP", runner).env("GITHUB_OUTPUT", runner.join("outputs"));
    step.env("RUNNER_OS", "Linux").env("RUNNER_ARCH", if PLATFORM.ends_with("x86_64") { "X64" } else { "ARM64" });
    Ran::of(step.env("ACTION_REPOSITORY", "owner/wholoads").env("ACTION_REF", format!("v{VERSION}")))
}

#[test]
fn installs_the_archive_and_annotates_the_sample() -> Result<()> {
    let runner = cache::scratch()?;
    install(runner.path(), &release::folder()?)?.exits(0)?;
    let outputs = fs::read_to_string(runner.path().join("outputs"))?;
    let executable = outputs.trim().strip_prefix("executable=").context("the step has no output")?;

    let path = "-the sample; $(false)";
    copy_sample(&runner.path().join(path))?;
    let check = |arguments: &str| {
        let mut step = as_user("sh")?;
        step.current_dir(&runner).arg(repository().join(".github/action/check"));
        step.envs([("INPUT_EXECUTABLE", executable), ("INPUT_PATH", path), ("INPUT_ARGUMENTS", arguments)]);
        step.envs([("INPUT_JAVA", "21"), ("INPUT_TOMCAT", ""), ("INPUT_FAIL_ON", "error"), ("INPUT_REPORTS", "out")]);
        Ran::of(&mut step)
    };
    check("")?.exits(1)?.says("::error title=wholoads loader-constraint")?.says("Java 21")?;
    files::installed(runner.path().join("out/wholoads.sarif"))?;
    check("--delegate\n/shop\n")?.exits(0).map(drop)
}

#[test]
fn refuses_an_archive_with_another_checksum() -> Result<()> {
    let runner = cache::scratch()?;
    let release = runner.path().join("release");
    files::copy(&release::file("SHA256SUMS")?, &release.join("SHA256SUMS"))?;
    files::write(&release.join(format!("wholoads-{VERSION}-{PLATFORM}.tar.gz")), "cut short")?;
    install(runner.path(), &release)?.exits(1)?.says("does not have the checksum").map(drop)
}
