//! Holds what `explain` makes of a real log against the fixture's `cause` lines.

use std::collections::BTreeSet;

use anyhow::Result;
use serde_json::{Value, json};

use super::{Difference, field, fits, on_real_installation, settle, within};
use crate::fixture::Claim;
use crate::observation::Observation;
use crate::product::Answer;

/// Fails unless `explain` finds each exception that the fixture names in the real log, with the stated cause.
pub fn explain(real: &Observation) -> Result<()> {
    let answer = Answer::of(on_real_installation("explain", real)?.arg("--log").arg(&real.log).arg("--no-fixes"))?;
    let explanations = answer.list("explanations")?;
    let mut differences = Vec::new();
    for webapp in real.outcomes().into_keys() {
        let Some(thrown) = real.thrown(webapp) else { continue };
        if real.claims.contains(&Claim::Differs { topic: format!("errors {webapp}") }) {
            continue;
        }
        let stated = real.claims.iter().find_map(|claim| match claim {
            Claim::Cause { webapp: of, rule, sources } if of == webapp => Some((rule, sources)),
            _ => None,
        });
        let relevant = explanations.iter().filter(|explanation| is_about(explanation, webapp, &thrown.exception));
        let given: Vec<_> = relevant.map(|explanation| (rule_of(explanation), named(explanation, webapp))).collect();
        let is_stated = |(given_rule, named): &(&str, BTreeSet<&str>)| {
            stated.is_some_and(|(rule, sources)| {
                // A line without a source says that there is none to name.
                let names_all = sources.iter().all(|source| named.iter().any(|path| fits(source, path)));
                rule == given_rule && names_all && sources.is_empty() == named.is_empty()
            })
        };
        if !given.iter().any(is_stated) {
            let detail = format!("stated {stated:?}\n    explained as {given:?}\n    see {}", real.log.display());
            differences.push(Difference { topic: format!("cause {webapp}"), detail });
        }
    }
    for claim in &real.claims {
        if let Claim::Cause { webapp, .. } = claim
            && !real.outcomes().contains_key(webapp.as_str())
        {
            differences.push(Difference { topic: format!("cause {webapp}"), detail: "there is no such webapp".into() });
        }
    }
    settle(real, &["cause"], differences)
}

fn is_about(explanation: &Value, webapp: &str, exception: &str) -> bool {
    let is_in_webapp = explanation["webapp"] == webapp || items(&explanation["other_webapps"]).contains(&json!(webapp));
    is_in_webapp && items(&explanation["chain"]).iter().any(|logged| logged["exception"] == exception)
}

/// The rule of the finding, or else the verdict, which says why there is no finding.
fn rule_of(explanation: &Value) -> &str {
    if explanation["finding"].is_object() && explanation["cause"].is_string() {
        field(&explanation["finding"], "rule")
    } else {
        field(explanation, "verdict")
    }
}

/// The jars, folders and files that the explanation shows.
fn named<'a>(explanation: &'a Value, webapp: &str) -> BTreeSet<&'a str> {
    let finding = &explanation["finding"];
    let sides = items(&finding["sides"]).iter().chain(items(&explanation["sides"]));
    let files = [&finding["place"]["file"], &finding["route"]["entry"]["place"]["file"]];
    let paths = sides.map(|side| &side["source"]).chain(files);
    paths.filter_map(Value::as_str).map(|path| within(webapp, path)).collect()
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}
