//! The wholoads.toml file.
