//! `wholoads share`

use std::path::PathBuf;

use deployment::InputError;

use super::{Run, Status, TextOrJson};
use crate::open::{DeploymentFlags, PATH_HELP};
use crate::output::Output;
use crate::planning::ShareReport;

/// Say which jars can move to Common, which must not, and which should leave it
#[derive(clap::Args)]
pub(crate) struct Args {
    #[arg(help = PATH_HELP, default_value = ".")]
    path: PathBuf,
    /// How to write the result
    #[arg(long, value_enum, default_value_t)]
    format: TextOrJson,
    #[command(flatten)]
    flags: DeploymentFlags,
}

impl Run for Args {
    fn run(&self, out: &mut Output) -> Result<Status, InputError> {
        let opened = self.flags.open(&self.path, out.progress())?;
        let basis = opened.basis(&opened.loaders_to_judge()?);
        let report =
            ShareReport { basis, plan: diagnose::share(opened, &opened.options(), &out.progress().listener())? };
        if self.prints_json() {
            out.json(&report)
        } else {
            report.print(out)
        }
        Ok(Status::Fine)
    }

    fn prints_json(&self) -> bool {
        self.format == TextOrJson::Json
    }
}
