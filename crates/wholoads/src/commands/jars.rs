//! `wholoads jars`

use std::path::PathBuf;

use clap::ValueEnum;
use deployment::InputError;
use diagnose::Options;

use super::{Run, Status};
use crate::open::{JudgingFlags, PATH_HELP};
use crate::output::Output;
use crate::planning::JarsReport;

/// List every jar with its artifact, its loader and what it is used for
#[derive(clap::Args)]
pub(crate) struct Args {
    #[arg(help = PATH_HELP, default_value = ".")]
    path: PathBuf,
    /// How to write the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    flags: JudgingFlags,
}

#[derive(Clone, Copy, PartialEq, Eq, Default, ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    Cyclonedx,
}

impl Run for Args {
    fn run(&self, out: &mut Output) -> Result<Status, InputError> {
        let opened = self.flags.all().open(&self.path, out.progress())?;
        let basis = opened.basis(&opened.loaders_to_judge()?);
        let options = Options { seen: opened.seen()?, ..opened.options() };
        let report = JarsReport { basis, uses: diagnose::jar_uses(opened, &options, &out.progress().listener())? };
        match self.format {
            Format::Text => report.print(out),
            Format::Json => out.json(&report),
            Format::Cyclonedx => out.json(&report.bill_of_materials()),
        }
        Ok(Status::Fine)
    }

    fn prints_json(&self) -> bool {
        self.format == Format::Json
    }
}
