//! A file of the findings that a team knows, so that only new ones fail.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::Path;
use std::{fmt, fs};

use deployment::{InputError, Place};
use loader::Location;
use serde::Deserialize;

use crate::{Finding, Report, Severity};

const FORMAT_VERSION: u32 = 1;

/// The fingerprints of known findings. It displays as the text of its file, which is sorted TOML.
#[derive(Clone, PartialEq, Eq, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Baseline {
    version: u32,
    #[serde(default)]
    errors: BTreeSet<String>,
    #[serde(default)]
    warnings: BTreeSet<String>,
    #[serde(default)]
    notes: BTreeSet<String>,
}

impl Baseline {
    /// The baseline that accepts every finding of `report`.
    pub fn of(report: &Report) -> Self {
        let of = |severity| {
            report.findings.iter().filter(|it| it.severity == severity).map(|it| it.fingerprint.clone()).collect()
        };
        Self {
            version: FORMAT_VERSION,
            errors: of(Severity::Error),
            warnings: of(Severity::Warning),
            notes: of(Severity::Note),
        }
    }

    /// Reads a baseline file.
    pub fn load(file: &Path) -> Result<Self, InputError> {
        #[derive(Deserialize)]
        struct Header {
            version: u32,
        }
        let text = fs::read_to_string(file).map_err(|error| fault(file, format!("cannot be read: {error}")))?;
        let malformed = |error: toml::de::Error| {
            let message = format!("this is no baseline: {}", error.message());
            InputError::new(message).in_text(Location::new(file), &text, error.span().unwrap_or(0..0))
        };
        match toml::from_str(&text).map_err(malformed)? {
            Header { version: FORMAT_VERSION } => toml::from_str(&text).map_err(malformed),
            Header { version } => {
                Err(fault(file, format!("this wholoads reads baselines of version {FORMAT_VERSION}, not {version}")))
            }
        }
    }

    /// Writes the file, replacing an older one atomically.
    pub fn save(&self, file: &Path) -> Result<(), InputError> {
        let write = || {
            let mut new = atomic_write_file::AtomicWriteFile::open(file)?;
            write!(new, "{self}")?;
            new.commit()
        };
        write().map_err(|error| fault(file, format!("cannot be written: {error}")))
    }

    /// A finding that has become graver is a new one.
    fn knows(&self, finding: &Finding) -> bool {
        [(Severity::Error, &self.errors), (Severity::Warning, &self.warnings), (Severity::Note, &self.notes)]
            .iter()
            .any(|(severity, known)| finding.severity <= *severity && known.contains(&finding.fingerprint))
    }
}

impl fmt::Display for Baseline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "# Findings that wholoads accepts, each as rule|webapp|subject.\nversion = {}", self.version)?;
        for (name, known) in [("errors", &self.errors), ("warnings", &self.warnings), ("notes", &self.notes)] {
            // One line for each, however few there are, keeps a diff to the findings that changed.
            writeln!(f, "\n{name} = [")?;
            known.iter().try_for_each(|it| writeln!(f, "    {},", toml::Value::from(it.as_str())))?;
            writeln!(f, "]")?;
        }
        Ok(())
    }
}

impl Report {
    /// Moves the findings that `baseline` knows to [`suppressed`](Self::suppressed). Gives the fingerprints in it that
    /// no longer occur.
    pub fn apply_baseline(&mut self, baseline: &Baseline) -> Vec<String> {
        let all = self.findings.iter().chain(self.suppressed.iter().map(|suppressed| &suppressed.finding));
        let present: BTreeSet<_> = all.map(|finding| &finding.fingerprint).collect();
        let known = baseline.errors.iter().chain(&baseline.warnings).chain(&baseline.notes);
        let gone = known.filter(|fingerprint| !present.contains(fingerprint)).cloned().collect();
        self.accept(|finding| baseline.knows(finding).then(|| "it is in the baseline".to_owned()));
        gone
    }
}

fn fault(file: &Path, message: String) -> InputError {
    InputError::new(message).at(Place::new(Location::new(file), None))
}
