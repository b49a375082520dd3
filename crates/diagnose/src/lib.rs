//! Findings about a deployment: rules, fixes and explanations.
//!
//! [`check`] takes any [`deployment::Container`] and gives a [`Report`], which is plain data.

mod check;
mod finding;
mod fixes;
mod report;
mod rules;
#[allow(dead_code)]
mod simulation;

pub use check::{Options, Progress, check};
pub use finding::{Artifact, Crossing, EntryPoint, FilePlace, Finding, Route, RouteFrame, Severity, Side, SideRole};
pub use fixes::{Edit, Fix};
pub use report::{Basis, Report, Suppressed};
pub use rules::Rule;
