//! A finding, as data for any renderer. Paths are relative to the report's root, and class names are dotted.

use std::fmt;

use artifacts::Artifact;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::accept::Occurrence;
use crate::{Fix, Rule, UntriedFix};

const MOST_EXAMPLES: usize = 3;

/// How sure a failure is. A graver severity is greater.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// It is latent: nothing was seen to reach it.
    Note,
    /// It may happen, and the finding says on what that depends.
    Warning,
    /// It is reached, and nothing shows that it is caught or avoided.
    Error,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        })
    }
}

/// When in a webapp's life a finding first matters.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Phase {
    /// While the webapp starts, which includes the servlets that load on start-up.
    Start,
    /// After the start. A note is in this phase, since no start was seen to reach it.
    Request,
    /// When the webapp stops.
    Shutdown,
}

impl From<deployment::Phase> for Phase {
    fn from(phase: deployment::Phase) -> Self {
        match phase {
            deployment::Phase::Startup => Self::Start,
            deployment::Phase::Request => Self::Request,
            deployment::Phase::Shutdown => Self::Shutdown,
        }
    }
}

impl fmt::Display for Phase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Start => "start",
            Self::Request => "request",
            Self::Shutdown => "shutdown",
        })
    }
}

/// What a finding rests on.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Ground {
    /// What wholoads works out from the deployment alone.
    Model,
    /// The classes that a good run loaded.
    Evidence,
}

impl fmt::Display for Ground {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Model => "the model",
            Self::Evidence => "the evidence of a good run",
        })
    }
}

/// One cause of trouble in one webapp.
#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Finding {
    /// The id of a rule, such as `loader-constraint`.
    pub rule: String,
    pub severity: Severity,
    pub phase: Phase,
    /// The context path, `/` for ROOT; null for the server as a whole.
    pub webapp: Option<String>,
    /// One line in plain words.
    pub title: String,
    /// What it is about: a class, package, resource or library, without a version.
    pub subject: String,
    /// The class of what the JVM throws; null for a hazard.
    pub exception: Option<String>,
    /// The exception's message, in the words of the chosen JDK.
    pub message: Option<String>,
    /// The exception that this one wraps, as `Throwable.toString` writes it.
    pub caused_by: Option<String>,
    /// The file that is at fault, where that is not code.
    pub place: Option<FilePlace>,
    /// How the failure is reached.
    pub route: Option<Route>,
    /// For a warning, words that complete "happens only if".
    pub depends_on: Option<String>,
    /// Absent from a check that had no evidence of a good run, where all rests on the model.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rests_on: Option<Ground>,
    /// The copies and jars that take part.
    pub sides: Vec<Side>,
    /// The reference that crosses from one class to another.
    pub crossing: Option<Crossing>,
    /// Further sentences, a line each.
    pub details: Vec<String>,
    /// How many classes, members or files have this cause.
    pub count: usize,
    /// A few of them, where the title does not name them all.
    pub examples: Vec<String>,
    /// Changes that were tried and that cure it, best first.
    pub fixes: Vec<Fix>,
    /// Changes that may cure it, and need a jar that is not at hand.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub not_tried: Vec<UntriedFix>,
    /// Identifies the finding on any machine, whatever the versions of its jars.
    pub fingerprint: String,
    /// Each failure that it stands for, since accepting one must not accept the others.
    #[serde(skip)]
    pub(crate) occurrences: Vec<Occurrence>,
    /// The errors of the same origin that are shown only through this one.
    #[serde(skip)]
    pub(crate) folded: Vec<Finding>,
    /// The family of artifacts whose mixed versions are its cause.
    #[serde(skip)]
    pub(crate) mixed_family: Option<String>,
}

impl Finding {
    /// A finding about one thing, which its rule, webapp and subject identify.
    pub(crate) fn new(rule: &Rule, severity: Severity, webapp: Option<&str>, subject: String, title: String) -> Self {
        Self {
            fingerprint: format!("{}|{}|{subject}", rule.id, webapp.unwrap_or("server")),
            rule: rule.id.to_owned(),
            severity,
            phase: if severity == Severity::Note { Phase::Request } else { Phase::Start },
            webapp: webapp.map(str::to_owned),
            title,
            subject,
            exception: None,
            message: None,
            caused_by: None,
            place: None,
            route: None,
            depends_on: None,
            rests_on: None,
            sides: Vec::new(),
            crossing: None,
            details: Vec::new(),
            count: 1,
            examples: Vec::new(),
            fixes: Vec::new(),
            not_tried: Vec::new(),
            occurrences: Vec::new(),
            folded: Vec::new(),
            mixed_family: None,
        }
    }

    /// Says that the finding stands for `count` things, the first of which are `examples`.
    pub(crate) fn standing_for(self, count: usize, examples: impl IntoIterator<Item = String>) -> Self {
        Self { count, examples: examples.into_iter().take(MOST_EXAMPLES).collect(), ..self }
    }

    /// Makes it a warning that happens only if `condition` holds.
    pub(crate) fn warn_if(&mut self, condition: impl Into<String>) {
        self.severity = Severity::Warning;
        self.depends_on = Some(condition.into());
    }
}

/// A file, and a line in it.
#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize, JsonSchema)]
pub struct FilePlace {
    /// Inside an archive, `shop.war!/WEB-INF/web.xml`.
    pub file: String,
    /// Counted from 1.
    pub line: Option<u32>,
}

impl fmt::Display for FilePlace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.file)?;
        self.line.map_or(Ok(()), |line| write!(f, ":{line}"))
    }
}

/// The way from an entry point to a failure.
#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Route {
    /// Null where only the calls are known.
    pub entry: Option<EntryPoint>,
    /// The class that a framework loads on behalf of `entry`, where a library's file or code names it.
    pub through: Option<EntryPoint>,
    /// The calls, outermost first. Empty if the entry point's class itself fails.
    pub frames: Vec<RouteFrame>,
}

/// A class that the container or a framework loads by name.
#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize, JsonSchema)]
pub struct EntryPoint {
    /// Such as `listener` or `Spring bean`.
    pub role: String,
    pub class: String,
    /// Where the class is named.
    pub place: Option<FilePlace>,
}

impl fmt::Display for EntryPoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.role, self.class)?;
        self.place.as_ref().map_or(Ok(()), |place| write!(f, " ({place})"))
    }
}

/// A call on a route.
#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize, JsonSchema)]
pub struct RouteFrame {
    pub class: String,
    pub method: String,
    /// The name of the source file, such as `Main.java`.
    pub file: Option<String>,
    pub line: Option<u32>,
    /// The loader that defines the class.
    pub loader: String,
    /// Its jar or class folder.
    pub source: Option<String>,
}

impl fmt::Display for RouteFrame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.class, self.method)?;
        match (&self.file, self.line) {
            (Some(file), Some(line)) => write!(f, " ({file}:{line})"),
            _ => Ok(()),
        }
    }
}

/// A jar's part in a finding. It reads as a row: `/shop  sees  lib/model.jar  1.4.0, the same bytes`.
#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Side {
    /// The loader from whose point of view the row is: `common`, `webapp:/shop`.
    pub loader: String,
    pub role: SideRole,
    /// The jar or class folder; null for a class that was defined from bytes.
    pub source: Option<String>,
    /// The class in it, if the row is about one.
    pub class: Option<String>,
    /// The loader that holds the jar, which may be a parent of `loader`.
    pub defined_by: String,
    pub coordinates: Option<Artifact>,
    /// Whether this copy has the same bytes as the first copy among the sides; null if it is the first, or no copy.
    pub same_bytes: Option<bool>,
}

/// What a [`Side`] has to do with a finding. It displays as the verb between the loader and the jar.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum SideRole {
    /// The code that makes the reference is here.
    Runs,
    /// The loader gets this copy.
    Sees,
    /// The loader gets this copy or another, by an order that cannot be known.
    MaySee,
    /// The loader has this copy, and another wins.
    Hides,
    /// The loader has this jar.
    Has,
}

impl fmt::Display for SideRole {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Runs => "runs",
            Self::Sees => "sees",
            Self::MaySee => "may see",
            Self::Hides => "hides",
            Self::Has => "has",
        })
    }
}

/// A reference from one class to another.
#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Crossing {
    pub from: String,
    pub from_loader: String,
    pub to: String,
    /// Null if no loader has the class.
    pub to_loader: Option<String>,
    /// The field or method of `to`, if it is known.
    pub member: Option<String>,
}
