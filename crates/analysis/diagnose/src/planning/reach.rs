//! Whether, and by which route, each copy of a class is reached.

use deployment::Deployment;
use loader::Name;
use schemars::JsonSchema;
use serde::Serialize;

use super::loads::{Loads, trace};
use crate::survey::Survey;
use crate::{Phase, Progress, Route};

/// One copy of a class, and the first use of it that following the code finds.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct CopyReach {
    pub class: String,
    /// The loader that has the copy.
    pub loader: String,
    pub source: String,
    /// When it loads; null if nothing is seen to load it.
    pub phase: Option<Phase>,
    /// Whether it takes a setting, an exception or an optional class to get there.
    pub conditional: bool,
    /// The webapp whose code gets there first; null for the server's own.
    pub webapp: Option<String>,
    pub route: Option<Route>,
}

/// Every copy of each of `classes`, in their order and then in that of the loaders.
pub fn reach_of(deployment: &Deployment, classes: &[Name], progress: &(dyn Fn(Progress) + Sync)) -> Vec<CopyReach> {
    let survey = Survey::new(deployment);
    let simulation = trace(deployment, classes, progress);
    let loads = Loads::of(&simulation);
    let mut copies = Vec::new();
    for &class in classes {
        for (loader, source) in crate::failure::holders(&survey, class) {
            let uses = loads.from(loader, source).iter().filter(|reach| reach.load.class.name == class);
            let first = uses.min_by_key(|reach| reach.rank());
            copies.push(CopyReach {
                class: class.dotted(),
                loader: survey.loader_name(loader),
                source: survey.path(source),
                phase: first.map(|reach| reach.phase()),
                conditional: first.is_some_and(|reach| reach.is_guarded()),
                webapp: first.and_then(|reach| survey.webapp(reach.by.application)).map(str::to_owned),
                route: first.map(|reach| survey.route(Some(&reach.by.entry), &reach.load.route)),
            });
        }
    }
    copies
}
