//! The interpreter.
//!
//! Whatever runs code gives a [`Completion`]: the value with which it completes, or `None` if it never does. What it
//! throws, surely or perhaps, it leaves in `Machine::raised` for the instruction's handlers.

mod activation;
mod arguments;
mod arithmetic;
mod arrays;
mod calls;
mod casts;
mod dynamic;
mod fields;
mod guessing;
mod handlers;
mod initialisation;
mod instructions;
mod lambdas;
mod locks;
mod suspicion;
mod throwing;

pub(crate) use arguments::Descriptors;
pub(crate) use arithmetic::convert;
pub(crate) use calls::{Call, History};
pub(crate) use guessing::Guesses;
pub(crate) use initialisation::Initialisation;
pub(crate) use lambdas::adapt;
pub(crate) use locks::LockLog;
pub use locks::{LockOrder, Waiter};
pub(crate) use suspicion::Suspicion;
pub(crate) use throwing::{Caught, MayThrow, Thrown};

use crate::state::Value;

pub(crate) type Completion = Option<Value>;
