//! Unreadable input, and what the JDK would throw at it.

use std::io;

use crate::{Cause, Exception, Failure, Location};

/// A file that cannot be read as what it should be.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{location}: {problem}")]
pub struct ReadError {
    pub location: Location,
    pub problem: String,
    thrown: Option<Thrown>,
}

impl ReadError {
    /// An error for which no exception of the JDK is known.
    pub(crate) fn new(location: Location, problem: impl Into<String>) -> Self {
        Fault::new(problem).at(location)
    }

    /// What Java `release` throws when it reads the file; `None` where only this library gives up, as past a limit.
    pub fn thrown(&self, release: u16) -> Option<Failure> {
        let path = self.location.to_string();
        let (exception, message) = match self.thrown.as_ref()? {
            Thrown::Zip(message) if message == NO_END && release <= 8 => {
                ("java.util.zip.ZipException", "error in opening zip file".into())
            }
            // Java 8 does not say which method it is.
            Thrown::Zip(message) if message.starts_with(BAD_METHOD) && release <= 8 => {
                ("java.util.zip.ZipException", format!("{BAD_METHOD})"))
            }
            Thrown::Zip(message) => ("java.util.zip.ZipException", message.clone()),
            Thrown::Illegal(message) => ("java.lang.IllegalArgumentException", message.clone()),
            Thrown::Io(message, line) if release > 8 => ("java.io.IOException", format!("{message} (line {line})")),
            Thrown::Io(message, _) => ("java.io.IOException", message.to_string()),
            Thrown::Missing if release > 8 => ("java.nio.file.NoSuchFileException", path),
            Thrown::Missing => ("java.io.FileNotFoundException", format!("{path} (No such file or directory)")),
            Thrown::Denied => ("java.io.FileNotFoundException", format!("{path} (Permission denied)")),
        };
        Some(Failure::new(Exception::named(exception), message, Cause::Other))
    }
}

pub(super) const NO_END: &str = "zip END header not found";
pub(super) const BAD_METHOD: &str = "invalid CEN header (bad compression method";

#[derive(Clone, Debug)]
enum Thrown {
    Zip(String),
    Illegal(String),
    Io(&'static str, usize),
    Missing,
    Denied,
}

/// A [`ReadError`] that does not know its place yet.
#[derive(Clone, Debug)]
pub(crate) struct Fault {
    problem: String,
    thrown: Option<Thrown>,
}

impl Fault {
    pub(crate) fn new(problem: impl Into<String>) -> Self {
        Self { problem: problem.into(), thrown: None }
    }

    /// What the JDK reports as a `ZipException` with `message`.
    pub(super) fn zip(problem: &str, message: impl Into<String>) -> Self {
        let message = message.into();
        Self { problem: format!("{problem} ({message})"), thrown: Some(Thrown::Zip(message)) }
    }

    /// What the JDK reports as an `IllegalArgumentException` with `message`.
    pub(super) fn illegal(problem: &str, message: String) -> Self {
        Self { problem: problem.to_owned(), thrown: Some(Thrown::Illegal(message)) }
    }

    /// What the JDK reports as an `IOException` with `message`.
    pub(super) fn manifest(line: usize, message: &'static str) -> Self {
        Self { problem: format!("{message} (line {line})"), thrown: Some(Thrown::Io(message, line)) }
    }

    pub(super) fn changed() -> Self {
        Self::new("the file changed while it was being read")
    }

    pub(crate) fn at(self, location: Location) -> ReadError {
        ReadError { location, problem: self.problem, thrown: self.thrown }
    }
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        let thrown = match error.kind() {
            io::ErrorKind::NotFound => Some(Thrown::Missing),
            io::ErrorKind::PermissionDenied => Some(Thrown::Denied),
            _ => None,
        };
        Self { problem: error.to_string(), thrown }
    }
}
