//! The tests that are written in Rust. They are one program, so that they are linked once and share a running javac.

mod archives;
mod artifacts;
mod bad_input;
mod distribution;
mod entry_points;
mod exactness;
mod executable;
mod explain;
mod findings;
mod gate;
mod harness;
mod images;
mod installed;
mod jdks;
mod locks;
mod modules;
mod mutants;
mod planning;
mod reflection_phases;
mod sample;
mod scenarios;
mod seen;
mod what_ifs;
