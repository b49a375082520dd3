//! A file of the findings that a team knows, so that only new ones fail.

use std::collections::BTreeSet;
use std::fmt;
use std::path::Path;

use deployment::{InputError, files};
use loader::Location;
use serde::Deserialize;

use super::Occurrence;
use super::releases::{earlier_path, fingerprint_at};
use crate::words::listed;
use crate::{Finding, Report, Severity, rules};

const FORMAT_VERSION: u32 = 2;
/// It lists only causes, so it accepts every failure that has one of them.
const VERSION_OF_CAUSES: u32 = 1;
const MAX_BYTES: u64 = 16 << 20;

/// The failures that are known, a line for each. It displays as the text of its file, which is sorted TOML.
#[derive(Clone, PartialEq, Eq, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Baseline {
    version: u32,
    /// The context paths at the time.
    #[serde(default)]
    webapps: Vec<String>,
    #[serde(default)]
    errors: BTreeSet<String>,
    #[serde(default)]
    warnings: BTreeSet<String>,
    #[serde(default)]
    notes: BTreeSet<String>,
}

impl Baseline {
    /// The baseline that accepts every finding of `report` that a baseline can accept.
    pub fn of(report: &Report) -> Self {
        let of = |severity| {
            let findings = report.open_findings().filter(|it| it.severity == severity && can_be_accepted(it));
            findings.flat_map(|it| failures_of(it, webapp_of(it), FORMAT_VERSION)).map(|it| it.line).collect()
        };
        let mut webapps = report.webapps.clone();
        webapps.sort();
        Self {
            version: FORMAT_VERSION,
            webapps,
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
        let text = files::read_toml(file, MAX_BYTES)?;
        // Any file may be named by mistake, so its text is not shown.
        let malformed = |error: toml::de::Error| {
            let message = format!("this is no baseline: {}", error.message());
            InputError::new(message).in_text(Location::new(file), &text, error.span().unwrap_or(0..0)).without_text()
        };
        let Header { version } = toml::from_str(&text).map_err(malformed)?;
        if !(VERSION_OF_CAUSES..=FORMAT_VERSION).contains(&version) {
            let message = format!("this wholoads reads baselines up to version {FORMAT_VERSION}, not {version}");
            return Err(InputError::in_file(file, message));
        }
        let mut baseline: Self = toml::from_str(&text).map_err(malformed)?;
        if version == VERSION_OF_CAUSES {
            let named: BTreeSet<_> = baseline.lines().filter_map(|line| line.split('|').nth(1)).collect();
            baseline.webapps = named.into_iter().map(str::to_owned).collect();
        }
        Ok(baseline)
    }

    /// Writes the file, replacing an older one atomically.
    pub fn save(&self, file: &Path) -> Result<(), InputError> {
        let text = self.to_string();
        if text.len() as u64 > MAX_BYTES {
            let message = format!("the baseline would be larger than {} MiB, the limit", MAX_BYTES >> 20);
            return Err(InputError::in_file(file, message));
        }
        files::replace(file, text.as_bytes())
    }

    /// Whether a new failure with a known cause counts as new, which it does not in the oldest format.
    pub fn tells_failures_apart(&self) -> bool {
        self.version != VERSION_OF_CAUSES || self.errors.is_empty()
    }

    fn lines(&self) -> impl Iterator<Item = &String> {
        self.errors.iter().chain(&self.warnings).chain(&self.notes)
    }

    /// A failure that has become graver is a new one.
    fn knows(&self, failure: &Listed, severity: Severity) -> bool {
        let lists =
            [(Severity::Error, &self.errors), (Severity::Warning, &self.warnings), (Severity::Note, &self.notes)];
        let mut as_grave = lists.into_iter().filter(|(listed_as, _)| severity <= *listed_as);
        as_grave.any(|(listed_as, lines)| {
            let has_cause =
                || lines.range(failure.cause.clone()..).next().is_some_and(|it| it.starts_with(&failure.cause));
            lines.contains(&failure.line)
                || failure.graver_line.as_ref().is_some_and(|line| lines.contains(line))
                // What is only a note now has no entry point any more.
                || (severity == Severity::Note && listed_as > severity && has_cause())
        })
    }
}

/// One failure, as a baseline lists it.
struct Listed {
    line: String,
    /// How every line with the same cause starts.
    cause: String,
    /// The line that it would have if it stopped the webapp.
    graver_line: Option<String>,
}

/// The failures that `finding` stands for, in a baseline of this `version` in which its webapp has this `path`.
fn failures_of(finding: &Finding, path: &str, version: u32) -> Vec<Listed> {
    let cause = format!("{}|{path}|{}|", finding.rule, finding.subject);
    if finding.occurrences.is_empty() || version == VERSION_OF_CAUSES {
        return vec![Listed { line: fingerprint_at(finding, path), cause, graver_line: None }];
    }
    let list = |Occurrence { what, stops_webapp, .. }: &Occurrence| {
        let at_start = format!("{cause}{what}|stops the webapp");
        match stops_webapp {
            true => Listed { line: at_start, cause: cause.clone(), graver_line: None },
            false => Listed { line: format!("{cause}{what}"), cause: cause.clone(), graver_line: Some(at_start) },
        }
    };
    finding.occurrences.iter().map(list).collect()
}

fn webapp_of(finding: &Finding) -> &str {
    finding.webapp.as_deref().unwrap_or("server")
}

/// To accept that something was not checked would accept every failure in it.
fn can_be_accepted(finding: &Finding) -> bool {
    finding.rule != rules::NOT_CHECKED.id
}

impl fmt::Display for Baseline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "# Findings that wholoads accepts, each as rule|webapp|subject, and then what fails where.")?;
        writeln!(f, "version = {}", self.version)?;
        let webapps = self.webapps.iter().cloned().collect();
        let lists =
            [("webapps", &webapps), ("errors", &self.errors), ("warnings", &self.warnings), ("notes", &self.notes)];
        for (name, lines) in lists {
            // One line for each, however few there are, keeps a diff to the findings that changed.
            writeln!(f, "\n{name} = [")?;
            lines.iter().try_for_each(|it| writeln!(f, "    {},", toml::Value::from(it.as_str())))?;
            writeln!(f, "]")?;
        }
        Ok(())
    }
}

impl Report {
    /// Moves the findings of which `baseline` knows every failure to [`suppressed`](Self::suppressed). Gives the lines
    /// in it that no longer occur.
    pub fn apply_baseline(&mut self, baseline: &Baseline) -> Vec<String> {
        let webapps = self.webapps.clone();
        let failures = |finding: &Finding| {
            failures_of(finding, earlier_path(webapp_of(finding), &webapps, &baseline.webapps), baseline.version)
        };
        let all = self.open_findings().chain(self.suppressed.iter().map(|suppressed| &suppressed.finding));
        let present: BTreeSet<_> = all.flat_map(failures).map(|failure| failure.line).collect();
        let gone = baseline.lines().filter(|line| !present.contains(*line)).cloned().collect();

        self.accept(|finding| {
            let all = failures(finding);
            let new: Vec<_> = all.iter().filter(|failure| !baseline.knows(failure, finding.severity)).collect();
            if new.is_empty() && can_be_accepted(finding) {
                return Some("it is in the baseline".to_owned());
            }
            if !new.is_empty() && new.len() < all.len() {
                let what = new.iter().map(|it| it.line[it.cause.len()..].replace('|', ", which "));
                finding.details.push(format!("The baseline knows the cause, but not {}.", listed(what)));
            }
            None
        });
        gone
    }
}
