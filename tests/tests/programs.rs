//! `run` against a real JVM: what a program prints, how it ends, and the order in which its classes load.
//!
//! A program is a fixture under `tests/programs` with a comment `# java ARGUMENTS` for each way to start it.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use libtest_mimic::{Arguments, Trial};
use regex::Regex;
use serde_json::{Value, json};
use wholoads_tests::product::Answer;
use wholoads_tests::{Fixture, Jdk, Tomcat, cache, repository, wholoads};

fn main() -> Result<()> {
    let mut trials =
        vec![Trial::test("stops_at_the_unknown", || Ok(stops_at_the_unknown().map_err(|error| format!("{error:#}"))?))];
    for file in repository().join("tests/programs").read_dir()? {
        let path = file?.path();
        let name = path.file_stem().context("no file name")?.to_string_lossy().into_owned();
        trials.push(Trial::test(name.clone(), move || Ok(agrees(&name, &path).map_err(|error| format!("{error:#}"))?)));
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit()
}

fn agrees(name: &str, path: &Path) -> Result<()> {
    let text = std::fs::read_to_string(path)?;
    let fixture = Fixture::parse(&format!("programs/{name}"), &text)?;
    let base = fixture.build(Tomcat::Ten)?.base;
    let commands: Vec<_> = text.lines().filter_map(|line| line.strip_prefix("# java ")).collect();
    ensure!(!commands.is_empty(), "the fixture has no `# java` line");
    let mut releases: Vec<_> = fixture.platforms().iter().map(|platform| platform.jdk).collect();
    releases.dedup();
    for (release, command) in
        releases.iter().flat_map(|&release| commands.iter().map(move |command| (release, command)))
    {
        let (jdk, words) = (Jdk::find(release)?, command.split(' ').collect::<Vec<_>>());
        let (real, predicted) = (really(&jdk, &base, &words)?, predicted(&jdk, &base, &words)?);
        ensure!(real == predicted, "java {command} on {release}\nreal {real:#}\npredicted {predicted:#}");
    }
    Ok(())
}

fn without_hashes(text: &str) -> Result<String> {
    Ok(Regex::new("@(0x)?[0-9a-f]{4,}")?.replace_all(text, "@id").into_owned())
}

fn really(jdk: &Jdk, base: &Path, words: &[&str]) -> Result<Value> {
    let scratch = cache::scratch()?;
    let log = scratch.path().join("loads");
    let output =
        jdk.java().arg(format!("-Xlog:class+load:file={}", log.display())).args(words).current_dir(base).output()?;
    let (mut stdout, mut stderr) = (String::from_utf8(output.stdout)?, String::from_utf8(output.stderr)?);
    if stdout.starts_with("Error occurred during initialization") {
        stderr = std::mem::take(&mut stdout);
    }
    let thrown = Regex::new(r#"(?m)^(?:Exception in thread "main" |Caused by: |\t)?([\w.$]+(?:Exception|Error))\b"#)?;
    let exception = thrown.captures(&stderr).filter(|_| !output.status.success()).map(|found| found[1].to_owned());
    // The launcher may give up before there is a JVM to write the log.
    let (log, own) =
        (std::fs::read_to_string(log).unwrap_or_default(), Regex::new(r"\] (\S+) source: (?:file:|\S+\.jar\n)")?);
    let loaded: Vec<_> = own.captures_iter(&log).map(|found| found[1].to_owned()).collect();
    Ok(
        json!({ "stdout": without_hashes(&stdout)?, "exception": exception, "status": output.status.code(), "loaded": loaded }),
    )
}

fn predicted(jdk: &Jdk, base: &Path, words: &[&str]) -> Result<Value> {
    let answer = Answer::of(
        wholoads()?.args(["run", "--format", "json", "--jdk"]).arg(&jdk.home).arg("--").args(words).current_dir(base),
    )?;
    ensure!(answer.json["stopped"].is_null(), "stopped: {} at {}", answer.json["stopped"], answer.json["route"]);
    let loaded: Vec<_> =
        answer.list("loaded")?.iter().filter(|class| class["in_jdk"] == false).map(|class| &class["name"]).collect();
    let stdout = without_hashes(answer.json["stdout"].as_str().context("no stdout")?)?;
    Ok(
        json!({ "stdout": stdout, "exception": answer.json["exception"], "status": answer.json["exit_status"], "loaded": loaded }),
    )
}

fn stops_at_the_unknown() -> Result<()> {
    let text = "--- java app at app
package demo; public class Late {}
package demo; public class Clock { public static void main(String[] args) {
  System.out.println(\"before\");
  if (System.nanoTime() > 0) System.out.println(\"after\"); } }
package demo; public class Forever { static final int START = 3; public static void main(String[] args) { while (true) {} } static void never() { new Late(); } }
";
    let base = Fixture::parse("programs/unknown", text)?.build(Tomcat::Ten)?.base;
    let run = |arguments: &str| {
        Answer::of(wholoads()?.args(["run", "--format", "json"]).args(arguments.split(' ')).current_dir(&base))
    };
    let clock = run("-- -cp app demo.Clock")?;
    assert_eq!((clock.status, &clock.json["stdout"]), (Some(1), &json!("before\n")));
    assert_eq!(clock.json["stopped"], "a branch depends on a value that is not known");
    assert_eq!(clock.json["route"], json!(["demo.Clock.main (Clock.java:3)"]));

    let forever = run("--steps 1000 --resolve eager -- -cp app demo.Forever")?;
    assert_eq!(forever.json["stopped"], "the step limit is reached");
    let events = forever.list("events")?;
    assert!(events.iter().any(|event| event["statics"] == json!({ "START": "3" })));
    assert!(
        events.iter().any(|event| event["name"] == "demo.Late" && event["trigger"] == "referred to by demo.Forever")
    );
    Ok(())
}
