//! `wholoads explain`

use std::fs::File;
use std::io::{IsTerminal, Read, stdin};
use std::path::PathBuf;

use deployment::{Container, InputError};
use diagnose::Options;

use super::{Run, Status, TextOrJson, file_error};
use crate::explanations::Report;
use crate::open::{BuildFlags, DeploymentFlags, PATH_HELP};
use crate::output::Output;

/// Say what caused the class loading failures in a log or a stack trace
#[derive(clap::Args)]
pub(crate) struct Args {
    #[arg(help = PATH_HELP, default_value = ".")]
    path: PathBuf,
    /// catalina.out, another log, a stack trace or a class-load log; - is standard input
    #[arg(long, value_name = "FILE", default_value = "-")]
    log: PathBuf,
    /// How to write the result
    #[arg(long, value_enum, default_value_t)]
    format: TextOrJson,
    /// Show every failure, route and class in full
    #[arg(short, long)]
    all: bool,
    /// Do not try fixes, which takes time when there are many failures
    #[arg(long)]
    no_fixes: bool,
    #[command(flatten)]
    flags: DeploymentFlags,
    #[command(flatten)]
    build: BuildFlags,
}

impl Run for Args {
    fn run(&self, out: &mut Output) -> Result<Status, InputError> {
        let flags = self.flags.with_build(&self.build);
        let opened = flags.open(&self.path, out.progress()).map_err(|error| self.with_hint(error))?;
        let (basis, log) = (opened.basis(&opened.deploy_loaders(&[])?), self.open_log(out)?);
        let options = Options { try_fixes: !self.no_fixes, ..opened.options() };
        let explained = diagnose::explain_stream(opened, &[], log, &options, &out.progress().listener())?;
        let report = Report::new(basis, explained);
        match self.format {
            TextOrJson::Text => report.print(self.all, out),
            TextOrJson::Json => out.json(&report),
        }
        Ok(Status::failed_if(report.has_trouble()))
    }

    fn prints_json(&self) -> bool {
        self.format == TextOrJson::Json
    }
}

impl Args {
    fn reads_stdin(&self) -> bool {
        self.log.as_os_str() == "-"
    }

    fn with_hint(&self, error: InputError) -> InputError {
        let is_log = self.path.extension().is_some_and(|it| ["log", "out", "txt"].iter().any(|known| it == *known));
        if is_log { error.with_help("PATH is the deployment; the log goes after --log") } else { error }
    }

    fn open_log(&self, out: &mut Output) -> Result<Box<dyn Read>, InputError> {
        if self.reads_stdin() && stdin().is_terminal() {
            // A progress line would write over what is pasted, so all of it is read first.
            out.aside("paste the trace, then press Ctrl-D (Ctrl-Z and Enter on Windows); --log FILE reads a file");
            let mut pasted = Vec::new();
            stdin()
                .read_to_end(&mut pasted)
                .map_err(|error| InputError::new(format!("cannot read the trace: {error}")))?;
            return Ok(Box::new(std::io::Cursor::new(pasted)));
        }
        if self.reads_stdin() {
            return Ok(Box::new(stdin()));
        }
        if self.log.is_dir() {
            return Err(file_error(&self.log, "is a folder").with_help("name one log, or pipe several in with cat"));
        }
        Ok(Box::new(File::open(&self.log).map_err(|error| file_error(&self.log, format!("cannot be read: {error}")))?))
    }
}
