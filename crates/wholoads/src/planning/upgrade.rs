//! The work lists of an upgrade.

use deployment::{Container, InputError};
use diagnose::{Phase, Step, Upgrade, UpgradeOutcome, WorkItem, WorkList};
use schemars::JsonSchema;
use serde::Serialize;

use crate::open::Opened;
use crate::output::{Output, Progress, Text, counted, style};
use crate::report::Basis;

/// Of the own classes in one item, text names this many unless all are asked for.
const MOST_CLASSES: usize = 10;

/// The output of `wholoads upgrade --format json`. `jdk` and `container` are today's.
#[derive(Serialize, JsonSchema)]
pub(crate) struct UpgradeReport {
    #[serde(flatten)]
    pub(super) basis: Basis,
    #[serde(flatten)]
    pub(crate) work: Upgrade,
}

impl UpgradeReport {
    pub(crate) fn of([from, on_new_java, to]: &[Opened; 3], progress: &Progress) -> Result<Self, InputError> {
        let work = diagnose::upgrade([from, on_new_java, to], &from.options(), &progress.listener())?;
        Ok(Self { basis: from.basis(&from.deploy_loaders(&[])?), work })
    }

    pub(crate) fn print(&self, all: bool, out: &mut Output) {
        self.basis.print(out);
        out.line(Text::styled(style::STRONG, format_args!("Moving to {}", self.target())));
        for (owner, items) in self.lists() {
            out.line("");
            out.line(Text::styled(style::STRONG, owner));
            if items.is_empty() {
                out.line("  The move changes nothing that it uses.");
            }
            for alike in items.chunk_by(|first, second| first.kind == second.kind) {
                out.line(Text::from("  ").then(Text::styled(style::NOTE, alike[0].kind.words())));
                alike.iter().for_each(|item| print_item(item, all, out));
            }
        }
        if !self.work.steps.is_empty() {
            out.line("");
            out.line(Text::styled(style::STRONG, "Order of work"));
        }
        for (number, step) in (1..).zip(&self.work.steps) {
            out.wrapped(format!("  {number}. "), step_in_words(step));
        }
        out.line("");
        out.line(Text::styled(style::STRONG, "Once that is done"));
        for list in &self.work.webapps {
            let tone = if list.outcome == UpgradeOutcome::Passes { style::GOOD } else { style::ERROR };
            out.wrapped(format!("  {} ", list.webapp), Text::styled(tone, list.outcome.words()).then(old_errors(list)));
            list.remaining.iter().for_each(|title| out.wrapped("    ", title));
        }
        self.work.remaining.iter().for_each(|title| out.wrapped("  the server still fails: ", title));
    }

    pub(super) fn target(&self) -> String {
        let Upgrade { to_jdk, to_container, .. } = &self.work;
        format!("{} {} on Java {}", to_container.name, to_container.version, to_jdk.version)
    }

    /// Each webapp's items, and then those of the shared jars if there are any.
    pub(super) fn lists(&self) -> impl Iterator<Item = (&str, &[WorkItem])> {
        let shared = Some(("Shared jars", &self.work.shared[..])).filter(|(_, items)| !items.is_empty());
        self.work.webapps.iter().map(|list| (&*list.webapp, &list.items[..])).chain(shared)
    }
}

fn print_item(item: &WorkItem, all: bool, out: &mut Output) {
    let tone = if item.reached.is_some() { style::WARNING } else { style::FAINT };
    let extent = Text::styled(tone, reach_in_words(item.reached));
    out.wrapped("    ", Text::from(format!("{} {} (", item.name, item.summary)).then(extent).then(")"));
    let shown = if all { usize::MAX } else { MOST_CLASSES };
    for own in item.own_classes.iter().take(shown) {
        out.line(
            Text::from(format!("      {}  ", own.class)).then(Text::styled(style::FAINT, reach_in_words(own.reached))),
        );
    }
    if item.own_classes.len() > shown {
        out.line(format!("      --all shows {}.", counted(item.own_classes.len() - shown, "more class")));
    }
    out.wrapped(Text::from("      ").then(Text::styled(style::GOOD, "cure")).then(": "), cures_in_words(item));
}

pub(super) fn reach_in_words(reached: Option<Phase>) -> &'static str {
    match reached {
        Some(Phase::Start) => "reached at start",
        Some(Phase::Request) => "reached on request",
        Some(Phase::Shutdown) => "reached at shutdown",
        None => "not seen to be reached",
    }
}

pub(super) fn cures_in_words(item: &WorkItem) -> String {
    item.cures.iter().map(|cure| &*cure.title).collect::<Vec<_>>().join(", or ")
}

pub(super) fn step_in_words(step: &Step) -> String {
    let owners = if step.webapps.is_empty() { String::new() } else { format!("{}: ", step.webapps.join(", ")) };
    format!("{owners}{}{}", step.title, if step.tried { "" } else { " (not tried)" })
}

pub(super) fn old_errors(list: &WorkList) -> String {
    match list.errors_today {
        0 => String::new(),
        count => format!(", but for the {} that it has today", counted(count, "error")),
    }
}
