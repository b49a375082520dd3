//! The commands, run through the binary on the sample. `UPDATE_EXPECT=1 cargo test -p wholoads` rewrites the expected
//! texts and the generated docs.

mod bad_input;
mod check;
mod containers;
mod expectations;
mod explain;
mod generated;
mod init;
mod library;
mod lock;
mod projects;
mod serve;
mod support;
mod tree;
mod what_if;
mod which;
