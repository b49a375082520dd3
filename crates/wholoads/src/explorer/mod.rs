//! The page that `check --format html` writes and `serve` shows. Its code is in `assets/`.

mod page;

use std::collections::BTreeMap;

use deployment::{Container, Deployment, InputError};
use diagnose::Rule;
use loader::LoaderId;
use serde::Serialize;

pub(crate) use self::page::{Page, gzipped};
use crate::open::Opened;
use crate::output::Progress;
use crate::tree;
use crate::which::{Answerer, ClassIndex};

/// All that the page shows of a deployment. `assets/types.js` describes it from the other side.
#[derive(Serialize)]
pub(crate) struct Contents<'a> {
    check: &'a diagnose::Report,
    tree: tree::Report,
    /// How many classes each jar, folder and module has.
    sizes: BTreeMap<String, usize>,
    index: ClassIndex<'a>,
    rules: BTreeMap<&'static str, RuleText>,
}

#[derive(Serialize)]
struct RuleText {
    summary: &'static str,
    explanation: &'static str,
    fix: &'static str,
}

impl Contents<'_> {
    /// Gathers the contents for the findings of `check`, and lends them to `consume`.
    pub(crate) fn with<T>(
        opened: &Opened,
        check: &diagnose::Report,
        progress: &Progress,
        consume: impl FnOnce(&Contents) -> T,
    ) -> Result<T, InputError> {
        progress.stage("searching for every class", 0);
        let deployment = opened.deploy_loaders(&[])?;
        let answerer = Answerer::new(&deployment, true);
        let sources = deployment.world.loaders().flat_map(|(_, loader)| loader.sources());
        let sizes = sources.map(|it| (it.location().relative_to(&deployment.root), it.class_names().len()));
        let text = |rule: &Rule| RuleText { summary: rule.summary, explanation: rule.explanation, fix: rule.fix };
        Ok(consume(&Contents {
            check,
            tree: tree::Report::new(&deployment, opened.basis(&deployment)),
            sizes: sizes.collect(),
            index: ClassIndex::new(&deployment, &answerer, &loaders_to_ask(&deployment)),
            rules: Rule::all().map(|rule| (rule.id, text(rule))).collect(),
        }))
    }
}

/// Each webapp's loader, then the others in which the user's own code runs.
fn loaders_to_ask(deployment: &Deployment) -> Vec<LoaderId> {
    let mut asked: Vec<_> = deployment.applications.iter().map(|application| application.loader).collect();
    for (id, loader) in deployment.world.loaders() {
        let has_own = loader.sources().iter().any(|source| deployment.is_users(source));
        if (has_own || deployment.shared_loader == Some(id)) && !asked.contains(&id) {
            asked.push(id);
        }
    }
    if asked.is_empty() { vec![LoaderId::SYSTEM] } else { asked }
}
