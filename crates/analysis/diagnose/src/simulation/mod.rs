//! Runs a deployment's entry points in their order, and collects what fails.
//!
//! Webapps that cannot reach each other's objects run [`apart`], each on a machine of its own: side by side, and only
//! once for all copies and what-ifs. Any other deployment runs on one machine.

mod added;
mod apart;
mod entries;
mod recipes;
mod result;
mod running;
mod severity;
mod simulator;

use std::sync::atomic::{AtomicUsize, Ordering};

use deployment::{Deployment, Phase};
use flow::{Machine, Mode};
use loader::{Name, Vm};

pub(crate) use result::{EntryLoads, Incident, LoadedClasses, Simulation};
pub use running::{EntryResults, RunningServer};
pub(crate) use severity::{Judgement, judge, stands_alone};
use simulator::Simulator;

/// How much to simulate.
#[derive(Clone, Copy, Default, Debug)]
pub(crate) struct Scope<'a> {
    /// Whether to follow also the applications' own classes that no entry point reaches, which give only warnings.
    pub(crate) unreached_own_code: bool,
    /// Set to record which entry loads each class, with the classes whose routes are wanted too.
    pub(crate) loads: Option<&'a [Name]>,
    /// Whether the applications are known to need one machine.
    pub(crate) together: bool,
}

/// The role of an application's own class that no entry point is known to reach.
pub(crate) const UNREACHED_ROLE: &str = "own class";

/// Instructions for one entry point, after which even its sure paths are followed only roughly.
const FULL_DETAIL_STEPS: u64 = 4_000_000;

/// `progress` is told of each entry that is done, and of how many are known.
pub(crate) fn simulate(deployment: &Deployment, scope: Scope, progress: &(dyn Fn(usize, usize) + Sync)) -> Simulation {
    let total: usize = deployment.applications.iter().map(|application| application.entries.len()).sum();
    let done = AtomicUsize::new(0);
    let advance = || progress(total.min(done.fetch_add(1, Ordering::Relaxed) + 1), total);
    apart::simulate(deployment, scope, &advance).unwrap_or_else(|| together(deployment, scope, &advance))
}

fn together(deployment: &Deployment, scope: Scope, advance: &dyn Fn()) -> Simulation {
    let mut simulator = Simulator::new(deployment, scope, advance);
    simulator.start_container();
    // Every application starts before any request, and the order decides what the shared loaders have loaded.
    let running: Vec<_> = (0..deployment.applications.len()).filter(|&index| simulator.start(index)).collect();
    for phase in [Phase::Request, Phase::Shutdown] {
        running.iter().for_each(|&index| simulator.run_phase(index, phase));
    }
    if scope.unreached_own_code {
        running.iter().for_each(|&index| simulator.find_holds(index));
        running.iter().for_each(|&index| simulator.explore(index));
    }
    Simulation { is_together: true, ..simulator.take_result() }
}

/// A machine that knows what the container provides, and the properties that it sets.
pub(crate) fn machine_for(deployment: &Deployment, vm: Vm) -> Machine {
    let mut machine = Machine::new(vm, Mode::Merging);
    machine.never_follow(deployment.provided.iter().cloned());
    machine.treat_as_own(deployment.applications.iter().flat_map(|it| it.own_code.iter().cloned()));
    deployment.set_once.iter().for_each(|(class, method)| machine.note_set_once(class, method));
    deployment.properties.iter().for_each(|(name, value)| machine.set_property(name, value));
    if !deployment.options_known {
        machine.expect_other_properties();
    }
    machine
}
