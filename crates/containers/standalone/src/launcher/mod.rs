//! Starts a program as the `java` launcher does, and follows it from `main` on one path.

mod argument_files;
mod command_line;
mod program;

pub use command_line::CommandLine;
pub(crate) use command_line::Main;
pub use program::{Ending, Limits, Run, run};
