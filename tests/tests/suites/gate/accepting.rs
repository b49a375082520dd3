//! Accepting one failure never accepts another.

use std::fs;

use super::workspace::{Workspace, listener, servlet};

const PARTS: [&str; 4] = ["auth", "mail", "pdf", "xls"];

/// Four servlets, each of which needs a jar of one project. Only the last jar is there.
fn three_of_four_missing() -> Workspace {
    let api = |part: &str| format!("package com.acme.{part}; public class Api {{ public static void go() {{}} }}\n");
    let servlets: String = PARTS.iter().map(|it| servlet(it, &format!("com.acme.{it}.Api.go();"))).collect();
    let missing: String = PARTS[..3].iter().copied().map(api).collect();
    let core = "--- java core at /a\npackage com.acme; public class Core {}\n";
    let sections = format!("{core}--- java gone\n{missing}--- java xls at /a\n{}", api("xls"));
    Workspace::built("four-parts", &format!("{sections}--- java own at /a:classes\n{servlets}"))
}

#[test]
fn a_baseline_does_not_accept_what_is_folded_into_a_known_error() {
    let base = three_of_four_missing();
    base.run("check --write-baseline known.toml").exits(0);
    fs::remove_file(base.path("webapps/a/WEB-INF/lib/xls.jar")).unwrap();
    assert_eq!(base.errors(".").len(), 3);
    assert_eq!(base.errors(". --baseline known.toml"), ["missing-class|/a|com.acme.xls"]);
    base.run("check --write-baseline known.toml").exits(0);
    base.run("check --baseline known.toml").exits(0).says("4 accepted findings");
}

#[test]
fn a_difference_in_errors_includes_a_folded_one() {
    let report = three_of_four_missing().run("diff . . --errors --without xls.jar --format json").exits(1).json();
    assert_eq!(report["errors"]["new"][0]["subject"], "com.acme.xls");
}

#[test]
fn each_folded_error_needs_a_suppression_of_its_own() {
    let base = three_of_four_missing();
    fs::remove_file(base.path("webapps/a/WEB-INF/lib/xls.jar")).unwrap();
    for open in PARTS {
        let suppress =
            |part| format!("[[suppress]]\nrule = 'missing-class'\nsubject = 'com.acme.{part}'\nreason = 'off'\n");
        base.write("conf/wholoads.toml", PARTS.into_iter().filter(|&it| it != open).map(suppress).collect::<String>());
        assert_eq!(base.errors("."), [format!("missing-class|/a|com.acme.{open}")]);
        assert!(!base.run("check").stdout.contains("unused-suppression"));
    }
}

/// /a has a servlet that needs a missing library. `spare` has classes that need it too.
fn with_spare_users() -> Workspace {
    let library = "--- java gone\npackage gone; public class Pdf {}\npackage gone; public class Font {}\n";
    let export =
        "--- java export at /a\npackage export; public class Export { public static void run() { new gone.Pdf(); } }\n";
    let own = servlet("Print", "export.Export.run();");
    let spare = servlet("Preview", "new gone.Font();") + &listener("Start", "export.Export.run();", "");
    Workspace::built(
        "spare",
        &format!("{library}{export}--- java own at /a:classes\n{own}--- java spare at spare\n{spare}"),
    )
}

#[test]
fn a_baseline_does_not_accept_another_failure_with_a_known_cause() {
    for (class, words) in [("Preview", "gone.Font from own.Preview"), ("Start", "which stops the webapp")] {
        let base = with_spare_users();
        base.run("check --write-baseline known.toml").exits(0);
        base.rename(&format!("spare/own/{class}.class"), &format!("webapps/a/WEB-INF/classes/own/{class}.class"));
        base.run("check --baseline known.toml").exits(1).says(words);
    }
}

#[test]
fn a_suppression_of_one_jar_does_not_accept_the_failures_of_other_code() {
    let base = with_spare_users();
    base.write("conf/wholoads.toml", "[[suppress]]\nrule = 'missing-class'\njar = 'export*'\nreason = 'off'");
    base.run("check").exits(0);
    base.rename("spare/own/Preview.class", "webapps/a/WEB-INF/classes/own/Preview.class");
    assert_eq!(base.errors("."), ["missing-class|/a|gone"]);
}

#[test]
fn a_baseline_does_not_accept_a_further_broken_file() {
    let sample = Workspace::sample();
    let break_jar = |name: &str| sample.write(&format!("webapps/blog/WEB-INF/lib/{name}.jar"), "");
    for name in ["a-1.0", "b", "c", "d"] {
        break_jar(name);
    }
    sample.run("check webapps/blog --write-baseline known.toml").exits(0);
    sample.rename("webapps/blog/WEB-INF/lib/a-1.0.jar", "webapps/blog/WEB-INF/lib/a-1.1.jar");
    sample.run("check webapps/blog --baseline known.toml").exits(0);
    break_jar("e");
    assert_eq!(sample.errors("webapps/blog --baseline known.toml"), ["deployment-fails|/blog|e"]);
}

#[test]
fn a_baseline_follows_a_webapp_to_its_next_release() {
    let sample = Workspace::sample();
    sample.pack("webapps/shop", "shop-1.0.war").run("check shop-1.0.war --write-baseline known.toml").exits(0);
    let mut name = "shop-1.0.war";
    for next in ["shop-1.1.war", "shop-2.0-SNAPSHOT.war", "shop##7.war", "shop.war"] {
        let ran = sample.rename(name, next).run(&format!("check {next} --baseline known.toml")).exits(0);
        assert_eq!(ran.stderr, "");
        name = next;
    }
    sample.rename(name, "store-1.0.war").run("check store-1.0.war --baseline known.toml").exits(1);
}

#[test]
fn releases_that_run_side_by_side_are_told_apart() {
    let sample = Workspace::sample();
    sample.pack("webapps/shop", "base/webapps/api-1.war").pack("webapps/blog", "base/webapps/api-2.war");
    sample.run("check base --write-baseline known.toml").exits(0);
    sample.rename("base/webapps/api-1.war", "base/webapps/api-2.war").run("check base --baseline known.toml").exits(1);
}

#[test]
fn a_baseline_of_version_1_still_opens() {
    let sample = Workspace::sample();
    sample.write("known.toml", "version = 1\n\nerrors = [\n    \"missing-class|/shop-1.0|accounts\",\n]\n");
    sample.pack("webapps/shop", "shop-1.1.war");
    sample.run("check shop-1.1.war --baseline known.toml").exits(0).says("--write-baseline narrows it");
    sample.run("check shop-1.1.war --write-baseline known.toml").exits(0);
    assert!(sample.read("known.toml").contains("version = 2"));
}
