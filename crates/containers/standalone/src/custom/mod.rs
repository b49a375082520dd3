//! Class loaders and module layers that a program makes for itself, as `[[loader]]` and `[[layer]]` describe them.
//!
//! [`Extended`] adds them to what any container deploys. [`PlainJvm`] is the container for those that stand alone.
//! For a delegation model that the TOML cannot describe, see `examples/own_policy.rs` in `loader`.

mod entries;
mod extended;
mod graph;
mod layer;
mod plain_jvm;
mod plugin;
mod policy;

pub use extended::Extended;
pub use plain_jvm::PlainJvm;
