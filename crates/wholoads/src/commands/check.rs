//! `wholoads check`

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use deployment::{InputError, files};
use diagnose::{Baseline, Options, Report, Severity};
use loader::Library;

use super::{Run, Status};
use crate::findings::{Format, View};
use crate::open::{JudgingFlags, Opened, PATH_HELP};
use crate::output::{Output, counted};
use crate::rules;
use crate::runtime::until_exit;
use crate::watch::{Effect, Watch};

/// Say what will fail in a deployment, why, and what cures it
#[derive(clap::Args)]
pub(crate) struct Args {
    #[arg(help = PATH_HELP, default_value = ".")]
    path: PathBuf,
    /// How to write the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Also write the result to this folder, as JSON, SARIF, JUnit XML and HTML
    #[arg(long, value_name = "DIR", conflicts_with = "watch")]
    reports: Option<PathBuf>,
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
    /// Accept the findings in this file, so that only new ones fail
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Accept all present findings, and write them to this file for --baseline
    #[arg(long, value_name = "FILE", conflicts_with = "baseline")]
    write_baseline: Option<PathBuf>,
    /// Do not try fixes, which takes time when there are many errors
    #[arg(long)]
    no_fixes: bool,
    /// Keep running, and check again whenever a file changes
    #[arg(long, conflicts_with = "write_baseline")]
    watch: bool,
    #[command(flatten)]
    flags: JudgingFlags,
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
        if self.watch {
            return self.keep_checking(&rules, out);
        }
        if self.format == Format::Html && std::io::stdout().is_terminal() {
            return Err(InputError::new("--format html writes a page, which a terminal cannot show")
                .with_help("add `> report.html`, or run `wholoads serve`"));
        }
        let baseline = self.baseline()?;
        let opened = self.flags.all().open(&self.path, out.progress())?;
        let (report, status) = self.check(opened, baseline, &rules, out)?;
        until_exit(report);
        Ok(status)
    }

    fn prints_json(&self) -> bool {
        self.format == Format::Json
    }
}

/// Replaces only an older baseline, so that a slip of the hand cannot cost another file.
fn write_baseline(report: &Report, file: &Path) -> Result<Baseline, InputError> {
    if files::is_occupied(file) {
        Baseline::load(file)
            .map_err(|error| error.with_help("--write-baseline replaces only a baseline; name another file"))?;
    }
    let baseline = Baseline::of(report);
    baseline.save(file)?;
    Ok(baseline)
}

impl Args {
    /// Checks, and writes the result.
    fn check(
        &self,
        opened: &Opened,
        baseline: Option<Baseline>,
        rules: &[String],
        out: &mut Output,
    ) -> Result<(Report, Status), InputError> {
        let options = Options { try_fixes: !self.no_fixes, ..Options::default() };
        let mut report = opened.check(&options, out.progress())?;
        let written = self.write_baseline.as_deref().map(|file| write_baseline(&report, file)).transpose()?;
        let baseline = written.or(baseline);
        let gone = baseline.as_ref().map_or(0, |baseline| report.apply_baseline(baseline).len());
        let (min_severity, fail_on) = (self.min_severity(), self.fail_on());
        let view = View { report: &report, basis: opened.basis_of(&report), min_severity, rules, fail_on };
        if let Some(folder) = &self.reports {
            view.save_reports(opened, folder, out)?;
        }
        view.write(self.format, opened, out)?;
        if let Some(file) = &self.write_baseline {
            out.aside(format!("wrote the baseline {}", file.display()));
        } else if gone > 0 {
            out.aside(format!(
                "the baseline is out of date by {}; --write-baseline renews it",
                counted(gone, "finding")
            ));
        }
        if baseline.is_some_and(|baseline| !baseline.tells_failures_apart()) {
            out.aside("this baseline accepts every failure with a cause that it lists; --write-baseline narrows it");
        }
        let status = Status::failed_if(report.findings.iter().any(|finding| view.fails(finding)));
        Ok((report, status))
    }

    /// Checks again after each change, until nobody reads. Only bad input at the start ends it.
    fn keep_checking(&self, rules: &[String], out: &mut Output) -> Result<Status, InputError> {
        if !matches!(self.format, Format::Text | Format::Json) {
            return Err(InputError::new("--watch writes only text or JSON")
                .with_help("`wholoads serve` keeps the HTML page current"));
        }
        let (library, is_text) = (Library::new(), self.format == Format::Text);
        let mut watch = Watch::new(&self.path, self.baseline.iter().chain(&self.flags.all().overrides().against));
        let check = |watch: &mut Watch, out: &mut Output| {
            out.progress().stage("reading the deployment", 0);
            let opened = self.flags.all().open_in(&self.path, &library);
            watch.follow(opened.as_ref());
            self.check(&opened?, self.baseline()?, rules, out)
        };
        let (mut last, mut status) = check(&mut watch, out)?;
        out.aside("watching for changes until Ctrl-C");
        while out.has_reader() {
            let changed = watch.wait();
            if is_text {
                Effect::print_changed(&changed, out);
            }
            match check(&mut watch, out) {
                Ok(checked) => {
                    if is_text {
                        Effect::between(&last, &checked.0).print(out);
                    }
                    (last, status) = checked;
                }
                Err(error) => out.input_error(&error, !is_text),
            }
        }
        Ok(status)
    }

    fn baseline(&self) -> Result<Option<Baseline>, InputError> {
        self.baseline.as_deref().map(Baseline::load).transpose()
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
