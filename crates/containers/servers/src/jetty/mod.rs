//! Jetty 9.4 and 12: its class path, the webapps that its deployer finds, their XML, and `WebAppClassLoader`.

mod context;
mod discovery;
mod environment;
mod installation;
mod patterns;
mod policy;
mod server;
mod start;
mod version;
mod webapp;

pub use server::open;
