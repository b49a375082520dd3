//! Test results for programs.

use expect::{Mismatch, Searched, TestResult, Verdict};
use schemars::JsonSchema;
use serde::{Serialize, Serializer};

use super::{Suite, TestRun, with_answer};
use crate::report::{Basis, FORMAT_VERSION, PlaceReport, ProblemReport};
use crate::which::Answer;

/// The output of `wholoads test --format json`.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "TestReport")]
pub(crate) struct JsonReport<'a> {
    /// The version of this format. Fields may be added within a version.
    format_version: u32,
    passed: usize,
    failed: usize,
    undecided: usize,
    skipped: usize,
    /// One for each combination of the matrix, or a single one.
    suites: Vec<JsonSuite<'a>>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Suite")]
struct JsonSuite<'a> {
    /// Such as `Java 17, delegate = true`. Absent if there is no matrix.
    #[serde(skip_serializing_if = "Option::is_none")]
    combination: Option<&'a str>,
    #[serde(flatten)]
    basis: &'a Basis,
    problems: &'a [ProblemReport],
    tests: Vec<JsonTest<'a>>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Test")]
struct JsonTest<'a> {
    name: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    place: Option<PlaceReport>,
    verdict: Verdict,
    /// For people.
    expected: &'a str,
    /// For people. For a skipped test, why it is skipped.
    actual: &'a str,
    /// For a pattern, all the names that are not as expected.
    mismatches: &'a [Mismatch],
    /// More lines for people.
    details: &'a [String],
    /// The searches that led to a failure, as `which` gives them.
    #[schemars(with = "Vec<Answer<'a>>")]
    searches: Vec<JsonSearch<'a>>,
}

struct JsonSearch<'a>(&'a Searched);

impl Serialize for JsonSearch<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        with_answer(self.0, |answer| answer.serialize(serializer))
    }
}

impl TestRun {
    pub(crate) fn to_json(&self) -> JsonReport<'_> {
        JsonReport {
            format_version: FORMAT_VERSION,
            passed: self.count(Verdict::Passed),
            failed: self.count(Verdict::Failed),
            undecided: self.count(Verdict::Undecided),
            skipped: self.count(Verdict::Skipped),
            suites: self.suites.iter().map(Suite::to_json).collect(),
        }
    }
}

impl Suite {
    fn to_json<'a>(&'a self) -> JsonSuite<'a> {
        let test = |result: &'a TestResult| JsonTest {
            name: &result.name,
            place: result.place.as_ref().map(|place| PlaceReport::new(place, &self.root)),
            verdict: result.verdict,
            expected: &result.expected,
            actual: &result.actual,
            mismatches: &result.mismatches,
            details: &result.details,
            searches: result.searches.iter().map(JsonSearch).collect(),
        };
        JsonSuite {
            combination: Some(self.combination.as_str()).filter(|combination| !combination.is_empty()),
            basis: &self.basis,
            problems: &self.problems,
            tests: self.results.iter().map(test).collect(),
        }
    }
}
