//! One test for each file under tests/models: its claims hold, and `which` and `check` agree with them.

use anyhow::{Context, Result, ensure};
use libtest_mimic::{Arguments, Trial};
use wholoads_tests::observation::Observation;
use wholoads_tests::product::Answer;
use wholoads_tests::{compare, models};

/// Each fixture whose launcher lacks a flag, and that flag. `boot-layer/all-flags` shows that the flags cure them.
const MISSING_FLAGS: [(&str, &str); 4] = [
    ("boot-layer/missing-exports", "--add-exports=lib/lib.hidden=ALL-UNNAMED"),
    ("boot-layer/missing-modules", "--add-modules=lib"),
    ("boot-layer/missing-opens", "--add-opens=lib/lib=ALL-UNNAMED"),
    ("boot-layer/missing-reads", "--add-reads=lib=java.logging"),
];

fn main() -> Result<()> {
    let trial =
        |name: String| Trial::test(name.clone(), move || run(&name).map_err(|error| format!("{error:#}").into()));
    libtest_mimic::run(&Arguments::from_args(), models::names()?.into_iter().map(trial).collect()).exit()
}

fn run(name: &str) -> Result<()> {
    let fixture = models::fixture(name)?;
    for platform in fixture.platforms() {
        let real = models::observe(&fixture, platform)?;
        compare::which(&real)
            .and_then(|()| compare::check(&real))
            .with_context(|| format!("on JDK {}", platform.jdk))?;
        MISSING_FLAGS.iter().filter(|(of, _)| *of == name).try_for_each(|(_, flag)| offers(&real, flag))?;
    }
    Ok(())
}

fn offers(real: &Observation, flag: &str) -> Result<()> {
    let answer = Answer::of(&mut compare::on_real_installation("check", real)?)?;
    let fixes = &answer.errors()?[0]["fixes"];
    ensure!(fixes[0]["edits"][0]["option"] == flag, "{flag} is not the first fix of {fixes}");
    Ok(())
}
