//! Three tests for each file under tests/fixtures: its claims hold, and `which` and `check` agree with them.

use anyhow::Result;
use libtest_mimic::{Arguments, Failed, Trial};
use wholoads_tests::observation::Observation;
use wholoads_tests::{Fixture, compare};

type Comparison = fn(&Observation) -> Result<()>;

/// Observing a fixture checks its claims, so `real` has nothing to add.
const STAGES: [(&str, Comparison); 3] = [("real", |_| Ok(())), ("which", compare::which), ("check", compare::check)];

fn main() -> Result<()> {
    let names = Fixture::names()?;
    let mut trials = Vec::new();
    for (stage, comparison) in STAGES {
        for name in names.clone() {
            trials.push(Trial::test(format!("{stage}::{name}"), move || run(&name, comparison)));
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit()
}

fn run(name: &str, comparison: Comparison) -> Result<(), Failed> {
    let fixture = Fixture::named(name)?;
    let mut failures = Vec::new();
    for platform in fixture.platforms() {
        if let Err(error) = Observation::of(&fixture, platform).and_then(|real| comparison(&real)) {
            failures.push(format!("{platform}: {error:#}"));
        }
    }
    if failures.is_empty() { Ok(()) } else { Err(failures.join("\n").into()) }
}
