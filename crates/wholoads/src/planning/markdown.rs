//! The work lists of an upgrade as Markdown, for a ticket.

use std::io::{self, Write};

use super::UpgradeReport;
use super::upgrade::{cures_in_words, old_errors, reach_in_words, step_in_words};
use crate::output::escape;

impl UpgradeReport {
    pub(crate) fn write_markdown(&self, out: &mut impl Write) -> io::Result<()> {
        writeln!(out, "# Moving to {}\n\nToday: {}.", plain(&self.target()), plain(&self.basis.to_string()))?;
        for (owner, items) in self.lists() {
            writeln!(out, "\n## {}\n", plain(owner))?;
            if items.is_empty() {
                writeln!(out, "The move changes nothing that it uses.")?;
                continue;
            }
            writeln!(out, "| change | where | what | reached | cure |\n| --- | --- | --- | --- | --- |")?;
            for item in items {
                let own = item.own_classes.iter().map(|own| (&own.class, own.reached));
                let places: Vec<_> =
                    if item.own_classes.is_empty() { vec![(&item.name, item.reached)] } else { own.collect() };
                for (place, reached) in places {
                    let cells =
                        [item.kind.words(), place, &item.summary, reach_in_words(reached), &cures_in_words(item)];
                    writeln!(out, "| {} |", cells.map(plain).join(" | "))?;
                }
            }
        }
        writeln!(out, "\n## Order of work\n")?;
        for (number, step) in (1..).zip(&self.work.steps) {
            writeln!(out, "{number}. [ ] {}", plain(&step_in_words(step)))?;
        }
        writeln!(out, "\n## Once that is done\n")?;
        for list in &self.work.webapps {
            writeln!(out, "- {} {}{}", plain(&list.webapp), list.outcome.words(), old_errors(list))?;
            list.remaining.iter().try_for_each(|title| writeln!(out, "  - {}", plain(title)))?;
        }
        self.work.remaining.iter().try_for_each(|title| writeln!(out, "- The server still fails: {}", plain(title)))
    }
}

/// `text` as Markdown that shows just that.
fn plain(text: &str) -> String {
    let marked = |letter: char| "\\`*_[]<>|~&#$@!".contains(letter).then_some('\\').into_iter().chain([letter]);
    escape(text).chars().flat_map(marked).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_cannot_become_markup() {
        assert_eq!(plain("a|<b>[c](d)\n`e`.jar"), r"a\|\<b\>\[c\](d)\\n\`e\`.jar");
    }
}
