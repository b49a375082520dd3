//! The parts of the machine: what is known of the program's data, on which paths it holds, and how far the run is.

mod alternatives;
mod budget;
mod containers;
mod exceptions;
mod heap;
mod histories;
mod initialisation;
mod native;
mod receivers;
mod region;
mod reports;
mod stack;
mod value;

pub(crate) use budget::Budget;
pub(crate) use containers::MOST_ENTRIES;
pub(crate) use exceptions::{Caught, Exceptions, FailedTest, MayThrow, Pending, Thrown};
pub(crate) use heap::{Cell, Heap, Hidden, ObjectId, Slot};
pub(crate) use histories::{CallHistories, Summary};
pub(crate) use initialisation::{ClassState, Initialisation, LockRequest};
pub(crate) use native::{Collection, Lambda, Native, Shape};
pub(crate) use receivers::Receivers;
pub(crate) use region::{Doubted, RegionId, Site};
pub(crate) use reports::{Observed, Reports};
pub(crate) use stack::{CallStack, Likelihood, StackEntry};
pub(crate) use value::{Taint, Value, setting_if};
