//! Opens bases that are made of text files and jars of resources. The differential suite covers real classes.

mod base;
mod changes;
mod descriptors;
mod discovery;
mod inclusions;
mod installations;
mod snapshots;
