//! The tests of each file under tests/fixtures: its claims hold, and `which`, `check` and a snapshot agree with them.

use anyhow::Result;
use libtest_mimic::{Arguments, Failed, Trial};
use wholoads_tests::observation::Observation;
use wholoads_tests::{Fixture, compare};

type Comparison = fn(&Observation) -> Result<()>;

/// Each with the most platforms that it runs on. Observing a fixture checks its claims, so `real` has nothing to add.
const STAGES: [(&str, Comparison, usize); 4] = [
    ("real", |_| Ok(()), usize::MAX),
    ("which", compare::which, usize::MAX),
    ("check", compare::check, usize::MAX),
    // Each snapshot indexes a whole JDK.
    ("snapshot", compare::snapshot, 1),
];

fn main() -> Result<()> {
    let names = Fixture::names()?;
    let mut trials = Vec::new();
    for (stage, comparison, platforms) in STAGES {
        for name in names.clone() {
            trials.push(Trial::test(format!("{stage}::{name}"), move || run(&name, comparison, platforms)));
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit()
}

fn run(name: &str, comparison: Comparison, platforms: usize) -> Result<(), Failed> {
    let fixture = Fixture::named(name)?;
    let mut failures = Vec::new();
    for platform in fixture.platforms().into_iter().take(platforms) {
        if let Err(error) = Observation::of(&fixture, platform).and_then(|real| comparison(&real)) {
            failures.push(format!("{platform}: {error:#}"));
        }
    }
    if failures.is_empty() { Ok(()) } else { Err(failures.join("\n").into()) }
}
