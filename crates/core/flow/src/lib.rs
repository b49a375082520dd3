//! Follows Java bytecode with partly known values.
//!
//! A [`Machine`] interprets the program's own code on a [`loader::Vm`], so classes load, link and initialise in the
//! order in which the code asks for them. In [`Mode::Merging`] it follows both sides of a branch on an unknown value,
//! and says of each failure why it may not happen. In [`Mode::Exact`] it halts there.

mod code;
mod constants;
mod driving;
mod engine;
mod events;
mod machine;
mod managing;
mod models;
mod report;
mod state;
mod watching;

pub use driving::Instance;
pub use engine::{LockOrder, Waiter};
pub use events::{Event, EventKind, Trigger};
pub use machine::{Machine, Mode};
pub use managing::Objects;
pub use models::{Hold, HoldKind, listed_names};
pub use report::{Doubt, DoubtKind, Escape, Frame, Observation, ObservationKind};
pub use watching::WatchedCall;
