//! What is known of the program's data, and on which paths it holds.

mod heap;
mod native;
mod region;
mod value;

pub(crate) use heap::{Cell, Heap, Hidden, ObjectId, Slot};
pub(crate) use native::{Collection, Lambda, Native, Shape};
pub(crate) use region::{Doubted, RegionId, Site};
pub(crate) use value::{Taint, Value};
