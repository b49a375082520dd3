//! The `[tomcat]` section.

use std::borrow::Cow;
use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer};

use crate::Located;
use crate::value::version_number;

/// Which Tomcat runs, and what its shared loaders search. An entry of a list is a folder of classes, a jar, or
/// `folder/*.jar`.
#[derive(Clone, Default, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct TomcatSettings {
    /// The Tomcat whose built-in index stands for its jars. The default is that of the installation, or 10.1.
    pub version: Option<Located<TomcatVersion>>,
    /// The folder of a real installation: CATALINA_HOME.
    pub home: Option<Located<PathBuf>>,
    /// What the system loader searches before Tomcat's own jars, in place of CLASSPATH in setenv.sh.
    pub system: Option<Vec<Located<String>>>,
    /// What the Common loader searches before Tomcat's own jars, in place of `common.loader`.
    pub common: Option<Vec<Located<String>>>,
    /// What the Server loader searches, in place of `server.loader`.
    pub server: Option<Vec<Located<String>>>,
    /// What the Shared loader searches, in place of `shared.loader`.
    pub shared: Option<Vec<Located<String>>>,
}

/// A line of Tomcat releases that load classes alike.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Default, Debug)]
pub enum TomcatVersion {
    V8_5,
    V9,
    #[default]
    V10_1,
    V11,
}

impl TomcatVersion {
    /// Each line, with its usual name and the start of its releases' numbers.
    const ALL: [(Self, &str, [&str; 2]); 4] = [
        (Self::V8_5, "8.5", ["8", "5"]),
        (Self::V9, "9", ["9", "0"]),
        (Self::V10_1, "10.1", ["10", "1"]),
        (Self::V11, "11", ["11", "0"]),
    ];
}

/// Reads `9`, `9.0` and `9.0.98` alike.
impl FromStr for TomcatVersion {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let matches = |numbers: &[&str; 2]| text.trim().split('.').zip(numbers).all(|(given, known)| given == *known);
        let found = Self::ALL.iter().find(|(_, _, numbers)| matches(numbers)).map(|&(version, ..)| version);
        found.ok_or_else(|| format!("wholoads knows Tomcat 8.5, 9, 10.1 and 11, but not `{text}`"))
    }
}

impl fmt::Display for TomcatVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(Self::ALL[*self as usize].1)
    }
}

impl<'de> Deserialize<'de> for TomcatVersion {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        version_number(deserializer)
    }
}

impl JsonSchema for TomcatVersion {
    fn schema_name() -> Cow<'static, str> {
        "TomcatVersion".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": ["string", "number"], "examples": Self::ALL.map(|(_, name, _)| name) })
    }
}
