//! The parts that every command's report has, as JSON and as text.

mod basis;
mod problem;

use deployment::{InputError, Place};
use schemars::JsonSchema;
use serde::Serialize;

pub(crate) use self::basis::{Basis, Component, FORMAT_VERSION};
pub(crate) use self::problem::ProblemReport;

/// A line of a file.
#[derive(Serialize, JsonSchema, Clone, Debug)]
pub(crate) struct PlaceReport {
    /// Relative to `root` if it is below it. A file in an archive is written `shop.war!/WEB-INF/web.xml`.
    pub(crate) file: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) line: Option<u32>,
}

impl PlaceReport {
    pub(crate) fn new(place: &Place, root: &std::path::Path) -> Self {
        Self { file: place.file.relative_to(root), line: place.line }
    }
}

impl std::fmt::Display for PlaceReport {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.file)?;
        self.line.map_or(Ok(()), |line| write!(f, ":{line}"))
    }
}

/// What any command prints in place of its report when the input is bad.
#[derive(Serialize, JsonSchema)]
pub(crate) struct ErrorReport<'a> {
    error: ErrorDetails<'a>,
}

#[derive(Serialize, JsonSchema)]
struct ErrorDetails<'a> {
    message: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    help: Option<&'a str>,
}

impl<'a> ErrorReport<'a> {
    pub(crate) fn new(error: &'a InputError) -> Self {
        let place = error.place.as_deref();
        let (file, line) = (place.map(|place| place.file.to_string()), place.and_then(|place| place.line));
        Self { error: ErrorDetails { message: &error.message, file, line, help: error.help.as_deref() } }
    }
}

/// On what the order of some jars rests, where the deployment does not fix it.
#[derive(Serialize, JsonSchema, Clone, Copy, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
pub(crate) enum JarOrder {
    /// The order of this disk was used. Another disk may have another.
    Disk,
    /// The order cannot be known before the container unpacks the archive.
    Unknown,
}

impl JarOrder {
    pub(crate) fn of(run: &loader::Unordered) -> Self {
        if run.observed { Self::Disk } else { Self::Unknown }
    }
}
