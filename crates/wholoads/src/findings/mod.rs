//! The result of a check in each format. A format is a file here, a [`Format`], and a line in [`View::write`].

mod census;
mod changes;
mod github;
mod junit;
mod reports;
mod sarif;
pub(crate) mod text;

use std::io::Write;
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use deployment::{Container, InputError};
use diagnose::{Finding, Report, Severity};
use schemars::JsonSchema;
use serde::Serialize;

pub(crate) use self::changes::ErrorChanges;
pub(crate) use self::text::calls;
use crate::explorer::{Contents, Page};
use crate::open::Opened;
use crate::output::Output;
use crate::report::{Basis, FORMAT_VERSION};

#[derive(Clone, Copy, PartialEq, Eq, Default, ValueEnum)]
pub(crate) enum Format {
    #[default]
    Text,
    Json,
    Sarif,
    Junit,
    Github,
    Html,
}

/// A report, and which of its findings the user wants to see.
pub(crate) struct View<'a> {
    pub(crate) report: &'a Report,
    pub(crate) basis: Basis,
    /// The mildest severity to show, if the user chose one.
    pub(crate) min_severity: Option<Severity>,
    /// The rules to show; empty for all.
    pub(crate) rules: &'a [String],
    /// The mildest severity that fails the check, if any does.
    pub(crate) fail_on: Option<Severity>,
}

/// The output of `wholoads check --format json`.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "CheckReport")]
pub(crate) struct JsonReport {
    /// The version of this format. Fields may be added within a version.
    format_version: u32,
    /// The changes that were tried on top of what is on disk.
    #[serde(skip_serializing_if = "Vec::is_empty", default)]
    what_if: Vec<String>,
    /// The classes that those changes make a webapp get from another jar, or from none.
    #[serde(skip_serializing_if = "Vec::is_empty", default)]
    moved: Vec<diagnose::MovedClasses>,
    #[serde(flatten)]
    report: Report,
}

impl View<'_> {
    pub(crate) fn write(&self, format: Format, opened: &Opened, out: &mut Output) -> Result<(), InputError> {
        match format {
            Format::Text => text::print(self, &opened.deploy_loaders(&[])?, out),
            Format::Json => out.json(&self.json()),
            Format::Sarif => out.json(&sarif::log(self)),
            Format::Junit => out.document(|writer| junit::write(self, writer)),
            Format::Github => github::print(self, &opened.deploy_loaders(&[])?, out),
            Format::Html => {
                let page = Contents::with(opened, &self.json().report, out.progress(), Page::report)?;
                out.document(|writer| writer.write_all(page.html.as_bytes()));
            }
        }
        Ok(())
    }

    pub(crate) fn save_reports(&self, opened: &Opened, folder: &Path, out: &Output) -> Result<(), InputError> {
        reports::save(self, opened, folder, out.progress())
    }

    /// Whether the finding makes the exit status 1.
    pub(crate) fn fails(&self, finding: &Finding) -> bool {
        self.fail_on.is_some_and(|least| finding.severity >= least)
    }

    /// Whether the user chose what to see.
    fn is_chosen(&self) -> bool {
        self.min_severity.is_some() || !self.rules.is_empty()
    }

    /// Whether a format shows the finding, given the mildest severity that it shows unasked.
    fn shows(&self, finding: &Finding, unasked: Severity) -> bool {
        if !self.is_chosen() {
            return finding.severity >= unasked || self.fails(finding);
        }
        self.min_severity.is_none_or(|least| finding.severity >= least)
            && (self.rules.is_empty() || self.rules.contains(&finding.rule))
    }

    fn shown(&self, unasked: Severity) -> impl Iterator<Item = &Finding> {
        self.report.findings.iter().filter(move |finding| self.shows(finding, unasked))
    }

    fn json(&self) -> JsonReport {
        let mut report = self.report.clone();
        report.findings.retain(|finding| self.shows(finding, Severity::Note));
        let (what_if, moved) = (self.basis.what_if().to_vec(), self.basis.moved().to_vec());
        JsonReport { format_version: FORMAT_VERSION, what_if, moved, report }
    }

    /// The file on disk at which a CI server should point, relative to the current folder if it is below it, and
    /// the line. For a file in an archive, that is the archive.
    fn file_of(&self, finding: &Finding) -> Option<(PathBuf, Option<u32>)> {
        let declared = finding.route.as_ref().and_then(|route| route.entry.as_ref()?.place.as_ref());
        let places = finding.place.iter().chain(declared).map(|place| (place.file.as_str(), place.line));
        let jars = finding.sides.iter().filter_map(|side| Some((side.source.as_deref()?, None)));
        let on_disk = |(file, line): (&str, Option<u32>)| {
            let (file, line) = file.split_once("!/").map_or((file, line), |(archive, _)| (archive, None));
            Some((self.report.root.join(file), line)).filter(|(path, _)| path.exists())
        };
        let (path, line) = places.chain(jars).find_map(on_disk)?;
        Some((from_here(&path), line))
    }
}

/// Relative to the current folder, if it is that or below it.
fn from_here(path: &Path) -> PathBuf {
    let below = path.strip_prefix(dunce::canonicalize(".").unwrap_or_default()).unwrap_or(path);
    if below.as_os_str().is_empty() { PathBuf::from(".") } else { below.to_owned() }
}

/// All that the text format says below a finding's title, for formats that carry plain text.
fn plain_details(finding: &Finding) -> String {
    Output::capture(|out| text::print_details(finding, true, out))
}

fn with_forward_slashes(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}
