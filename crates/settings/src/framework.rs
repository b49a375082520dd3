//! `[[framework]]`: how a framework finds the classes that it loads by name.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A framework that loads classes by name.
#[derive(Clone, PartialEq, Eq, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Framework {
    /// Its name in reports.
    pub name: String,
}
