use serde_json::json;
use tempfile::TempDir;

use crate::support::{run, run_in, sample_copy, write};

/// The sample, with Common's jars named one by one, so that their order is not up to the disk.
fn ordered_sample() -> TempDir {
    let copy = sample_copy();
    let file = copy.path().join("conf/wholoads.toml");
    let jars = r#""conf/lib/accounts-2.0.0.jar", "conf/lib/model-1.4.0.jar""#;
    write(&file, std::fs::read_to_string(&file).unwrap().replace(r#""conf/lib/*.jar""#, jars));
    copy
}

#[test]
fn draws_the_loaders() {
    let sample = ordered_sample();
    run_in(&sample, "tree").exits(0).prints("tree.txt");
    run_in(&sample, "tree --format mermaid").exits(0).prints("tree.mmd");
    run_in(&sample, "tree --format dot").exits(0).prints("tree.dot");
}

#[test]
fn json_has_every_source_and_what_the_answers_rest_on() {
    let report = run("tree --format json").exits(0).json();
    assert_eq!((&report["jdk"]["name"], &report["jdk"]["home"]), (&json!("Java"), &json!(null)));
    let loaders = report["loaders"].as_array().unwrap();
    let admin = loaders.iter().find(|loader| loader["webapp"] == "/admin").unwrap();
    assert_eq!((&admin["parent"], &admin["delegate"]), (&json!("common"), &json!(true)));
    assert_eq!(admin["sources"][1]["source"], "webapps/admin/WEB-INF/lib/model-1.4.0.jar");
}

#[test]
#[cfg(unix)]
fn a_broken_jar_is_named_and_its_name_stays_text() {
    let copy = sample_copy();
    write(&copy.path().join("webapps/blog/WEB-INF/lib/a\u{1b}[2J.jar"), "no zip");
    for line in ["tree --color always", "which . blog.Main --color always", "check --color always"] {
        let printed = run_in(&copy, line).stdout;
        assert!(printed.contains(r"a\u{1b}[2J.jar") && !printed.contains("\u{1b}[2J"), "{line}: {printed}");
    }
    assert!(!run_in(&copy, "which . shop.Main -w shop").stdout.contains("2J.jar"));
}
