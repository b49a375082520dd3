//! Frameworks that load classes by name.

use crate::descriptor::Component;
use crate::scanner::{Scanner, Subject, When};

#[derive(Default)]
pub(crate) struct Started {}

/// An entry point that has just started, and may start a framework.
pub(crate) struct Starter<'a> {
    pub(crate) subject: &'a Subject,
    pub(crate) when: &'a When,
    /// Its declaration, if it is a servlet or filter.
    pub(crate) declared: Option<&'a Component>,
}

impl<'a> Starter<'a> {
    pub(crate) fn new(subject: &'a Subject, when: &'a When) -> Self {
        Self { subject, when, declared: None }
    }
}

impl Scanner<'_> {
    pub(crate) fn start_frameworks(&mut self, _: &Starter<'_>) {}
    pub(crate) fn start_remaining_frameworks(&mut self) {}
}
