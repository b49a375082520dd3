//! Runs the tests of a wholoads.toml.

use deployment::{Container, InputError};
use settings::Settings;

use crate::TestResult;

/// Runs tests against one container.
pub struct Runner<'a> {
    pub container: &'a dyn Container,
    pub settings: &'a Settings,
    /// If there are any, only the tests whose names hold one of these run.
    pub filters: &'a [String],
}

/// The kinds of test, each of which gives the results of those that the runner [`selects`](Runner::selects).
const KINDS: &[Kind] = &[crate::expectation::run, crate::scenario::run];

type Kind = fn(&Runner) -> Result<Vec<TestResult>, InputError>;

impl<'a> Runner<'a> {
    /// A runner of every test in `settings`.
    pub fn new(container: &'a dyn Container, settings: &'a Settings) -> Self {
        Self { container, settings, filters: &[] }
    }

    /// The results, kind by kind in the order of the file. A mistake in a test is an error, at its line.
    pub fn run(&self) -> Result<Vec<TestResult>, InputError> {
        Ok(KINDS.iter().map(|kind| kind(self)).collect::<Result<Vec<_>, _>>()?.concat())
    }

    /// Whether the test of this name is to run.
    pub fn selects(&self, name: &str) -> bool {
        self.filters.is_empty() || self.filters.iter().any(|filter| name.contains(filter))
    }
}
