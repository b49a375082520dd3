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

impl Runner<'_> {
    /// The results of the expectations, then of the scenarios. A mistake in a test is an error, at its line.
    pub fn run(&self) -> Result<Vec<TestResult>, InputError> {
        let mut results = crate::expectation::run(self)?;
        results.extend(crate::scenario::run(self)?);
        Ok(results)
    }

    /// Whether the test of this name is to run.
    pub fn selects(&self, name: &str) -> bool {
        self.filters.is_empty() || self.filters.iter().any(|filter| name.contains(filter))
    }
}
