//! What went wrong while the container read its files, for commands that do not report it as findings.

use deployment::{Deployment, Problem, ProblemKind};
use loader::LoaderId;
use schemars::JsonSchema;
use serde::Serialize;

use super::PlaceReport;
use crate::output::{Output, Text, style};

/// Something wrong with the deployment's files, which may bear on the answers.
#[derive(Serialize, JsonSchema, Debug)]
pub(crate) struct ProblemReport {
    /// Absent for a problem of the whole server.
    #[serde(skip_serializing_if = "Option::is_none")]
    webapp: Option<String>,
    /// Whether the container refuses to start the webapp.
    fatal: bool,
    summary: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    place: Option<PlaceReport>,
}

impl ProblemReport {
    /// The server's problems, and those of the applications whose loader is `wanted`.
    pub(crate) fn all(deployment: &Deployment, wanted: impl Fn(LoaderId) -> bool) -> Vec<Self> {
        let report = |webapp: Option<&String>, problem: &Problem| Self {
            webapp: webapp.cloned(),
            fatal: problem.kind == ProblemKind::Fatal,
            summary: problem.summary.clone(),
            place: problem.place.as_ref().map(|place| PlaceReport::new(place, &deployment.root)),
        };
        let applications = deployment.applications.iter().filter(|application| wanted(application.loader));
        let own = applications.flat_map(|it| it.problems.iter().map(|problem| report(Some(&it.path), problem)));
        deployment.problems.iter().map(|problem| report(None, problem)).chain(own).collect()
    }

    pub(crate) fn print(&self, out: &mut Output) {
        out.wrapped(Text::styled(style::WARNING, "warning").then(": "), self.to_string());
    }
}

impl std::fmt::Display for ProblemReport {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if let Some(webapp) = &self.webapp {
            write!(f, "{webapp}{}: ", if self.fatal { " does not start" } else { "" })?;
        }
        f.write_str(&self.summary)?;
        self.place.as_ref().map_or(Ok(()), |place| write!(f, " ({place})"))
    }
}
