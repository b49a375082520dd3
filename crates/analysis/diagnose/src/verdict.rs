//! What a check comes to for each webapp.

use std::fmt;

use flow::ObservationKind;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::needs::is_modelled;
use crate::simulation::Simulation;
use crate::{Finding, Phase, Severity};

/// What happens to one webapp. Accepting a finding does not change it.
#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize, JsonSchema)]
pub struct WebappVerdict {
    pub webapp: String,
    pub outcome: Outcome,
    /// The first place in its start-up code past which wholoads could not follow, if there is one.
    pub not_followed: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    FailsToStart,
    /// The check stopped short of the end of the start.
    Unknown,
    FailsOnSomeRequests,
    Starts,
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::FailsToStart => "fails to start",
            Self::Unknown => "was not checked to the end",
            Self::FailsOnSomeRequests => "starts, and fails on some requests",
            Self::Starts => "starts",
        })
    }
}

impl WebappVerdict {
    pub(crate) fn of(webapp: &str, findings: &[Finding], not_followed: Option<String>) -> Self {
        // What could not be checked of the server leaves each of its webapps open.
        let concerns_it =
            |it: &Finding| it.webapp.as_deref().map_or(outcome_of(it) == Outcome::Unknown, |it| it == webapp);
        let errors = findings.iter().filter(|it| it.severity == Severity::Error && concerns_it(it));
        let outcome = errors.map(outcome_of).min().unwrap_or(Outcome::Starts);
        Self { webapp: webapp.to_owned(), outcome, not_followed }
    }
}

/// The first class that an application's start loads by a name that is not known, where no framework rule stands in.
pub(crate) fn not_followed(simulation: &Simulation, application: usize) -> Option<String> {
    let observations =
        simulation.observations.iter().filter(|(index, _)| *index == application).map(|(_, observation)| observation);
    let mut places =
        observations.filter(|it| it.kind == ObservationKind::UnknownClassName).filter_map(|it| it.route.last());
    let place = places.find(|place| !is_modelled(place.class.name))?;
    Some(format!("a class that {place} loads by a name that is not known"))
}

fn outcome_of(error: &Finding) -> Outcome {
    match error.phase {
        _ if error.rule == crate::rules::NOT_CHECKED.id => Outcome::Unknown,
        Phase::Start => Outcome::FailsToStart,
        Phase::Request => Outcome::FailsOnSomeRequests,
        Phase::Shutdown => Outcome::Starts,
    }
}
