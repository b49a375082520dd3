//! Finds the entry points of a web application.
