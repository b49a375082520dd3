//! Says who loads each class in a Java deployment, what will fail, why, and what cures it.

mod commands;
mod describe;
mod findings;
mod open;
mod output;
mod program;
mod report;
mod rules;
mod runtime;
mod testing;
mod tree;
mod which;

use std::process::ExitCode;

use clap::Parser;

/// Runs the `wholoads` command line on the arguments of this process.
pub fn main() -> ExitCode {
    let cli = commands::Cli::parse();
    runtime::start_tracing(cli.verbose);
    cli.color.write_global();
    runtime::supervise(move |progress| cli.command.run(progress))
}
