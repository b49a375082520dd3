//! What came of one named test.

use deployment::{Deployment, Place};
use loader::{LoaderId, Name};
use schemars::JsonSchema;
use serde::Serialize;

/// The result of one expectation or scenario.
#[derive(Clone, Debug)]
pub struct TestResult {
    pub name: String,
    /// Where the test, or the step of it that failed, is written.
    pub place: Option<Place>,
    pub verdict: Verdict,
    /// What the test asks for, in one line.
    pub expected: String,
    /// What happens, in one line. For a skipped test, why it is skipped.
    pub actual: String,
    /// For a pattern, the names that are not as expected.
    pub mismatches: Vec<Mismatch>,
    /// More lines for people, such as the steps of a scenario. They keep their indentation.
    pub details: Vec<String>,
    /// The searches that led to `actual`.
    pub searches: Vec<Searched>,
}

impl TestResult {
    /// A result with nothing more to show.
    pub fn new(name: String, verdict: Verdict, expected: String, actual: String) -> Self {
        Self {
            name,
            place: None,
            verdict,
            expected,
            actual,
            mismatches: Vec::new(),
            details: Vec::new(),
            searches: Vec::new(),
        }
    }
}

/// Whether a test holds.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Passed,
    Failed,
    /// It depends on something that the deployment does not fix, such as the order of jars on a disk. This is no pass.
    Undecided,
    /// It does not apply to this Java, container or delegation.
    Skipped,
}

impl Verdict {
    /// Whether the run as a whole fails with it.
    pub fn is_failure(self) -> bool {
        matches!(self, Self::Failed | Self::Undecided)
    }
}

/// Names that miss an expectation in the same way.
#[derive(Clone, PartialEq, Eq, Debug, Serialize, JsonSchema)]
pub struct Mismatch {
    pub actual: String,
    /// Sorted.
    pub names: Vec<String>,
}

/// What a loader is asked for.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Target {
    Class(Name),
    Resource(String),
}

/// A class as Java source writes it.
impl std::fmt::Display for Target {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Class(name) => f.write_str(&name.dotted()),
            Self::Resource(path) => f.write_str(path),
        }
    }
}

/// A search that is worth showing step by step.
#[derive(Clone, Debug)]
pub struct Searched {
    /// With the loaders as they were at the time.
    pub deployment: Deployment,
    pub asked: LoaderId,
    pub target: Target,
}
