//! Holds the product's answers, and a fixture's claims, against the real Felix.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use loader::Library;
use serde_json::Value;
use wholoads_tests::files;
use wholoads_tests::fixture::{Claim, Outcome};
use wholoads_tests::product::Answer;

use crate::case::Case;
use crate::real::Real;

fn field<'a>(object: &'a Value, key: &str) -> &'a str {
    object[key].as_str().unwrap_or_default()
}

/// Without line breaks and identity hashes.
fn wording(message: &str) -> String {
    let hashes = regex::Regex::new("@[0-9a-f]+").expect("the pattern is valid");
    hashes.replace_all(message, "").split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Each bundle's file by its name in fixtures: `NN-NAME.jar`.
fn files_by_name(case: &Case) -> Result<BTreeMap<String, String>> {
    let name = |file: &str| Some(file.rsplit('/').next()?.split_once('-')?.1.strip_suffix(".jar")?.to_owned());
    let all = case.bundles()?.into_iter().map(|file| files::text(&file));
    Ok(all.filter_map(|file| Some((name(&file)?, file))).collect())
}

pub(crate) fn claims(case: &Case, real: &Real) -> Result<()> {
    let files = files_by_name(case)?;
    let file = |name: &str| files.get(name).with_context(|| format!("there is no bundle {name}"));
    for claim in &case.claims {
        match claim {
            Claim::Real { webapp, outcome } => {
                let thrown: Vec<_> = real.lines("throws", file(webapp)?).collect();
                let is_unresolved = real.lines("unresolved", file(webapp)?).next().is_some();
                let holds = match outcome {
                    Outcome::Works => thrown.is_empty() && !is_unresolved,
                    Outcome::Fails => is_unresolved,
                    Outcome::Throws { exception, message } => {
                        thrown.iter().any(|it| it[0] == *exception && it[1].contains(message))
                    }
                };
                ensure!(holds, "{claim:?} is not true: Felix throws {thrown:?}");
            }
            Claim::Loads { webapp, class, result } => {
                let line = real.lines("class", file(webapp)?).find(|line| line[0] == *class);
                let expected = files.get(&result[0]).unwrap_or(&result[0]);
                ensure!(line.is_some_and(|line| line[1] == *expected), "{claim:?} is not true: Felix gives {line:?}");
            }
            _ => ensure!(matches!(claim, Claim::Finds { .. }), "{claim:?} means nothing for bundles"),
        }
    }
    Ok(())
}

/// The file of each loader of `tree`, by the loader's name.
fn files_by_loader(case: &Case) -> Result<BTreeMap<String, String>> {
    let tree = Answer::of(&mut case.product("tree")?)?;
    let entry = |loader: &Value| {
        // A bundle that cannot be opened has no source, and is named after its file.
        let unopened = format!("bundles/{}", loader["webapp"].as_str()?);
        let file = loader["sources"][0]["source"].as_str().unwrap_or(&unopened).split("!/").next()?;
        Some((field(loader, "name").to_owned(), files::text(&case.built.base.join(file))))
    };
    Ok(tree.list("loaders")?.iter().filter_map(entry).collect())
}

pub(crate) fn product(case: &Case, real: &Real) -> Result<()> {
    let files = files_by_loader(case)?;
    let differences =
        [failures(case, real, &files)?, classes(case, real, &files)?, resources(case, real, &files)?].concat();
    ensure!(differences.is_empty(), "in {}\n{}", case.built.base.display(), differences.join("\n"));
    Ok(())
}

fn failures(case: &Case, real: &Real, loaders: &BTreeMap<String, String>) -> Result<Vec<String>> {
    let (answer, mut differences) = (Answer::of(&mut case.product("check")?)?, Vec::new());
    let file_of = |finding: &Value| loaders.get(&format!("bundle:{}", field(finding, "webapp")));
    let appended = regex::Regex::new(": (java.lang.IllegalArgument|file:).*")?;
    let (errors, findings) = (answer.errors()?, answer.list("findings")?);
    ensure!(errors.iter().all(|error| file_of(error).is_some()), "an error is in no bundle: {errors:?}");
    ensure!(answer.status == Some(i32::from(!errors.is_empty())), "the status is {:?}", answer.status);
    for file in case.bundles()?.iter().map(|file| files::text(file)) {
        let own: Vec<_> = errors.iter().filter(|error| file_of(error) == Some(&file)).collect();
        let thrown: Vec<_> = real.lines("throws", &file).collect();
        let is_real = |error: &&&Value| {
            // Felix appends its own exception for a filter that it cannot parse, and the URL of a jar that it cannot open.
            let message = |line: &[String]| wording(&appended.replace(&line[1], ""));
            thrown
                .iter()
                .any(|line| line[0] == field(error, "exception") && message(line) == wording(field(error, "message")))
        };
        let agrees = match (thrown.is_empty(), real.lines("unresolved", &file).next()) {
            (false, _) => own.iter().any(is_real),
            (true, None) => own.is_empty(),
            (true, Some(_)) => {
                findings.iter().any(|it| file_of(it) == Some(&file) && field(it, "title").contains(" not "))
            }
        };
        if !agrees {
            let own: Vec<_> =
                own.iter().map(|it| format!("{}: {}", field(it, "title"), wording(field(it, "message")))).collect();
            differences.push(format!("{file}\n  Felix: {thrown:?}\n  check: {own:?}"));
        }
    }
    for claim in &case.claims {
        if let Claim::Finds { webapp, severity, rule } = claim {
            let found = findings.iter().find(|it| field(it, "webapp") == webapp && field(it, "rule") == rule);
            if found.map(|it| field(it, "severity")) != severity.as_deref() {
                differences.push(format!("{claim:?}, but check has {found:?}"));
            }
        }
    }
    Ok(differences)
}

/// The CRC-32 of `entry` in the source that the product names, which tells copies apart.
fn crc(case: &Case, source: &str, entry: &str) -> Result<String> {
    let (archive, inner) = source.split_once("!/").unwrap_or((source, ""));
    let archive = Library::new().archive(&case.built.base.join(archive))?;
    let source = archive.subfolder(inner).map_or_else(|| archive.nested_archive(inner), Ok)?;
    Ok(source.fingerprint(entry).context("the source lacks the entry")?.0.to_string())
}

fn classes(case: &Case, real: &Real, files: &BTreeMap<String, String>) -> Result<Vec<String>> {
    if case.built.classes.is_empty() {
        return Ok(Vec::new());
    }
    let answer = Answer::of(case.product("which")?.args(&case.built.classes))?;
    differences(&answer, real, "class", files, |result| {
        let (loader, entry) = (field(result, "loader"), field(result, "name").replace('.', "/") + ".class");
        Ok(match files.get(loader) {
            Some(file) => vec![file.clone(), crc(case, field(result, "source"), &entry)?],
            None if loader.is_empty() => vec![field(result, "exception").into(), field(result, "message").into()],
            None => vec![loader.into(), String::new()],
        })
    })
}

fn resources(case: &Case, real: &Real, files: &BTreeMap<String, String>) -> Result<Vec<String>> {
    if case.built.resources.is_empty() {
        return Ok(Vec::new());
    }
    let answer = Answer::of(case.product("which")?.arg("--resource").args(&case.built.resources))?;
    differences(&answer, real, "resource", files, |result| {
        let sources = result["sources"].as_array().into_iter().flatten().filter_map(Value::as_str);
        Ok(vec![sources.map(|it| crc(case, it, field(result, "name"))).collect::<Result<Vec<_>>>()?.join(" ")])
    })
}

/// Compares every line of one kind that Felix wrote with the product's result, put into the same fields.
fn differences(
    answer: &Answer,
    real: &Real,
    kind: &str,
    files: &BTreeMap<String, String>,
    as_fields: impl Fn(&Value) -> Result<Vec<String>>,
) -> Result<Vec<String>> {
    let mut differences = Vec::new();
    for (loader, file) in files {
        for line in real.lines(kind, file) {
            let is_it = |result: &&Value| field(result, "asked") == loader && field(result, "name") == line[0];
            let predicted = as_fields(answer.list("results")?.iter().find(is_it).context("a result is missing")?)?;
            if predicted != line[1..] {
                differences.push(format!("{} in {loader}\n  Felix: {:?}\n  which: {predicted:?}", line[0], &line[1..]));
            }
        }
    }
    Ok(differences)
}
