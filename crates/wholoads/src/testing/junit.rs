//! JUnit XML: a suite for each combination of the matrix, and a case for each test.

use std::io::{self, Write};

use expect::{TestResult, Verdict};
use quick_junit::{NonSuccessKind, Property, Report, TestCase, TestCaseStatus, TestSuite};

use super::text::print_details;
use super::{Suite, TestRun};
use crate::output::Output;

impl TestRun {
    pub(crate) fn write_junit(&self, out: &mut impl Write) -> io::Result<()> {
        let mut report = Report::new("wholoads test");
        report.add_test_suites(self.suites.iter().map(Suite::to_junit));
        out.write_all(report.to_string().map_err(io::Error::other)?.as_bytes())
    }
}

impl Suite {
    fn to_junit(&self) -> TestSuite {
        let name = if self.combination.is_empty() { "wholoads" } else { &self.combination };
        let mut suite = TestSuite::new(name);
        suite.add_property(Property::new("basis", self.basis.to_string()));
        for result in &self.results {
            let mut case = TestCase::new(&result.name, self.status(result));
            case.set_classname(name);
            suite.add_test_case(case);
        }
        suite
    }

    fn status(&self, result: &TestResult) -> TestCaseStatus {
        let kind = match result.verdict {
            Verdict::Passed => return TestCaseStatus::success(),
            Verdict::Skipped => {
                let mut status = TestCaseStatus::skipped();
                status.set_message(&result.actual);
                return status;
            }
            Verdict::Failed => "failed",
            Verdict::Undecided => "undecided",
        };
        let mut status = TestCaseStatus::non_success(NonSuccessKind::Failure);
        status.set_type(kind);
        status.set_message(format!("expected: {}; actual: {}", result.expected, result.actual));
        status.set_description(Output::capture(|out| print_details(result, &self.root, true, out)));
        status
    }
}
