//! A snapshot gives the findings of the server that it was taken of.

use anyhow::{Result, ensure};
use wholoads_tests::observation::{Observation, wording};
use wholoads_tests::product::Answer;
use wholoads_tests::{Fixture, Jdk, compare, wholoads};

fn findings(answer: &Answer) -> Result<Vec<String>> {
    let describe = |finding: &serde_json::Value| {
        let [webapp, severity, rule, exception] = ["webapp", "severity", "rule", "exception"].map(|key| &finding[key]);
        format!("{webapp} {severity} {rule} {exception} {}", wording(finding["message"].as_str()))
    };
    let mut findings: Vec<String> = answer.list("findings")?.iter().map(describe).collect();
    findings.sort();
    Ok(findings)
}

fn agrees_with_the_server(name: &str) -> Result<()> {
    let fixture = Fixture::named(name)?;
    let real = Observation::of(&fixture, fixture.platforms()[0])?;
    let folder = tempfile::tempdir()?;
    let file = folder.path().join("snapshot");
    let mut take = wholoads()?;
    take.arg("snapshot").arg(&real.base).arg("--out").arg(&file).arg("--home").arg(real.platform.tomcat.home()?);
    let taken = take.arg("--jdk").arg(Jdk::find(real.platform.jdk)?.home).output()?;
    ensure!(taken.status.success(), "{}", String::from_utf8_lossy(&taken.stderr));

    let on_server = findings(&Answer::of(&mut compare::on_real_installation("check", &real)?)?)?;
    ensure!(!on_server.is_empty(), "the fixture gives nothing to compare");
    let mut check = wholoads()?;
    check.arg("check").arg(&real.base).args(["--format", "json", "--against"]).arg(&file);
    assert_eq!(findings(&Answer::of(&mut check)?)?, on_server);
    Ok(())
}

#[test]
fn with_code_in_a_shared_jar() -> Result<()> {
    agrees_with_the_server("constraints/method-argument")
}

#[test]
fn with_descriptors_under_conf() -> Result<()> {
    agrees_with_the_server("tomcat/delegate-settings")
}

#[test]
fn with_resource_sets() -> Result<()> {
    agrees_with_the_server("tomcat/resource-sets")
}
