//! Regression tests of class loading, for any [`deployment::Container`]. A result is data, which others render.

mod copies;
mod expectation;
mod lock;
mod result;
mod runner;
mod scenario;

pub use copies::Winner;
pub use expectation::Examiner;
pub use lock::{Cause, CauseKind, Diff, Lock, Move, Provenance};
pub use result::{Mismatch, Searched, Target, TestResult, Verdict};
pub use runner::Runner;
