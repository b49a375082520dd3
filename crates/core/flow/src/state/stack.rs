//! The methods that are running (JVMS 2.5.2), and how sure it is that they are.

use std::rc::Rc;

use loader::ClassId;

use super::{Doubted, Heap, RegionId, Site};
use crate::DoubtKind;
use crate::code::Body;

/// How likely a path is to be taken, which decides how much work is spent on it.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Likelihood {
    Sure,
    /// It lies behind plain branches and callbacks only.
    InDoubt,
    /// It lies behind something more, such as a setting or a handler. No failure here can be an error.
    Guarded,
}

/// A method that is running.
#[derive(Clone, Debug)]
pub(crate) struct StackEntry {
    pub(crate) site: Site,
    pub(crate) body: Rc<Body>,
    /// The region in which it was called, and how likely that call was.
    pub(crate) entry: RegionId,
    pub(crate) likelihood: Likelihood,
}

/// The run of a class's initialiser, or else of the entry point.
///
/// Whoever uses a class later finds it initialised, whichever path got there first. So inside an initialiser, the
/// doubts on the way to it do not count.
#[derive(Clone, Default, Debug)]
pub(crate) struct InitialiserScope {
    /// The depth of the stack at which it began.
    depth: usize,
    may_not_run: bool,
    /// The doubts on the way to it, innermost first.
    doubts_outside: Vec<Doubted>,
    /// Whether it has taken something likely for sure, such as the default of a setting.
    pub(crate) has_presumed: bool,
}

#[derive(Clone, Default, Debug)]
pub(crate) struct CallStack {
    /// Outermost first.
    entries: Vec<StackEntry>,
    innermost: InitialiserScope,
}

impl CallStack {
    pub(crate) fn push(&mut self, entry: StackEntry) {
        self.entries.push(entry);
    }

    pub(crate) fn pop(&mut self) {
        debug_assert!(self.entries.len() > self.innermost.depth, "an initialiser ends before its caller returns");
        self.entries.pop();
    }

    pub(crate) fn set_pc(&mut self, pc: u32) {
        if let Some(top) = self.entries.last_mut() {
            top.site.pc = pc;
        }
    }

    pub(crate) fn depth(&self) -> usize {
        self.entries.len()
    }

    pub(crate) fn entries(&self) -> &[StackEntry] {
        &self.entries
    }

    /// The instruction that is running; `None` if the container or launcher is.
    pub(crate) fn site(&self) -> Option<Site> {
        self.entries.last().map(|top| top.site)
    }

    /// The class whose code makes the current call.
    pub(crate) fn caller(&self) -> Option<ClassId> {
        self.site().map(|site| site.method.class)
    }

    /// The calls that are running, outermost first.
    pub(crate) fn route(&self) -> Vec<Site> {
        self.entries.iter().map(|entry| entry.site).collect()
    }

    /// Begins an initialiser, and gives the scope to pass to [`leave_initialiser`](Self::leave_initialiser).
    pub(crate) fn enter_initialiser(&mut self, surely_runs: bool, heap: &Heap) -> InitialiserScope {
        let scope = InitialiserScope {
            depth: self.depth(),
            may_not_run: !surely_runs,
            doubts_outside: self.all_doubts(heap),
            has_presumed: false,
        };
        std::mem::replace(&mut self.innermost, scope)
    }

    /// Gives the scope that has ended.
    pub(crate) fn leave_initialiser(&mut self, outer: InitialiserScope) -> InitialiserScope {
        debug_assert_eq!(self.depth(), self.innermost.depth);
        std::mem::replace(&mut self.innermost, outer)
    }

    pub(crate) fn initialiser_surely_runs(&self) -> bool {
        !self.innermost.may_not_run
    }

    pub(crate) fn note_presumption(&mut self) {
        self.innermost.has_presumed = true;
    }

    pub(crate) fn likelihood(&self, heap: &Heap) -> Likelihood {
        let (entry, mut likelihood) = self.start_of_method();
        if likelihood == Likelihood::Guarded {
            return likelihood;
        }
        for doubt in heap.doubts_since(entry) {
            // A doubt without a site is about a whole entry point, or a run with unknown arguments.
            if doubt.kind > DoubtKind::Callback || doubt.site.is_none() {
                return Likelihood::Guarded;
            }
            likelihood = Likelihood::InDoubt;
        }
        likelihood
    }

    pub(crate) fn in_doubt(&self, heap: &Heap) -> bool {
        let (entry, likelihood) = self.start_of_method();
        likelihood != Likelihood::Sure || heap.doubts_since(entry).next().is_some()
    }

    /// Every reason why the current path may not be taken, innermost first.
    pub(crate) fn all_doubts(&self, heap: &Heap) -> Vec<Doubted> {
        heap.doubts_since(RegionId::ROOT).chain(self.innermost.doubts_outside.iter().copied()).collect()
    }

    /// The region and likelihood with which the running method began, so that only its own branches need a look.
    fn start_of_method(&self) -> (RegionId, Likelihood) {
        match self.entries.last() {
            Some(top) if self.entries.len() > self.innermost.depth => (top.entry, top.likelihood),
            _ => (RegionId::ROOT, Likelihood::Sure),
        }
    }
}
