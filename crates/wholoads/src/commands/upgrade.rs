//! `wholoads upgrade`

use std::path::PathBuf;

use clap::{ArgGroup, ValueEnum};
use deployment::InputError;
use diagnose::UpgradeOutcome;
use loader::Library;
use settings::TomcatVersion;

use super::{Run, Status};
use crate::open::{BuildFlags, DeploymentFlags, PATH_HELP, java_release};
use crate::output::Output;
use crate::planning::UpgradeReport;
use crate::runtime::until_exit;

/// List what a move to another Java or Tomcat changes for each webapp, and try the cures
///
/// --java, --jdk, --tomcat and --home say what runs today.
#[derive(clap::Args)]
#[command(group = ArgGroup::new("target").required(true).multiple(true))]
pub(crate) struct Args {
    #[arg(help = PATH_HELP, default_value = ".")]
    path: PathBuf,
    /// The Java release to move to
    #[arg(long, group = "target", value_name = "RELEASE", value_parser = java_release)]
    to_java: Option<u16>,
    /// The Tomcat to move to
    #[arg(long, group = "target", value_name = "VERSION")]
    to_tomcat: Option<TomcatVersion>,
    /// Name every own class in text
    #[arg(short, long)]
    all: bool,
    /// How to write the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    flags: DeploymentFlags,
    #[command(flatten)]
    build: BuildFlags,
}

#[derive(Clone, Copy, PartialEq, Eq, Default, ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    Markdown,
}

impl Run for Args {
    fn run(&self, out: &mut Output) -> Result<Status, InputError> {
        out.progress().stage("reading the deployment", 0);
        let flags = self.flags.with_build(&self.build);
        let library = until_exit(Library::new());
        let stages = until_exit(flags.open_move(&self.path, self.to_java, self.to_tomcat, library)?);
        let report = UpgradeReport::of(stages, out.progress())?;
        match self.format {
            Format::Text => report.print(self.all, out),
            Format::Json => out.json(&report),
            Format::Markdown => out.document(|writer| report.write_markdown(writer)),
        }
        Ok(Status::failed_if(report.work.outcome != UpgradeOutcome::Passes))
    }

    fn prints_json(&self) -> bool {
        self.format == Format::Json
    }
}
