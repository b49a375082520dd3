//! The result of a check.

use std::path::PathBuf;

use loader::image_root;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::survey::Survey;
use crate::{Finding, SeenFile, Severity, WebappVerdict};

/// Everything that a check found.
#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Report {
    /// The folder to which paths are relative.
    pub root: PathBuf,
    pub jdk: Basis,
    pub container: Basis,
    /// What was learnt from an image or a server's own files.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub found: Vec<String>,
    /// What could not be learnt, and is assumed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub assumed: Vec<String>,
    /// The evidence of good runs that the check had.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub seen: Vec<SeenFile>,
    /// The context paths, in the order in which the webapps start.
    pub webapps: Vec<String>,
    /// What happens to each webapp, in the same order.
    pub verdicts: Vec<WebappVerdict>,
    /// How many classes are deployed, beside the JDK's and the container's.
    pub classes: usize,
    /// How many jars and class folders they are in.
    pub sources: usize,
    /// Errors in the order in which they happen, then warnings, then notes.
    pub findings: Vec<Finding>,
    /// Findings that a suppression or a baseline accepts. They fail nothing.
    pub suppressed: Vec<Suppressed>,
    /// The artifacts that would let more fixes be tried, as `group:artifact:version`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub wanted: Vec<String>,
}

/// The JDK or container on which the answers rest.
#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Basis {
    /// Such as `Java` or `Tomcat`.
    pub name: String,
    pub version: String,
    /// The installation that was read; null for a built-in index.
    pub home: Option<PathBuf>,
    /// What stands in for an installation, where that is not an index of the container itself.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stand_in: Option<String>,
}

/// A finding that was accepted.
#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Suppressed {
    pub reason: String,
    pub finding: Finding,
}

impl Report {
    pub(crate) fn new(survey: &Survey) -> Self {
        let deployment = survey.deployment;
        let sources: Vec<_> = survey.world.loaders().flat_map(|(id, _)| survey.user_sources(id)).collect();
        let (jdk, platform) = (deployment.world.jdk(), &deployment.platform);
        Self {
            root: image_root::shown(&deployment.root).into(),
            jdk: Basis {
                name: "Java".to_owned(),
                version: jdk.version().to_owned(),
                home: jdk.home().map(|home| image_root::shown(home).into()),
                stand_in: None,
            },
            container: Basis {
                name: platform.name.clone(),
                version: platform.version.clone(),
                home: platform.home.as_deref().map(|home| image_root::shown(home).into()),
                stand_in: platform.stand_in.clone(),
            },
            found: platform.found.clone(),
            assumed: platform.assumed.clone(),
            webapps: deployment.applications.iter().map(|application| application.path.clone()).collect(),
            seen: Vec::new(),
            verdicts: Vec::new(),
            classes: sources.iter().map(|source| source.class_names().len()).sum(),
            sources: sources.iter().filter(|source| !source.class_names().is_empty()).count(),
            findings: Vec::new(),
            suppressed: Vec::new(),
            wanted: Vec::new(),
        }
    }

    /// How many findings have this severity.
    pub fn count(&self, severity: Severity) -> usize {
        self.findings.iter().filter(|finding| finding.severity == severity).count()
    }

    /// The gravest severity among the findings.
    pub fn worst(&self) -> Option<Severity> {
        self.findings.iter().map(|finding| finding.severity).max()
    }
}
