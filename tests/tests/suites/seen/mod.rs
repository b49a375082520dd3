//! `--seen`, with real logs and real `jcmd` listings of a framework that no rule knows.

mod base;

use std::fs;
use std::io::Write;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use base::{Base, Edit, Evidence, LIB};
use serde_json::Value;
use wholoads_tests::product::Answer;
use wholoads_tests::{files, repository, toolbox, wholoads};

/// Each change, with what becomes of the real webapp, and the one error or warning that the evidence gives.
const CHANGES: [(&[Edit], &str, &str); 9] = [
    (&[], "works", ""),
    (&[Edit::Drop("unused-1.0.jar")], "works", ""),
    (&[Edit::Drop("clock-1.0.jar"), Edit::Add("clock-1.1.jar")], "works", ""),
    (&[Edit::Drop("meter-1.0.jar")], "works", "warning feature-off start"),
    (&[Edit::Drop("audit-1.0.jar"), Edit::Empty("at-start.txt")], "works", "warning feature-off start"),
    (&[Edit::Drop("clock-1.0.jar")], "start NoClassDefFoundError", "error missing-class start"),
    (&[Edit::Drop("audit-1.0.jar")], "start ClassNotFoundException", "error missing-class start"),
    (&[Edit::Drop("mail-1.0.jar")], "request NoClassDefFoundError", "error missing-class request"),
    (
        &[Edit::Drop("clock-1.0.jar"), Edit::Add("clock-2.0.jar")],
        "start NoSuchMethodError",
        "error missing-member start",
    ),
];

/// `severity rule phase` of each error and warning that rests on the evidence.
fn outline(report: &Answer) -> Result<String> {
    let findings = report.list("findings")?.iter();
    let serious = findings.filter(|it| it["severity"] != "note" && it["rests_on"] == "evidence");
    let words = |it: &Value| ["severity", "rule", "phase"].map(|key| it[key].as_str().unwrap_or("?")).join(" ");
    Ok(serious.map(words).collect::<Vec<_>>().join(", "))
}

fn with_rule<'a>(report: &'a Answer, rule: &str) -> Result<&'a Value> {
    let found = report.list("findings")?.iter().find(|finding| finding["rule"] == rule);
    found.with_context(|| format!("no {rule} in {:#}", report.json))
}

#[test]
fn the_real_tomcat_fares_as_stated_and_the_model_alone_sees_none_of_it() -> Result<()> {
    for (edits, real, _) in CHANGES {
        let base = Base::after(17, edits)?;
        assert_eq!(base.real_outcome()?, real, "{edits:?}");
        assert_eq!(base.check(&[])?.errors()?, [] as [&Value; 0], "{edits:?}");
    }
    Ok(())
}

#[test]
fn a_log_of_each_java_gives_the_real_outcome() -> Result<()> {
    for java in [8, 17, 25] {
        let log = Evidence::of(java)?.log;
        for (edits, real, expected) in CHANGES {
            let report = Base::after(java, edits)?.check(&[&log])?;
            assert_eq!(outline(&report)?, expected, "Java {java}, {edits:?}");
            assert_eq!(report.status, Some(i32::from(real != "works")), "Java {java}, {edits:?}");
            if let [error] = report.errors()?[..] {
                assert_eq!(error["exception"].as_str().and_then(|it| it.rsplit('.').next()), real.split(' ').nth(1));
            }
        }
    }
    Ok(())
}

#[test]
fn a_listing_of_jcmd_gives_the_same_but_for_versions_and_phases() -> Result<()> {
    for java in [17, 25] {
        let evidence = Evidence::of(java)?;
        // A listing names no jars, so it shows neither another version nor that a whole jar has gone unasked for.
        let shows = |(edits, _, expected): &(&[Edit], &str, &str)| edits.len() < 2 || expected.is_empty();
        for (edits, _, expected) in CHANGES.into_iter().filter(shows) {
            let base = Base::after(java, edits)?;
            for listing in [&evidence.loaders, &evidence.hierarchy] {
                let expected = expected.replace("request", "start");
                assert_eq!(outline(&base.check(&[listing])?)?, expected, "{listing:?}, {edits:?}");
            }
        }
    }
    Ok(())
}

#[test]
fn every_way_to_give_the_evidence_gives_the_same_findings() -> Result<()> {
    let log = Evidence::of(17)?.log;
    let base = Base::after(17, &[Edit::Drop("mail-1.0.jar"), Edit::Drop("meter-1.0.jar")])?;
    let expected = base.check(&[&log])?.json["findings"].take();

    let (stored, gzipped) = (base.path("good.seen"), base.path("catalina.out.gz"));
    toolbox::run(wholoads()?.arg("seen").arg(&log).arg("--out").arg(&stored))?;
    fs::write(&gzipped, Command::new("gzip").arg("--stdout").arg(&log).output()?.stdout)?;
    let only_classes = base.path("classes.log");
    let text = fs::read_to_string(&log)?;
    fs::write(&only_classes, text.lines().filter(|it| it.contains("class,load")).collect::<Vec<_>>().join("\r\n"))?;
    for files in [&[&stored][..], &[&gzipped], &[&only_classes], &[&stored, &log]] {
        assert_eq!(base.check(files)?.json["findings"], expected, "{files:?}");
    }
    let kept = fs::read_to_string(&stored)?;
    ensure!(3 * kept.len() < text.len() && !kept.contains("file:") && !kept.contains("webapps"));

    files::write(&base.path("conf/wholoads.toml"), "seen = ['good.seen']")?;
    assert_eq!(base.check(&[])?.json["findings"], expected);
    let tested = Answer::of(base.command("test")?.arg("--format=json"))?;
    ensure!(tested.status == Some(1) && tested.json.to_string().contains("cannot find mail.Post"), "{}", tested.json);
    Ok(())
}

#[test]
fn a_class_that_ran_and_comes_from_elsewhere_is_listed() -> Result<()> {
    let log = Evidence::of(17)?.log;
    let newer = Base::after(17, &[Edit::Drop("clock-1.0.jar"), Edit::Add("clock-1.1.jar")])?.check(&[&log])?;
    let moved = with_rule(&newer, "class-moved")?;
    assert_eq!(moved["title"], "clock.Clock that ran from clock-1.0.jar now comes from clock-1.1.jar");

    let base = Base::after(17, &[])?;
    files::copy(&base.path(&format!("{LIB}/clock-1.0.jar")), &base.path("lib/clock-1.0.jar"))?;
    assert_eq!(outline(&base.check(&[&log])?)?, "");
    let flipped = Answer::of(base.command("check")?.args(["--format=json", "--delegate=true", "--seen"]).arg(&log))?;
    assert_eq!(outline(&flipped)?, "warning class-moved start");
    Ok(())
}

#[test]
fn a_fix_is_tried_against_the_evidence() -> Result<()> {
    let base = Base::after(17, &[])?;
    fs::rename(base.path(&format!("{LIB}/audit-1.0.jar")), base.path("lib/audit-1.0.jar"))?;
    let report = base.check(&[&Evidence::of(17)?.log])?;
    let error = report.errors()?.first().copied().context("no error")?;
    assert_eq!(error["title"], "Common cannot find kernel.Plugin");
    ensure!(error["fixes"][0]["title"].as_str().is_some_and(|fix| fix.contains("audit-1.0.jar to /a")), "{error:#}");
    Ok(())
}

#[test]
fn a_warning_goes_if_the_good_run_disproves_it() -> Result<()> {
    let base = Base::after(17, &[])?;
    let warning = with_rule(&base.check(&[])?, "missing-class")?.clone();
    ensure!(warning["depends_on"] == "something uses app.Forgotten by name" && warning.get("rests_on").is_none());
    let report = base.check(&[&Evidence::of(17)?.log])?;
    ensure!(report.list("findings")?.iter().all(|it| it["severity"] == "note" && it["rests_on"].is_string()));
    Ok(())
}

#[test]
fn an_error_that_the_good_run_did_not_meet_stays_and_the_disagreement_is_said() -> Result<()> {
    let base = Base::after(17, &[])?;
    let listener = "<web-app><listener><listener-class>app.Misspelt</listener-class></listener></web-app>";
    files::write(&base.path("webapps/a/WEB-INF/web.xml"), listener)?;
    let report = base.check(&[&Evidence::of(17)?.log])?;
    assert_eq!(report.errors()?.iter().map(|error| &error["rests_on"]).collect::<Vec<_>>(), ["model"]);
    assert_eq!(outline(&report)?, "warning evidence-disagrees start");
    Ok(())
}

#[test]
fn evidence_that_does_not_fit_is_bad_input() -> Result<()> {
    let (base, evidence) = (Base::after(17, &[])?, Evidence::of(17)?);
    let refusal = |command: &mut Command, words: &str| {
        let output = command.output()?;
        let said = String::from_utf8(output.stderr)?;
        ensure!(output.status.code() == Some(2) && said.contains(words), "{command:?}: {said}");
        Ok(())
    };
    for other in [&evidence.log, &evidence.loaders, &evidence.hierarchy] {
        refusal(wholoads()?.arg("check").arg(repository()).arg("--seen").arg(other), "does not fit this deployment")?;
    }
    let failed = "SEVERE: Context [/a] startup failed due to previous errors\n";
    fs::write(base.path("failed.log"), fs::read_to_string(&evidence.log)? + failed)?;
    refusal(base.command("check")?.args(["--seen", "failed.log"]), "/a failed to start")?;
    refusal(base.command("check")?.args(["--seen", "conf/server.xml"]), "lists no classes")?;
    refusal(base.command("check")?.args(["--seen", "absent.log"]), "cannot be read")?;
    refusal(wholoads()?.arg("seen").arg(&evidence.log).arg("--out").arg(base.path("failed.log")), "is not replaced")
}

#[test]
fn a_webapp_is_known_by_its_classes_under_another_name() -> Result<()> {
    let base = Base::after(17, &[Edit::Drop("clock-1.0.jar")])?;
    fs::rename(base.path("webapps/a"), base.path("webapps/shop-2.0"))?;
    let report = base.check(&[&Evidence::of(17)?.log])?;
    assert_eq!(report.json["seen"][0]["webapps"][0], "/shop-2.0");
    assert_eq!(outline(&report)?, "error missing-class start");
    Ok(())
}

#[test]
fn memory_does_not_grow_with_the_log() -> Result<()> {
    const MEBIBYTES: usize = 128;
    let run = fs::read_to_string(Evidence::of(17)?.log)?;
    let mut child = wholoads()?.args(["seen", "-"]).stdin(Stdio::piped()).stdout(Stdio::null()).spawn()?;
    let mut log = child.stdin.take().context("no pipe")?;
    log.write_all(run.as_bytes())?;
    for block in 0..MEBIBYTES {
        let line =
            |number| format!("[9s][info][class,load] a.B$$Lambda/0x{block:x}{number:08x} source: a.B {:440}\n", "");
        log.write_all((0..2048).map(line).collect::<String>().as_bytes())?;
    }
    let status = fs::read_to_string(format!("/proc/{}/status", child.id()))?;
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).context("no peak")?;
    drop(log);
    ensure!(child.wait()?.success());
    ensure!(peak.trim().trim_end_matches(" kB").parse::<usize>()? < MEBIBYTES * 1024 / 2, "{peak}");
    Ok(())
}
