//! Who loads a class or resource: the answers of `which`, as data and as text.

mod answer;
mod answerer;
mod index;
mod names;
mod patterns;
mod text;

pub(crate) use self::answer::Answer;
pub(crate) use self::answerer::{Answerer, Outcome};
pub(crate) use self::index::ClassIndex;
pub(crate) use self::names::{class_named, resource_named};
pub(crate) use self::patterns::{is_pattern, matches_of};
pub(crate) use self::text::{print_brief, print_copies, print_full};
