//! The file: a line with the version, a description in JSON, a zero byte, and an index of the JDK and the jars.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use deployment::files::place_of;
use deployment::problem::throwing;
use deployment::{InputError, Place, Problem, ProblemKind, files};
use loader::Location;
use serde::{Deserialize, Serialize};

use crate::resources::JarOrder;

const HEADER: &str = "wholoads snapshot ";
const VERSION: &str = "2";
/// It has no contents of shared configuration files.
const VERSION_WITHOUT_CONTENTS: &str = "1";

/// The position of a source in the index, which names it by its location on the server.
pub(super) type SourceNumber = usize;

#[derive(Serialize, Deserialize)]
pub(super) struct Description {
    /// Whether the file is of the format that knows shared configuration files only by name.
    #[serde(skip)]
    pub(super) lacks_contents: bool,
    /// The line of releases, such as `10.1`.
    pub(super) tomcat: String,
    pub(super) tomcat_version: String,
    pub(super) base: PathBuf,
    /// Without those that catalina.sh adds by itself.
    pub(super) jvm_options: Vec<String>,
    pub(super) properties: BTreeMap<String, String>,
    /// The XML files under conf/, with only what bears on class loading.
    pub(super) files: BTreeMap<PathBuf, String>,
    /// What is wrong with those of `files` that are empty because they cannot be read.
    #[serde(default)]
    pub(super) faults: BTreeMap<PathBuf, FaultRecord>,
    /// By name. A loader that Tomcat does not make is absent.
    pub(super) loaders: BTreeMap<String, LoaderRecord>,
    pub(super) tomcats_own: Vec<SourceNumber>,
    pub(super) resource_sets: BTreeMap<String, SetRecord>,
    pub(super) webapps: Vec<KnownWebapp>,
    pub(super) problems: Vec<ProblemRecord>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct LoaderRecord {
    pub(super) sources: Vec<SourceNumber>,
    /// The starts and ends of the runs that are in the order of the disk.
    pub(super) unordered: Vec<(usize, usize)>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct SetRecord {
    pub(super) classes: Option<SourceNumber>,
    pub(super) jars: Vec<(String, SourceNumber)>,
    pub(super) order: JarOrder,
    pub(super) problems: Vec<ProblemRecord>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct FaultRecord {
    pub(super) message: String,
    pub(super) line: Option<u32>,
    /// Whether it is in the text, as opposed to reading the file.
    pub(super) in_text: bool,
}

/// A webapp that the server had.
#[derive(Serialize, Deserialize, Clone, Debug)]
pub(crate) struct KnownWebapp {
    pub(crate) base_name: String,
    /// The name of its WAR or folder, which a `docBase` may make another.
    pub(crate) file_name: String,
    /// An index into the server's hosts.
    pub(crate) host: usize,
    /// The order in which the server's disk listed its jars, if they were on it.
    pub(crate) jar_order: Option<Vec<String>>,
    /// Where the server looks for it: relative to the base, if it is inside.
    #[serde(default)]
    pub(crate) doc_base: Option<PathBuf>,
    /// Whether the server had nothing at `doc_base`.
    #[serde(default)]
    pub(crate) missing: bool,
    /// Whether it came from `legacyAppBase`.
    #[serde(default)]
    pub(crate) legacy: bool,
}

#[derive(Serialize, Deserialize, Clone)]
pub(super) struct ProblemRecord {
    kind: Kind,
    summary: String,
    place: Option<(PathBuf, Option<u32>)>,
    /// The exception and its message.
    thrown: Option<(String, String)>,
}

#[derive(Serialize, Deserialize, Clone, Copy)]
#[serde(rename_all = "kebab-case")]
enum Kind {
    Fatal,
    Skipped,
    NotUnderstood,
    Unchecked,
}

impl From<&Problem> for ProblemRecord {
    fn from(problem: &Problem) -> Self {
        let kind = match problem.kind {
            ProblemKind::Fatal => Kind::Fatal,
            ProblemKind::Skipped => Kind::Skipped,
            ProblemKind::Unchecked => Kind::Unchecked,
            _ => Kind::NotUnderstood,
        };
        let place = problem.place.as_ref().map(|place| (place.file.path.clone(), place.line));
        let thrown =
            problem.failure.as_ref().map(|it| (it.exception.to_string(), it.message.clone().unwrap_or_default()));
        Self { kind, summary: problem.summary.clone(), place, thrown }
    }
}

impl From<ProblemRecord> for Problem {
    fn from(record: ProblemRecord) -> Self {
        let kind = match record.kind {
            Kind::Fatal => ProblemKind::Fatal,
            Kind::Skipped => ProblemKind::Skipped,
            Kind::NotUnderstood => ProblemKind::NotUnderstood,
            Kind::Unchecked => ProblemKind::Unchecked,
        };
        let place = record.place.map(|(file, line)| Place::new(Location::new(file), line));
        let problem = Self::new(kind, record.summary, place);
        record.thrown.into_iter().fold(problem, |problem, (exception, message)| throwing(problem, &exception, message))
    }
}

pub(super) fn encode(description: &Description, index: &[u8]) -> Result<Vec<u8>, InputError> {
    let json = serde_json::to_string_pretty(description).map_err(|error| InputError::new(error.to_string()))?;
    Ok([format!("{HEADER}{VERSION}\n{json}\n\0").as_bytes(), index].concat())
}

/// The description and the index in `bytes`, the contents of `file`.
pub(super) fn decode(mut bytes: Vec<u8>, file: &Path) -> Result<(Description, Vec<u8>), InputError> {
    let refuse = |message: &str| InputError::new(message).at(place_of(file));
    let end = memchr::memchr(0, &bytes);
    let text = String::from_utf8_lossy(&bytes[..end.unwrap_or(bytes.len())]);
    let Some((version, json)) = text.strip_prefix(HEADER).and_then(|rest| rest.split_once('\n')) else {
        return Err(refuse("this is not a snapshot").with_help("make one with `wholoads snapshot PATH --out FILE`"));
    };
    if version.ends_with('\r') {
        return Err(refuse("the snapshot's line ends were converted").with_help("store and copy it as a binary file"));
    }
    if ![VERSION, VERSION_WITHOUT_CONTENTS].contains(&version) {
        let message = format!("the snapshot has format {version:.20}, and this wholoads reads formats up to {VERSION}");
        return Err(refuse(&message).with_help("use the wholoads that made it, or take it again"));
    }
    let lacks_contents = version == VERSION_WITHOUT_CONTENTS;
    match (serde_json::from_str(json), end) {
        (Ok(description), Some(end)) => Ok((Description { lacks_contents, ..description }, bytes.split_off(end + 1))),
        _ => Err(damaged(file)),
    }
}

/// Whether `file` is something that a snapshot must not replace.
pub(super) fn is_another_file(file: &Path) -> bool {
    files::is_occupied(file) && !files::start_of(file).starts_with(HEADER.as_bytes())
}

pub(super) fn damaged(file: &Path) -> InputError {
    InputError::new("the snapshot is damaged")
        .at(place_of(file))
        .with_help("copy it as a binary file, or take it again")
}
