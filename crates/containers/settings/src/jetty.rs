//! The `[jetty]` section.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::{Flag, Located};

/// Which Jetty runs, and how its webapps delegate unless their own XML says otherwise.
#[derive(Clone, Default, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct JettySettings {
    /// The folder of a real installation: JETTY_HOME.
    pub home: Option<Located<PathBuf>>,
    /// On Jetty 12, where the webapps run that name no environment: `ee8`, `ee9`, `ee10` or `ee11`.
    pub environment: Option<Located<String>>,
    /// What the server searches before Jetty's own jars, in place of resources/ and lib/ext/.
    pub system: Option<Vec<Located<String>>>,
    /// Whether webapps ask the server's loader first.
    pub parent_loader_priority: Option<Located<Flag>>,
    /// More classes that a webapp cannot replace, in Jetty's notation: `a.b.`, `a.b.C`, `-a.b.c.`.
    pub system_classes: Vec<Located<String>>,
    /// More classes that are hidden from webapps, in the same notation.
    pub server_classes: Vec<Located<String>>,
}
