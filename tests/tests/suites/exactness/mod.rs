//! Generates deployments of libraries that change between versions, and holds each use against real JVMs.
//!
//! `WHOLOADS_CASES` is the number of cases for each JDK, and `WHOLOADS_CASE_SEED` picks other ones.

mod case;
mod class_file;
mod dice;
mod generate;
mod library;
mod outcome;

use std::collections::BTreeMap;
use std::fmt::Write;

use anyhow::{Result, ensure};
use regex::Regex;
use wholoads_tests::{Jdk, setting};

use dice::Dice;
use outcome::{Emulator, Outcome};

const CASES_TO_ONE_JVM: usize = 2500;

/// What even a quick run must meet, so that the generator cannot decay unnoticed.
const EXPECTED: [&str; 10] = [
    "",
    "initialiser",
    "java.lang.AbstractMethodError",
    "java.lang.IllegalAccessError",
    "java.lang.IncompatibleClassChangeError",
    "java.lang.LinkageError",
    "java.lang.NoClassDefFoundError",
    "java.lang.NoSuchFieldError",
    "java.lang.NoSuchMethodError",
    "java.lang.VerifyError",
];

/// The disagreements of one kind, with the shortest example.
#[derive(Default)]
struct Kind {
    count: usize,
    example: String,
}

fn kind_of(real: &Outcome, ours: &Outcome, names: &Regex) -> String {
    let shape = |outcome: &Outcome| names.replace_all(&outcome.thrown, "_").chars().take(100).collect::<String>();
    match real.thrown == ours.thrown {
        false => format!("{} | {}", shape(real), shape(ours)),
        true if real.ran != ours.ran => "other code runs".into(),
        true => "other classes load".into(),
    }
}

fn compare(release: u32) -> Result<()> {
    let jdk = Jdk::find(release)?;
    let emulator = Emulator::new(&jdk)?;
    let (count, seed) = (setting("WHOLOADS_CASES", 500)?, setting("WHOLOADS_CASE_SEED", 0)?);
    let names = Regex::new(r#"'[^']*'|"[^"]*"|\S*\b[pq][./]\S*| \(.*"#)?;
    let (mut kinds, mut met) = (BTreeMap::<_, Kind>::new(), BTreeMap::<String, usize>::new());
    let (mut cut_short, mut crashes) = (0, 0);
    for numbers in Vec::from_iter(0..count).chunks(CASES_TO_ONE_JVM) {
        let generate = |&number| generate::case(Dice::new([seed, release.into(), number, 0]), 44 + release as u16);
        let cases: Vec<_> = numbers.iter().map(generate).collect();
        for ((number, case), real) in numbers.iter().zip(&cases).zip(outcome::real(&jdk, &cases)?) {
            let Some(real) = real else {
                crashes += 1;
                continue;
            };
            for outcome in &real {
                *met.entry(outcome.thrown.split(':').next().unwrap_or_default().into()).or_default() += 1;
            }
            // After one difference the two states differ, and later uses say nothing new.
            let ours = emulator.outcomes(case);
            cut_short += usize::from(ours.len() < real.len());
            let mut pairs = real.iter().zip(ours).zip(&case.uses);
            let Some(((real, ours), used)) = pairs.find(|((real, ours), _)| *real != ours) else { continue };
            let example = format!("case {number}, use {used:?}\n  real {real:?}\n  ours {ours:?}\n{case}");
            let kind = kinds.entry(kind_of(real, &ours, &names)).or_default();
            kind.count += 1;
            if kind.count == 1 || example.len() < kind.example.len() {
                kind.example = example;
            }
        }
    }
    println!(
        "Java {release}: {count} cases, {cut_short} cut short, {crashes} crash the JVM, {} uses: {met:?}",
        met.values().sum::<usize>()
    );
    let mut report = String::new();
    for Kind { count, example } in kinds.values() {
        writeln!(report, "{count} like {example}")?;
    }
    let differing: usize = kinds.values().map(|kind| kind.count).sum();
    ensure!(differing == 0, "Java {release} disagrees on {differing} cases:\n{report}");
    ensure!(EXPECTED.iter().all(|&outcome| met.contains_key(outcome)), "the cases meet too little: {met:?}");
    Ok(())
}

#[test]
fn java_8_agrees() -> Result<()> {
    compare(8)
}

#[test]
fn java_11_agrees() -> Result<()> {
    compare(11)
}

#[test]
fn java_17_agrees() -> Result<()> {
    compare(17)
}

#[test]
fn java_21_agrees() -> Result<()> {
    compare(21)
}

#[test]
fn java_25_agrees() -> Result<()> {
    compare(25)
}
