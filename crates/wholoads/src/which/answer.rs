//! One answer of `which`, as data.

use std::borrow::Cow;

use schemars::JsonSchema;
use serde::Serialize;

use crate::report::JarOrder;

/// Who loads one name for one loader.
#[derive(Serialize, JsonSchema, Default)]
pub(crate) struct Answer<'a> {
    /// The name as it was given.
    pub(super) name: &'a str,
    /// The binary name of the class, where it differs from `name`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) class: Option<String>,
    /// The loader that was asked.
    pub(super) asked: &'a str,
    /// The defining loader. Absent if there is an `exception`, or no such resource.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) loader: Option<&'a str>,
    /// The jar, class folder or JDK module. If `order` is `unknown`, it only stands for `one_of`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) source: Option<Cow<'a, str>>,
    /// For a resource, every copy in the order of `getResources`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) sources: Option<Vec<Cow<'a, str>>>,
    /// The class of what the JVM throws.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) exception: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) message: Option<&'a str>,
    /// Present when the winner depends on the order in which a disk lists jars.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) order: Option<JarOrder>,
    /// With `order`: the winner is one of these.
    #[serde(skip_serializing_if = "Vec::is_empty", default)]
    pub(super) one_of: Vec<Cow<'a, str>>,
    /// The other copies that the search could reach, in the order in which it would.
    #[serde(skip_serializing_if = "Vec::is_empty", default)]
    pub(super) hidden: Vec<OtherCopy<'a>>,
    /// The search. With `--names-from`, this and the fields below need `--steps`.
    #[serde(skip_serializing_if = "Vec::is_empty", default)]
    pub(super) steps: Vec<Step<'a>>,
    /// If the search finds nothing: the copies that it cannot reach.
    #[serde(skip_serializing_if = "Vec::is_empty", default)]
    pub(super) out_of_reach: Vec<OtherCopy<'a>>,
    /// If no loader has the name: names that may have been meant.
    #[serde(skip_serializing_if = "Vec::is_empty", default)]
    pub(super) suggestions: Vec<String>,
}

/// A copy that does not win.
#[derive(Serialize, JsonSchema)]
pub(super) struct OtherCopy<'a> {
    pub(super) loader: &'a str,
    pub(super) source: Cow<'a, str>,
    /// Whether it has the same bytes as the winner, where both can be read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) identical: Option<bool>,
}

/// One step of a search. A step that asks another loader is followed by that loader's steps, one deeper.
#[derive(Serialize, JsonSchema)]
pub(super) struct Step<'a> {
    pub(super) depth: usize,
    /// The loader that takes the step.
    pub(super) loader: &'a str,
    pub(super) action: Action,
    /// The loader that is asked, or whose sources are searched.
    pub(super) target: &'a str,
    pub(super) reason: &'static str,
    /// The source in which this step, or one nested under it, finds the name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) found: Option<Cow<'a, str>>,
}

#[derive(Serialize, JsonSchema, Clone, Copy, PartialEq, Eq, Hash)]
#[serde(rename_all = "lowercase")]
pub(super) enum Action {
    /// Searches the target's own sources.
    Search,
    /// Delegates to the target.
    Ask,
    /// Delegates to the target only if that has the class file as a resource.
    Probe,
}
