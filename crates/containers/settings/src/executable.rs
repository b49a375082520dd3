//! The `[executable]` section.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::Located;

/// A program that `java -jar` starts.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ExecutableSettings {
    /// The executable jar or WAR, or the folder that it was extracted to.
    pub source: Located<PathBuf>,
    /// The program's own arguments, such as `--spring.profiles.active=production`.
    #[serde(default)]
    pub arguments: Vec<String>,
}
