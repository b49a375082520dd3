//! Bad input, through the binary: each gets a clear result that names the file, and the other webapps are reported.

#![cfg(target_os = "linux")]

mod damage;
mod limits;
mod server;
