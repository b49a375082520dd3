//! The Gradle plugin, in the real Gradle.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use regex::Regex;
use wholoads_tests::cache;

use super::project::{BuildTool, EXCLUDED, JAXB, OLD_JACKSON, SERVLET_API};
use super::release::{self, Ran, VERSION, as_user};

/// Its daemon ends when this is dropped.
struct Gradle {
    downloads: PathBuf,
    release_url: String,
    _lock: File,
}

impl Gradle {
    fn new() -> Result<Self> {
        let release_url = release::repository_url()?;
        let home = release::gradle_home()?;
        Ok(Self { downloads: home.join("caches/modules-2/files-2.1"), release_url, _lock: cache::lock(&home)? })
    }

    fn in_folder(&self, folder: &Path) -> Result<Command> {
        let mut gradle = as_user("gradle")?;
        gradle.current_dir(folder).args(["--console=plain", "--warning-mode=fail"]);
        gradle.arg(format!("-Pwholoads.version={VERSION}")).arg(format!("-Pwholoads.repository={}", self.release_url));
        Ok(gradle)
    }
}

impl Drop for Gradle {
    fn drop(&mut self) {
        // If this fails, the daemon ends once it has been idle.
        _ = as_user("gradle").map(|mut gradle| gradle.arg("--stop").output());
    }
}

impl BuildTool for Gradle {
    const FILE: &str = "build.gradle";
    const WAR: &str = "build/libs/shop.war";
    const REPORTS: &str = "build/reports/wholoads";

    fn downloads(&self) -> &Path {
        &self.downloads
    }

    fn verify(&self, folder: &Path) -> Result<Ran> {
        Ran::of(self.in_folder(folder)?.arg("check"))
    }

    fn paste(&self, script: &str, line: &str) -> Result<String> {
        let named = Regex::new(r#"^\w+\("([^:]+:[^:"]+)"#)?;
        let module = &named.captures(line).with_context(|| format!("`{line}` is no dependency"))?[1];
        let others: Vec<_> = script.lines().filter(|old| !old.contains(&format!("'{module}:"))).collect();
        Ok(others.join("\n").replacen("dependencies {", &format!("dependencies {{\n    {line}"), 1))
    }
}

/// One test, since a daemon takes longer to start than all of its builds.
#[test]
fn each_project_is_mended() -> Result<()> {
    let gradle = Gradle::new()?;
    for project in [OLD_JACKSON, EXCLUDED, JAXB, SERVLET_API] {
        project.mend_with(&gradle).context(project.name)?;
    }

    let scratch = cache::scratch()?;
    let mut cached = gradle.in_folder(&EXCLUDED.copy_to(scratch.path())?)?;
    let failed = Ran::of(cached.args(["wholoads", "--configuration-cache"]))?.exits(1)?;
    failed.says("  fix: ")?.says("Configuration cache entry discarded").map(drop)
}
