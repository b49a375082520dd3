//! The loaders for Mermaid and Graphviz. An arrow points from a loader to its parent.

use std::io::{self, Write};

use super::{LoaderReport, Report};
use crate::output::escape;

impl Report {
    pub(crate) fn write_mermaid(&self, all: bool, out: &mut impl Write) -> io::Result<()> {
        writeln!(out, "flowchart BT")?;
        for remark in self.remarks() {
            writeln!(out, "  %% {}", mermaid_text(&remark))?;
        }
        for (index, loader) in self.loaders.iter().enumerate() {
            let lines: Vec<_> = label(loader, all).map(|line| mermaid_text(line.trim_start())).collect();
            writeln!(out, "  n{index}[\"{}\"]", lines.join("<br>"))?;
        }
        self.edges().try_for_each(|(child, parent)| writeln!(out, "  n{child} --> n{parent}"))
    }

    pub(crate) fn write_dot(&self, all: bool, out: &mut impl Write) -> io::Result<()> {
        writeln!(out, "digraph loaders {{\n  rankdir=BT;\n  node [shape=box];")?;
        writeln!(out, "  label=\"{}\";", self.remarks().map(dot_line).collect::<String>())?;
        for (index, loader) in self.loaders.iter().enumerate() {
            writeln!(out, "  n{index} [label=\"{}\"];", label(loader, all).map(dot_line).collect::<String>())?;
        }
        self.edges().try_for_each(|(child, parent)| writeln!(out, "  n{child} -> n{parent};"))?;
        writeln!(out, "}}")
    }

    fn remarks(&self) -> impl Iterator<Item = String> {
        std::iter::once(self.basis.to_string()).chain(self.problems.iter().map(|problem| format!("warning: {problem}")))
    }

    fn edges(&self) -> impl Iterator<Item = (usize, usize)> {
        self.loaders.iter().enumerate().filter_map(|(index, loader)| Some((index, loader.parent_index?)))
    }
}

fn label(loader: &LoaderReport, all: bool) -> impl Iterator<Item = String> {
    [loader.name.clone(), loader.behaviour()].into_iter().chain(loader.source_lines(all))
}

/// Mermaid reads HTML, Markdown and directives in its text, so all but plain punctuation becomes an entity.
fn mermaid_text(text: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || " .,:/-()=!".contains(c);
    escape(text).chars().map(|c| if is_plain(c) { c.to_string() } else { format!("#{};", u32::from(c)) }).collect()
}

/// A left-aligned line of a quoted label.
fn dot_line(text: String) -> String {
    escape(&text).replace('\\', r"\\").replace('"', "\\\"").replace('&', "&amp;") + r"\l"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_stay_text() {
        assert_eq!(mermaid_text("<b>\"a\"]#.jar"), "#60;b#62;#34;a#34;#93;#35;.jar");
        assert_eq!(dot_line("a\\\"];\n&".to_owned()), r#"a\\\"];\\n&amp;\l"#);
    }
}
