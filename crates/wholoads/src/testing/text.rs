//! Test results for people, as a test runner prints them.

use std::path::Path;

use expect::{TestResult, Verdict};

use super::{Suite, TestRun, with_answer};
use crate::output::{Output, Text, counted, style};
use crate::report::PlaceReport;
use crate::which;

/// The most names, or groups of them, that are shown without --all.
const LISTED: usize = 12;

impl TestRun {
    /// A line for each test, then each failure in full. With `all`, no list is cut short and passes show details too.
    pub(crate) fn print(&self, all: bool, out: &mut Output) {
        self.suites.iter().for_each(|suite| suite.print(all, out));
        for suite in &self.suites {
            for result in suite.results.iter().filter(|result| result.verdict.is_failure()) {
                let within =
                    if suite.combination.is_empty() { String::new() } else { format!(" [{}]", suite.combination) };
                let title = Text::styled(style::STRONG, &result.name).then(within);
                out.line(verdict(result.verdict).then(": ").then(title));
                print_details(result, &suite.root, all, out);
                out.line("");
            }
        }
        let mut counts =
            vec![format!("{} passed", self.count(Verdict::Passed)), format!("{} failed", self.count(Verdict::Failed))];
        for (rare, word) in [(Verdict::Undecided, "undecided"), (Verdict::Skipped, "skipped")] {
            let count = self.count(rare);
            if count > 0 {
                counts.push(format!("{count} {word}"));
            }
        }
        let overall = verdict(if self.has_failed() { Verdict::Failed } else { Verdict::Passed });
        out.line(Text::from("test result: ").then(overall).then(". ").then(counts.join("; ")));
    }
}

impl Suite {
    fn print(&self, all: bool, out: &mut Output) {
        self.basis.print(out);
        self.problems.iter().for_each(|problem| problem.print(out));
        out.line(format!("running {}", counted(self.results.len(), "test")));
        for result in &self.results {
            let why = if result.verdict == Verdict::Skipped { format!(", {}", result.actual) } else { String::new() };
            out.line(Text::from(format!("test {} ... ", result.name)).then(verdict(result.verdict)).then(why));
            if all && result.verdict == Verdict::Passed {
                print_details(result, &self.root, all, out);
            }
        }
        out.line("");
    }
}

fn verdict(verdict: Verdict) -> Text {
    match verdict {
        Verdict::Passed => Text::styled(style::GOOD, "ok"),
        Verdict::Skipped => Text::styled(style::WARNING, "skipped"),
        Verdict::Undecided => Text::styled(style::ERROR, "UNDECIDED"),
        Verdict::Failed => Text::styled(style::ERROR, "FAILED"),
    }
}

/// Expected beside actual, and what led there.
pub(crate) fn print_details(result: &TestResult, root: &Path, all: bool, out: &mut Output) {
    let place = result.place.iter().map(|place| ["at".into(), PlaceReport::new(place, root).to_string().into()]);
    let sides = [["expected".into(), Text::from(&result.expected)], ["actual".into(), Text::from(&result.actual)]];
    out.table(2, place.chain(sides).collect());
    let shown = if all { usize::MAX } else { LISTED };
    for mismatch in result.mismatches.iter().take(shown) {
        out.wrapped("    ", format!("{}:", mismatch.actual));
        out.listed("      ", &shortened(&mismatch.names, all));
    }
    if result.mismatches.len() > shown {
        out.line(format!("    and in {} (--all lists them)", counted(result.mismatches.len() - shown, "other way")));
    }
    result.details.iter().for_each(|line| out.line(format!("  {line}")));
    for searched in &result.searches {
        let answer = Output::capture(|out| with_answer(searched, |answer| which::print_full(answer, out)));
        answer.lines().for_each(|line| out.line(format!("  {line}")));
    }
}

/// The first of `names`, and how many more there are.
pub(crate) fn shortened(names: &[String], all: bool) -> Vec<String> {
    match names.split_at_checked(LISTED) {
        // One more name is shorter than "and 1 more".
        Some((first, rest)) if !all && rest.len() > 1 => {
            [first, &[format!("and {} more (--all lists them)", rest.len())]].concat()
        }
        _ => names.to_vec(),
    }
}
