//! Every public method of the [`Machine`](crate::Machine), grouped by what its user is doing.

mod entry_points;
mod injection;
mod loads;
mod lock_order;
mod neighbours;
mod results;
mod setup;

pub use injection::Objects;
pub use loads::Load;
pub(crate) use loads::LoadLog;
pub use lock_order::{LockOrder, Waiter};

use crate::state::Value;

/// An object of the program.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Instance(pub(crate) Value);
