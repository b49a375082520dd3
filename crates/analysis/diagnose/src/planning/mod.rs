//! Advice for the owner of a server: which jars are in use, which can be shared, and what an upgrade takes.
//!
//! Each rests on what a simulation [`loads`] and on what the files [`mention`](mentions), and is tried before it is given.

mod harm;
mod jars;
mod loads;
mod mentions;
mod offers;
mod reach;
mod share;
mod upgrade;

pub use jars::{JarUse, JarUses, Use, jar_uses};
pub use reach::{CopyReach, reach_of};
pub use share::{Copies, Kept, Leaving, Moving, Sharing, share};
pub(crate) use share::{Risks, risks_of_sharing};
pub use upgrade::{ChangeKind, Cure, CureKind, OwnClass, Step, Upgrade, UpgradeOutcome, WorkItem, WorkList, upgrade};
