use crate::support::{Ran, run, run_in, sample_copy, write};

#[test]
fn a_mistake_in_the_toml_is_shown_at_its_line() {
    let copy = sample_copy();
    write(&copy.path().join("conf/wholoads.toml"), "[[webapp]]\npath = \"/shop\"\ndelegte = true\n");
    let ran = run_in(&copy, "check").exits(2);
    assert_eq!(ran.stdout, "");
    ran.prints("misspelt-key.txt");

    let ran = run_in(&copy, "check --format json").exits(2);
    let error = &ran.json()["error"];
    assert_eq!((error["line"].as_u64(), error["help"].as_str()), (Some(3), Some("did you mean `delegate`?")));
    assert_eq!(ran.stderr, "");
}

#[test]
fn what_is_not_there_is_named() {
    let lines = [
        "which .",
        "which . a.B --webapp /shpo",
        "tree --without model-1.4.0.jar",
        "tree --without acounts-2.0.0.jar",
        "tree --with nothing.jar",
        "tree --with accounts-2.0.0.jar=/cart",
        "tree --delegate /cart",
        "tree --delegate /shop=maybe",
        "check --rule loader-constraints",
    ];
    let stderr = lines.map(|line| format!("$ wholoads {line}\n{}\n", run(line).exits(2).stderr)).concat();
    Ran { status: 2, stdout: String::new(), stderr }.prints("not-there.txt");
}

#[test]
fn a_missing_file_is_named() {
    for line in ["check nowhere", "which nowhere a.B", "which . --names-from nowhere", "tree --jdk nowhere"] {
        let ran = run(line).exits(2);
        assert!(ran.stderr.starts_with("error: ") && ran.stderr.contains("nowhere"), "{line}: {}", ran.stderr);
    }
}
