//! JUnit XML: a suite for each webapp, and a case for each finding.

use std::io::{self, Write};

use diagnose::{Finding, Severity};
use quick_junit::{NonSuccessKind, Property, Report, TestCase, TestCaseStatus, TestSuite};

use super::{View, plain_details};

pub(super) fn write(view: &View, out: &mut impl Write) -> io::Result<()> {
    let webapps = std::iter::once(None).chain(view.report.webapps.iter().map(Some));
    let mut report = Report::new("wholoads check");
    report.add_test_suites(webapps.map(|webapp| suite(view, webapp)));
    out.write_all(report.to_string().map_err(io::Error::other)?.as_bytes())
}

fn suite(view: &View, webapp: Option<&String>) -> TestSuite {
    let name = webapp.map_or("server", String::as_str);
    let mut suite = TestSuite::new(name);
    suite.add_property(Property::new("basis", view.basis.to_string()));
    let mut add = |title: String, status, details: Option<String>| {
        let mut case = TestCase::new(title, status);
        case.set_classname(name);
        case.system_out = details.map(Into::into);
        suite.add_test_case(case);
    };
    let title = |finding: &Finding| format!("{}[{}]: {}", finding.severity, finding.rule, finding.title);
    let is_its = |finding: &&Finding| finding.webapp.as_ref() == webapp;
    for finding in view.shown(Severity::Warning).filter(is_its) {
        if view.fails(finding) {
            let mut status = TestCaseStatus::non_success(NonSuccessKind::Failure);
            status.set_type(finding.exception.as_ref().unwrap_or(&finding.rule));
            status.set_message(&finding.title).set_description(plain_details(finding));
            add(title(finding), status, None);
        } else {
            add(title(finding), TestCaseStatus::success(), Some(plain_details(finding)));
        }
    }
    for accepted in view.report.suppressed.iter().filter(|accepted| is_its(&&accepted.finding)) {
        if view.shows(&accepted.finding, Severity::Warning) {
            let mut status = TestCaseStatus::skipped();
            status.set_message(&accepted.reason);
            add(title(&accepted.finding), status, None);
        }
    }
    if !view.report.findings.iter().filter(is_its).any(|finding| view.fails(finding)) {
        add("passes the check".to_owned(), TestCaseStatus::success(), None);
    }
    suite
}
