//! What a change does to the findings.

use diagnose::{Finding, Report, Severity};
use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::output::{Output, Text, counted, style};

/// The most files and findings that the terminal names after a change.
const LISTED: usize = 5;

/// Errors and warnings only.
#[derive(Serialize)]
pub(crate) struct Effect<'a> {
    /// Those that are gone, or only notes now.
    cures: Vec<&'a Finding>,
    /// The warnings that were errors. They may still happen, as when the disk will decide between two jars.
    leaves_open: Vec<&'a Finding>,
    /// Those that are gone from a webapp with a new error, which may only keep it from getting that far.
    masks: Vec<&'a Finding>,
    /// Those that are new, or graver.
    causes: Vec<&'a Finding>,
}

impl<'a> Effect<'a> {
    pub(crate) fn between(before: &'a Report, after: &'a Report) -> Self {
        let causes = graver_in(after, before);
        let fails_anew =
            |gone: &&Finding| causes.iter().any(|it| it.severity == Severity::Error && it.webapp == gone.webapp);
        let mut milder = graver_in(before, after);
        let was_error = |it: &&Finding| milder.iter().any(|old| old.fingerprint == it.fingerprint);
        let warnings = after.findings.iter().filter(|it| it.severity == Severity::Warning);
        let leaves_open: Vec<_> = warnings.filter(was_error).collect();
        milder.retain(|old| leaves_open.iter().all(|it| it.fingerprint != old.fingerprint));
        let (masks, cures) = milder.into_iter().partition(fails_anew);
        Self { cures, leaves_open, masks, causes }
    }

    pub(crate) fn print(&self, out: &mut Output) {
        let groups = [
            ("cured", style::GOOD, &self.cures),
            ("no longer sure", style::WARNING, &self.leaves_open),
            ("cured, or only hidden by a new error", style::WARNING, &self.masks),
            ("new", style::ERROR, &self.causes),
        ];
        for (word, style, findings) in groups {
            let label = Text::styled(style, word).then(": ");
            for finding in findings.iter().take(LISTED) {
                let title = finding.title_with_webapp();
                out.wrapped(label.clone(), format!("{}[{}]: {title}", finding.severity, finding.rule));
            }
            if findings.len() > LISTED {
                out.wrapped(label, counted(findings.len() - LISTED, "more finding"));
            }
        }
    }

    /// The line that parts one report from the next.
    pub(crate) fn print_changed(files: &[String], out: &mut Output) {
        let mut named: Vec<_> = files.iter().take(LISTED).cloned().collect();
        if files.len() > LISTED {
            named.push(format!("and {} more", files.len() - LISTED));
        }
        out.line("");
        out.listed(Text::styled(style::NOTE, "changed").then(": "), &named);
    }
}

fn graver_in<'a>(one: &'a Report, other: &Report) -> Vec<&'a Finding> {
    let known: FxHashMap<_, _> = other.findings.iter().map(|it| (&it.fingerprint, it.severity)).collect();
    let is_graver = |it: &&Finding| it.severity > known.get(&it.fingerprint).copied().unwrap_or(Severity::Note);
    one.findings.iter().filter(is_graver).collect()
}
