//! The initialisation state and lock of each class (JVMS 5.5).

use loader::ClassId;

use super::{CallStack, Site, Thrown};

#[derive(Clone, Debug)]
pub(crate) enum ClassState {
    NotBegun,
    /// Running or done: on one thread, both let the user of the class go on.
    Begun,
    /// `is_certain` is whether the first failure has happened on a path that is surely taken.
    Erroneous {
        first: Box<Thrown>,
        is_certain: bool,
    },
}

/// A thread's first need of a class that nobody had begun to initialise.
#[derive(Clone, Debug)]
pub(crate) struct LockRequest {
    pub(crate) class: ClassId,
    /// The classes that the thread is initialising, outermost first.
    pub(crate) held: Vec<ClassId>,
    pub(crate) route: Vec<Site>,
    pub(crate) certain: bool,
}

#[derive(Clone, Default, Debug)]
struct LockLog {
    held: Vec<ClassId>,
    requests: Vec<LockRequest>,
}

#[derive(Clone, Default, Debug)]
pub(crate) struct Initialisation {
    /// By class.
    states: Vec<ClassState>,
    /// Set while locks are recorded.
    locks: Option<LockLog>,
}

impl Initialisation {
    pub(crate) fn state(&self, class: ClassId) -> &ClassState {
        self.states.get(class.index()).unwrap_or(&ClassState::NotBegun)
    }

    pub(crate) fn begin(&mut self, class: ClassId) {
        debug_assert!(matches!(self.state(class), ClassState::NotBegun), "an initialiser runs once");
        if self.states.len() <= class.index() {
            self.states.resize(class.index() + 1, ClassState::NotBegun);
        }
        self.states[class.index()] = ClassState::Begun;
    }

    /// Notes how the initialisation of a class, which has begun, first failed.
    pub(crate) fn fail(&mut self, class: ClassId, first: Thrown, is_certain: bool) {
        self.states[class.index()] = ClassState::Erroneous { first: Box::new(first), is_certain };
    }

    pub(crate) fn record_locks(&mut self) {
        self.locks = Some(LockLog::default());
    }

    /// Ends the recording, and gives the requests in their order.
    pub(crate) fn take_lock_requests(&mut self) -> Vec<LockRequest> {
        self.locks.take().unwrap_or_default().requests
    }

    /// Until [`unlock`](Self::unlock), any other thread that needs the class waits (JVMS 5.5, step 2).
    pub(crate) fn lock(&mut self, class: ClassId, stack: &CallStack, certain: bool, is_on_started_thread: bool) {
        let Some(log) = &mut self.locks else { return };
        // A thread that an initialiser starts holds none of its starter's locks.
        let held = if is_on_started_thread { Vec::new() } else { log.held.clone() };
        log.requests.push(LockRequest { class, held, route: stack.route(), certain });
        log.held.push(class);
    }

    pub(crate) fn unlock(&mut self, class: ClassId) {
        if let Some(log) = &mut self.locks {
            let innermost = log.held.pop();
            debug_assert_eq!(innermost, Some(class));
        }
    }
}
