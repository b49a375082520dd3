//! `wholoads schema`

use std::io::Write;

use clap::builder::PossibleValuesParser;
use deployment::InputError;
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema};

use super::{Run, Status};
use crate::output::Output;

/// Each is kept as `docs/schemas/NAME.json`.
const SCHEMAS: &[(&str, Generate)] = &[
    ("wholoads-toml", of_input::<settings::Settings>),
    ("check", of_output::<crate::findings::JsonReport>),
    ("which", of_output::<super::which::Report>),
    ("tree", of_output::<crate::tree::Report>),
    ("jars", of_output::<crate::planning::JarsReport>),
    ("share", of_output::<crate::planning::ShareReport>),
    ("upgrade", of_output::<crate::planning::UpgradeReport>),
    ("run", of_output::<crate::program::Report>),
    ("test", of_output::<crate::testing::JsonReport>),
    ("diff", of_output::<super::diff::Report>),
    ("explain", of_output::<crate::explanations::Report>),
    ("error", of_output::<crate::report::ErrorReport>),
];

type Generate = fn() -> Schema;

/// Print the JSON Schema of wholoads.toml or of a command's JSON, or list them all
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Which schema
    #[arg(value_parser = PossibleValuesParser::new(SCHEMAS.iter().map(|&(name, _)| name)))]
    name: Option<String>,
}

impl Run for Args {
    fn run(&self, out: &mut Output) -> Result<Status, InputError> {
        match SCHEMAS.iter().find(|(name, _)| Some(*name) == self.name.as_deref()) {
            Some((_, generate)) => out.document(|writer| writeln!(writer, "{:#}", generate().as_value())),
            None => SCHEMAS.iter().for_each(|(name, _)| out.line(name)),
        }
        Ok(Status::Fine)
    }
}

/// Draft 7 is the one that editors' TOML plug-ins read.
fn of_input<T: JsonSchema>() -> Schema {
    SchemaSettings::draft07().into_generator().into_root_schema_for::<T>()
}

fn of_output<T: JsonSchema>() -> Schema {
    SchemaSettings::draft07().for_serialize().into_generator().into_root_schema_for::<T>()
}
