//! The archive, the wheel and the image.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use serde_json::Value;
use wholoads_tests::{cache, files, repository};

use super::release::{self, PLATFORM, Ran, VERSION, as_user};

/// Copies the sample to `folder`.
pub(super) fn copy_sample(folder: &Path) -> Result<()> {
    ["conf", "webapps"].iter().try_for_each(|part| files::copy(&repository().join(part), &folder.join(part)))
}

fn diagnoses_the_sample(binary: &Path) -> Result<()> {
    let sample = cache::scratch()?;
    copy_sample(sample.path())?;
    Ran::of(as_user(binary)?.current_dir(&sample).arg("check"))?.exits(1)?.says("error[loader-constraint]").map(drop)
}

fn run(command: &mut Command) -> Result<Ran> {
    Ran::of(command)?.exits(0)
}

#[test]
fn every_download_has_its_checksum() -> Result<()> {
    let checked = run(as_user("sha256sum")?.current_dir(release::folder()?).args(["--check", "SHA256SUMS"]))?;
    checked.says(".tar.gz: OK")?.says(".whl: OK")?.says(".image.tar: OK")?.says("-repository.zip: OK").map(drop)
}

#[test]
fn the_wheel_installs_a_working_command() -> Result<()> {
    let prefix = cache::scratch()?;
    let mut pip = as_user("python3")?;
    run(pip.args(["-m", "pip", "install", "--no-index", "--target"]).arg(prefix.path()).arg(release::file(".whl")?))?;
    diagnoses_the_sample(&prefix.path().join("bin/wholoads"))
}

#[test]
fn the_image_unpacks_to_its_entry_point() -> Result<()> {
    let scratch = cache::scratch()?;
    let image = release::file(&format!("{PLATFORM}.image.tar"))?;
    run(as_user("tar")?.current_dir(&scratch).arg("-xf").arg(&image).arg("--one-top-level=image"))?;
    let name = format!("image:{VERSION}");
    run(as_user("umoci")?.current_dir(&scratch).args(["unpack", "--rootless", "--image", &name, "bundle"]))?;
    let config: Value = serde_json::from_slice(&fs::read(scratch.path().join("bundle/config.json"))?)?;
    ensure!(config["process"]["args"][0] == "/wholoads", "{config}");
    diagnoses_the_sample(&scratch.path().join("bundle/rootfs/wholoads"))
}

#[test]
fn the_script_refuses_bad_requests_before_it_builds() -> Result<()> {
    let out = cache::scratch()?;
    let refusal = |targets: &[&str]| Ran::of(release::script()?.arg("--out").arg(out.path()).args(targets))?.exits(1);
    refusal(&["sparc-sun-solaris"])?.says("error: `sparc-sun-solaris` is not a target of the release")?;
    refusal(&["x86_64-apple-darwin=absent"])?.says("error: `absent` is not a file")?;
    refusal(&["x86_64-unknown-linux-gnu", "x86_64-unknown-linux-musl"])?.says("are for one platform")?;
    files::write(&out.path().join("notes.txt"), "mine")?;
    refusal(&[&release::prebuilt()?])?.says("is not empty").map(drop)
}

#[test]
fn each_platform_gets_the_files_that_suit_it() -> Result<()> {
    let out = cache::scratch()?;
    let mut script = release::script()?;
    script.arg("--out").arg(out.path()).args(["--only=archive", "--only=wheel", "--only=image"]);
    // Packing never looks into a binary.
    run(script.args(["aarch64-apple-darwin=LICENSE", "x86_64-pc-windows-msvc=LICENSE"]))?;
    let endings =
        ["macos-aarch64.tar.gz", "py3-none-macosx_11_0_arm64.whl", "py3-none-win_amd64.whl", "windows-x86_64.zip"];
    assert_eq!(files::list(out.path())?[1..], endings.map(|ending| format!("wholoads-{VERSION}-{ending}")));
    let for_windows = out.path().join(format!("wholoads-{VERSION}-windows-x86_64.zip"));
    assert_eq!(files::list(&for_windows)?, ["LICENSE", "wholoads.exe"]);
    Ok(())
}
