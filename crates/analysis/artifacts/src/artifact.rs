//! Maven coordinates.

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Maven coordinates.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Artifact {
    pub group: String,
    pub artifact: String,
    pub version: String,
}

impl Artifact {
    pub fn new(group: &str, artifact: &str, version: &str) -> Self {
        Self { group: group.to_owned(), artifact: artifact.to_owned(), version: version.to_owned() }
    }

    /// `group:artifact`
    pub fn without_version(&self) -> String {
        format!("{}:{}", self.group, self.artifact)
    }

    /// Whether it can stand in XML, in a build script and in a path as it is. Coordinates come from other people's jars.
    pub fn is_plain(&self) -> bool {
        [&self.group, &self.artifact, &self.version].into_iter().all(|part| is_plain(part))
    }
}

fn is_plain(part: &str) -> bool {
    part.starts_with(|letter: char| letter.is_ascii_alphanumeric())
        && !part.contains("--")
        && part.chars().all(|letter| letter.is_ascii_alphanumeric() || "._+-".contains(letter))
}

impl fmt::Display for Artifact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.group, self.artifact, self.version)
    }
}

impl FromStr for Artifact {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.split(':').map(str::trim).collect::<Vec<_>>()[..] {
            [group, artifact, version] => Ok(Self::new(group, artifact, version)),
            _ => Err(format!("expected GROUP:ARTIFACT:VERSION, not `{text}`")),
        }
    }
}
