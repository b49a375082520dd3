//! Follows Java bytecode with partly known values.
//!
//! A [`Machine`] interprets the program's own code on a [`loader::Vm`], so classes load, link and initialise in the
//! order in which the code asks for them. In [`Mode::Merging`] it follows both sides of a branch on an unknown value,
//! and says of each failure why it may not happen. In [`Mode::Exact`] it halts there.
//!
//! | module | its job |
//! | --- | --- |
//! | `api` | Every public method of the machine: set it up, run entry points, take the results. |
//! | `engine` | What instructions do, and how the paths of a method fork and join. |
//! | `models` | What calls into the JDK do, whose code is never followed. |
//! | `state`, `code` | The parts of the machine. None of them runs bytecode. |
//! | `strategy` | All that differs between the two modes. |

mod api;
mod code;
mod completion;
mod engine;
mod machine;
mod models;
mod relocation;
mod report;
mod state;
mod strategy;

pub use api::{Instance, Load, LockOrder, Objects, Waiter};
pub use machine::Machine;
pub use models::{Footprint, Hold, HoldKind, JvmState, listed_names};
pub use report::{
    Doubt, DoubtKind, Escape, Event, EventKind, Frame, Observation, ObservationKind, Trigger, WatchedCall,
};
pub use strategy::Mode;
