//! How `check` groups, qualifies and words what it finds. Whether it is right is the fixtures' business.

use anyhow::Result;
use serde_json::{Value, json};
use wholoads_tests::product::Answer;
use wholoads_tests::{Fixture, Jdk, Tomcat, wholoads};

fn check_on(threads: usize, name: &str, sections: &str) -> Result<Vec<Value>> {
    let base = Fixture::parse(&format!("findings/{name}"), sections)?.build(Tomcat::Ten)?.base;
    let mut command = wholoads()?;
    command.arg("check").arg(base).args(["--format", "json", "--home"]).arg(Tomcat::Ten.home()?);
    command.arg("--jdk").arg(Jdk::find(17)?.home).env("RAYON_NUM_THREADS", threads.to_string());
    Ok(Answer::of(&mut command)?.list("findings")?.to_vec())
}

fn check(name: &str, sections: &str) -> Result<Vec<Value>> {
    check_on(2, name, sections)
}

fn having<'a>(findings: &'a [Value], key: &str, value: &str) -> Vec<&'a Value> {
    findings.iter().filter(|finding| finding[key] == value).collect()
}

/// Listeners `own.L0` and on, each with one of `statements`.
fn listeners(statements: &[String]) -> String {
    let listener = |(number, statement)| {
        format!(
            "package own; @jakarta.servlet.annotation.WebListener public class L{number} implements \
             jakarta.servlet.ServletContextListener {{ public void contextInitialized(\
             jakarta.servlet.ServletContextEvent e) {{ {statement} }} }}\n"
        )
    };
    format!("--- java own at /a:classes\n{}", statements.iter().enumerate().map(listener).collect::<String>())
}

#[test]
fn a_missing_library_is_one_finding_that_says_who_has_it() -> Result<()> {
    let classes: String = (0..6).map(|n| format!("package com.acme.part{n}; public class Part {{}}\n")).collect();
    let uses: Vec<_> = (0..6).map(|n| format!("new com.acme.part{n}.Part();")).collect();
    let findings = check("library", &format!("--- java acme at /b\n{classes}{}", listeners(&uses)))?;
    let [error] = having(&findings, "rule", "missing-class")[..] else { panic!("{findings:#?}") };
    assert_eq!(error["fingerprint"], "missing-class|/a|com.acme");
    assert_eq!(error["severity"], "error");
    assert_eq!(error["sides"][1]["source"], "webapps/b/WEB-INF/lib/acme.jar");
    let copy = json!([{"action": "copy", "jar": "webapps/b/WEB-INF/lib/acme.jar", "loader": "webapp:/a"}]);
    assert_eq!(error["fixes"][0]["edits"], copy);
    Ok(())
}

#[test]
fn a_library_that_is_partly_there_gives_at_most_three_errors() -> Result<()> {
    let classes: String = (0..6).map(|n| format!("package com.acme.part{n}; public class Part {{}}\n")).collect();
    let uses: Vec<_> = (0..6).map(|n| format!("new com.acme.part{n}.Part();")).collect();
    let core = "--- java core at /a\npackage com.acme; public class Core {}\n";
    let findings = check("partly", &format!("{core}--- java parts\n{classes}{}", listeners(&uses)))?;
    assert!((1..=3).contains(&having(&findings, "severity", "error").len()), "{findings:#?}");
    Ok(())
}

#[test]
fn a_change_that_only_brings_another_error_is_no_fix() -> Result<()> {
    let findings = check(
        "no-cure",
        "--- java fonts\npackage fonts; public class Fonts {}\n\
         --- java pdf at /b\npackage pdf; public class Pdf { public Pdf() { new fonts.Fonts(); } }\n\
         --- main /a\nnew pdf.Pdf();",
    )?;
    assert_eq!(having(&findings, "severity", "error")[0]["fixes"], json!([]));
    Ok(())
}

#[test]
fn a_fix_names_the_maven_scope() -> Result<()> {
    let findings = check(
        "scope",
        "--- java model at lib/model-1.4.jar,webapps/a/WEB-INF/lib/model-1.4.jar\npackage model; public class User {}\n\
         @file META-INF/maven/com.acme/model/pom.properties\nversion=1.4\n\
         --- java cache at common\n\
         package cache; public class Cache { public static Object get() { return new model.User(); } }\n\
         --- main /a\nmodel.User user = (model.User) cache.Cache.get();",
    )?;
    let error = having(&findings, "severity", "error")[0];
    assert_eq!(error["fingerprint"], "class-cast|/a|model");
    assert_eq!(error["sides"][1]["same_bytes"], true);
    assert_eq!(error["fixes"][0]["title"], "remove webapps/a/WEB-INF/lib/model-1.4.jar");
    assert_eq!(error["fixes"][0]["gradle"], "providedCompile(\"com.acme:model:1.4\")");
    Ok(())
}

const TWO_VERSIONS: &str = "--- java new at webapps/a/WEB-INF/lib/new.jar\n\
    package p; public class Lib { public static void added() {} }\n\
    --- java old at webapps/a/WEB-INF/lib/old.jar\npackage p; public class Lib {}\n\
    --- main /a\np.Lib.added();\n";

#[test]
fn an_order_that_is_pinned_is_the_only_one() -> Result<()> {
    for (order, severities) in [("'old.jar', 'new.jar'", &["error"][..]), ("'new.jar', 'old.jar'", &[])] {
        let settings = format!("--- file conf/wholoads.toml\n[[webapp]]\npath = '/a'\njar_order = [{order}]");
        let findings = check("known-order", &format!("{TWO_VERSIONS}{settings}"))?;
        let found: Vec<_> = having(&findings, "rule", "missing-member").iter().map(|it| &it["severity"]).collect();
        assert_eq!(found, severities);
    }
    Ok(())
}

#[test]
fn the_order_on_this_disk_decides_between_error_and_warning() -> Result<()> {
    let findings = check("observed-order", TWO_VERSIONS)?;
    let winner = &having(&findings, "rule", "jar-order")[0]["sides"][0]["source"];
    let [finding] = having(&findings, "rule", "missing-member")[..] else { panic!("{findings:#?}") };
    assert_eq!(finding["severity"], if winner == "webapps/a/WEB-INF/lib/old.jar" { "error" } else { "warning" });
    Ok(())
}

#[test]
fn a_failure_in_one_of_the_unknown_orders_is_a_warning() -> Result<()> {
    let unpacked_later =
        "--- pack webapps/a webapps/a.war\n--- replace conf/server.xml unpackWARs=\"false\"\nunpackWARs=\"true\"";
    let findings = check("unknown-order", &format!("{TWO_VERSIONS}{unpacked_later}"))?;
    let [finding] = having(&findings, "rule", "missing-member")[..] else { panic!("{findings:#?}") };
    assert_eq!(finding["severity"], "warning");
    assert_eq!(finding["depends_on"], "the server's disk lists old.jar before new.jar, which cannot be known here");
    assert_eq!(finding["sides"][1]["role"], "may-see");
    Ok(())
}

#[test]
fn twins_share_notes_unless_their_own_code_makes_a_difference() -> Result<()> {
    let sections = "--- java hook at /supplier:classes\npackage hook; public class Hook {}\n\
        --- java lib at /a,/b,/supplier,/z\npackage lib; public class Lib extends hook.Hook {}\n\
        --- main /a,/b,/supplier,/z\nnew Object();";
    let findings = check("twins", sections)?;
    let notes = having(&findings, "rule", "missing-class");
    let sources: Vec<_> = notes.iter().map(|note| note["sides"][0]["source"].as_str().unwrap_or_default()).collect();
    assert_eq!(sources, ["a", "b", "z"].map(|name| format!("webapps/{name}/WEB-INF/lib/lib.jar")));
    assert_eq!(findings, check_on(1, "twins", sections)?);
    Ok(())
}

#[test]
fn a_class_that_the_jdk_has_lost_says_so() -> Result<()> {
    let findings = check(
        "removed",
        "--- java jaxb\npackage javax.xml.bind; public class JAXB {}\n--- main /a\nnew javax.xml.bind.JAXB();",
    )?;
    let details = having(&findings, "rule", "missing-class")[0]["details"].to_string();
    assert!(details.contains("until Java 11"), "{details}");
    Ok(())
}
