//! A plan for the shared loader, as data.

use schemars::JsonSchema;
use serde::Serialize;

use crate::Edit;

/// A plan that was tried, and brought about no error and no warning.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Sharing {
    /// The loader that the webapps share, such as `common`.
    pub loader: String,
    /// The jars that can move there.
    pub moves: Vec<Moving>,
    /// The jars of which there are several copies, and that must stay in the webapps.
    pub stays: Vec<Kept>,
    /// The jars that should leave it.
    pub leaves: Vec<Leaving>,
    /// The sums over `moves`.
    pub saves_classes: usize,
    pub saves_bytes: u64,
    /// The whole plan for a program, to be applied in order.
    pub edits: Vec<Edit>,
}

/// The copies of one jar, all with the same bytes.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Copies {
    /// The file name of the first.
    pub name: String,
    pub webapps: Vec<String>,
    /// The paths, which go with `webapps`.
    pub copies: Vec<String>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Moving {
    #[serde(flatten)]
    pub jar: Copies,
    /// Whether the shared loader has it already, so that the copies only have to go.
    pub is_there_already: bool,
    /// The jars that must move with it.
    pub needs: Vec<String>,
    /// The classes and bytes of the copies that go away.
    pub saves_classes: usize,
    pub saves_bytes: u64,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Kept {
    #[serde(flatten)]
    pub jar: Copies,
    /// Words that follow "it".
    pub reason: String,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Leaving {
    pub jar: String,
    /// Words that follow "it".
    pub reason: String,
    /// The webapps that need a copy of their own then.
    pub copy_to: Vec<String>,
    /// Why `edits` leaves it out, if it does.
    pub obstacle: Option<String>,
}
