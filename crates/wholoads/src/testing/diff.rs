//! The differences between two locks, for people.

use std::collections::BTreeSet;

use expect::{Diff, Move, Provenance};

use super::text::shortened;
use crate::output::{Output, Text, counted, style};

/// The most moves that are shown without --all.
const SHOWN: usize = 20;

pub(crate) fn print_diff(diff: &Diff, all: bool, out: &mut Output) {
    if diff.is_empty() {
        return out.line(Text::styled(style::GOOD, "No differences").then(" in who loads what."));
    }
    for change in &diff.changes {
        out.wrapped(Text::styled(style::WARNING, "changed").then(": "), &change.summary);
    }
    let shown = if all { usize::MAX } else { SHOWN };
    diff.moves.iter().take(shown).for_each(|moved| print_move(moved, all, out));
    out.line("");
    if diff.moves.len() > shown {
        out.line(format!("--all shows {}.", counted(diff.moves.len() - shown, "more group")));
    }
    let names: BTreeSet<_> = diff.moves.iter().flat_map(|moved| &moved.classes).collect();
    let moved = if names.is_empty() { "no class".to_owned() } else { amount(names.into_iter()) };
    out.line(format!("{} to the setup; {moved} affected.", counted(diff.changes.len(), "change")));
}

fn print_move(moved: &Move, all: bool, out: &mut Output) {
    let verb = match (&moved.before, &moved.after) {
        (None, _) => "new",
        (_, None) => "gone",
        _ => "moved",
    };
    out.line("");
    let title = format!("{} for {}", amount(moved.classes.iter()), shortened(&moved.seen_by, all).join(", "));
    out.wrapped(Text::styled(style::ERROR, verb).then(": "), Text::styled(style::STRONG, title));
    let place = |place: &Option<Provenance>| place.as_ref().map_or("not visible".to_owned(), Provenance::to_string);
    let rows = [("was", place(&moved.before)), ("is", place(&moved.after)), ("because", moved.why.join("; "))];
    out.table(2, rows.into_iter().map(|(label, text)| [label.into(), text.into()]).collect());
    out.listed("  classes  ", &shortened(&moved.classes, all));
}

/// `3 classes`, `2 packages`, or both.
fn amount<'a>(names: impl Iterator<Item = &'a String>) -> String {
    let (packages, classes): (Vec<_>, Vec<_>) = names.partition(|name| name.ends_with('*'));
    let counts = [(classes.len(), "class"), (packages.len(), "package")];
    counts.iter().filter(|it| it.0 > 0).map(|&(count, noun)| counted(count, noun)).collect::<Vec<_>>().join(" and ")
}
