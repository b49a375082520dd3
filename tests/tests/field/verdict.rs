//! Whether `check` is right about a trial.

use anyhow::{Result, bail};
use serde_json::Value;
use wholoads_tests::product::Answer;
use wholoads_tests::{cache, files, wholoads};

use crate::app::App;
use crate::table::{Outcome, Trial};

pub(crate) enum Verdict {
    Right,
    Missed,
    /// With the title of the first such error.
    FalseError(String),
}

impl Verdict {
    /// Runs `check`, with the built-in indexes of the JDK and Tomcat.
    pub(crate) fn of(app: &App, trial: &Trial) -> Result<Self> {
        let folder = cache::scratch()?;
        trial.change.lay_out(app, &folder.path().join("app"))?;
        let java = trial.change.java(app);
        let tomcat = trial.change.tomcat(app).version();
        let settings =
            format!("java = {java}\n[tomcat]\nversion = \"{tomcat}\"\n[[webapp]]\npath = \"/app\"\nsource = \"app\"\n");
        files::write(&folder.path().join("wholoads.toml"), settings)?;
        let answer = Answer::of(wholoads()?.arg("check").arg(folder.path()).args(["--no-fixes", "--format", "json"]))?;
        Self::from_errors(trial, &answer.errors()?)
    }

    fn from_errors(trial: &Trial, errors: &[&Value]) -> Result<Self> {
        let at_start = errors.iter().find(|error| error["phase"].as_str().is_none_or(|phase| phase == "start"));
        let needs = |error: Option<&&Value>| if error.is_some() { Self::Right } else { Self::Missed };
        let forbids =
            |error: Option<&&Value>| error.map_or(Self::Right, |it| Self::FalseError(it["title"].to_string()));
        Ok(match trial.outcome {
            Outcome::Works if trial.case.is_some() => forbids(errors.first()),
            // Only one page was asked for, and a request for another may really need the jar that changed.
            Outcome::Works => forbids(at_start),
            Outcome::Fails => needs(at_start),
            Outcome::ServesNothing | Outcome::FailsOnRequest => needs(errors.first()),
            Outcome::Unrecorded => bail!("`{}` has no outcome yet: record it", trial.change),
        })
    }
}

/// `check` is right, or misses the trial exactly if the table accepts that.
pub(crate) fn require(app: &App, trial: &Trial) -> Result<()> {
    let Trial { change, outcome, cause, accepted_miss, .. } = trial;
    match (Verdict::of(app, trial)?, accepted_miss) {
        (Verdict::Right, None) | (Verdict::Missed, Some(_)) => Ok(()),
        (Verdict::Right, Some(reason)) => bail!("`{change}` is caught now, so take this out of the table: {reason}"),
        (Verdict::Missed, None) => bail!("`check` misses `{change}`, which {outcome}: {cause}"),
        (Verdict::FalseError(title), _) => bail!("`{change}` works, and `check` gives the error {title}"),
    }
}
