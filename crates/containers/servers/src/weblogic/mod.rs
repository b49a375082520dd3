//! WebLogic Server: the system, domain, application and web loaders, and the filters between them.
//!
//! It follows published descriptions, and has not been held against a real server.

mod discovery;
mod ear;
mod filter;
mod policy;
mod server;
mod web_module;

pub use server::open;
