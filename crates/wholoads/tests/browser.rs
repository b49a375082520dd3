//! Runs the tests in `tests/browser`, which drive the HTML report and `serve` in Chromium, on this build.

use std::path::Path;
use std::process::Command;

fn passes(file: &str) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/browser");
    assert!(folder.join("node_modules").exists(), "run tests/set-up first");
    let mut node = Command::new("node");
    node.args(["--test", file]).current_dir(folder).env("WHOLOADS", env!("CARGO_BIN_EXE_wholoads"));
    let output = node.output().expect("the tests need Node.js");
    let [stdout, stderr] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(output.status.success(), "{stdout}{stderr}");
}

#[test]
fn the_report_works_offline() {
    passes("report.test.js");
}

#[test]
fn the_live_page_follows_files_and_what_ifs() {
    passes("serve.test.js");
}

#[test]
fn what_ifs_add_up_as_changes_on_disk_do() {
    passes("what-ifs.test.js");
}

#[test]
fn the_server_is_guarded_and_the_terminal_watches() {
    passes("server.test.js");
}

#[test]
fn an_upgrade_is_planned_in_the_page() {
    passes("upgrade.test.js");
}
