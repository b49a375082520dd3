//! `wholoads test`

use std::path::{Path, PathBuf};

use clap::ValueEnum;
use deployment::{InputError, files};
use loader::Library;

use super::{Run, Status, file_error};
use crate::open::{JudgingFlags, PATH_HELP};
use crate::output::Output;
use crate::runtime::until_exit;
use crate::testing::TestRun;

/// Run the expectations and scenarios of wholoads.toml
#[derive(clap::Args)]
pub(crate) struct Args {
    #[arg(help = PATH_HELP, default_value = ".")]
    path: PathBuf,
    /// Run only the tests whose names hold this text
    #[arg(long, value_name = "TEXT")]
    filter: Vec<String>,
    /// Show the tests that pass in full too, and cut no list short
    #[arg(short, long)]
    all: bool,
    /// How to write the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Also write JUnit XML to this file
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    #[command(flatten)]
    flags: JudgingFlags,
}

#[derive(Clone, Copy, PartialEq, Eq, Default, ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    Junit,
}

impl Run for Args {
    fn run(&self, out: &mut Output) -> Result<Status, InputError> {
        out.progress().stage("running the tests", 0);
        let run = until_exit(TestRun::of(&self.path, &self.flags.all(), &self.filter, until_exit(Library::new()))?);
        if let Some(file) = &self.junit {
            save_junit(run, file)?;
        }
        match self.format {
            Format::Text => run.print(self.all, out),
            Format::Json => out.json(&run.to_json()),
            Format::Junit => out.document(|writer| run.write_junit(writer)),
        }
        Ok(Status::failed_if(run.has_failed()))
    }

    fn prints_json(&self) -> bool {
        self.format == Format::Json
    }
}

/// Replaces only an older report, so that a slip of the hand cannot cost another file.
fn save_junit(run: &TestRun, file: &Path) -> Result<(), InputError> {
    if files::is_occupied(file) && !is_junit(file) {
        return Err(file_error(file, "this is no JUnit report, so it is not replaced")
            .with_help("name another file; --format junit writes to standard output"));
    }
    let mut xml = Vec::new();
    run.write_junit(&mut xml).map_err(|error| file_error(file, format!("cannot be written: {error}")))?;
    files::replace(file, &xml)
}

fn is_junit(file: &Path) -> bool {
    String::from_utf8_lossy(&files::start_of(file)).contains("<testsuite")
}
