//! What each jar is used for.

use diagnose::{JarUse, JarUses, Use};
use schemars::JsonSchema;
use serde::Serialize;

use super::{loader_label, size};
use crate::output::{Output, Text, counted, style};
use crate::report::Basis;

/// The output of `wholoads jars --format json`.
#[derive(Serialize, JsonSchema)]
pub(crate) struct JarsReport {
    #[serde(flatten)]
    pub(crate) basis: Basis,
    #[serde(flatten)]
    pub(crate) uses: JarUses,
}

impl JarsReport {
    pub(crate) fn print(&self, out: &mut Output) {
        self.basis.print(out);
        for jars in self.uses.jars.chunk_by(|first, second| first.loader == second.loader) {
            out.line("");
            out.line(Text::styled(style::STRONG, loader_label(&jars[0].loader)));
            let mut jars: Vec<_> = jars.iter().collect();
            jars.sort_by_key(|jar| jar.usage);
            for alike in jars.chunk_by(|first, second| first.usage == second.usage) {
                let tone = if alike[0].usage == Use::NoSignOfUse { style::WARNING } else { style::GOOD };
                out.line(Text::from("  ").then(Text::styled(tone, alike[0].usage.words())));
                alike.iter().for_each(|jar| print_jar(jar, out));
            }
        }
        out.line("");
        for webapp in &self.uses.incomplete {
            let caveat = format!("{webapp} has errors or was not followed to its end, so it may run more than this.");
            out.wrapped(Text::styled(style::WARNING, "warning").then(": "), caveat);
        }
        let unused: Vec<_> = self.uses.jars.iter().filter(|jar| jar.usage == Use::NoSignOfUse).collect();
        let bytes = unused.iter().map(|jar| jar.bytes).sum();
        let saving = if unused.is_empty() { String::new() } else { format!(" ({})", size(bytes)) };
        out.line(format!("{}, {} with no sign of use{saving}.", counted(self.uses.jars.len(), "jar"), unused.len()));
    }
}

fn print_jar(jar: &JarUse, out: &mut Output) {
    let name = jar.jar.rsplit('/').next().unwrap_or(&jar.jar);
    let coordinates: Vec<_> = jar.group.iter().chain([&jar.artifact]).chain(&jar.version).map(|it| &**it).collect();
    out.line(Text::from(format!("    {name}  ")).then(Text::styled(style::FAINT, coordinates.join(":"))));
    if jar.usage != Use::NoSignOfUse {
        out.wrapped("      ", Text::styled(style::FAINT, &jar.evidence));
    }
}
