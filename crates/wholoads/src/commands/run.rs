//! `wholoads run`

use std::path::PathBuf;

use clap::ValueEnum;
use deployment::InputError;
use loader::Library;
use settings::{Overrides, Settings};
use standalone::launcher::{CommandLine, Ending, Limits};

use super::{Run, Status, TextOrJson};
use crate::open::java_release;
use crate::output::Output;
use crate::program::Report;

/// Follow a program from main, and show each class as it loads, links and initialises
///
/// The program's own bytecode is interpreted on one thread. Nothing is run for real: at a branch on a value that cannot
/// be known, wholoads stops and says where.
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Use the built-in index of this Java release
    #[arg(long, value_name = "RELEASE", conflicts_with = "jdk", value_parser = java_release)]
    java: Option<u16>,
    /// Use the JDK that is installed here
    #[arg(long, value_name = "DIR")]
    jdk: Option<PathBuf>,
    /// When a class's references are resolved
    #[arg(long, value_enum, default_value_t)]
    resolve: Resolution,
    /// Stop after this many instructions
    #[arg(long, value_name = "COUNT", default_value_t = Limits::default().steps)]
    steps: u64,
    /// How to write the result
    #[arg(long, value_enum, default_value_t)]
    format: TextOrJson,
    /// What would follow `java`: options, then a main class, -jar FILE or -m MODULE, then the program's arguments
    #[arg(last = true, required = true, value_name = "JAVA_ARGUMENTS")]
    command: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Default, ValueEnum)]
enum Resolution {
    /// At first use, as HotSpot does
    #[default]
    Lazy,
    /// As soon as the class links
    Eager,
}

impl Run for Args {
    fn run(&self, out: &mut Output) -> Result<Status, InputError> {
        out.progress().stage("following the program", 0);
        let directory = std::env::current_dir()
            .map_err(|error| InputError::new(format!("cannot find the current folder: {error}")))?;
        let (library, mut overrides, mut limits) = (Library::new(), Overrides::default(), Limits::default());
        (overrides.java, overrides.jdk) = (self.java, self.jdk.clone());
        (limits.steps, limits.resolves_eagerly) = (self.steps, self.resolve == Resolution::Eager);
        let jdk = Settings::default().choose_jdk(&overrides, &library)?;
        let command = CommandLine::parse(&self.command, &directory)?;
        let run = standalone::launcher::run(&command, &jdk, limits, &library)?;
        let report = Report::new(&run, &jdk, &directory);
        match self.format {
            TextOrJson::Text => report.print(command.logs_classes, out),
            TextOrJson::Json => out.json(&report),
        }
        Ok(Status::failed_if(!matches!(run.ending, Ending::Exited(0))))
    }

    fn prints_json(&self) -> bool {
        self.format == TextOrJson::Json
    }
}
