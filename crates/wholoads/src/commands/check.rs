//! `wholoads check`

use std::path::PathBuf;

use clap::ValueEnum;
use deployment::InputError;
use diagnose::{Options, Report, Severity};

use super::{Run, Status};
use crate::findings::{Format, View};
use crate::open::{DeploymentFlags, Opened, PATH_HELP};
use crate::output::{Output, Progress};
use crate::rules;
use crate::runtime::until_exit;

/// Say what will fail in a deployment, why, and what cures it
#[derive(clap::Args)]
pub(crate) struct Args {
    #[arg(help = PATH_HELP, default_value = ".")]
    path: PathBuf,
    /// How to write the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Show every finding in full, notes too
    #[arg(short, long, conflicts_with = "min_severity")]
    all: bool,
    /// Show in full the findings of this severity or a graver one
    #[arg(long, value_enum, value_name = "SEVERITY")]
    min_severity: Option<Level>,
    /// Show in full the findings of this rule, and no others
    #[arg(long, value_name = "ID")]
    rule: Vec<String>,
    /// Exit with status 1 if there is a finding of this severity or a graver one
    #[arg(long, value_enum, value_name = "SEVERITY", default_value = "error")]
    fail_on: FailOn,
    /// Do not try fixes, which takes time when there are many errors
    #[arg(long)]
    no_fixes: bool,
    #[command(flatten)]
    flags: DeploymentFlags,
}

#[derive(Clone, Copy, ValueEnum)]
enum Level {
    Error,
    Warning,
    Note,
}

#[derive(Clone, Copy, ValueEnum)]
enum FailOn {
    Error,
    Warning,
    Note,
    Never,
}

impl Run for Args {
    fn run(&self, out: &mut Output) -> Result<Status, InputError> {
        let rules = self.rule.iter().map(|id| Ok(rules::named(id)?.id.to_owned()));
        let rules: Vec<_> = rules.collect::<Result<_, InputError>>()?;
        let opened = self.flags.open(&self.path, out.progress())?;
        let report = &*until_exit(self.check(opened, out.progress())?);
        let (min_severity, fail_on) = (self.min_severity(), self.fail_on());
        let view = View { report, basis: opened.basis_of(report), min_severity, rules: &rules, fail_on };
        view.write(self.format, out);
        Ok(Status::failed_if(report.findings.iter().any(|finding| view.fails(finding))))
    }

    fn prints_json(&self) -> bool {
        self.format == Format::Json
    }
}

impl Args {
    fn check(&self, opened: &Opened, progress: &Progress) -> Result<Report, InputError> {
        let mut options = Options::default();
        options.try_fixes = !self.no_fixes;
        diagnose::check(opened, &[], &options, &|now| progress.set(now.stage, now.done, now.total))
    }

    fn min_severity(&self) -> Option<Severity> {
        self.min_severity.or(self.all.then_some(Level::Note)).map(|level| match level {
            Level::Error => Severity::Error,
            Level::Warning => Severity::Warning,
            Level::Note => Severity::Note,
        })
    }

    fn fail_on(&self) -> Option<Severity> {
        match self.fail_on {
            FailOn::Error => Some(Severity::Error),
            FailOn::Warning => Some(Severity::Warning),
            FailOn::Note => Some(Severity::Note),
            FailOn::Never => None,
        }
    }
}
