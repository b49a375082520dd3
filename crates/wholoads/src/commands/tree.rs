//! `wholoads tree`

use std::path::PathBuf;

use clap::ValueEnum;
use deployment::{Container, InputError};

use super::{Run, Status};
use crate::open::{DeploymentFlags, PATH_HELP};
use crate::output::Output;
use crate::runtime::until_exit;
use crate::tree::Report;

/// Show the loaders, and what each searches in which order
#[derive(clap::Args)]
pub(crate) struct Args {
    #[arg(help = PATH_HELP, default_value = ".")]
    path: PathBuf,
    /// List every jar, with the JDK's modules and the container's own jars
    #[arg(short, long)]
    all: bool,
    /// How to write the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    flags: DeploymentFlags,
}

#[derive(Clone, Copy, PartialEq, Eq, Default, ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    Mermaid,
    Dot,
}

impl Run for Args {
    fn run(&self, out: &mut Output) -> Result<Status, InputError> {
        let opened = self.flags.open(&self.path, out.progress())?;
        let deployment = until_exit(opened.deploy_loaders(&[])?);
        let report = Report::new(deployment, opened.basis(deployment));
        match self.format {
            Format::Text => report.print(self.all, out),
            Format::Json => out.json(&report),
            Format::Mermaid => out.document(|writer| report.write_mermaid(self.all, writer)),
            Format::Dot => out.document(|writer| report.write_dot(self.all, writer)),
        }
        Ok(Status::Fine)
    }

    fn prints_json(&self) -> bool {
        self.format == Format::Json
    }
}
