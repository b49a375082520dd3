//! What an upgrade takes, as data.

use schemars::JsonSchema;
use serde::Serialize;

use crate::{Basis, Edit, Phase};

/// The work that a move to another Java or Tomcat brings.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Upgrade {
    pub to_jdk: Basis,
    pub to_container: Basis,
    pub webapps: Vec<WorkList>,
    /// What the move changes for the jars that the webapps share.
    pub shared: Vec<WorkItem>,
    /// The order of work.
    pub steps: Vec<Step>,
    /// The worst of the webapps' outcomes, and of the server's own.
    pub outcome: UpgradeOutcome,
    /// The new errors of the server itself that are left after the steps.
    pub remaining: Vec<String>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct WorkList {
    pub webapp: String,
    pub items: Vec<WorkItem>,
    pub outcome: UpgradeOutcome,
    /// The titles of the new errors that are left after the steps.
    pub remaining: Vec<String>,
    /// How many errors it has before the move. They are no part of the list.
    pub errors_today: usize,
}

/// What `check` says of the new Java and container, once the steps are taken. The worst is the greatest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum UpgradeOutcome {
    /// There is no new error.
    Passes,
    /// The errors that are left have cures whose jars are not at hand.
    NotTried,
    Fails,
}

impl UpgradeOutcome {
    /// Words that follow "it".
    pub fn words(self) -> &'static str {
        match self {
            Self::Passes => "passes",
            Self::NotTried => "could not be tried to the end, since a jar is not at hand",
            Self::Fails => "still fails",
        }
    }
}

/// One thing that the move changes for one jar, or for a webapp's own classes.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct WorkItem {
    pub kind: ChangeKind,
    /// The path of the jar or class folder.
    pub source: String,
    /// Its name in a sentence.
    pub name: String,
    /// Words that follow the name.
    pub summary: String,
    /// How many of its classes are concerned.
    pub classes: usize,
    /// When the first of them loads today; null if none is seen to.
    pub reached: Option<Phase>,
    /// Each of them, if they are the webapp's own.
    pub own_classes: Vec<OwnClass>,
    /// Any one of them is enough.
    pub cures: Vec<Cure>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum ChangeKind {
    OldNamespace,
    LeftTheJdk,
    LeftTheContainer,
    ClosedInternal,
    OldBytecodeLibrary,
}

impl ChangeKind {
    pub fn words(self) -> &'static str {
        match self {
            Self::OldNamespace => "the old namespace",
            Self::LeftTheJdk => "what has left the JDK",
            Self::LeftTheContainer => "what has left the container",
            Self::ClosedInternal => "closed internals",
            Self::OldBytecodeLibrary => "bytecode libraries that are too old",
        }
    }
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct OwnClass {
    pub class: String,
    pub reached: Option<Phase>,
}

#[derive(Clone, PartialEq, Eq, Debug, Serialize, JsonSchema)]
pub struct Cure {
    pub kind: CureKind,
    /// An instruction.
    pub title: String,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum CureKind {
    NewerVersion,
    AddArtifact,
    JvmOption,
    Converter,
    ChangeCode,
}

/// One piece of work.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Step {
    /// An instruction.
    pub title: String,
    /// The webapps that it is for; empty if it is for the server.
    pub webapps: Vec<String>,
    /// Whether the outcomes rest on it.
    pub tried: bool,
    /// The same for a program, where it is a change to jars or options.
    pub edits: Vec<Edit>,
    /// Whether it is the conversion of its webapps to `jakarta`.
    pub converts: bool,
}
