//! Running the `wholoads` binary.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use anyhow::{Context, Result, anyhow};
use serde_json::Value;

use crate::{repository, toolbox};

/// `WHOLOADS_BINARY`, or else the workspace's own binary, brought up to date.
pub fn binary() -> Result<&'static Path> {
    static BINARY: LazyLock<Result<PathBuf>> = LazyLock::new(|| match std::env::var_os("WHOLOADS_BINARY") {
        Some(path) => repository().join(path).canonicalize().context("WHOLOADS_BINARY names no file"),
        None => build(),
    });
    BINARY.as_deref().map_err(|error| anyhow!("{error:#}"))
}

/// Cargo builds a binary only for the tests of its own package, so it is asked for this one.
fn build() -> Result<PathBuf> {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(repository()).args(["build", "--workspace", "--bin", "wholoads", "--message-format", "json"]);
    cargo.args(["--profile", if cfg!(debug_assertions) { "test" } else { "release" }]);
    let messages = toolbox::run(&mut cargo)?;
    let executable = |line| Some(PathBuf::from(serde_json::from_str::<Value>(line).ok()?["executable"].as_str()?));
    messages.lines().find_map(executable).context("cargo built no wholoads binary")
}

/// A command that runs the product.
pub fn wholoads() -> Result<Command> {
    let mut command = Command::new(binary()?);
    // Fixes must not depend on what this machine's Maven and Gradle have fetched.
    command.env("HOME", "/nonexistent").env_remove("GRADLE_USER_HOME");
    Ok(command)
}

/// What the product answered.
#[derive(Clone, Debug)]
pub struct Answer {
    /// Its exit status, unless a signal ended it.
    pub status: Option<i32>,
    /// Its standard output.
    pub json: Value,
}

impl Answer {
    /// Runs a command that already has `--format json`.
    pub fn of(command: &mut Command) -> Result<Self> {
        let output = command.output()?;
        let complaint = || format!("no JSON from {command:?}\n{}", String::from_utf8_lossy(&output.stderr).trim());
        Ok(Self { status: output.status.code(), json: serde_json::from_slice(&output.stdout).with_context(complaint)? })
    }

    /// A list at the top of the answer, such as `findings`.
    pub fn list(&self, key: &str) -> Result<&[Value]> {
        Ok(self.json[key].as_array().with_context(|| format!("the answer has no `{key}`: {}", self.json))?)
    }

    /// The findings of `check` that are errors.
    pub fn errors(&self) -> Result<Vec<&Value>> {
        Ok(self.list("findings")?.iter().filter(|finding| finding["severity"] == "error").collect())
    }
}
