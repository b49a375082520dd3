//! Runs the binary, and makes deployments to run it on.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use expect_test::expect_file;
use serde_json::Value;
use tempfile::TempDir;

/// The checkout, whose conf/ and webapps/ are the sample.
pub(crate) fn checkout() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap().to_owned()
}

pub(crate) struct Ran {
    pub(crate) status: i32,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

pub(crate) fn command(folder: &Path, line: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_wholoads"));
    command.args(line.split_whitespace()).current_dir(folder).env("NO_COLOR", "1").env_remove("WHOLOADS_LOG");
    // Fixes must not depend on what this machine's Maven and Gradle have fetched.
    command.env("HOME", "/nonexistent").env_remove("GRADLE_USER_HOME");
    command
}

pub(crate) fn run_in(folder: impl AsRef<Path>, line: &str) -> Ran {
    let output = command(folder.as_ref(), line).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Ran { status: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
}

/// Runs on the sample.
pub(crate) fn run(line: &str) -> Ran {
    run_in(checkout(), line)
}

impl Ran {
    #[track_caller]
    pub(crate) fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, status, "{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {}{}", self.stdout, self.stderr))
    }

    /// Compares all that was printed with `expected/NAME`.
    pub(crate) fn prints(&self, name: &str) {
        let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/commands/expected").join(name);
        // The exact releases change whenever an index is made again.
        let release = regex::Regex::new(r"(Tomcat \d+\.\d+|Java \d+)\.[\d.]*\d").unwrap();
        expect_file![file].assert_eq(&release.replace_all(&format!("{}{}", self.stdout, self.stderr), "$1.x"));
    }
}

/// A copy of the sample that a test may change.
pub(crate) fn sample_copy() -> TempDir {
    let copy = TempDir::new().unwrap();
    for folder in ["conf", "webapps"] {
        for (path, bytes) in files_in(&checkout().join(folder)) {
            write(&copy.path().join(folder).join(path), bytes);
        }
    }
    copy
}

pub(crate) fn write(file: &Path, contents: impl AsRef<[u8]>) {
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    fs::write(file, contents).unwrap();
}

pub(crate) fn pack(folder: &Path, archive: &Path) {
    let mut zip = zip::ZipWriter::new(fs::File::create(archive).unwrap());
    for (path, bytes) in files_in(folder) {
        zip.start_file_from_path(path, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(&bytes).unwrap();
    }
    zip.finish().unwrap();
}

fn files_in(folder: &Path) -> impl Iterator<Item = (PathBuf, Vec<u8>)> {
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().map(Result::unwrap);
    let files = entries.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path);
    files.map(move |file| (file.strip_prefix(folder).unwrap().to_owned(), fs::read(&file).unwrap()))
}
