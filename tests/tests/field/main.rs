//! The field suite: applications on real frameworks, changed as builds change them, in a real Tomcat and in `check`.
//!
//! docs/contributing/testing.md describes the tables under tests/field, and the three ways to run this.

mod app;
mod change;
mod maven;
mod real;
mod score;
mod table;
mod verdict;

use std::hash::{DefaultHasher, Hash, Hasher};

use anyhow::{Result, bail, ensure};
use libtest_mimic::{Arguments, Trial as Test};
use wholoads_tests::setting;

use crate::app::App;
use crate::change::Change;
use crate::table::{Outcome, Trial};

type Stage = fn(&App, &Trial) -> Result<()>;

const STAGES: [(&str, Stage); 2] = [("real", real::confirm), ("check", verdict::require)];

fn main() -> Result<()> {
    let arguments = Arguments::from_args();
    let filter = arguments.filter.as_deref().unwrap_or_default();
    let apps = App::all()?;
    match std::env::var("WHOLOADS_FIELD").as_deref() {
        Err(_) => libtest_mimic::run(&arguments, tests(apps)?).exit(),
        Ok("score") => score::run(apps, filter),
        Ok("record") => apps.iter().try_for_each(|app| record(app, filter)),
        Ok(other) => bail!("WHOLOADS_FIELD is `{other}`, and must be `score` or `record`"),
    }
}

fn tests(apps: &'static [App]) -> Result<Vec<Test>> {
    let seed = setting("WHOLOADS_FIELD_SEED", 0)?;
    let count = setting("WHOLOADS_FIELD_TRIALS", 1)? as usize;
    let mut tests = Vec::new();
    for app in apps {
        tests.push(test(format!("table::{}", app.name), || table_is_complete(app)));
        for trial in slice(app, seed, count) {
            for (stage, run) in STAGES {
                tests.push(test(format!("{stage}::{}", app.title(trial)), move || run(app, trial)));
            }
        }
    }
    Ok(tests)
}

fn test(name: String, run: impl FnOnce() -> Result<()> + Send + 'static) -> Test {
    Test::test(name, || run().map_err(|error| format!("{error:#}").into()))
}

/// The named cases, and by chance `count` other trials that work and as many that fail to start.
fn slice(app: &App, seed: u64, count: usize) -> Vec<&Trial> {
    let (mut chosen, mut others): (Vec<_>, Vec<_>) = app.trials.iter().partition(|trial| trial.case.is_some());
    // Each trial draws its own lot, so that a new row leaves the rest of the slice as it was.
    others.sort_by_key(|trial| {
        let mut lot = DefaultHasher::new();
        (seed, app.title(trial)).hash(&mut lot);
        lot.finish()
    });
    for outcome in [Outcome::Works, Outcome::Fails] {
        chosen.extend(others.iter().filter(|trial| trial.outcome == outcome).take(count));
    }
    chosen
}

/// A change to a pom.xml must not leave the table behind.
fn table_is_complete(app: &App) -> Result<()> {
    let mut listed: Vec<&str> = app.trials.iter().filter_map(|trial| trial.change.dropped_alone()).collect();
    listed.sort_unstable();
    let built = app.artifacts()?;
    ensure!(app.trials.iter().all(|trial| trial.outcome != Outcome::Unrecorded), "record the rows without an outcome");
    ensure!(listed == built, "record the table anew: it drops {listed:?}, and the application has {built:?}");
    Ok(())
}

/// Gives the table a row for each jar, and boots the rows that are new or that `filter` matches.
fn record(app: &App, filter: &str) -> Result<()> {
    if !filter.is_empty() && filter.split('/').next() != Some(&app.name) {
        return Ok(());
    }
    let artifacts = app.artifacts()?;
    let mut trials = app.trials.clone();
    trials.retain(|trial| trial.change.dropped_alone().is_none_or(|jar| artifacts.iter().any(|it| it == jar)));
    for artifact in &artifacts {
        if !trials.iter().any(|trial| trial.change.dropped_alone() == Some(artifact)) {
            trials.push(Trial::unrecorded(Change::parse(&format!("drop {artifact}"))?));
        }
    }
    for trial in &mut trials {
        if trial.outcome == Outcome::Unrecorded || app.title(trial).starts_with(filter) {
            (trial.outcome, trial.cause) = real::observe(app, &trial.change)?;
            println!("{}: {} {}", app.title(trial), trial.outcome, trial.cause);
        }
    }
    table::write(&app.folder, &trials)
}
