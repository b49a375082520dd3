//! Regression tests of class loading, for any [`deployment::Container`]. A result is data, which others render.

mod result;
mod runner;

pub use result::{Mismatch, Searched, Target, TestResult, Verdict};
pub use runner::Runner;
