//! The initialisation locks of JVMS 5.5, and the deadlock that two threads can reach through them.
//!
//! The machine has one thread. So each of two runs alone, and the orders in which they take locks are compared.

use rustc_hash::FxHashMap;

use crate::state::LockRequest;
use crate::{Frame, Machine};

/// The locks that some work would take, if it ran alone.
#[derive(Debug)]
pub struct LockOrder {
    requests: Vec<LockRequest>,
    machine: Machine,
}

/// One thread of a deadlock.
#[derive(Clone, Debug)]
pub struct Waiter {
    /// The class that it is initialising, and that the other thread needs.
    pub holds: loader::Origin,
    pub needs: loader::Origin,
    /// The calls that lead to the need, outermost first. Empty if it needs a supertype.
    pub route: Vec<Frame>,
    /// Whether every run gets there.
    pub certain: bool,
}

impl Machine {
    /// Runs `work` on a copy of the machine, and gives the locks that it takes.
    pub fn lock_order_of(&self, work: impl FnOnce(&mut Self)) -> LockOrder {
        let mut machine = self.clone();
        machine.initialisation.record_locks();
        work(&mut machine);
        LockOrder { requests: machine.initialisation.take_lock_requests(), machine }
    }
}

impl LockOrder {
    /// How this thread and `other`, started together from one state, can end up waiting for each other.
    pub fn deadlock_with(&self, other: &Self) -> Option<[Waiter; 2]> {
        // The two copies number the classes that they load differently.
        let theirs = other.requests.iter().enumerate().map(|(at, need)| (other.machine.vm.origin(need.class), at));
        let theirs: FxHashMap<_, _> = theirs.collect();
        let mut begun = Vec::new();
        for need in &self.requests {
            // This thread pauses here, and the other runs until it needs one of the classes that this one holds.
            let blocked_at = need.held.iter().filter_map(|&class| theirs.get(&self.machine.vm.origin(class))).min();
            let wanted = self.machine.vm.origin(need.class);
            if let Some(blocked) = blocked_at.map(|&at| &other.requests[at]) {
                let held: Vec<_> = blocked.held.iter().map(|&class| other.machine.vm.origin(class)).collect();
                if held.contains(&wanted) && held.iter().all(|class| !begun.contains(class)) {
                    let contested = other.machine.vm.origin(blocked.class);
                    return Some([self.waiter(need, contested), other.waiter(blocked, wanted)]);
                }
            }
            begun.push(wanted);
        }
        None
    }

    fn waiter(&self, need: &LockRequest, holds: loader::Origin) -> Waiter {
        let route = self.machine.method_area.frames(&self.machine.vm, &need.route);
        Waiter { holds, needs: self.machine.vm.origin(need.class), route, certain: need.certain }
    }
}
