//! What `python3 -m release` makes, used as a team would use it: outside the checkout, with no Rust on the PATH.

mod action;
mod gradle;
mod maven;
mod packages;
mod project;
mod release;
