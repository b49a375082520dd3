//! Jetty 9.4: its class path, the webapps that its deployer finds, their XML, and `WebAppClassLoader`.

mod context;
mod discovery;
mod installation;
mod patterns;
mod policy;
mod server;
mod version;
mod webapp;

pub use server::open;
