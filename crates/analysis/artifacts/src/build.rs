//! What a build says of its dependencies.

use std::path::{Path, PathBuf};

use deployment::{InputError, Place, files};
use loader::Location;
use serde::Deserialize;

use crate::{Artifact, Dependency};

const FORMAT_VERSION: u32 = 1;
const MAX_BYTES: u64 = 16 << 20;

/// The build tool, and the language of its file.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Tool {
    Maven,
    Gradle,
    GradleKotlin,
}

#[derive(Clone, Debug)]
pub struct Build {
    pub tool: Tool,
    /// What its file declares, where the tool has not been asked.
    pub(crate) declared: Vec<Dependency>,
    /// What the tool has resolved.
    pub(crate) resolved: Vec<Resolved>,
}

#[derive(Clone, Debug, Deserialize)]
pub(crate) struct Resolved {
    pub(crate) artifact: Written,
    pub(crate) file: Option<PathBuf>,
    /// From the direct dependency down to the one that declares it.
    #[serde(default)]
    pub(crate) via: Vec<Written>,
}

/// `group:artifact:version`
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Written(pub(crate) Artifact);

impl TryFrom<String> for Written {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse().map(Self)
    }
}

#[derive(Deserialize)]
struct Header {
    version: u32,
}

#[derive(Deserialize)]
struct Contents {
    tool: Tool,
    dependencies: Vec<Resolved>,
}

impl Build {
    /// Reads the file in which a plugin lists the resolved dependencies.
    pub fn read(file: &Path) -> Result<Self, InputError> {
        let bytes = files::read_limited(file, MAX_BYTES);
        let bytes = bytes.map_err(|error| InputError::in_file(file, format!("cannot be read: {error}")))?;
        let json = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
        let malformed = |error: serde_json::Error| {
            let place = Place::new(Location::new(file), u32::try_from(error.line()).ok());
            InputError::new(format!("is no list of dependencies: {error}")).at(place)
        };
        let Header { version } = serde_json::from_slice(json).map_err(malformed)?;
        if version != FORMAT_VERSION {
            let message = format!("this wholoads reads format version {FORMAT_VERSION}, not {version}");
            return Err(InputError::in_file(file, message).with_help("use a plugin and a binary of one release"));
        }
        let Contents { tool, dependencies } = serde_json::from_slice(json).map_err(malformed)?;
        Ok(Self { tool, declared: Vec::new(), resolved: dependencies })
    }

    /// The artifact that the build packages under this name.
    pub(crate) fn artifact_named(&self, file_name: &str) -> Option<&Artifact> {
        let mut fitting = self.resolved.iter().filter(|Resolved { artifact: Written(artifact), file, .. }| {
            let usual = format!("{}-{}.jar", artifact.artifact, artifact.version);
            // Maven puts the group in front where two artifacts have one name.
            [format!("{}-{usual}", artifact.group), usual].iter().any(|name| name == file_name)
                || file.as_ref().is_some_and(|file| file.ends_with(file_name))
        });
        fitting.next().map(|resolved| &resolved.artifact.0)
    }
}
