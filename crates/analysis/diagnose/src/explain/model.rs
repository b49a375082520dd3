//! What a log comes to, as data for any renderer.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Finding, Side};

/// Everything that was made of a log.
#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Explained {
    /// How many lines were read.
    pub lines: u64,
    /// The Java release that the log says it was written on.
    pub log_java: Option<u16>,
    /// One for each distinct failure, in the order of the log.
    pub explanations: Vec<Explanation>,
    /// How many traces have nothing to do with class loading.
    pub passed_over: u64,
    /// How many traces were left out because the log has too many distinct failures.
    pub left_out: u64,
    /// Null unless the log has lines of `-verbose:class` or `-Xlog:class+load`.
    pub class_loads: Option<ClassLoads>,
}

/// One failure in a log, however often it is there.
#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Explanation {
    /// The context path; null for the server as a whole, or if nothing tells.
    pub webapp: Option<String>,
    /// Where the log names no webapp, the others that fail in the same way.
    pub other_webapps: Vec<String>,
    /// The outermost exception, not counting those in which the container wraps a failed deployment.
    pub exception: String,
    pub message: Option<String>,
    /// All that was logged, outermost first.
    pub chain: Vec<Logged>,
    /// The position in `chain` of the exception that is explained.
    pub explained: usize,
    /// The lines on which it first and last starts, counted from 1.
    pub first_line: u64,
    pub last_line: u64,
    /// How often it is in the log.
    pub count: u64,
    pub verdict: Verdict,
    /// One line in plain words; null if the deployment does not fail in this way.
    pub cause: Option<String>,
    /// The loaders, the jars and the fixes, if the failure was reproduced.
    pub finding: Option<Finding>,
    /// Where there is no finding, the copies of the classes that the trace is about.
    pub sides: Vec<Side>,
    /// Further sentences, a line each.
    pub details: Vec<String>,
}

/// An exception as the log has it.
#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Logged {
    pub exception: String,
    pub message: Option<String>,
}

/// As `Throwable.toString` writes it.
impl fmt::Display for Logged {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.exception)?;
        self.message.as_ref().map_or(Ok(()), |message| write!(f, ": {message}"))
    }
}

/// What an explanation rests on.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    /// Following the entry points leads to this failure.
    Reached,
    /// The failure happens when what the trace did is done again.
    Replayed,
    /// The cause lies in what the server did earlier, such as a redeployment, and the trace alone tells it.
    History,
    /// The trace is from this deployment, and what it failed at works now.
    Cured,
    /// The deployment does not fail in this way, and nothing shows that it ever did.
    Unaccounted,
}

/// What a real JVM says that it has defined.
#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize, JsonSchema)]
pub struct ClassLoads {
    /// How many definitions the log has.
    pub definitions: u64,
    /// How many of them come from where the deployment says. The JDK's own are not compared.
    pub as_predicted: u64,
    pub defined_twice: Vec<DefinedTwice>,
    pub differences: Vec<LoadDifference>,
}

/// Classes that were each defined more than once, from the same places.
#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize, JsonSchema)]
pub struct DefinedTwice {
    pub classes: Vec<String>,
    pub copies: Vec<Definition>,
    /// Whether a loader and one of its parents each defined one, so that the two can meet.
    pub can_meet: bool,
}

/// A place from which a class was defined.
#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Definition {
    /// The jar or class folder in the deployment, or else as the log has it.
    pub source: String,
    /// The loader that has it; null if it is not deployed.
    pub loader: Option<String>,
    /// More than 1 after a reload, or if several loaders have the jar.
    pub times: u64,
}

/// Classes that the real run took from another place than the deployment would.
#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize, JsonSchema)]
pub struct LoadDifference {
    pub classes: Vec<String>,
    /// Where they really came from, as the log has it.
    pub real: String,
    /// Where the deployment has them; null if nowhere.
    pub predicted: Option<String>,
    /// One sentence on what that means.
    pub reason: String,
}
