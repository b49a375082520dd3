//! Findings about a deployment: rules, fixes and explanations.
//!
//! [`check`] takes any [`deployment::Container`] and gives a [`Report`], which is plain data.

mod accept;
mod check;
mod chosen_by;
mod explain;
mod failure;
mod finding;
mod fixes;
mod folding;
mod hazards;
mod idle;
mod incidents;
mod jars;
mod leaks;
mod mixed_versions;
mod needs;
mod order;
mod planning;
mod problems;
mod report;
mod rules;
mod scan;
mod secrets;
mod seen;
mod simulation;
mod survey;
mod trials;
mod unchecked;
mod verdict;
mod words;

pub use accept::Baseline;
pub use artifacts::Artifact;
pub use check::{Options, Progress, check};
pub use explain::{
    ClassLoads, DefinedTwice, Definition, Explained, Explanation, LoadDifference, Logged, Verdict, explain,
    explain_stream,
};
pub use finding::{
    Crossing, EntryPoint, FilePlace, Finding, Ground, Phase, Route, RouteFrame, Severity, Side, SideRole,
};
pub use fixes::{BuildLines, Edit, Fix, MovedClasses, Provenance, UntriedFix, missing_option, moved_classes};
pub use planning::{
    ChangeKind, Copies, CopyReach, Cure, CureKind, JarUse, JarUses, Kept, Leaving, Moving, OwnClass, Sharing, Step,
    Upgrade, UpgradeOutcome, Use, WorkItem, WorkList, jar_uses, reach_of, share, upgrade,
};
pub use report::{Basis, Report, Suppressed};
pub use rules::Rule;
pub use seen::{Seen, SeenFile};
pub use simulation::{EntryResults, RunningServer};
pub use unchecked::require_readable;
pub use verdict::{Outcome, WebappVerdict};
