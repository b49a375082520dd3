//! Short ways to state a problem.

use crate::{Place, Problem, ProblemKind};
use loader::{Cause, Exception, Failure, ReadError};

pub const ILLEGAL_ARGUMENT: &str = "java.lang.IllegalArgumentException";

pub fn fatal(summary: impl Into<String>, place: Option<Place>) -> Problem {
    Problem::new(ProblemKind::Fatal, summary, place)
}

pub fn skipped(summary: impl Into<String>, place: Option<Place>) -> Problem {
    Problem::new(ProblemKind::Skipped, summary, place)
}

pub fn not_understood(summary: impl Into<String>, place: Option<Place>) -> Problem {
    Problem::new(ProblemKind::NotUnderstood, summary, place)
}

pub fn unchecked(summary: impl Into<String>, place: Option<Place>) -> Problem {
    Problem::new(ProblemKind::Unchecked, summary, place)
}

/// `problem`, with what the container throws for it.
pub fn throwing(mut problem: Problem, exception: &str, message: impl Into<String>) -> Problem {
    problem.failure = Some(Failure::new(Exception::named(exception), message, Cause::Other));
    problem
}

/// The problem with a jar or WAR that a container cannot open.
pub fn broken_archive(error: &ReadError, release: u16) -> Problem {
    let summary = format!("{} cannot be opened: {}", error.location.file_name(), error.problem);
    let mut problem = fatal(summary, Some(Place::new(error.location.clone(), None)));
    problem.failure = error.thrown(release);
    problem
}

/// The problem with a jar that a loader cannot open, and passes over.
pub fn skipped_archive(error: ReadError) -> Problem {
    let summary = format!("{} is skipped: {}", error.location.file_name(), error.problem);
    skipped(summary, Some(Place::new(error.location, None)))
}
