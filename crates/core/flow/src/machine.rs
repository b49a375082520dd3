//! The parts of one emulated run, and the questions that take more than one of them to answer.

use std::rc::Rc;

use loader::{ClassId, LoaderId, Name, Vm};

use crate::code::{ClassCode, MethodArea};
use crate::completion::{Abrupt, Completion};
use crate::models::JdkState;
use crate::state::{
    Budget, CallHistories, CallStack, Doubted, Exceptions, Heap, Initialisation, Likelihood, Receivers, Reports,
};
use crate::strategy::Strategy;
use crate::{DoubtKind, Mode};

/// Follows a program's bytecode on a [`Vm`]. The JDK's code is never followed: its calls are models.
#[derive(Clone, Debug)]
pub struct Machine {
    pub(crate) strategy: Strategy,
    pub(crate) budget: Budget,
    /// The loader of the application on whose behalf code runs. What is remembered of calls is kept apart by it.
    pub(crate) application: LoaderId,

    // What a JVM has too (JVMS 2.5).
    pub(crate) vm: Vm,
    pub(crate) method_area: MethodArea,
    pub(crate) initialisation: Initialisation,
    pub(crate) heap: Heap,
    pub(crate) stack: CallStack,
    pub(crate) exceptions: Exceptions,
    pub(crate) jdk: JdkState,

    // What the analysis has learnt.
    pub(crate) histories: CallHistories,
    pub(crate) receivers: Receivers,
    pub(crate) reports: Reports,
}

impl Machine {
    /// A machine on which nothing has run, with the system loader as the context loader.
    pub fn new(vm: Vm, mode: Mode) -> Self {
        let strategy = Strategy::of(mode);
        let jdk = JdkState::new(vm.world());
        Self {
            strategy,
            budget: Budget::unlimited(),
            application: LoaderId::SYSTEM,
            vm,
            method_area: MethodArea::default(),
            initialisation: Initialisation::default(),
            heap: Heap::new(strategy.sees_every_write),
            stack: CallStack::default(),
            exceptions: Exceptions::default(),
            jdk,
            histories: CallHistories::default(),
            receivers: Receivers::default(),
            reports: Reports::default(),
        }
    }

    /// Ends the run at the current instruction.
    pub(crate) fn halt(&mut self, reason: &'static str) -> Abrupt {
        debug_assert!(!self.strategy.forks, "one of several paths cannot end the run");
        self.budget.halt(reason, &self.stack);
        Abrupt::Halted
    }

    /// To be called where what happens next is not known. Unless paths may fork, the run halts for this `reason`.
    pub(crate) fn require_forking(&mut self, reason: &'static str) -> Completion<()> {
        if self.strategy.forks { Ok(()) } else { Err(self.halt(reason)) }
    }

    /// Counts a step, and says whether it may be taken.
    pub(crate) fn take_step(&mut self) -> bool {
        self.budget.spend(1);
        if self.budget.is_exhausted() {
            _ = self.require_forking("the step limit is reached");
            return false;
        }
        !self.budget.has_halted()
    }

    /// How likely the current path is, given that the innermost initialiser, or else the entry point, runs.
    pub(crate) fn likelihood(&self) -> Likelihood {
        if self.budget.is_hurrying() { Likelihood::Guarded } else { self.stack.likelihood(&self.heap) }
    }

    /// Whether the [`likelihood`](Self::likelihood) is less than sure, which is quicker to tell.
    pub(crate) fn in_doubt(&self) -> bool {
        self.budget.is_hurrying() || self.stack.in_doubt(&self.heap)
    }

    /// Whether every run gets here.
    pub(crate) fn is_certain(&self) -> bool {
        self.stack.initialiser_surely_runs() && !self.in_doubt()
    }

    /// Every reason why the current path may not be taken, innermost first.
    pub(crate) fn all_doubts(&self) -> Vec<Doubted> {
        self.stack.all_doubts(&self.heap)
    }

    /// Runs `work` on a path that may not be taken. The current path goes on however `work` completes.
    pub(crate) fn with_doubt<T>(&mut self, kind: DoubtKind, work: impl FnOnce(&mut Self) -> T) -> T {
        let doubt = Doubted { kind, site: self.stack.site() };
        let mark = self.exceptions.mark();
        let outer = self.heap.enter_fork(Some(doubt));
        let result = work(self);
        self.heap.region = outer;
        for thrown in self.exceptions.since_mut(mark) {
            thrown.doubts.push(doubt);
        }
        result
    }

    /// Whether the class's code is the program's own, and can be read.
    pub(crate) fn is_followed(&self, class: ClassId) -> bool {
        self.method_area.is_followed(&self.vm, class)
    }

    /// The code of a class that is followed.
    pub(crate) fn code(&mut self, class: ClassId) -> Option<Rc<ClassCode>> {
        self.method_area.code(&self.vm, class, &mut self.budget)
    }

    /// Whether the running code is that of a released library.
    pub(crate) fn is_in_library(&self) -> bool {
        self.stack.caller().is_some_and(|caller| self.method_area.is_library(&self.vm, caller))
    }

    /// The loader of the class whose code is running.
    pub(crate) fn caller_loader(&self) -> LoaderId {
        self.stack.caller().map_or(self.application, |caller| self.vm.class(caller).loader)
    }

    pub(crate) fn jdk_class(&mut self, name: &str) -> Option<ClassId> {
        self.vm.load(LoaderId::PLATFORM, Name::new(name)).ok()
    }

    /// Whether `class` extends the JDK's class `name`.
    pub(crate) fn extends(&self, class: ClassId, name: &str) -> bool {
        self.vm.lineage(class).any(|id| &*self.vm.class(id).name() == name)
    }
}
