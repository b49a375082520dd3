//! The interpreter.
//!
//! An [`Activation`](activation::Activation) runs the instructions of one method, on each of its paths. What models of
//! the JDK need too, such as calling, casting and throwing, is a method of the machine.

mod activation;
mod arithmetic;
mod arrays;
mod calls;
mod casts;
mod dispatch;
mod dynamic;
pub(crate) mod events;
pub(crate) mod failed_tests;
mod fields;
mod handlers;
mod initialisation;
mod instructions;
mod lambdas;
mod loops;
mod path;
mod throwing;
pub(crate) mod unknown_receivers;
pub(crate) mod watched_calls;

pub(crate) use arithmetic::convert;
pub(crate) use casts::wrapped_letter;
pub(crate) use lambdas::adapt;
pub(crate) use throwing::{Wrapper, Wraps};
