//! `[[suppress]]`: findings that are accepted, each with its reason.

use deployment::InputError;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{Located, Settings};

/// Accepts the findings that match all of its keys. In `webapp`, `subject` and `jar`, `*` and `?` are wildcards.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Suppression {
    /// The id of a rule, such as `missing-class`.
    pub rule: Located<String>,
    /// A context path, such as `/shop`.
    pub webapp: Option<String>,
    /// What the finding is about: the last part of its fingerprint.
    pub subject: Option<String>,
    /// The file name of a jar that takes part in the finding.
    pub jar: Option<String>,
    /// Why these findings do not matter.
    pub reason: Located<String>,
}

impl Suppression {
    /// `webapp` as reports write it.
    pub fn context_path(&self) -> Option<String> {
        self.webapp.as_deref().map(crate::webapp::as_context_path)
    }
}

pub(crate) fn validate(settings: &Settings) -> Result<(), InputError> {
    match settings.suppressions.iter().find(|suppression| suppression.reason.trim().is_empty()) {
        Some(bare) => Err(settings.error(&bare.reason, "a suppression needs a reason")),
        None => Ok(()),
    }
}
