use std::fs;

use serde_json::{Value, json};

use crate::support::{run, run_in, sample_copy, write};

fn rules_of(report: &Value, severity: &str) -> Vec<String> {
    let findings = report["findings"].as_array().unwrap().iter().filter(|finding| finding["severity"] == severity);
    findings.map(|finding| finding["rule"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn diagnoses_the_sample() {
    run("check").exits(1).prints("check.txt");
    let report = run("check --format json").exits(1).json();
    assert_eq!(rules_of(&report, "error"), ["loader-constraint"]);
    let error = &report["findings"][0];
    assert_eq!((&error["webapp"], &error["exception"]), (&json!("/shop"), &json!("java.lang.LinkageError")));
}

#[test]
fn a_cured_deployment_passes_in_a_few_lines() {
    run("check --delegate /shop").exits(0).prints("check-cured.txt");
}

#[test]
fn one_check_saves_each_report_as_its_format_prints_it() {
    let sample = sample_copy();
    run_in(&sample, "check --reports out/reports").exits(1).prints("check.txt");
    for (format, extension) in [("json", "json"), ("sarif", "sarif"), ("junit", "xml"), ("html", "html")] {
        let saved = fs::read_to_string(sample.path().join(format!("out/reports/wholoads.{extension}"))).unwrap();
        let printed = run_in(&sample, &format!("check --format {format}")).stdout;
        assert!(saved.trim_end() == printed.trim_end(), "the saved {format} differs");
    }
    let refused = run_in(&sample, "check --reports conf/wholoads.toml").exits(2);
    assert!(refused.stderr.contains("cannot take the reports"), "{}", refused.stderr);
}

#[test]
fn fail_on_moves_the_line() {
    run("check --fail-on never").exits(0);
    run("check --delegate /shop --fail-on note").exits(1);
}

#[test]
fn choosing_what_to_see_leaves_the_status_alone() {
    let all = run("check --format json").json();
    let milder = [rules_of(&all, "warning"), rules_of(&all, "note")].concat();
    let titles = |line: &str| {
        let text = run(line).exits(1).stdout;
        ["error[", "warning[", "note["].map(|start| text.lines().filter(|line| line.starts_with(start)).count())
    };
    assert_eq!(titles("check --all").iter().sum::<usize>(), 1 + milder.len());
    assert_eq!(titles("check --min-severity error"), [1, 0, 0]);
    let [errors, warnings, notes] = titles(&format!("check --rule {}", milder[0]));
    assert_eq!((errors, warnings + notes), (0, milder.iter().filter(|rule| **rule == milder[0]).count()));
}

#[test]
fn a_baseline_lets_only_new_findings_fail() {
    let copy = sample_copy();
    run_in(&copy, "check --write-baseline known.toml").exits(0);
    let report = run_in(&copy, "check --baseline known.toml --format json").exits(0).json();
    assert_eq!(report["suppressed"][0]["finding"]["rule"], "loader-constraint");
    run_in(&copy, "check --baseline known.toml --without accounts-2.0.0.jar").exits(1);
    assert!(run_in(&copy, "check --baseline known.toml --delegate shop").stderr.contains("out of date"));
}

#[test]
fn a_baseline_replaces_no_other_file() {
    let copy = sample_copy();
    run_in(&copy, "check --write-baseline conf/wholoads.toml").exits(2);
    run_in(&copy, "check").exits(1);
}

#[test]
fn a_suppression_is_reported_with_its_reason() {
    let copy = sample_copy();
    let file = copy.path().join("conf/wholoads.toml");
    let suppression = "[[suppress]]\nrule = \"loader-constraint\"\nreason = \"<known> & planned\"\n";
    write(&file, fs::read_to_string(&file).unwrap() + suppression);
    let xml = run_in(&copy, "check --format junit").exits(0).stdout;
    let xml = roxmltree::Document::parse(&xml).unwrap();
    let skipped = xml.descendants().find(|node| node.has_tag_name("skipped")).unwrap();
    assert_eq!(skipped.attribute("message"), Some("<known> & planned"));
}

#[test]
fn sarif_and_annotations_point_at_the_entry_point() {
    let sarif = run("check --format sarif").exits(1).json();
    let result = &sarif["runs"][0]["results"][0];
    assert_eq!((&result["ruleId"], &result["level"]), (&json!("loader-constraint"), &json!("error")));
    let place = &result["locations"][0]["physicalLocation"];
    assert_eq!(place["artifactLocation"]["uri"], "webapps/shop/WEB-INF/web.xml");

    let help = &sarif["runs"][0]["tool"]["driver"]["rules"][0]["help"]["markdown"];
    assert!(help.as_str().unwrap().starts_with("# "), "{help}");

    let line = &place["region"]["startLine"];
    let start = format!("::error title=wholoads loader-constraint,file=webapps/shop/WEB-INF/web.xml,line={line}::");
    let annotations = run("check --format github").exits(1).stdout;
    assert!(annotations.starts_with(&start), "{annotations}");
}

#[test]
fn junit_has_a_suite_for_each_webapp() {
    let xml = run("check --format junit").exits(1).stdout;
    let xml = roxmltree::Document::parse(&xml).unwrap();
    let suites = xml.descendants().filter(|node| node.has_tag_name("testsuite"));
    let failures: Vec<_> =
        suites.map(|it| [it.attribute("name"), it.attribute("failures")].map(Option::unwrap)).collect();
    assert_eq!(failures, [["server", "0"], ["/blog", "0"], ["/admin", "0"], ["/shop", "1"]]);
}

#[test]
fn a_title_quotes_the_member() {
    let report = run("check --delegate").exits(1).stdout;
    assert!(report.contains("`of`"), "{report}");
}

#[test]
fn a_byte_order_mark_in_a_service_file_is_named() {
    let sample = sample_copy();
    let file = "webapps/blog/WEB-INF/classes/META-INF/services/jakarta.servlet.ServletContainerInitializer";
    write(&sample.path().join(file), "\u{feff}blog.Start\n");
    let report = run_in(&sample, "check").exits(1).stdout;
    assert!(report.contains("a byte order mark (BOM) is read as part of the class name \"blog.Start\""), "{report}");
}
