//! Says who loads each class in a Java deployment, what will fail, why, and what cures it.
//!
//! The library gives Rust tests what `wholoads which`, `test`, `lock` and `diff` give a shell. Open a [`Server`], or a
//! [`Setup`] with another platform or a what-if. No JVM is started.
//!
//! ```
//! # let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");
//! let server = wholoads::Server::open(path)?;
//! assert_eq!(server.class("/blog", "greeting.Greeting")?.loader(), Some("webapp:/blog"));
//! server.expect_class("/admin", "model.*").loader("common").assert();
//! # Ok::<(), wholoads::Error>(())
//! ```

mod api;
mod commands;
mod describe;
mod explanations;
mod explorer;
mod findings;
mod open;
mod output;
mod planning;
mod program;
mod report;
mod rules;
mod runtime;
mod server;
mod testing;
mod tree;
mod watch;
mod which;

use std::process::ExitCode;

use clap::Parser;

pub use self::api::{Answer, Changes, Error, Expect, Server, Tests};
pub use self::open::Setup;

/// Runs the `wholoads` command line on the arguments of this process.
pub fn main() -> ExitCode {
    let cli = commands::Cli::parse();
    runtime::start_tracing(cli.verbose);
    cli.color.write_global();
    runtime::supervise(move |progress| cli.command.run(progress))
}
