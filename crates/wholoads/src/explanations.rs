//! The result of `explain`, as JSON and as text.

use diagnose::{ClassLoads, Explained, Explanation, Verdict};
use schemars::JsonSchema;
use serde::Serialize;

use crate::findings::text::{print_finding, print_thrown, side_row};
use crate::output::{Output, Text, counted, style};
use crate::report::Basis;

/// Unless all is asked for, this many failures and groups of classes are shown, and this many classes of a group.
const SHOWN: usize = 12;
const SHOWN_CLASSES: usize = 3;

/// The output of `wholoads explain --format json`.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "ExplainReport")]
pub(crate) struct Report {
    #[serde(flatten)]
    basis: Basis,
    #[serde(flatten)]
    explained: Explained,
}

impl Report {
    pub(crate) fn new(basis: Basis, explained: Explained) -> Self {
        Self { basis, explained }
    }

    pub(crate) fn has_trouble(&self) -> bool {
        let differs = self.explained.class_loads.as_ref().is_some_and(|loads| !loads.differences.is_empty());
        differs || !self.explained.explanations.is_empty()
    }

    pub(crate) fn print(&self, all: bool, out: &mut Output) {
        self.basis.print(out);
        let explanations = &self.explained.explanations;
        print_some(explanations, "failure", all, out, |index, out| {
            let explanation = &explanations[index];
            let is_same = |other: &&Explanation| other.finding.is_some() && other.finding == explanation.finding;
            print_explanation(explanation, explanations[..index].iter().find(is_same), all, out);
        });
        if let Some(loads) = &self.explained.class_loads {
            print_loads(loads, all, out);
        }
        out.line("");
        out.wrapped("", self.summary());
    }

    fn summary(&self) -> String {
        let Explained { lines, explanations, passed_over, left_out, class_loads, log_java, .. } = &self.explained;
        let count_of = |verdict| explanations.iter().filter(|it| it.verdict == verdict).count();
        let (cured, unaccounted) = (count_of(Verdict::Cured), count_of(Verdict::Unaccounted));
        let mut words = format!("Read {}: ", counted(*lines as usize, "line"));
        let failures = counted(explanations.len(), "failure");
        words += &match (cured, unaccounted) {
            _ if explanations.is_empty() => "no class loading failure.".to_owned(),
            (0, 0) => format!("{failures} explained."),
            (0, _) => format!("{failures}, {unaccounted} not accounted for."),
            (_, 0) => format!("{failures}, {cured} cured."),
            _ => format!("{failures}, {cured} cured, {unaccounted} not accounted for."),
        };
        if let Some(release) = log_java.filter(|_| unaccounted > 0) {
            words += &format!(" The log was written on Java {release}.");
        }
        if *passed_over > 0 {
            words += &format!(" Passed over {} of other kinds.", counted(*passed_over as usize, "exception"));
        }
        if *left_out > 0 {
            let traces = counted(*left_out as usize, "later trace");
            words += &format!(" There are too many distinct failures: {traces} left out.");
        }
        if let Some(loads) = class_loads {
            let twice: usize = loads.defined_twice.iter().map(|group| group.classes.len()).sum();
            let differing: usize = loads.differences.iter().map(|group| group.classes.len()).sum();
            let definitions = counted(loads.definitions as usize, "class definition");
            words +=
                &format!(" {definitions}: {} defined twice, {differing} not as predicted.", counted(twice, "class"));
        }
        words
    }
}

fn print_some<T>(items: &[T], noun: &str, all: bool, out: &mut Output, print: impl Fn(usize, &mut Output)) {
    let shown = if all { items.len() } else { items.len().min(SHOWN) };
    for index in 0..shown {
        out.line("");
        print(index, out);
    }
    if shown < items.len() {
        let more = counted(items.len() - shown, &format!("more {noun}"));
        out.line("");
        out.line(Text::styled(style::FAINT, format!("{more}; --all shows everything.")));
    }
}

/// `earlier` is a failure above that has the same finding.
fn print_explanation(explanation: &Explanation, earlier: Option<&Explanation>, all: bool, out: &mut Output) {
    let Explanation { first_line, last_line, count, exception, .. } = explanation;
    let place = match count {
        1 => format!("line {first_line}"),
        _ => format!("lines {first_line} to {last_line}, {count} times"),
    };
    let webapp = explanation.webapp.as_ref().map(|webapp| format!(" in {webapp}")).unwrap_or_default();
    out.wrapped(Text::styled(style::STRONG, place).then(": "), format!("{exception}{webapp}"));
    match (&explanation.finding, earlier) {
        (_, Some(earlier)) => out.line(format!("  It has the same cause as line {}.", earlier.first_line)),
        (Some(finding), None) => print_finding(finding, all, out),
        (None, None) => {
            let (label, title) = match &explanation.cause {
                Some(cause) => (Text::styled(style::ERROR, "error"), cause.as_str()),
                None if explanation.verdict == Verdict::Cured => {
                    (Text::styled(style::GOOD, "cured"), "this deployment no longer fails in this way")
                }
                None => (Text::styled(style::WARNING, "unexplained"), "this deployment does not account for the trace"),
            };
            out.wrapped(label.then(": "), Text::styled(style::STRONG, title));
            for (depth, thrown) in explanation.chain[explanation.explained..].iter().enumerate() {
                print_thrown(&format!("{}{thrown}", if depth > 0 { "Caused by: " } else { "" }), all, out);
            }
            out.table(2, explanation.sides.iter().map(side_row).collect());
        }
    }
    if !explanation.other_webapps.is_empty() {
        let others = explanation.other_webapps.join(", ");
        out.wrapped("  ", format!("The log names no webapp, and the trace fits {others} as well."));
    }
    explanation.details.iter().for_each(|sentence| out.wrapped("  ", sentence));
}

fn print_loads(loads: &ClassLoads, all: bool, out: &mut Output) {
    let listed = |classes: &[String]| match classes.len().checked_sub(SHOWN_CLASSES).filter(|&more| more > 0 && !all) {
        Some(more) => format!("{} and {more} more", classes[..SHOWN_CLASSES].join(", ")),
        None => classes.join(", "),
    };
    print_some(&loads.defined_twice, "group", all, out, |index, out| {
        let group = &loads.defined_twice[index];
        let emphasis = if group.can_meet { style::WARNING } else { style::NOTE };
        out.wrapped(Text::styled(emphasis, "defined twice").then(": "), listed(&group.classes));
        let rows = group.copies.iter().map(|copy| {
            let loader = copy.loader.as_deref().map_or("?", |loader| loader.trim_start_matches("webapp:"));
            let times = if copy.times > 1 { format!("{} times", copy.times) } else { String::new() };
            [Text::styled(style::STRONG, loader), copy.source.as_str().into(), times.into()]
        });
        out.table(2, rows.collect());
        if group.can_meet {
            out.wrapped("  ", "A loader and its parent each have one: an object that passes between them fails.");
        }
    });
    print_some(&loads.differences, "difference", all, out, |index, out| {
        let difference = &loads.differences[index];
        out.wrapped(Text::styled(style::WARNING, "not as predicted").then(": "), listed(&difference.classes));
        let rows = [("real", &*difference.real), ("predicted", difference.predicted.as_deref().unwrap_or("not found"))];
        out.table(2, rows.map(|(label, source)| [Text::styled(style::FAINT, label), source.into()]).into());
        out.wrapped("  ", &difference.reason);
    });
}
