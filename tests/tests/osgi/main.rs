//! Holds `container = "osgi"` against the real Felix.

mod case;
mod chance;
mod compare;
mod manual;
mod real;

use std::fs;
use std::sync::{Arc, LazyLock};

use anyhow::{Result, anyhow};
use libtest_mimic::{Arguments, Trial};
use wholoads_tests::{files, repository};

use crate::case::Case;
use crate::real::Real;

const SEEDS: u8 = 24;

fn main() -> Result<()> {
    let (arguments, folder) = (Arguments::from_args(), repository().join("tests/bundles"));
    let mut texts = Vec::new();
    for file in files::list(&folder)? {
        texts.push((file.trim_end_matches(".fixture").to_owned(), fs::read_to_string(folder.join(file))?));
    }
    texts.extend((0..SEEDS).map(|seed| (format!("chance-{seed}"), chance::fixture(seed))));
    texts.retain(|(name, _)| !arguments.is_filtered_out(&Trial::test(name, || Ok(()))));

    let names: Vec<_> = texts.iter().map(|(name, _)| name.clone()).collect();
    let observed = Arc::new(LazyLock::new(move || observe(&texts)));
    let trial = |(index, name): (usize, String)| {
        let observed = observed.clone();
        Trial::test(name, move || {
            let (case, real) = &observed.as_ref().as_ref().map_err(|error| format!("{error:#}"))?[index];
            compare::claims(case, real)
                .and_then(|()| compare::product(case, real))
                .map_err(|it| format!("{it:#}").into())
        })
    };
    let manual =
        manual::TESTS.map(|(name, test)| Trial::test(name, move || test().map_err(|it| format!("{it:#}").into())));
    libtest_mimic::run(&arguments, names.into_iter().enumerate().map(trial).chain(manual).collect()).exit()
}

fn observe(texts: &[(String, String)]) -> Result<Vec<(Case, Real)>> {
    let build = |(name, text): &(String, String)| Case::build(name, text).map_err(|error| anyhow!("{name}: {error:#}"));
    let cases = texts.iter().map(build).collect::<Result<Vec<_>>>()?;
    let real = Real::of_all(&cases.iter().collect::<Vec<_>>())?;
    Ok(cases.into_iter().zip(real).collect())
}
