//! SARIF, as its schema and GitHub's code scanning want it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use wholoads_tests::{repository, toolbox};

use super::workspace::Workspace;

/// OASIS's schema, which the crate serde-sarif ships.
fn schema() -> PathBuf {
    let mut cargo = Command::new(env!("CARGO"));
    let metadata =
        toolbox::run(cargo.current_dir(repository()).args(["metadata", "--format-version", "1", "--locked"]));
    let metadata: Value = serde_json::from_str(&metadata.unwrap()).unwrap();
    let package = metadata["packages"].as_array().unwrap().iter().find(|it| it["name"] == "serde-sarif").unwrap();
    Path::new(package["manifest_path"].as_str().unwrap()).with_file_name("src/schema.json")
}

fn line_hashes(workspace: &Workspace, arguments: &str) -> Vec<String> {
    let sarif = workspace.run(&format!("check {arguments} --format sarif")).json();
    let results = sarif["runs"][0]["results"].as_array().unwrap().iter();
    results.map(|it| it["partialFingerprints"]["primaryLocationLineHash"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn it_is_valid_by_its_schema() {
    let sample = Workspace::sample();
    sample.pack("webapps/shop", "a#[1].war").write("empty/wholoads.toml", "");
    let schema = schema();
    let validate = |sarif: &str| {
        let mut python = Command::new("/usr/bin/python3");
        python.args(["-m", "jsonschema", "--instance"]).arg(sample.write("a.sarif", sarif).path("a.sarif"));
        toolbox::run(python.arg(&schema))
    };
    for path in [".", "a#[1].war", "empty"] {
        let sarif = sample.run(&format!("check {path} --all --format sarif")).exits(1).stdout;
        validate(&sarif).unwrap();
        validate(&sarif.replace("\"level\":\"error\"", "\"level\":\"fatal\"")).unwrap_err();
    }
}

#[test]
fn findings_at_one_place_are_told_apart_and_known_again_after_a_release() {
    let sample = Workspace::sample();
    sample.write("webapps/shop/WEB-INF/lib/a.jar", "").write("webapps/shop/WEB-INF/lib/b.jar", "");
    let before = line_hashes(sample.pack("webapps/shop", "shop-1.0.war"), "shop-1.0.war");
    assert!(before.len() >= 2 && BTreeSet::from_iter(&before).len() == before.len(), "{before:?}");
    assert_eq!(line_hashes(sample.rename("shop-1.0.war", "shop-1.1.war"), "shop-1.1.war"), before);
}

#[test]
fn an_accepted_finding_is_left_out() {
    let sample = Workspace::sample();
    assert_ne!(line_hashes(&sample, "."), [""; 0]);
    sample.run("check --write-baseline known.toml").exits(0);
    assert_eq!(line_hashes(&sample, ". --baseline known.toml"), [""; 0]);
}
