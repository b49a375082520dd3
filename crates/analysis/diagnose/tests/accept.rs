//! Suppressions and baselines.

use std::fs;
use std::path::Path;

use diagnose::{Baseline, Report, Severity};
use serde_json::json;
use settings::Settings;

/// A report with a finding for each severity and fingerprint.
fn report(findings: &[(&str, &str)]) -> Report {
    let finding = |&(severity, fingerprint): &(&str, &str)| {
        let parts: Vec<_> = fingerprint.split('|').collect();
        let side = json!({"loader": "common", "role": "has", "source": "lib/pdf-2.jar", "defined_by": "common"});
        json!({
            "rule": parts[0], "webapp": parts[1], "subject": parts[2], "severity": severity, "fingerprint": fingerprint,
            "phase": "start", "title": "", "sides": [side], "details": [], "count": 1, "examples": [], "fixes": [],
        })
    };
    let basis = json!({"name": "", "version": ""});
    let findings: Vec<_> = findings.iter().map(finding).collect();
    serde_json::from_value(json!({
        "root": "/base", "jdk": basis, "container": basis, "webapps": [], "classes": 0, "sources": 0,
        "verdicts": [], "findings": findings, "suppressed": [],
    }))
    .unwrap()
}

fn settings(text: &str) -> Result<Settings, deployment::InputError> {
    Settings::parse(text, Path::new("/base/conf/wholoads.toml"))
}

fn fingerprints(report: &Report) -> Vec<&str> {
    report.findings.iter().map(|finding| finding.fingerprint.as_str()).collect()
}

#[test]
fn a_suppression_takes_only_what_matches_all_its_keys() {
    let mut report = report(&[
        ("error", "missing-class|/a|org.fonts"),
        ("error", "missing-class|/b|org.fonts"),
        ("error", "missing-class|/a|com.acme"),
    ]);
    let text =
        "[[suppress]]\nrule = 'missing-class'\nwebapp = 'a/'\nsubject = 'org.*'\njar = 'pdf-*'\nreason = 'unused'";
    report.apply_suppressions(&settings(text).unwrap()).unwrap();
    assert_eq!(fingerprints(&report), ["missing-class|/b|org.fonts", "missing-class|/a|com.acme"]);
    assert_eq!(report.suppressed[0].reason, "unused");
}

#[test]
fn a_suppression_that_matches_nothing_is_a_warning_at_its_line() {
    let mut report = report(&[("note", "dead-jar|/a|pdf")]);
    report
        .apply_suppressions(&settings("[[suppress]]\nrule = 'dead-jar'\njar = 'x*'\nreason = 'old'").unwrap())
        .unwrap();
    let unused = &report.findings[0];
    assert_eq!((unused.rule.as_str(), unused.severity), ("unused-suppression", Severity::Warning));
    assert_eq!(unused.place.as_ref().unwrap().to_string(), "conf/wholoads.toml:2");
}

#[test]
fn a_suppression_needs_a_reason_and_a_known_rule() {
    assert!(settings("[[suppress]]\nrule = 'dead-jar'").unwrap_err().message.contains("reason"));
    assert!(settings("[[suppress]]\nrule = 'dead-jar'\nreason = ' '").unwrap_err().message.contains("reason"));
    let misspelt = settings("[[suppress]]\nrule = 'dead-jars'\nreason = 'old'").unwrap();
    assert_eq!(report(&[]).apply_suppressions(&misspelt).unwrap_err().help.unwrap(), "did you mean `dead-jar`?");
}

#[test]
fn a_baseline_lets_through_what_is_new_or_graver() {
    let known = [("error", "class-cast|/a|x\"y"), ("note", "missing-class|/a|p"), ("note", "dead-jar|/a|gone")];
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("baseline.toml");
    Baseline::of(&report(&known)).save(&file).unwrap();
    let as_saved_on_windows = format!("\u{feff}{}", fs::read_to_string(&file).unwrap().replace('\n', "\r\n"));
    fs::write(&file, as_saved_on_windows).unwrap();

    let mut now = report(&[("error", "missing-class|/a|p"), ("error", "class-cast|/b|x"), ("warning", known[0].1)]);
    assert_eq!(now.apply_baseline(&Baseline::load(&file).unwrap()), ["dead-jar|/a|gone"]);
    assert_eq!(fingerprints(&now), ["missing-class|/a|p", "class-cast|/b|x"]);
}

#[test]
fn a_baseline_of_another_version_is_refused() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, "version = 3\nfuture = true").unwrap();
    assert!(Baseline::load(file.path()).unwrap_err().message.contains("version 2, not 3"));
}
