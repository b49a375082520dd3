//! The initialisation locks of JVMS 5.5, and the deadlock that two threads can reach through them.
//!
//! The machine has one thread. So each of two runs alone, and the orders in which they take locks are compared.

use loader::ClassId;
use rustc_hash::FxHashMap;

use super::Initialisation;
use crate::state::Site;
use crate::{Frame, Machine};

/// A thread's first need of each class that nobody had begun to initialise, in order.
#[derive(Clone, Default, Debug)]
pub(crate) struct LockLog {
    held: Vec<ClassId>,
    needs: Vec<Need>,
}

#[derive(Clone, Debug)]
struct Need {
    class: ClassId,
    /// The classes that the thread is initialising, outermost first.
    held: Vec<ClassId>,
    route: Vec<Site>,
    certain: bool,
}

/// The locks that some work would take, if it ran alone.
#[derive(Debug)]
pub struct LockOrder {
    order: LockLog,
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
    /// Runs `work` on a copy of the machine.
    pub fn lock_order_of(&self, work: impl FnOnce(&mut Self)) -> LockOrder {
        let mut machine = self.clone();
        machine.lock_order = Some(LockLog::default());
        work(&mut machine);
        LockOrder { order: machine.lock_order.take().unwrap_or_default(), machine }
    }

    /// Whether some thread has begun to initialise the class.
    pub fn has_initialised(&self, class: ClassId) -> bool {
        !matches!(self.initialisation.get(class.index()), None | Some(Initialisation::NotBegun))
    }

    /// Runs the initialisers of `class`, during which any other thread that needs it waits (JVMS 5.5, step 2).
    pub(super) fn under_lock<T>(&mut self, class: ClassId, certain: bool, work: impl FnOnce(&mut Self) -> T) -> T {
        let route = if self.lock_order.is_some() { self.route() } else { Vec::new() };
        let is_elsewhere = self.jdk.retention.is_on_own_thread();
        if let Some(order) = &mut self.lock_order {
            let held = if is_elsewhere { Vec::new() } else { order.held.clone() };
            order.needs.push(Need { class, held, route, certain });
            order.held.push(class);
        }
        let result = work(self);
        if let Some(order) = &mut self.lock_order {
            order.held.pop();
        }
        result
    }
}

impl LockOrder {
    /// How this thread and `other`, started together from one state, can end up waiting for each other.
    pub fn deadlock_with(&self, other: &Self) -> Option<[Waiter; 2]> {
        // The two copies number the classes that they load differently.
        let theirs = other.order.needs.iter().enumerate().map(|(at, need)| (other.machine.vm.origin(need.class), at));
        let theirs: FxHashMap<_, _> = theirs.collect();
        let mut begun = Vec::new();
        for need in &self.order.needs {
            // This thread pauses here, and the other runs until it needs one of the classes that this one holds.
            let blocked_at = need.held.iter().filter_map(|&class| theirs.get(&self.machine.vm.origin(class))).min();
            let wanted = self.machine.vm.origin(need.class);
            if let Some(blocked) = blocked_at.map(|&at| &other.order.needs[at]) {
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

    fn waiter(&self, need: &Need, holds: loader::Origin) -> Waiter {
        let route = need.route.iter().map(|&site| self.machine.frame(site)).collect();
        Waiter { holds, needs: self.machine.vm.origin(need.class), route, certain: need.certain }
    }
}
