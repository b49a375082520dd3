//! Scoring `check` on whole tables, without a boot.

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;

use crate::app::App;
use crate::table::{Outcome, Trial};
use crate::verdict::Verdict;

/// The least share of failed starts that must be caught. An accepted miss counts as a miss.
const PERCENT_CAUGHT: usize = 95;

struct Scored<'a> {
    app: &'a App,
    trial: &'a Trial,
    verdict: Verdict,
}

/// Scores the trials whose titles contain `filter`.
pub(crate) fn run(apps: &[App], filter: &str) -> Result<()> {
    let trials = apps.iter().flat_map(|app| app.trials.iter().map(move |trial| (app, trial)));
    let chosen: Vec<_> = trials.filter(|(app, trial)| app.title(trial).contains(filter)).collect();
    ensure!(!chosen.is_empty(), "no trial has `{filter}` in its title");
    let score = |(app, trial)| Ok(Scored { app, trial, verdict: Verdict::of(app, trial).context(app.title(trial))? });
    let scored: Vec<Scored> = chosen.into_par_iter().map(score).collect::<Result<_>>()?;

    scored.iter().for_each(print_if_wrong);
    print_figures(apps, &scored);

    let (quiet, working) = tally(&scored, Outcome::Works);
    let (caught, failed) = tally(&scored, Outcome::Fails);
    ensure!(quiet == working, "{} of {working} trials that work have a false error", working - quiet);
    ensure!(caught * 100 >= failed * PERCENT_CAUGHT, "under {PERCENT_CAUGHT}% of the failed starts are caught");
    ensure!(!scored.iter().any(is_no_longer_missed), "a table accepts a miss that is caught now");
    Ok(())
}

fn is_no_longer_missed(scored: &Scored) -> bool {
    matches!(scored.verdict, Verdict::Right) && scored.trial.accepted_miss.is_some()
}

fn print_if_wrong(Scored { app, trial, verdict }: &Scored) {
    let title = app.title(trial);
    match (verdict, &trial.accepted_miss) {
        (Verdict::Right, None) => {}
        (Verdict::Right, Some(reason)) => println!("NO LONGER MISSED | {title} | {reason}"),
        (Verdict::Missed, None) => println!("MISSED | {title} | {} | {}", trial.outcome, trial.cause),
        (Verdict::Missed, Some(reason)) => println!("ACCEPTED MISS | {title} | {} | {reason}", trial.outcome),
        (Verdict::FalseError(error), _) => println!("FALSE ERROR | {title} | {error}"),
    }
}

fn print_figures(apps: &[App], scored: &[Scored]) {
    let headings = Outcome::RECORDED.map(|outcome| format!("{outcome:>18}"));
    println!("\n{:10}{}", "right on", headings.concat());
    for app in apps {
        let own: Vec<&Scored> = scored.iter().filter(|it| it.app.name == app.name).collect();
        if !own.is_empty() {
            print_row(&app.name, &own);
        }
    }
    print_row("all", &scored.iter().collect::<Vec<_>>());
    let (caught, failed) = tally(scored, Outcome::Fails);
    if failed > 0 {
        println!("\n{:.1}% of the failed starts are caught", 100.0 * caught as f64 / failed as f64);
    }
}

fn print_row(label: &str, scored: &[&Scored]) {
    let cells = Outcome::RECORDED.map(|outcome| {
        let (right, all) = tally(scored.iter().copied(), outcome);
        format!("{:>18}", format!("{right} of {all}"))
    });
    println!("{label:10}{}", cells.concat());
}

/// How many of the trials with this outcome `check` has right, and how many there are.
fn tally<'a>(scored: impl IntoIterator<Item = &'a Scored<'a>>, outcome: Outcome) -> (usize, usize) {
    let alike: Vec<&Scored> = scored.into_iter().filter(|it| it.trial.outcome == outcome).collect();
    (alike.iter().filter(|it| matches!(it.verdict, Verdict::Right)).count(), alike.len())
}
