//! The exit status as a gate: what was not checked never passes, and the files that wholoads touches come to no harm.

mod accepting;
mod bounds;
mod harm;
mod locks;
mod nothing_checked;
mod sarif;
mod snapshots;
mod workspace;
