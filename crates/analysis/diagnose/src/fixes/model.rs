//! A fix that was tried, as data.

use deployment::Change;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A change that cured a finding when it was tried on an overlay of the whole deployment.
#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Fix {
    /// An instruction: `remove webapps/shop/WEB-INF/lib/model.jar`.
    pub title: String,
    /// The same for a program, to be applied in order.
    pub edits: Vec<Edit>,
    /// How many errors go away, in all webapps.
    pub cures: usize,
    /// The titles of the errors that it brings about in other webapps.
    pub causes: Vec<String>,
    /// What it endangers in code that the trial did not follow, each in words that follow "it".
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub risks: Vec<String>,
    /// How many classes then come from another jar, or from none.
    pub moves: usize,
    /// The above in words: `cures 1 error, causes none`.
    pub effect: String,
    #[serde(flatten)]
    pub in_build: BuildLines,
    #[serde(skip)]
    pub(crate) changes: Vec<Change>,
}

/// A change that could not be tried, because a jar is not at hand.
#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize, JsonSchema)]
pub struct UntriedFix {
    pub title: String,
    /// What it would take to try it, as `group:artifact:version`.
    pub wanted: Vec<String>,
    #[serde(flatten)]
    pub in_build: BuildLines,
}

/// A fix in the terms of a build.
#[derive(Clone, Default, PartialEq, Eq, Debug, Serialize, Deserialize, JsonSchema)]
pub struct BuildLines {
    /// What to write in `pom.xml`, where the jar's coordinates are known and the build is not Gradle's.
    pub maven: Option<String>,
    /// What to write in `build.gradle`, unless the build is Maven's.
    pub gradle: Option<String>,
    /// The dependency in the build's file that the fix concerns, as `group:artifact`.
    pub dependency: Option<String>,
}

/// One step of a fix. Paths are relative to the report's root, and loaders go by name.
#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "action", rename_all = "kebab-case")]
pub enum Edit {
    /// Delete a jar.
    Remove { jar: String },
    /// Copy a jar to where a loader finds it.
    Copy { jar: String, loader: String },
    /// Copy a jar of a repository to where a loader finds it.
    Add { artifact: String, jar: String, loader: String },
    /// Put `<absolute-ordering><others/></absolute-ordering>` into a webapp's `web.xml`.
    AbsoluteOrdering { webapp: String },
    /// Add a file name to Tomcat's `jarsToSkip`.
    SkipScan { name: String },
    /// Make a webapp ask its parent first, or last.
    Delegate { webapp: String, delegate: bool },
    /// Start the JVM with this option.
    JvmOption { option: String },
}

/// Classes that a change makes some webapps get from another jar, or from none.
#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize, JsonSchema)]
pub struct MovedClasses {
    /// All of it in one line.
    pub summary: String,
    /// The context paths.
    pub webapps: Vec<String>,
    pub from: Provenance,
    /// Null if they are no longer found.
    pub to: Option<Provenance>,
    pub count: usize,
    /// How many are not known to have the same bytes afterwards.
    pub differing: usize,
    /// Whether `to` is an older version of the library that `from` is.
    pub is_downgrade: bool,
    /// A few of the classes, those that differ first.
    pub examples: Vec<String>,
}

/// Where classes come from.
#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "JarInLoader")]
pub struct Provenance {
    /// The loader that defines them.
    pub loader: String,
    /// The jar or class folder.
    pub source: String,
    /// From the jar's Maven coordinates, or else from its name.
    pub version: Option<String>,
}
