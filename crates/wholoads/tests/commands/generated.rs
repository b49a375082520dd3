//! What the binary generates, and the copies of it under docs/.

use std::collections::BTreeSet;
use std::fs;

use diagnose::Rule;
use expect_test::expect_file;
use tempfile::TempDir;

use crate::support::{checkout, run, run_in};

/// Compares each file in `folder` with what its command prints, and allows no other files there.
fn assert_current(folder: &str, files: impl Iterator<Item = (String, String)>) {
    let (folder, mut names) = (checkout().join(folder), BTreeSet::new());
    for (name, line) in files {
        expect_file![folder.join(&name)].assert_eq(&run(&line).exits(0).stdout);
        names.insert(name);
    }
    let present = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    assert_eq!(present.collect::<BTreeSet<_>>(), names, "delete the files that are no longer generated");
}

#[test]
fn rule_pages_are_current() {
    let pages = Rule::all().map(|rule| (format!("{}.md", rule.id), format!("rule {} --format markdown", rule.id)));
    assert_current("docs/rules", pages.chain([("README.md".to_owned(), "rule --format markdown".to_owned())]));
}

#[test]
fn schemas_are_current() {
    let names = run("schema").exits(0).stdout;
    assert_current("docs/schemas", names.lines().map(|name| (format!("{name}.json"), format!("schema {name}"))));
}

#[test]
fn a_rule_has_a_page_in_the_terminal() {
    let page = run("rule error[loader-constraint]").exits(0).stdout;
    assert!(page.starts_with("loader-constraint: ") && page.contains("\nHow to fix it\n"), "{page}");
}

#[test]
fn completions_and_manual_pages_know_the_flags() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(run(&format!("completions {shell}")).exits(0).stdout.contains("names-from"), "{shell}");
    }
    assert!(run("man").exits(0).stdout.contains(".TH wholoads 1"));
    let folder = TempDir::new().unwrap();
    run_in(&folder, "man --out man1").exits(0);
    assert!(fs::read_to_string(folder.path().join("man1/wholoads-check.1")).unwrap().contains(r"fail\-on"));
}
