//! `wholoads completions`

use clap::CommandFactory;
use clap_complete::{Generator, Shell};
use deployment::InputError;

use super::{Cli, Run, Status};
use crate::output::Output;

/// Print a script that makes a shell complete wholoads' commands and flags
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The shell that will read the script
    shell: Shell,
}

impl Run for Args {
    fn run(&self, out: &mut Output) -> Result<Status, InputError> {
        let mut command = Cli::command();
        command.build();
        out.document(|writer| self.shell.try_generate(&command, writer));
        Ok(Status::Fine)
    }
}
