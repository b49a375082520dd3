//! The `[[webapp]]` sections.

use std::collections::BTreeSet;
use std::path::PathBuf;

use deployment::InputError;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{Flag, Located, Settings};

/// A web application, or changes to one that the server deploys.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WebappSettings {
    /// The context path, such as `/shop`. `/` is the root application, and `/shop##2` is a version.
    pub path: Located<String>,
    /// The WAR or folder. The default is the one that the server deploys at this path.
    pub source: Option<Located<PathBuf>>,
    /// Whether the application asks its parent loader before it searches its own classes and jars.
    pub delegate: Option<Located<Flag>>,
    /// File names of jars in WEB-INF/lib, in the order in which the server searches them. Other jars follow.
    #[serde(default)]
    pub jar_order: Vec<Located<String>>,
}

impl WebappSettings {
    /// The path as reports write it: one slash before it, and none after.
    pub fn context_path(&self) -> String {
        as_context_path(&self.path)
    }
}

pub(crate) fn as_context_path(typed: &str) -> String {
    format!("/{}", typed.trim().trim_matches('/'))
}

pub(crate) fn validate(settings: &Settings) -> Result<(), InputError> {
    let mut seen = BTreeSet::new();
    match settings.webapps.iter().find(|webapp| !seen.insert(webapp.context_path())) {
        Some(twice) => Err(settings.error(&twice.path, format!("{} is described twice", twice.context_path()))),
        None => Ok(()),
    }
}
