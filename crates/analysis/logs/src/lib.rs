//! Reads what a JVM and its container have written: stack traces, and the classes that they loaded.
//!
//! Input is read once, as a stream, in bounded memory.

mod carrier;
pub mod context;
mod evidence;
mod json;
mod level;
mod lines;
mod loads;
mod log;
mod symptom;
mod trace;

pub use evidence::{Evidence, OWN_CLASSES, Order, SeenLoad, SeenSource};
pub use loads::Loads;
pub use log::Log;
use regex::Regex;
pub use symptom::{Symptom, possible_classes, stable_words, words};
pub use trace::{LoggedFrame, Throwable, Trace};

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}
