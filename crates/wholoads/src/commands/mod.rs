//! The command line. A command is a file here whose `Args` implement [`Run`], and a line in `commands!`.

mod check;
mod completions;
mod diff;
mod explain;
mod init;
mod jars;
mod lock;
mod man;
mod rule;
mod run;
mod schema;
mod seen;
mod serve;
mod share;
mod snapshot;
mod test;
mod tree;
mod upgrade;
mod which;

use std::path::Path;
use std::process::ExitCode;

use clap::{ArgAction, Parser, Subcommand, ValueEnum};
use deployment::{InputError, Place};
use loader::Location;

use crate::output::{Output, Progress};

/// Says who loads each class in a Java deployment, what will fail, why, and what cures it.
///
/// wholoads reads WARs, jars, a Tomcat and a JDK from disk. It starts no JVM and runs none of their code.
#[derive(Parser)]
#[command(name = "wholoads", bin_name = "wholoads", version, max_term_width = 110)]
#[command(after_help = "Exit status: 0 if all is well, 1 if something fails, 2 for bad input.")]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub(crate) command: Command,
    /// Log what is being done to standard error; repeat for more
    #[arg(short, long, global = true, action = ArgAction::Count, help_heading = "Terminal")]
    pub(crate) verbose: u8,
    #[command(flatten, next_help_heading = "Terminal")]
    pub(crate) color: colorchoice_clap::Color,
}

/// Each command's help is the doc comment of its `Args`.
macro_rules! commands {
    ($($variant:ident($arguments:ty),)*) => {
        #[derive(Subcommand)]
        pub(crate) enum Command {
            $($variant(Box<$arguments>),)*
        }

        impl Command {
            fn arguments(&self) -> &dyn Run {
                match self {
                    $(Self::$variant(arguments) => &**arguments,)*
                }
            }
        }
    };
}

commands! {
    Check(check::Args),
    Which(which::Args),
    Tree(tree::Args),
    Jars(jars::Args),
    Share(share::Args),
    Upgrade(upgrade::Args),
    Serve(serve::Args),
    Run(run::Args),
    Test(test::Args),
    Lock(lock::Args),
    Diff(diff::Args),
    Explain(explain::Args),
    Seen(seen::Args),
    Snapshot(snapshot::Args),
    Init(init::Args),
    Rule(rule::Args),
    Schema(schema::Args),
    Completions(completions::Args),
    Man(man::Args),
}

/// What a command does with its arguments.
trait Run {
    fn run(&self, out: &mut Output) -> Result<Status, InputError>;

    /// Whether bad input is to be reported as a JSON object on standard output.
    fn prints_json(&self) -> bool {
        false
    }
}

impl Command {
    pub(crate) fn run(&self, progress: Progress) -> Status {
        let (arguments, mut out) = (self.arguments(), Output::new(progress));
        let status = arguments.run(&mut out).unwrap_or_else(|error| {
            out.input_error(&error, arguments.prints_json());
            Status::BadInput
        });
        match out.finish() {
            Ok(()) => status,
            Err(error) => {
                out.input_error(&InputError::new(format!("cannot write to standard output: {error}")), false);
                Status::BadInput
            }
        }
    }
}

/// An error about a file that the command line names.
fn file_error(file: &Path, problem: impl Into<String>) -> InputError {
    InputError::new(problem).at(Place::new(Location::new(file), None))
}

/// The exit status.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Status {
    Fine = 0,
    /// Errors were found, or an expectation was missed.
    Failed = 1,
    BadInput = 2,
}

impl Status {
    fn failed_if(failed: bool) -> Self {
        if failed { Self::Failed } else { Self::Fine }
    }
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> Self {
        Self::from(status as u8)
    }
}

/// The formats of a command that has no others.
#[derive(Clone, Copy, PartialEq, Eq, Default, ValueEnum)]
enum TextOrJson {
    #[default]
    Text,
    Json,
}
