//! `wholoads man`

use std::path::PathBuf;

use clap::CommandFactory;
use deployment::InputError;

use super::{Cli, Run, Status};
use crate::output::Output;

/// Print the manual page, or write one for each command
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Write wholoads.1, wholoads-check.1 and so on into this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

impl Run for Args {
    fn run(&self, out: &mut Output) -> Result<Status, InputError> {
        match &self.out {
            Some(folder) => std::fs::create_dir_all(folder)
                .and_then(|()| clap_mangen::generate_to(Cli::command(), folder))
                .map_err(|error| super::file_error(folder, format!("cannot be written to: {error}")))?,
            None => out.document(|writer| clap_mangen::Man::new(Cli::command()).render(writer)),
        }
        Ok(Status::Fine)
    }
}
