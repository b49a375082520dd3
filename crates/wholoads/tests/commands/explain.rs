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

const ASKED_BY_TOMCAT: &str =
    "\tat org.apache.catalina.loader.WebappClassLoaderBase.loadClass(WebappClassLoaderBase.java:1)
\tat org.apache.catalina.core.DefaultInstanceManager.loadClass(DefaultInstanceManager.java:1)
\tat org.apache.catalina.core.StandardContext.startInternal(StandardContext.java:1)\n";

#[test]
fn no_webapp_is_blamed_for_what_nothing_ties_to_it() {
    let missing = "java.lang.ClassNotFoundException: com.mysql.cj.jdbc.Driver\n";
    for (log, webapp) in [
        (missing.to_owned(), None),
        ("java.lang.NoClassDefFoundError: gone/Mailer".to_owned(), None),
        ("java.sql.SQLException: No suitable driver found for jdbc:mysql://db/shop".to_owned(), None),
        ("java.lang.NoSuchMethodError: 'void java.lang.String.gone()'".to_owned(), None),
        (format!("{missing}{ASKED_BY_TOMCAT}"), None),
        (format!("{missing}\tat accounts.Accounts.signIn(Accounts.java:9)\n\tat crm.Start.run(Start.java:3)\n"), None),
        (format!("Deploying web application archive [/srv/crm.war]\n{missing}{ASKED_BY_TOMCAT}"), Some("/crm")),
        (format!("Servlet [s] in web application [/crm] threw load() exception\n{missing}"), Some("/crm")),
    ] {
        let found = only(&log);
        assert!(found["verdict"] == "unaccounted" && found["cause"].is_null(), "{log}\n{found:#}");
        assert_eq!(found["webapp"].as_str(), webapp, "{log}");
    }
}

#[test]
fn a_bare_line_is_explained_by_the_code_that_needs_the_class() {
    let sample = sample_copy();
    write(&sample.path().join("log"), "java.lang.NoClassDefFoundError: greeting/Greeting");
    let line = "explain --log log --format json --without greeting-1.0.0.jar --without greeting-2.0.0.jar";
    let found = run_in(sample.path(), line).exits(1).json()["explanations"][0].take();
    assert_eq!([&found["webapp"], &found["verdict"]], ["/blog", "reached"]);
}

#[test]
fn a_trace_whose_cause_is_gone_is_called_cured() {
    let starting = "Deploying web application directory [/srv/webapps/blog]";
    for (log, works) in [
        ("java.lang.NoClassDefFoundError: greeting/Greeting\n\tat blog.Main.run(Main.java:9)".to_owned(), "now loads."),
        ("java.lang.ClassNotFoundException: accounts.Accounts".to_owned(), "now loads in every webapp"),
        ("java.lang.NoClassDefFoundError: gone/Mailer\n\tat blog.Main.run(Main.java:9)".to_owned(), "any more"),
        (format!("{starting}\njava.lang.ClassNotFoundException: blog.Old\n{ASKED_BY_TOMCAT}"), "any more"),
    ] {
        let found = only(&log);
        assert!(found["verdict"] == "cured" && found["details"][0].as_str().unwrap().contains(works), "{found:#}");
    }
    let sample = sample_copy();
    let error = run_in(sample.path(), "check --format json").json()["findings"][0].take();
    let thrown = format!("java.lang.LinkageError: {}", error["message"].as_str().unwrap());
    write(&sample.path().join("log"), thrown + "\n\tat shop.Main.contextInitialized(Main.java:13)\n");
    let text = run_in(sample.path(), "explain --log log --delegate /shop").exits(1).stdout;
    assert!(text.contains("cured: this deployment no longer fails") && text.contains("1 failure, 1 cured."), "{text}");
}

/// Before Java 17, the later error has no cause.
#[test]
fn a_class_that_could_not_be_initialised_counts_with_its_first_failure() {
    let found = only(
        "java.lang.ClassNotFoundException: gone.Mailer\n\tat blog.Main.<clinit>(Main.java:9)\n\
         java.lang.NoClassDefFoundError: Could not initialize class blog.Main\n\tat blog.Main.run(Main.java:1)\n",
    );
    assert_eq!([&found["count"], &found["first_line"], &found["last_line"]], [2, 1, 3]);
    assert_eq!(found["cause"], "/blog cannot find gone.Mailer");
}

#[test]
fn the_line_about_clustering_in_a_healthy_log_is_no_failure() {
    let log = "INFO [main] org.apache.catalina.startup.Catalina.addClusterRuleSet Cluster RuleSet not found due to \
               [java.lang.ClassNotFoundException: org.apache.catalina.ha.ClusterRuleSet]. Cluster configuration disabled.";
    assert_eq!(explain(log).exits(0).json()["explanations"], serde_json::json!([]));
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
