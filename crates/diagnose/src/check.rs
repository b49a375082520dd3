//! The phases of a check.

use deployment::{Change, Container, InputError};

use crate::Report;

/// How much a check does.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// Whether to try fixes for each error. On by default.
    pub try_fixes: bool,
    /// Whether to link also the classes that nothing reaches, which gives notes. On by default.
    pub link_everything: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { try_fixes: true, link_everything: true }
    }
}

/// How far a check is. It may be told from any thread.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress {
    /// What is being done, such as `linking classes`.
    pub stage: &'static str,
    pub done: usize,
    pub total: usize,
}

/// Diagnoses what `container` deploys after the user's own `changes`.
pub fn check(
    container: &dyn Container,
    changes: &[Change],
    _options: &Options,
    _progress: &(dyn Fn(Progress) + Sync),
) -> Result<Report, InputError> {
    let deployment = container.deploy(changes)?;
    Ok(Report::new(&deployment))
}
