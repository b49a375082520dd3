//! An application's trials.tsv: what the real Tomcat made of each change.

use std::fmt;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use wholoads_tests::files;

use crate::change::Change;

const FILE: &str = "trials.tsv";
const HEADING: &str = "# change\toutcome\troot cause\tname of the case\twhy `check` misses it\n";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Outcome {
    /// It starts, and serves its page.
    Works,
    /// The context does not start, or a servlet that loads on start-up does not.
    Fails,
    /// It starts, and its page fails.
    FailsOnRequest,
    /// Tomcat deploys it, the framework never starts, and its page is not found.
    ServesNothing,
    /// The row has only a change so far.
    Unrecorded,
}

impl Outcome {
    pub(crate) const RECORDED: [Self; 4] = [Self::Works, Self::Fails, Self::FailsOnRequest, Self::ServesNothing];

    fn parse(word: &str) -> Result<Self> {
        Self::RECORDED.into_iter().find(|it| it.to_string() == word).with_context(|| format!("no outcome is `{word}`"))
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Works => "works",
            Self::Fails => "fails",
            Self::FailsOnRequest => "fails-on-request",
            Self::ServesNothing => "serves-nothing",
            Self::Unrecorded => "unrecorded",
        })
    }
}

/// A row.
#[derive(Clone)]
pub(crate) struct Trial {
    pub(crate) change: Change,
    pub(crate) outcome: Outcome,
    pub(crate) cause: String,
    /// A name puts the trial in every slice.
    pub(crate) case: Option<String>,
    /// Why it is accepted that `check` gives no error.
    pub(crate) accepted_miss: Option<String>,
}

impl Trial {
    pub(crate) fn unrecorded(change: Change) -> Self {
        Self { change, outcome: Outcome::Unrecorded, cause: String::new(), case: None, accepted_miss: None }
    }

    fn parse(line: &str) -> Result<Self> {
        let cells: Vec<&str> = line.split('\t').map(str::trim).collect();
        ensure!(cells.len() <= 5, "a row has at most five cells");
        let cell = |index: usize| cells.get(index).copied().filter(|cell| !cell.is_empty());
        let trial = Self {
            change: Change::parse(cells[0])?,
            outcome: cell(1).map_or(Ok(Outcome::Unrecorded), Outcome::parse)?,
            cause: cell(2).unwrap_or_default().into(),
            case: cell(3).map(String::from),
            accepted_miss: cell(4).map(String::from),
        };
        ensure!(trial.outcome != Outcome::Works || trial.accepted_miss.is_none(), "a trial that works has no miss");
        Ok(trial)
    }

    fn line(&self) -> String {
        let case = self.case.as_deref().unwrap_or_default();
        let miss = self.accepted_miss.as_deref().unwrap_or_default();
        let line = format!("{}\t{}\t{}\t{case}\t{miss}", self.change, self.outcome, self.cause);
        format!("{}\n", line.trim_end())
    }
}

pub(crate) fn read(folder: &Path) -> Result<Vec<Trial>> {
    let text = fs::read_to_string(folder.join(FILE)).context(FILE)?;
    let rows = text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty() && !line.starts_with('#'));
    rows.map(|(line, number)| Trial::parse(line).with_context(|| format!("{FILE}, line {number}"))).collect()
}

pub(crate) fn write(folder: &Path, trials: &[Trial]) -> Result<()> {
    let rows: String = trials.iter().map(Trial::line).collect();
    files::write(&folder.join(FILE), format!("{HEADING}{rows}"))
}
