//! Findings for people.

use std::collections::BTreeMap;

use anstyle::Style;
use deployment::Deployment;
use diagnose::{BuildLines, Finding, Fix, Outcome, Report, Route, SeenFile, Severity, Side, UntriedFix, WebappVerdict};

use super::View;
use super::census::census;
use crate::output::{Output, Text, counted, style};

/// Unless the user chooses what to see, this many errors are shown in full, and this many more by their titles.
const FULL_ERRORS: usize = 8;
const BRIEF_ERRORS: usize = 20;
/// Few enough that the report on a working deployment fits a screen.
const BRIEF_WARNINGS: usize = 5;
/// This many jars that have another version than in the good run are named at the top, and all among the notes.
const NEW_VERSIONS: usize = 8;
/// A longer route keeps this many calls at each end.
const ROUTE_ENDS: usize = 3;

pub(super) fn print(view: &View, deployment: &Deployment, out: &mut Output) {
    view.basis.print_known(out);
    print_evidence(view.report, out);
    let findings = &view.report.findings;
    let of = |severity| findings.iter().filter(move |finding| finding.severity == severity);
    let (full, brief, rest): (Vec<_>, Vec<_>, Vec<_>) = if view.is_chosen() {
        let (shown, rest) = findings.iter().partition(|finding| view.shows(finding, Severity::Note));
        (shown, Vec::new(), rest)
    } else {
        let (mut errors, warnings) = (of(Severity::Error), rarest_first(of(Severity::Warning)));
        let (full, mut warnings) = (errors.by_ref().take(FULL_ERRORS).collect(), warnings.into_iter());
        let brief = errors.by_ref().take(BRIEF_ERRORS).chain(warnings.by_ref().take(BRIEF_WARNINGS)).collect();
        (full, brief, errors.chain(warnings).chain(of(Severity::Note)).collect())
    };
    for finding in &full {
        out.line("");
        print_finding(finding, view.is_chosen(), out);
    }
    if !brief.is_empty() || !rest.is_empty() {
        out.line("");
    }
    for finding in &brief {
        print_title(finding, out);
        if let Some(condition) = &finding.depends_on {
            out.wrapped("  ", Text::styled(style::FAINT, "only if").then(format!(" {condition}")));
        }
    }
    for severity in [Severity::Error, Severity::Warning, Severity::Note] {
        let are_more = full.iter().chain(&brief).any(|finding| finding.severity == severity);
        print_counts(severity, are_more, &rest, out);
    }
    out.line("");
    print_verdicts(&view.report.verdicts, out);
    view.basis.print_assumed(out);
    out.wrapped("", summary(view, deployment));
    if !brief.is_empty() || !rest.is_empty() {
        let hint = "--all shows everything in full, --rule ID one kind; `wholoads rule ID` explains it.";
        out.wrapped("", Text::styled(style::FAINT, hint));
    }
}

/// Which webapps the evidence covers, and which jars have another version since.
fn print_evidence(report: &Report, out: &mut Output) {
    let label = Text::styled(style::NOTE, "seen").then(": ");
    for SeenFile { file, webapps, classes } in &report.seen {
        let of_webapps = if webapps.is_empty() { String::new() } else { format!(" of {}", webapps.join(", ")) };
        out.wrapped(label.clone(), format!("{file}, a run{of_webapps} with {}", counted(*classes, "class")));
    }
    let is_left_out = |webapp: &&String| report.seen.iter().all(|file| !file.webapps.contains(webapp));
    let left_out: Vec<_> = report.webapps.iter().filter(is_left_out).map(String::as_str).collect();
    if report.seen.iter().any(|file| !file.webapps.is_empty()) && !left_out.is_empty() {
        out.wrapped(label, format!("nothing of {}, which only the model judges", left_out.join(", ")));
    }
    let new_versions = report.findings.iter().filter(|it| it.rule == "class-moved" && it.severity == Severity::Note);
    for finding in new_versions.take(NEW_VERSIONS) {
        out.wrapped(Text::styled(style::NOTE, "moved").then(": "), finding.title_with_webapp());
    }
}

/// The first finding of each rule, then the second of each, so that one noisy rule does not crowd out the others.
fn rarest_first<'a>(findings: impl Iterator<Item = &'a Finding>) -> Vec<&'a Finding> {
    let mut seen = BTreeMap::new();
    let turn = |finding: &'a Finding| (*seen.entry(&finding.rule).and_modify(|turn| *turn += 1).or_insert(0), finding);
    let mut turns: Vec<(usize, _)> = findings.map(turn).collect();
    turns.sort_by_key(|&(turn, _)| turn);
    turns.into_iter().map(|(_, finding)| finding).collect()
}

/// One finding, as a compiler would write it. Unless it is wanted `whole`, long routes and later fixes are shortened.
pub(crate) fn print_finding(finding: &Finding, whole: bool, out: &mut Output) {
    print_title(finding, out);
    print_details(finding, whole, out);
}

fn print_title(finding: &Finding, out: &mut Output) {
    let label = Text::styled(style_of(finding.severity), format_args!("{}[{}]", finding.severity, finding.rule));
    let emphasis = if finding.severity == Severity::Error { style::STRONG } else { Style::new() };
    out.wrapped(label.then(": "), Text::styled(emphasis, finding.title_with_webapp()));
}

pub(super) fn print_details(finding: &Finding, whole: bool, out: &mut Output) {
    if let Some(exception) = &finding.exception {
        let thrown = finding.message.as_ref().map_or(exception.clone(), |message| format!("{exception}: {message}"));
        print_thrown(&thrown, whole, out);
    }
    if let Some(cause) = &finding.caused_by {
        print_thrown(&format!("Caused by: {cause}"), whole, out);
    }
    let mut facts = Vec::new();
    let mut fact = |label: &str, text: String| facts.push([Text::styled(style::FAINT, label), text.into()]);
    if finding.severity > Severity::Note {
        fact("phase", finding.phase.to_string());
    }
    finding.place.iter().for_each(|place| fact("at", place.to_string()));
    for (index, call) in finding.route.iter().flat_map(|route| calls(route, whole)).enumerate() {
        if index == 0 { fact("reached from", call) } else { fact("", format!("-> {call}")) }
    }
    finding.depends_on.iter().for_each(|condition| fact("only if", condition.clone()));
    finding.rests_on.iter().for_each(|ground| fact("rests on", ground.to_string()));
    if !finding.examples.is_empty() {
        let more = finding.count.saturating_sub(finding.examples.len());
        let more = if more > 0 { format!(" and {more} more") } else { String::new() };
        fact("concerns", finding.examples.join(", ") + &more);
    }
    out.table(2, facts);
    out.table(2, finding.sides.iter().map(side_row).collect());
    finding.details.iter().for_each(|sentence| out.wrapped("  ", sentence));
    for (index, fix) in finding.fixes.iter().enumerate() {
        print_fix(fix, whole || index == 0, out);
    }
    for (index, fix) in finding.not_tried.iter().enumerate() {
        print_untried(fix, whole || index == 0, out);
    }
}

/// The verifier's messages have lines of their own, and end in a dump of frames and bytecode.
pub(crate) fn print_thrown(thrown: &str, whole: bool, out: &mut Output) {
    let is_dump = |line: &str| matches!(line.trim(), "Current Frame:" | "Bytecode:");
    for line in thrown.lines().take_while(|line| whole || !is_dump(line)).filter(|line| !line.trim().is_empty()) {
        let text = line.trim_start();
        out.wrapped(Text::new().padded(2 + line.len() - text.len()), text.replace('\t', " "));
    }
}

pub(crate) fn calls(route: &Route, whole: bool) -> Vec<String> {
    let frames = route.frames.iter().map(ToString::to_string);
    let mut calls: Vec<_> = route.entry.iter().chain(&route.through).map(ToString::to_string).chain(frames).collect();
    if !whole && calls.len() > 2 * ROUTE_ENDS + 1 {
        let middle = ROUTE_ENDS..calls.len() - ROUTE_ENDS;
        calls.splice(middle.clone(), [format!("({} more calls)", middle.len())]);
    }
    calls
}

pub(crate) fn side_row(side: &Side) -> [Text; 4] {
    let short = |loader: &str| loader.strip_prefix("webapp:").unwrap_or(loader).to_owned();
    let remarks = [
        side.coordinates.as_ref().map(|coordinates| coordinates.version.clone()),
        side.same_bytes.map(|same| if same { "the same bytes" } else { "different bytes" }.to_owned()),
        (side.defined_by != side.loader).then(|| format!("through {}", short(&side.defined_by))),
    ];
    [
        Text::styled(style::STRONG, short(&side.loader)),
        side.role.to_string().into(),
        side.source.as_deref().unwrap_or("a class that is defined at run time").into(),
        remarks.into_iter().flatten().collect::<Vec<_>>().join(", ").into(),
    ]
}

fn print_fix(fix: &Fix, with_build_files: bool, out: &mut Output) {
    print_fix_title(Text::styled(style::GOOD.bold(), "fix"), &fix.title, &fix.effect, out);
    let causes = fix.causes.iter().map(|title| [Text::styled(style::FAINT, "causes"), title.into()]);
    out.table(7, causes.collect());
    if with_build_files {
        print_build_lines(&fix.in_build, out);
    }
}

fn print_untried(fix: &UntriedFix, with_build_files: bool, out: &mut Output) {
    let lacking = if fix.wanted.is_empty() { "its jar".to_owned() } else { fix.wanted.join(", ") };
    let label = Text::styled(style::NOTE, "not tried");
    print_fix_title(label, &fix.title, &format!("no repository here has {lacking}"), out);
    if with_build_files {
        print_build_lines(&fix.in_build, out);
    }
}

fn print_fix_title(label: Text, title: &str, remark: &str, out: &mut Output) {
    let remark = Text::styled(style::FAINT, format!("({remark})"));
    out.wrapped(Text::from("  ").then(label).then(": "), Text::from(title).then("  ").then(remark));
}

/// They are there to be pasted, so no line is wrapped.
fn print_build_lines(lines: &BuildLines, out: &mut Output) {
    for (tool, snippet) in [("Maven", &lines.maven), ("Gradle", &lines.gradle)] {
        let labels = std::iter::once(tool).chain(std::iter::repeat(""));
        for (label, line) in labels.zip(snippet.iter().flat_map(|snippet| snippet.lines())) {
            out.line(Text::styled(style::FAINT, format!("       {label:8}")).then(line));
        }
    }
}

/// `12 notes: 9 missing-class, 3 duplicate-class`
fn print_counts(severity: Severity, are_more: bool, findings: &[&Finding], out: &mut Output) {
    let mut by_rule = BTreeMap::<_, usize>::new();
    for finding in findings.iter().filter(|finding| finding.severity == severity) {
        *by_rule.entry(&finding.rule).or_default() += 1;
    }
    let total: usize = by_rule.values().sum();
    let mut by_rule: Vec<_> = by_rule.into_iter().collect();
    by_rule.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    if total > 0 {
        let label = counted(total, &format!("{}{severity}", if are_more { "more " } else { "" }));
        let counts: Vec<_> = by_rule.iter().map(|(rule, count)| format!("{count} {rule}")).collect();
        out.listed(Text::styled(style_of(severity), label).then(": "), &counts);
    }
}

/// A line for each outcome with its webapps, the worst first. A webapp that was not followed all the way has its own.
fn print_verdicts(verdicts: &[WebappVerdict], out: &mut Output) {
    let mut groups = BTreeMap::<_, Vec<&str>>::new();
    for verdict in verdicts {
        groups.entry((verdict.outcome, &verdict.not_followed)).or_default().push(&verdict.webapp);
    }
    for ((outcome, not_followed), webapps) in groups {
        let style = if outcome == Outcome::Starts { style::GOOD } else { style::ERROR };
        let limit = not_followed.as_ref().map_or(String::new(), |place| format!(". Not followed: {place}"));
        let line = Text::from(format!("{}: ", webapps.join(", "))).then(Text::styled(style, outcome));
        out.wrapped("", line.then(limit + "."));
    }
}

/// What was checked, and what came of it.
pub(super) fn summary(view: &View, deployment: &Deployment) -> Text {
    let report = view.report;
    let has_error = |webapp: &&String| {
        report.findings.iter().any(|it| it.severity == Severity::Error && it.webapp.as_ref() == Some(webapp))
    };
    let failing: Vec<_> = report.webapps.iter().filter(has_error).map(String::as_str).collect();
    let errors = match (report.count(Severity::Error), &failing[..]) {
        (0, _) => Text::styled(style::GOOD.bold(), "no errors"),
        (count, []) => Text::styled(style::ERROR, counted(count, "error")),
        (count, _) => Text::styled(style::ERROR, counted(count, "error")).then(format!(" ({})", failing.join(", "))),
    };
    let milder = [Severity::Warning, Severity::Note].map(|severity| (report.count(severity), severity.to_string()));
    let others = milder.into_iter().chain([(report.suppressed.len(), "accepted finding".to_owned())]);
    let others = others.filter(|&(count, _)| count > 0).map(|(count, noun)| format!(", {}", counted(count, &noun)));
    let checked = match (census(deployment).join(", "), counted(report.classes, "class")) {
        (applications, classes) if applications.is_empty() => classes,
        (applications, classes) => format!("{applications} and {classes}"),
    };
    Text::from(format!("Checked {checked}: ")).then(errors).then(others.collect::<String>() + ".")
}

fn style_of(severity: Severity) -> Style {
    match severity {
        Severity::Error => style::ERROR,
        Severity::Warning => style::WARNING,
        Severity::Note => style::NOTE,
    }
}
