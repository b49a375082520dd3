//! SARIF 2.1.0.

use std::path::Path;

use diagnose::{Finding, Rule, Severity};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::{View, from_here, plain_details, with_forward_slashes};

pub(super) fn log(view: &View) -> Value {
    // Accepted findings are left out: GitHub ignores `suppressions`, and would raise an alert for each.
    let results: Vec<_> = view.shown(Severity::Warning).map(|finding| result(view, finding)).collect();
    let driver = json!({
        "name": "wholoads",
        "version": env!("CARGO_PKG_VERSION"),
        "rules": Rule::all().map(rule).collect::<Vec<_>>(),
    });
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{ "tool": { "driver": driver }, "results": results, "properties": view.basis }],
    })
}

fn rule(rule: &'static Rule) -> Value {
    json!({
        "id": rule.id,
        "shortDescription": { "text": rule.summary },
        "fullDescription": { "text": rule.explanation },
        "help": { "text": rule.fix, "markdown": crate::rules::markdown(rule) },
    })
}

fn result(view: &View, finding: &Finding) -> Value {
    // Code scanning refuses a result with no location, so one that has no file points at the deployment.
    let (file, line) = view.file_of(finding).unwrap_or_else(|| (from_here(&view.report.root), None));
    let message = format!("{}\n{}", finding.title_with_webapp(), plain_details(finding));
    json!({
        "ruleId": finding.rule,
        "level": finding.severity,
        "message": { "text": message_text(message.trim_end()) },
        "locations": [{
            "physicalLocation": { "artifactLocation": { "uri": uri(&file) }, "region": { "startLine": line.unwrap_or(1) } },
        }],
        "partialFingerprints": {
            "primaryLocationLineHash": line_hash(&view.report.lasting_fingerprint(finding)),
            "wholoads/v1": finding.fingerprint,
        },
        "properties": { "webapp": finding.webapp, "exception": finding.exception, "subject": finding.subject },
    })
}

/// GitHub tells alerts apart by this alone. Left to itself, it hashes the line that a result points at, and all
/// findings in a WAR have the same one.
fn line_hash(fingerprint: &str) -> String {
    let digest: String = Sha256::digest(fingerprint)[..8].iter().map(|byte| format!("{byte:02x}")).collect();
    format!("{digest}:1")
}

/// Brackets would make a link, and braces a placeholder (SARIF 3.11.5 and 3.11.6).
fn message_text(text: &str) -> String {
    text.replace('\\', r"\\").replace('[', r"\[").replace(']', r"\]").replace('{', "{{").replace('}', "}}")
}

fn uri(file: &Path) -> String {
    const IN_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
    let path = with_forward_slashes(file);
    let encoded = utf8_percent_encode(path.trim_start_matches('/'), IN_PATH);
    if file.is_absolute() { format!("file:///{encoded}") } else { encoded.to_string() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_from_files_stay_text() {
        assert_eq!(uri(Path::new("webapps/a#b c.war")), "webapps/a%23b%20c.war");
        assert_eq!(message_text("[a](b) {0}"), r"\[a\](b) {{0}}");
    }
}
