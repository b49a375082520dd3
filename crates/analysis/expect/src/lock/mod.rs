//! A record of who loads what, and the differences between two of them.

mod causes;
mod diff;
mod read;
mod record;
mod sources;
mod why;
mod write;

use std::collections::{BTreeMap, BTreeSet};

use loader::Source;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::causes::{Cause, CauseKind};
pub use self::diff::{Diff, Move};

const FORMAT: &str = "wholoads-lock";
const FORMAT_VERSION: u32 = 2;
const MAX_BYTES: u64 = 32 << 20;

/// What stands for any part of the JDK, and for any of the container's own jars, whose names differ between machines.
const JDK: &str = "(JDK)";
const CONTAINER: &str = "(container)";

/// Who loads each of a deployment's own classes, for each loader. It displays as the text of its file.
#[derive(Clone, Debug)]
pub struct Lock {
    /// The format of the file that it was read from, or the current one.
    version: u32,
    java: u16,
    /// Such as `Tomcat 10.1`.
    container: String,
    loaders: BTreeMap<String, LockedLoader>,
    /// The files that the container cannot use, such as `extra-1.0.jar in /blog`.
    rejected: BTreeSet<String>,
    /// The sources by loader and name, if this was taken from a deployment. They know the classes of a package.
    live: BTreeMap<(String, String), Source>,
}

#[derive(Clone, Default, PartialEq, Eq, Debug)]
struct LockedLoader {
    parent: Option<String>,
    policy: Option<String>,
    delegate: Option<bool>,
    /// The names of its own jars and folders, each with its version if the name does not tell it.
    sources: BTreeMap<String, Option<String>>,
    /// By dotted name. A package that is not here is as the parent has it.
    packages: BTreeMap<String, Package>,
    /// Of the classes of each jar that states no version.
    checksums: BTreeMap<String, String>,
}

#[derive(Clone, PartialEq, Eq, Debug)]
enum Package {
    /// All its classes come from one place.
    Whole(Option<Provenance>),
    /// By simple name. A nested class that is not here is as its outermost class.
    Split(BTreeMap<String, Option<Provenance>>),
}

/// Where a class comes from, in names that are the same on every machine.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Provenance {
    /// The defining loader.
    pub loader: String,
    /// The jar or class folder. If there are several, the order of a disk decides among them.
    pub sources: Vec<String>,
}

impl std::fmt::Display for Provenance {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let among = if self.sources.len() > 1 { "one of these: " } else { "" };
        write!(f, "{}, {among}{}", self.loader, self.sources.join(", "))
    }
}

impl Lock {
    /// How many loaders it records, and in how many lines for packages and classes.
    pub fn size(&self) -> (usize, usize) {
        let lines = |package: &Package| if let Package::Split(classes) = package { classes.len() } else { 1 };
        let packages = self.loaders.values().flat_map(|loader| loader.packages.values());
        (self.loaders.len(), packages.map(lines).sum())
    }

    /// The loader and its parents, as far as they are recorded. An edited file may have a circle.
    fn lineage<'a>(&'a self, loader: &str) -> impl Iterator<Item = (&'a String, &'a LockedLoader)> + use<'a> {
        let parent = |(_, child): &(&String, &LockedLoader)| self.loaders.get_key_value(child.parent.as_ref()?);
        std::iter::successors(self.loaders.get_key_value(loader), parent).take(self.loaders.len())
    }

    fn package(&self, loader: &str, package: &str) -> Option<&Package> {
        self.lineage(loader).find_map(|(_, loader)| loader.packages.get(package))
    }
}

impl Package {
    fn provenance(&self, simple_name: &str) -> Option<&Provenance> {
        match self {
            Self::Whole(provenance) => provenance.as_ref(),
            Self::Split(classes) => classes.get(simple_name).or_else(|| classes.get(outermost(simple_name)))?.as_ref(),
        }
    }
}

/// `A` for `A$B$1`. A `$` at the start is part of the name.
fn outermost(simple_name: &str) -> &str {
    simple_name.match_indices('$').find(|&(at, _)| at > 0).map_or(simple_name, |(at, _)| &simple_name[..at])
}

fn qualified(package: &str, simple_name: &str) -> String {
    if package.is_empty() { simple_name.to_owned() } else { format!("{package}.{simple_name}") }
}

fn simple_name(class: loader::Name) -> &'static str {
    class.as_str().rsplit('/').next().unwrap_or_default()
}
