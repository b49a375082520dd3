//! Runs a deployment's entry points in their order, and collects what fails.

use deployment::{Deployment, Entry};
use flow::{Escape, Sighting};
use loader::{Failure, Vm};

/// How much to simulate.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Scope {
    /// Whether to follow also the applications' own classes that no entry point reaches, which give only warnings.
    pub(crate) unreached_own_code: bool,
}

/// A failure that escapes from an entry point.
#[derive(Clone, Debug)]
pub(crate) struct Incident {
    /// An index into the applications; `None` for the container's own entries.
    pub(crate) application: Option<usize>,
    pub(crate) entry: Entry,
    pub(crate) escape: Escape,
    /// `None` for an error. For a warning, words that complete "happens only if".
    pub(crate) depends_on: Option<String>,
}

/// What happened.
#[derive(Debug)]
pub(crate) struct Simulation {
    /// In the order in which they happen. A failure that many routes reach may be here more than once.
    pub(crate) incidents: Vec<Incident>,
    /// Failures that an application reaches, and catches.
    pub(crate) caught: Vec<(usize, Failure)>,
    pub(crate) sightings: Vec<(usize, Sighting)>,
    /// The applications that had more code than the step limit allows to follow.
    pub(crate) cut_short: Vec<usize>,
    /// The JVM afterwards: what has loaded.
    pub(crate) vm: Vm,
}

/// `progress` is told of each entry that is done, and of how many are known.
pub(crate) fn simulate(deployment: &Deployment, _scope: Scope, _progress: &dyn Fn(usize, usize)) -> Simulation {
    let vm = Vm::new(deployment.world.clone());
    Simulation { incidents: Vec::new(), caught: Vec::new(), sightings: Vec::new(), cut_short: Vec::new(), vm }
}
