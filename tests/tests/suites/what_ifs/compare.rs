//! Whether two reports of `check` say the same.

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

/// The reports must be equal, field by field. Only if `has_new_order` may they differ in what the place of a new jar
/// on the disk decides, which no what-if can know.
pub(crate) fn reports(tried: &Value, on_disk: &Value, has_new_order: bool) -> Result<()> {
    ensure!(tried["error"].is_null(), "{tried:#}");
    for field in ["webapps", "classes", "sources"] {
        ensure!(tried[field] == on_disk[field], "{field}: tried {}, on disk {}", tried[field], on_disk[field]);
    }
    let verdicts = [&tried["verdicts"], &on_disk["verdicts"]];
    let (tried, on_disk) = (findings(tried)?, findings(on_disk)?);
    if has_new_order {
        let open: BTreeSet<_> = tried.iter().filter(|it| is_up_to_disk(it)).map(identity).collect();
        // Between jars that differ, the winner is the one that is linked and that notes are about.
        let has_open_winner = tried.iter().any(|it| it["rule"] == "jar-order" && it["sides"][0]["role"] == "may-see");
        let is_settled = |it: &&Value| !has_open_winner || it["severity"] != "note";
        let outline = |findings: &[Value]| -> BTreeSet<_> {
            let severity =
                |it: &Value| if open.contains(&identity(it)) { "any".into() } else { it["severity"].to_string() };
            findings.iter().filter(is_settled).map(|it| (identity(it), severity(it))).collect()
        };
        let (tried, on_disk) = (outline(&tried), outline(&on_disk));
        ensure!(tried == on_disk, "tried {tried:#?}\non disk {on_disk:#?}");
        return Ok(());
    }
    ensure!(verdicts[0] == verdicts[1], "tried {}\non disk {}", verdicts[0], verdicts[1]);
    ensure!(tried.len() == on_disk.len(), "tried {:#?}\non disk {:#?}", titles(&tried), titles(&on_disk));
    for (tried, on_disk) in tried.iter().zip(&on_disk) {
        for (field, value) in tried.as_object().context("a finding is an object")? {
            ensure!(
                *value == on_disk[field],
                "{field} of {}: tried {value}\non disk {}",
                tried["title"],
                on_disk[field]
            );
        }
    }
    Ok(())
}

/// If the report `before` offers `edits` as a fix, the report `after` them must be as it says.
pub(crate) fn promises(before: &Value, edits: &Value, after: &Value) -> Result<()> {
    let errors = |report| -> Result<Vec<Value>> {
        Ok(findings(report)?.into_iter().filter(|it| it["severity"] == "error").collect())
    };
    let (before, after) = (errors(before)?, errors(after)?);
    let is_among = |errors: &[Value], error: &Value| errors.iter().any(|it| identity(it) == identity(error));
    // An error that was folded into a cured one comes to light, and is not new.
    let had_folded = before.iter().any(|error| error["details"].to_string().contains("also stands for"));
    let new: Vec<_> = after.iter().filter(|error| !is_among(&before, error)).cloned().collect();
    for error in &before {
        let Some(fix) = error["fixes"].as_array().into_iter().flatten().find(|fix| fix["edits"] == *edits) else {
            continue;
        };
        ensure!(!is_among(&after, error), "it does not cure {}", error["title"]);
        let promised = fix["causes"].as_array().map_or(0, Vec::len);
        ensure!(new.len() <= promised || had_folded, "it {}, but causes {:#?}", fix["effect"], titles(&new));
    }
    Ok(())
}

/// Without the root, which messages may have.
fn findings(report: &Value) -> Result<Vec<Value>> {
    let root = report["root"].as_str().with_context(|| format!("no report: {report}"))?;
    Ok(serde_json::from_str(&report["findings"].to_string().replace(root, "BASE"))?)
}

fn is_up_to_disk(finding: &Value) -> bool {
    finding["depends_on"].as_str().is_some_and(|condition| condition.contains("disk lists"))
}

fn identity(finding: &Value) -> String {
    format!("{} {} {}", finding["rule"], finding["webapp"], finding["subject"])
}

fn titles(findings: &[Value]) -> Vec<String> {
    findings.iter().map(|finding| format!("{} {}", finding["severity"], finding["title"])).collect()
}
