//! The commands that plan a server, and the sharing of work between its webapps.

mod copies;
mod jars;
mod patterns;
mod share;
mod upgrade;

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::Value;
use wholoads_tests::product::Answer;
use wholoads_tests::{Fixture, Tomcat, wholoads};

fn build(name: &str, sections: &str) -> Result<PathBuf> {
    Ok(Fixture::parse(&format!("planning/{name}"), sections)?.build(Tomcat::Ten)?.base)
}

fn run(command: &str, base: &Path, flags: &[&str]) -> Result<Answer> {
    Answer::of(wholoads()?.current_dir(base).args([command, ".", "--format", "json"]).args(flags))
}

fn text_of(command: &str, base: &Path, flags: &[&str]) -> Result<String> {
    Ok(String::from_utf8(wholoads()?.current_dir(base).args([command, "."]).args(flags).output()?.stdout)?)
}

/// For each of `items`, these fields with a space between them.
fn rows(items: &Value, fields: &[&str]) -> Vec<String> {
    let cell = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let row = |item: &Value| fields.iter().map(|field| cell(&item[field])).collect::<Vec<_>>().join(" ");
    items.as_array().into_iter().flatten().map(row).collect()
}
