use serde_json::Value;
use tempfile::TempDir;

use crate::support::{Ran, checkout, command, run_in, sample_copy, write};

fn explain(log: &str) -> Ran {
    let sample = sample_copy();
    write(&sample.path().join("catalina.out"), log);
    run_in(sample.path(), "explain --log catalina.out --format json")
}

fn only(log: &str) -> Value {
    let explanations = explain(log).exits(1).json()["explanations"].take();
    assert_eq!(explanations.as_array().unwrap().len(), 1, "{explanations:#}");
    explanations[0].clone()
}

#[test]
fn the_frames_tell_the_webapp_and_repeats_are_counted() {
    let found = only(&"java.lang.ClassNotFoundException: gone.Mailer\n\tat blog.Main.run(Main.java:9)\n".repeat(3));
    assert_eq!([&found["webapp"], &found["verdict"]], ["/blog", "replayed"]);
    assert_eq!(found["cause"], "/blog cannot find gone.Mailer");
    assert_eq!([&found["count"], &found["last_line"]], [3, 5]);
}

#[test]
fn a_trace_of_another_program_is_not_accounted_for() {
    let found = only("java.lang.NoClassDefFoundError: gone/Mailer\n\tat other.App.main(App.java:3)\n");
    assert_eq!(found["verdict"], "unaccounted");
    assert!(found["cause"].is_null() && found["webapp"].is_null(), "{found:#}");
    assert_eq!(found["details"][0], "The trace runs other.App, which is not deployed here.");
}

#[test]
fn a_stopped_loader_names_the_code_that_outlived_it() {
    let found = only(
        "java.lang.IllegalStateException: Illegal access: this web application instance has been stopped already. \
         Could not load [a.B].\n\tat blog.Main.run(Main.java:9)\n\tat java.base/java.lang.Thread.run(Thread.java:840)\n",
    );
    assert_eq!([&found["webapp"], &found["verdict"]], ["/blog", "history"]);
    assert!(found["cause"].as_str().unwrap().starts_with("blog.Main still runs"));
}

#[test]
fn other_exceptions_on_standard_input_are_passed_over() {
    let folder = TempDir::new().unwrap();
    let log = folder.path().join("log");
    write(
        &log,
        "java.lang.ClassCastException: java.lang.String cannot be cast to java.lang.Long\n\tat blog.Main.run(Main.java:9)",
    );
    let output = command(&checkout(), "explain").stdin(std::fs::File::open(log).unwrap()).output().unwrap();
    assert!(output.status.success());
    assert!(String::from_utf8_lossy(&output.stdout).contains("no class loading failure. Passed over 1 exception"));
}

#[test]
fn an_empty_log_is_bad_input() {
    assert_eq!(explain("\n").exits(2).json()["error"]["message"], "the log is empty");
}
