//! A run for people: its events, with what it printed in between.

use super::{Event, Report, Step};
use crate::output::{Output, Text, style};

const LABEL_WIDTH: usize = 12;
/// Of a longer route, the innermost calls are shown.
const MOST_FRAMES: usize = 20;

impl Report {
    /// The JDK's own classes are left out unless `with_jdk`.
    pub(crate) fn print(&self, with_jdk: bool, out: &mut Output) {
        out.line(Text::styled(style::FAINT, &self.jdk));
        let mut shown = 0;
        for event in self.events.iter().filter(|event| with_jdk || !event.in_jdk) {
            // A line that is still being written comes after the event.
            let whole_lines = self.stdout[shown..event.printed].rfind('\n').map_or(0, |end| end + 1);
            print_output(&self.stdout[shown..shown + whole_lines], out);
            shown += whole_lines;
            event.print(out);
        }
        print_output(&self.stdout[shown..], out);
        self.print_ending(out);
    }

    fn print_ending(&self, out: &mut Output) {
        let label = |style, word: &str| Text::styled(style, word).padded(LABEL_WIDTH);
        match (&self.exception, &self.message, self.stopped) {
            (Some(exception), Some(message), _) => {
                out.wrapped(label(style::ERROR, "throws"), format!("{exception}: {message}"))
            }
            (Some(alone), None, _) | (None, Some(alone), _) => out.wrapped(label(style::ERROR, "fails"), alone.clone()),
            (.., Some(reason)) => out.wrapped(label(style::WARNING, "stopped"), reason.to_owned()),
            _ => out.line(
                label(style::GOOD, "exits").then(format!("with status {}", self.exit_status.unwrap_or_default())),
            ),
        }
        for frame in self.route.iter().rev().take(MOST_FRAMES) {
            out.line(label(style::FAINT, "  at").then(frame));
        }
        if let Some(cause) = &self.caused_by {
            out.wrapped(label(style::FAINT, "  caused by"), cause);
        }
        if let Some(option) = &self.missing_option {
            out.line(label(style::GOOD, "  fix").then(format!("add {option}")));
        }
    }
}

fn print_output(text: &str, out: &mut Output) {
    for line in text.lines() {
        out.line(Text::styled(style::NOTE, "prints").padded(LABEL_WIDTH).then(line));
    }
}

impl Event {
    fn print(&self, out: &mut Output) {
        let statics: Vec<_> = self.statics.iter().map(|(name, value)| format!("{name} = {value}")).collect();
        let (word, detail) = match (self.stage, &self.source) {
            (Step::Load, Some(source)) => ("load", format!("{} from {source}; {}", self.loader, self.trigger)),
            (Step::Load, None) => ("load", format!("{}; {}", self.loader, self.trigger)),
            (Step::Verify, _) => ("verify", String::new()),
            (Step::Prepare, _) => ("prepare", statics.join(", ")),
            (Step::Initialise, _) => ("initialise", self.trigger.clone()),
        };
        let line = Text::styled(style::STRONG, word).padded(LABEL_WIDTH).then(self.name.clone());
        out.line(if detail.is_empty() { line } else { line.then("  ").then(Text::styled(style::FAINT, detail)) });
    }
}
