//! Damages valid class files at random, and holds the format checks and the verifiers against real JVMs.
//!
//! `WHOLOADS_MUTANTS` is the number of mutants for each JDK and class file version, and `WHOLOADS_MUTANT_SEED` picks
//! other ones.

mod limits;
mod mutation;
mod originals;
mod verdict;

use std::collections::BTreeMap;
use std::fmt::Write;

use anyhow::{Result, ensure};
use wholoads_tests::{Jdk, setting};

use mutation::{Mutant, Mutator};
use verdict::{Emulator, Stage, Verdict};

/// Whether the two differ in no more than docs/accuracy.md allows.
fn agree(release: u32, mutant: &Mutant, real: &Verdict, ours: &Verdict) -> bool {
    let both_fail_to = |stage| real.stage == stage && ours.stage == stage;
    let either_says = |words| real.message.contains(words) || ours.message.contains(words);
    let accepted = [
        // Which of two broken methods HotSpot meets first depends on addresses in its memory.
        both_fail_to(Stage::Link) && !mutant.is_within_one_method,
        // HotSpot's private opcodes.
        both_fail_to(Stage::Link) && ours.message.starts_with("Bad instruction") && ours.message.contains("<illegal>"),
        // HotSpot reads on past the end of a file that is cut inside `MethodParameters`.
        both_fail_to(Stage::Load) && ours.message == "Truncated class file",
        // The older verifier reads on past the end of code that is cut inside a switch.
        either_says("Code stops in the middle") && either_says("Illegal instruction found"),
        // A check that came with an update of each release.
        both_fail_to(Stage::Link) && real.message.starts_with("Illegal target of jump or branch (bci"),
        // Java 25 reads stack map frames up to the end of the attribute, whatever their count.
        release >= 25 && ours.stage == Stage::Link && either_says("StackMapTable format error"),
        // Java 21 no longer holds every `NameAndType` of an initialiser to a `void` result.
        release >= 21 && ours.message.starts_with("Method \"<") && ours.message.contains("has illegal signature"),
        // Older releases have other words, and Java 8 has fewer format checks.
        release < 17 && real.stage == ours.stage && real.exception == ours.exception && real.stage != Stage::Linked,
        release == 8 && ours.stage == Stage::Load && ours.exception == "java.lang.ClassFormatError",
        // Java 8 refuses a static field that is named through an array class.
        release == 8 && real.message.starts_with("Expecting reference to class") && real.message.contains("static "),
        // Java 8 takes an array of ints for one of bytes, chars, shorts or booleans.
        release == 8 && ours.stage == Stage::Link && ours.message.contains("[I' (current frame"),
    ];
    real == ours || accepted.contains(&true)
}

fn compare(release: u32, versions: &[u16]) -> Result<()> {
    let jdk = Jdk::find(release)?;
    let emulator = Emulator::new(&jdk)?;
    let (count, seed) = (setting("WHOLOADS_MUTANTS", 500)?, setting("WHOLOADS_MUTANT_SEED", 0)?);
    let (mut report, mut stages) = (String::new(), BTreeMap::new());
    for &version in versions {
        let originals = originals::of_version(version)?;
        let mut mutator = Mutator::new([seed, release.into(), version.into(), 0]);
        let unchanged = originals.iter().map(Mutant::unchanged);
        let mutants: Vec<_> = unchanged.chain((0..count).map(|_| mutator.mutant(&originals))).collect();
        let real = verdict::real(&jdk, &originals, &mutants)?;
        for (original, verdict) in originals.iter().zip(&real) {
            ensure!(verdict.stage == Stage::Linked, "{} of version {version} is not valid: {verdict:?}", original.name);
        }
        for (mutant, real) in mutants.iter().zip(real) {
            let ours = emulator.verdict(&originals, &mutant.file);
            *stages.entry(real.stage).or_insert(0) += 1;
            if !agree(release, mutant, &real, &ours) {
                let name = &mutant.file.name;
                writeln!(report, "{name}, version {version}, {}\n  real {real:?}\n  ours {ours:?}", mutant.change)?;
            }
        }
    }
    println!("Java {release}: {stages:?}");
    ensure!(stages.len() == 3, "the mutants do not reach every stage: {stages:?}");
    ensure!(report.is_empty(), "Java {release} disagrees on {} mutants:\n{report}", report.lines().count() / 3);
    Ok(())
}

#[test]
fn java_8_agrees() -> Result<()> {
    compare(8, &[49, 52])
}

#[test]
fn java_11_agrees() -> Result<()> {
    compare(11, &[49, 52])
}

#[test]
fn java_17_agrees() -> Result<()> {
    compare(17, &[46, 49, 50, 52, 61])
}

#[test]
fn java_21_agrees() -> Result<()> {
    compare(21, &[49, 61])
}

#[test]
fn java_25_agrees() -> Result<()> {
    compare(25, &[49, 50, 61])
}
