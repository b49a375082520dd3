//! `wholoads rule`

use std::io::Write;

use clap::ValueEnum;
use deployment::InputError;

use super::{Run, Status};
use crate::output::Output;
use crate::rules;

/// Explain a kind of finding, or list them all
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The word in a finding's brackets, such as loader-constraint
    id: Option<String>,
    /// How to write the page
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
    #[default]
    Text,
    Markdown,
}

impl Run for Args {
    fn run(&self, out: &mut Output) -> Result<Status, InputError> {
        match (self.format, self.id.as_deref().map(rules::named).transpose()?) {
            (Format::Text, Some(rule)) => rules::print(rule, out),
            (Format::Text, None) => rules::print_index(out),
            (Format::Markdown, rule) => {
                let page = rules::page(rule);
                out.document(|writer| writer.write_all(page.as_bytes()));
            }
        }
        Ok(Status::Fine)
    }
}
