//! `wholoads lock`

use std::io::Write;
use std::path::PathBuf;

use deployment::InputError;
use expect::Lock;

use super::{Run, Status};
use crate::open::{DeploymentFlags, PATH_HELP};
use crate::output::{Output, counted};
use crate::report::ProblemReport;
use crate::runtime::until_exit;

/// Record who loads what in a file that can be reviewed, and that `wholoads diff` compares
#[derive(clap::Args)]
pub(crate) struct Args {
    #[arg(help = PATH_HELP, default_value = ".")]
    path: PathBuf,
    /// The file to write [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    flags: DeploymentFlags,
}

impl Run for Args {
    fn run(&self, out: &mut Output) -> Result<Status, InputError> {
        let opened = self.flags.open(&self.path, out.progress())?;
        let deployment = &*until_exit(opened.loaders_to_judge()?);
        out.progress().stage("finding who loads each class", 0);
        let (lock, problems) = (&*until_exit(Lock::of(deployment)), ProblemReport::all(deployment, |_| true));
        let Some(file) = &self.out else {
            out.document(|writer| write!(writer, "{lock}"));
            problems.iter().for_each(|problem| out.aside(problem.to_string()));
            return Ok(Status::Fine);
        };
        lock.save(file)?;
        opened.basis(deployment).print(out);
        problems.iter().for_each(|problem| problem.print(out));
        let (loaders, lines) = lock.size();
        let size = format!("{}, with {} for packages and classes", counted(loaders, "loader"), counted(lines, "line"));
        out.line(format!("Wrote {}: {size}", file.display()));
        Ok(Status::Fine)
    }
}
