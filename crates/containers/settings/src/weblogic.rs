//! The `[weblogic]` section.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::Located;

/// Which WebLogic runs, and what its shared loaders search. An entry of a list is a folder of classes, a jar, or
/// `folder/*.jar`.
#[derive(Clone, Default, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct WebLogicSettings {
    /// The folder of a real installation: WL_HOME, which has server/lib/weblogic.jar.
    pub home: Option<Located<PathBuf>>,
    /// What the system loader searches before WebLogic's own jars, as PRE_CLASSPATH does.
    pub system: Vec<Located<String>>,
    /// What the domain's loader searches, in place of the jars in lib/.
    pub domain: Option<Vec<Located<String>>>,
}
