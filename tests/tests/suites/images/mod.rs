//! Container images. One that Jib has built is in the field suite.

mod bad_input;
mod builder;
mod programs;
mod servers;
