//! Holds the product's predictions against what a real Tomcat did.

mod explain;
mod fixes;
mod snapshot;
mod together;

use std::collections::BTreeSet;
use std::process::Command;

use anyhow::{Result, ensure};
use regex::Regex;
use serde_json::{Value, json};

pub use explain::explain;
pub use fixes::{Edit, Fix, first_fixes};
pub use snapshot::snapshot;
pub use together::together;

use crate::fixture::{Claim, Outcome, base_name};
use crate::observation::{Observation, place, wording};
use crate::product::Answer;
use crate::running::{Loaded, Thrown};
use crate::{Jdk, wholoads};

const MOST_ERRORS_FOR_ONE_CAUSE: usize = 3;

/// One way in which the product and the real thing disagree.
#[derive(Debug)]
struct Difference {
    /// What a `differs` line calls it.
    topic: String,
    detail: String,
}

/// `wholoads COMMAND BASE --format json`, with the JDK and Tomcat that really ran.
pub fn on_real_installation(command: &str, real: &Observation) -> Result<Command> {
    let mut product = wholoads()?;
    product.arg(command).arg(&real.base).args(["--format", "json", "--jdk"]).arg(Jdk::find(real.platform.jdk)?.home);
    if real.has_container {
        product.arg("--home").arg(&real.home);
    }
    Ok(product)
}

/// The errors of `check`, in a form that two runs can be compared in.
pub fn error_set(answer: &Answer) -> Result<BTreeSet<String>> {
    Ok(answer.errors()?.into_iter().map(|error| format!("{} {}", field(error, "webapp"), describe(error))).collect())
}

/// Fails unless `which` names the real loader and source of each class, and the real order of each resource.
pub fn which(real: &Observation) -> Result<()> {
    let mut differences = Vec::new();
    for webapp in real.answers.classes.keys() {
        differences.extend(classes(real, webapp)?);
        differences.extend(resources(real, webapp)?);
    }
    settle(real, &["class", "resource"], differences)
}

/// Fails unless `check` predicts each real failure and no other, from the installation and from the built-in indexes,
/// with the warnings and fixes that the fixture states.
pub fn check(real: &Observation) -> Result<()> {
    let answer = Answer::of(&mut on_real_installation("check", real)?)?;
    let errors = answer.errors()?;
    ensure!(
        answer.status == Some(i32::from(!errors.is_empty())),
        "{} errors, but status {:?}",
        errors.len(),
        answer.status
    );
    let mut differences = Vec::new();
    let outcomes = real.outcomes();
    let webapps: BTreeSet<&str> = errors.iter().map(|error| webapp_of(error)).chain(outcomes.keys().copied()).collect();
    for webapp in webapps {
        let mut here: Vec<&Value> = errors.iter().copied().filter(|error| webapp_of(error) == webapp).collect();
        let fails = outcomes.get(webapp).is_some_and(|outcome| **outcome != Outcome::Works);
        if !fails {
            // A webapp that throws nothing may still serve nothing, which its fixture says with `finds`.
            here.retain(|error| !is_claimed(&real.claims, error));
        }
        differences.extend(verdict(webapp, fails, real.thrown(webapp), &here));
    }
    differences.extend(findings(real, answer.list("findings")?));
    differences.extend(unstated_warnings(real, answer.list("findings")?));
    differences.extend(fixes::differences(real, &answer)?);
    let mut product = wholoads()?;
    product.arg("check").arg(&real.base).args(["--format", "json", "--java", &real.platform.jdk.to_string()]);
    // The other models have no Tomcat, and refuse the flag.
    if real.home == real.platform.tomcat.home()? {
        product.args(["--tomcat", real.platform.tomcat.version()]);
    }
    let indexed = error_set(&Answer::of(&mut product)?)?;
    let installed = error_set(&answer)?;
    if indexed != installed {
        differences.push(Difference { topic: "indexes".into(), detail: format!("{indexed:?}, not {installed:?}") });
    }
    settle(real, &["errors", "message", "finds", "warning", "fix", "indexes"], differences)
}

fn verdict(webapp: &str, fails: bool, thrown: Option<&Thrown>, errors: &[&Value]) -> Option<Difference> {
    let real = match thrown {
        Some(thrown) => describe_thrown(thrown),
        None => if fails { "fails" } else { "works" }.into(),
    };
    // A claim may be about the cause of what is thrown.
    let causes = errors.iter().filter_map(|error| error["caused_by"].as_str());
    let causes = causes.map(|cause| cause.split_once(": ").map_or((cause, None), |(class, text)| (class, Some(text))));
    let causes = causes.map(|(exception, message)| describe(&json!({ "exception": exception, "message": message })));
    let predicted: Vec<String> = errors.iter().map(|error| describe(error)).chain(causes).collect();
    let wrong_exception =
        thrown.is_some_and(|thrown| predicted.iter().all(|error| error.split(':').next() != Some(&thrown.exception)));
    let topic = if fails == errors.is_empty() || wrong_exception || errors.len() > MOST_ERRORS_FOR_ONE_CAUSE {
        "errors"
    } else if thrown.is_some() && !predicted.contains(&real) {
        "message"
    } else {
        return None;
    };
    Some(Difference {
        topic: format!("{topic} {webapp}"),
        detail: format!("really {real}\n    predicted {predicted:?}"),
    })
}

fn is_claimed(claims: &[Claim], finding: &Value) -> bool {
    claims.iter().any(|claim| {
        matches!(claim, Claim::Finds { webapp, severity: Some(severity), rule }
            if [webapp, severity, rule] == [webapp_of(finding), field(finding, "severity"), field(finding, "rule")])
    })
}

/// The warnings that no `finds` line states.
pub fn unstated<'a>(claims: &[Claim], found: &'a [Value]) -> Vec<&'a Value> {
    found.iter().filter(|finding| finding["severity"] == "warning" && !is_claimed(claims, finding)).collect()
}

fn unstated_warnings(real: &Observation, found: &[Value]) -> Vec<Difference> {
    let difference = |warning| Difference {
        topic: format!("warning {} {}", webapp_of(warning), field(warning, "rule")),
        detail: format!("no `finds` line states that {}", field(warning, "title")),
    };
    unstated(&real.claims, found).into_iter().map(difference).collect()
}

fn findings(real: &Observation, found: &[Value]) -> Vec<Difference> {
    let mut differences = Vec::new();
    for claim in &real.claims {
        let Claim::Finds { webapp, severity, rule } = claim else { continue };
        let about =
            |finding: &&Value| field(finding, "rule") == rule && (webapp == "*" || webapp_of(finding) == webapp);
        let severities: Vec<&str> = found.iter().filter(about).map(|finding| field(finding, "severity")).collect();
        if !severity.as_deref().map_or(severities.is_empty(), |wanted| severities.contains(&wanted)) {
            let detail = format!("expected {severity:?}, found {severities:?}");
            differences.push(Difference { topic: format!("finds {webapp} {rule}"), detail });
        }
    }
    differences
}

fn classes(real: &Observation, webapp: &str) -> Result<Vec<Difference>> {
    let loaded = &real.answers.classes[webapp];
    let mut product = on_real_installation("which", real)?;
    product.args(["--webapp", webapp]).args(real.claims.contains(&Claim::Link).then_some("--link"));
    let answer = Answer::of(product.args(loaded.keys()))?;
    let mut differences = Vec::new();
    for (name, loaded) in loaded {
        let result = result_for(&answer, name)?;
        let (really, has_source) = match loaded {
            // A constraint comes from code that has run, and `which` runs none.
            Loaded::Refused(thrown) if wording(thrown.message.as_deref()).contains("wants to load") => continue,
            Loaded::Refused(thrown) => (describe_thrown(thrown), false),
            Loaded::Class { loader, source: Some(source) } => (format!("{loader} {source}"), true),
            Loaded::Class { loader, source: None } => (loader.clone(), false),
        };
        let predicted = if result["exception"].is_string() {
            describe(result)
        } else if has_source {
            format!("{} {}", field(result, "loader"), place(&real.base, field(result, "source"), ""))
        } else {
            field(result, "loader").into()
        };
        if predicted != really {
            let detail = format!("really {really}\n    predicted {predicted}");
            differences.push(Difference { topic: format!("class {webapp} {name}"), detail });
        }
    }
    Ok(differences)
}

fn resources(real: &Observation, webapp: &str) -> Result<Vec<Difference>> {
    let (found, mut differences) = (&real.answers.resources[webapp], Vec::new());
    if found.is_empty() {
        return Ok(differences);
    }
    let answer =
        Answer::of(on_real_installation("which", real)?.args(["--resource", "--webapp", webapp]).args(found.keys()))?;
    for (name, really) in found {
        let sources = result_for(&answer, name)?["sources"].as_array().into_iter().flatten();
        let predicted: Vec<String> =
            sources.map(|source| place(&real.base, source.as_str().unwrap_or("?"), "")).collect();
        if predicted != *really {
            let detail = format!("really {really:?}\n    predicted {predicted:?}");
            differences.push(Difference { topic: format!("resource {webapp} {name}"), detail });
        }
    }
    Ok(differences)
}

/// Fails on each difference that the fixture does not accept, and on each accepted one of these kinds that is gone.
fn settle(real: &Observation, kinds: &[&str], mut differences: Vec<Difference>) -> Result<()> {
    let mut complaints = Vec::new();
    for claim in &real.claims {
        let Claim::Differs { topic } = claim else { continue };
        let before = differences.len();
        differences.retain(|difference| !format!("{} ", difference.topic).starts_with(&format!("{topic} ")));
        if differences.len() == before && kinds.iter().any(|kind| topic.starts_with(kind)) {
            complaints.push(format!("`differs {topic}` is no longer true"));
        }
    }
    complaints.extend(differences.iter().map(|difference| format!("{}: {}", difference.topic, difference.detail)));
    ensure!(complaints.is_empty(), "{}\n  in {}", complaints.join("\n  "), real.base.display());
    Ok(())
}

fn result_for<'a>(answer: &'a Answer, name: &str) -> Result<&'a Value> {
    Ok(answer.list("results")?.iter().find(|result| result["name"] == name).unwrap_or(&Value::Null))
}

fn field<'a>(object: &'a Value, key: &str) -> &'a str {
    object[key].as_str().unwrap_or("-")
}

/// The name that a fixture has for what a finding is about.
fn webapp_of(finding: &Value) -> &str {
    finding["webapp"].as_str().unwrap_or("server")
}

/// A path of a report as a fixture spells it: relative to the webapp, if it is inside.
fn within<'a>(webapp: &str, path: &'a str) -> &'a str {
    let rest = path.strip_prefix(&format!("webapps/{}", base_name(webapp)));
    rest.and_then(|rest| rest.strip_prefix('/').or(rest.strip_prefix(".war!/"))).unwrap_or(path)
}

/// Whether `text` is what a fixture states, in which `*` stands for a part of a name that the disk's order decides.
fn fits(stated: &str, text: &str) -> bool {
    let pattern = regex::escape(stated).replace(r"\*", "[^/ ]*");
    Regex::new(&format!("^{pattern}$")).expect("the text is escaped").is_match(text)
}

fn describe(failure: &Value) -> String {
    format!("{}: {}", field(failure, "exception"), wording(failure["message"].as_str()))
}

fn describe_thrown(thrown: &Thrown) -> String {
    format!("{}: {}", thrown.exception, wording(thrown.message.as_deref()))
}
