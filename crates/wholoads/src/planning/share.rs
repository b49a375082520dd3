//! Which jars can be shared.

use diagnose::{Copies, Sharing};
use schemars::JsonSchema;
use serde::Serialize;

use super::size;
use crate::output::{Output, Text, counted, style};
use crate::report::Basis;

/// More webapps are only counted.
const MOST_NAMED: usize = 4;

/// The output of `wholoads share --format json`.
#[derive(Serialize, JsonSchema)]
pub(crate) struct ShareReport {
    #[serde(flatten)]
    pub(crate) basis: Basis,
    #[serde(flatten)]
    pub(crate) plan: Sharing,
}

impl ShareReport {
    pub(crate) fn print(&self, out: &mut Output) {
        let Sharing { loader, moves, stays, leaves, saves_classes, saves_bytes, edits } = &self.plan;
        self.basis.print(out);
        heading(Text::styled(style::GOOD.bold(), format_args!("Can move to {loader}")), moves.len(), out);
        for moving in moves {
            let saving = format!("saves {} and {}", counted(moving.saves_classes, "class"), size(moving.saves_bytes));
            let remarks = [
                Some(if moving.saves_bytes > 0 { saving } else { "moves with a jar that needs it".to_owned() }),
                moving.is_there_already.then(|| format!("{loader} has it already")),
                (!moving.needs.is_empty()).then(|| format!("needs {}", moving.needs.join(", "))),
            ];
            print_copies(&moving.jar, &remarks.into_iter().flatten().collect::<Vec<_>>().join("; "), out);
        }
        heading(Text::styled(style::WARNING, "Must stay in the webapps"), stays.len(), out);
        stays.iter().for_each(|kept| print_copies(&kept.jar, &kept.reason, out));
        heading(Text::styled(style::ERROR, format_args!("Should leave {loader}")), leaves.len(), out);
        for leaving in leaves {
            out.line(format!("  {}", leaving.jar));
            out.wrapped("    ", &leaving.reason);
            match &leaving.obstacle {
                Some(obstacle) => out.wrapped("    ", format!("The plan leaves it where it is: {obstacle}")),
                None if leaving.copy_to.is_empty() => {}
                None => out.listed("    copy it to ", &leaving.copy_to),
            }
        }
        out.line("");
        if edits.is_empty() {
            return out.line("There is nothing to move.");
        }
        let saving = format!("{} and {}", counted(*saves_classes, "class"), size(*saves_bytes));
        out.wrapped(
            "",
            format!(
                "Moving {} saves {saving}. The plan was tried, and adds no error and no warning.",
                counted(moves.len(), "jar")
            ),
        );
    }
}

fn heading(title: Text, rows: usize, out: &mut Output) {
    if rows > 0 {
        out.line("");
        out.line(title);
    }
}

fn print_copies(jar: &Copies, remark: &str, out: &mut Output) {
    let count = jar.webapps.len();
    let holders = if count > MOST_NAMED { counted(count, "webapp") } else { jar.webapps.join(", ") };
    out.line(Text::from(format!("  {}  ", jar.name)).then(Text::styled(style::FAINT, format_args!("in {holders}"))));
    out.wrapped("    ", remark);
}
