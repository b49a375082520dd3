//! Holds the first fix of each error against the fixture's `fix` lines.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use serde::Deserialize;

use super::{Difference, fits, webapp_of, within};
use crate::fixture::Claim;
use crate::observation::Observation;
use crate::product::Answer;

/// A fix that `check` offers.
#[derive(Debug, Deserialize)]
pub struct Fix {
    /// Its steps, in order.
    pub edits: Vec<Edit>,
    /// The errors that it admits to bringing about in other webapps.
    pub causes: Vec<String>,
}

/// One step of a fix, as the product's JSON has it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Debug, Deserialize)]
#[serde(tag = "action", rename_all = "kebab-case")]
pub enum Edit {
    Remove { jar: String },
    Copy { jar: String, loader: String },
    Add { artifact: String, jar: String, loader: String },
    AbsoluteOrdering { webapp: String },
    SkipScan { name: String },
    Delegate { webapp: String, delegate: bool },
    JvmOption { option: String },
}

/// For each webapp that has errors, the first fix of each error.
pub fn first_fixes(answer: &Answer) -> Result<BTreeMap<&str, Vec<Option<Fix>>>> {
    let mut by_webapp = BTreeMap::<_, Vec<_>>::new();
    for error in answer.errors()? {
        let first = error["fixes"].get(0).map(Fix::deserialize).transpose()?;
        by_webapp.entry(webapp_of(error)).or_default().push(first);
    }
    Ok(by_webapp)
}

pub(super) fn differences(real: &Observation, answer: &Answer) -> Result<Vec<Difference>> {
    let mut stated = BTreeMap::<&str, BTreeSet<String>>::new();
    for claim in &real.claims {
        if let Claim::Fix { webapp, edits } = claim {
            stated.entry(webapp).or_default().insert(edits.clone());
        }
    }
    let mut offered = BTreeMap::<&str, BTreeSet<String>>::new();
    for (webapp, fixes) in first_fixes(answer)? {
        offered.insert(webapp, fixes.iter().map(|fix| spell(webapp, fix.as_ref())).collect());
    }
    let webapps: BTreeSet<&str> = stated.keys().chain(offered.keys()).copied().collect();
    let mut differences = Vec::new();
    for webapp in webapps {
        let stated = stated.remove(webapp).unwrap_or_default();
        let offered = offered.remove(webapp).unwrap_or_default();
        let all_offered = stated.iter().all(|line| offered.iter().any(|fix| fits(line, fix)));
        let all_stated = offered.iter().all(|fix| stated.iter().any(|line| fits(line, fix)));
        if !(all_offered && all_stated) {
            let detail = format!("stated {stated:?}\n    offered {offered:?}");
            differences.push(Difference { topic: format!("fix {webapp}"), detail });
        }
    }
    Ok(differences)
}

/// The words of a `fix` line.
fn spell(webapp: &str, fix: Option<&Fix>) -> String {
    let Some(fix) = fix else { return "none".into() };
    let step = |edit: &Edit| match edit {
        Edit::Remove { jar } => format!("remove {}", within(webapp, jar)),
        Edit::Copy { jar, loader } if loader.strip_prefix("webapp:") == Some(webapp) => format!("copy {jar}"),
        Edit::Copy { jar, loader } => format!("copy {} to {loader}", within(webapp, jar)),
        Edit::Delegate { webapp: changed, delegate } if changed == webapp => format!("delegate {delegate}"),
        Edit::Delegate { webapp: changed, delegate } => format!("delegate {delegate} in {changed}"),
        Edit::Add { artifact, .. } => format!("add {artifact}"),
        Edit::AbsoluteOrdering { .. } => "absolute-ordering".to_owned(),
        Edit::SkipScan { name } => format!("skip {name}"),
        Edit::JvmOption { option } => option.clone(),
    };
    let steps = fix.edits.iter().map(step).collect::<Vec<_>>().join("; ");
    if fix.causes.is_empty() { steps } else { format!("{steps} (causes errors)") }
}
