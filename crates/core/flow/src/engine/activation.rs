//! One run of one method: its paths, how they fork, and how they meet again.
//!
//! The path with the lowest offset always runs next, so paths wait for each other where they join. A method in which
//! every branch is decided has one path, and then this is a plain interpreter.

use std::rc::Rc;

use loader::MethodId;

use super::events;
use super::instructions::Next;
use super::loops::{Loops, NextRound};
use super::path::{Meeting, Path};
use crate::code::{Body, ClassCode};
use crate::completion::{Abrupt, Completion};
use crate::state::{Doubted, MayThrow, RegionId, Site, StackEntry, Taint, Thrown, Value};
use crate::{DoubtKind, Machine, Trigger};

/// With more paths than this, none is examined for being the last of its region.
const MOST_PATHS_COMPARED: usize = 48;
/// Copying this many local variables counts as one step.
const LOCALS_PER_STEP: u64 = 16;

/// A branch on a value that is not known.
#[derive(Clone, Copy)]
pub(super) struct Test {
    pub(super) taint: Taint,
    /// Where it goes if the value is null or false.
    pub(super) if_unset: Option<u32>,
}

pub(super) struct Activation<'a> {
    pub(super) machine: &'a mut Machine,
    pub(super) method: MethodId,
    pub(super) code: &'a ClassCode,
    pub(super) body: &'a Body,
    /// The region in which it was called.
    pub(super) entry: RegionId,
    /// Tells this run from all others.
    pub(super) serial: u64,
    pub(super) loops: Loops,
    /// The paths that wait for their turn: at most one for an offset, and the highest offset first.
    waiting: Vec<Path>,
    /// The regions that waiting paths had before they met, each with the offset at which they wait.
    merged: Vec<(u32, RegionId)>,
    /// The regions of the paths that have left, and that the rest of the method is an alternative to.
    pub(super) exits: Vec<RegionId>,
    /// What the paths that have returned give, and the region of the first.
    result: Option<(Value, RegionId)>,
    pub(super) escaping: Vec<Thrown>,
    /// Whether it may also throw ordinary exceptions that are not among `escaping`.
    pub(super) may_throw: bool,
}

/// Runs `body`, the code of `method`, to the end of each of its paths.
pub(super) fn run(
    machine: &mut Machine,
    method: MethodId,
    code: &ClassCode,
    body: &Rc<Body>,
    arguments: &[Value],
) -> Completion {
    let locals = machine.method_area.descriptors.first_locals(machine.vm.method(method), body, arguments)?;
    events::note_milestones(machine, Trigger::Use);
    tracing::trace!(target: "flow::calls", "{}", describe_call(machine, method));
    let entry = machine.heap.region;
    let likelihood = machine.likelihood();
    machine.budget.spend(1 + locals.len() as u64 / LOCALS_PER_STEP);
    machine.stack.push(StackEntry { site: Site { method, pc: 0 }, body: body.clone(), entry, likelihood });
    let of_caller = machine.exceptions.take_pending();

    let stack = Vec::with_capacity(body.max_stack.min(16));
    let first = Path { pc: 0, locals, stack, region: entry, handling: None, meeting: None };
    let mut activation = Activation {
        serial: machine.budget.steps(),
        machine,
        method,
        code,
        body,
        entry,
        loops: Loops::default(),
        waiting: vec![first],
        merged: Vec::new(),
        exits: Vec::new(),
        result: None,
        escaping: Vec::new(),
        may_throw: false,
    };
    activation.follow_all();
    let completion = activation.completion();
    let Activation { escaping, may_throw, .. } = activation;

    machine.stack.pop();
    machine.heap.region = entry;
    machine.exceptions.restore(of_caller);
    machine.exceptions.raise_all(escaping);
    if may_throw {
        machine.exceptions.note_may_throw(MayThrow::Ordinary);
    }
    completion
}

/// The depth of the call, its method, and the strongest reason why it may not run.
fn describe_call(machine: &Machine, method: MethodId) -> String {
    let name = |id: MethodId| format!("{}.{}", machine.vm.class(id.class).name(), machine.vm.method(id).name);
    let doubt = machine.all_doubts().into_iter().rev().max_by_key(|doubt| doubt.kind);
    let site = doubt.and_then(|doubt| doubt.site).map_or(String::new(), |site| name(site.method));
    let kind = doubt.map_or("Sure".to_owned(), |doubt| format!("{:?}", doubt.kind));
    format!("{} {} {kind} {site}", machine.stack.depth(), name(method))
}

impl Activation<'_> {
    pub(super) fn site(&self, pc: u32) -> Site {
        Site { method: self.method, pc }
    }

    pub(super) fn is_waiting_at(&self, pc: u32) -> bool {
        self.waiting.iter().any(|path| path.pc == pc)
    }

    fn completion(&self) -> Completion {
        match self.result {
            _ if self.machine.budget.has_halted() => Err(Abrupt::Halted),
            Some((value, _)) => Ok(value),
            None if self.may_throw || !self.escaping.is_empty() => Err(Abrupt::Threw),
            None => Err(Abrupt::NeverReturns),
        }
    }

    fn follow_all(&mut self) {
        while !self.machine.budget.has_halted()
            && let Some(mut path) = self.waiting.pop()
        {
            self.merged.retain(|&(pc, _)| pc != path.pc);
            self.settle_region(&mut path);
            self.follow(path);
        }
    }

    /// Runs a path until it ends, forks or has to wait for another.
    fn follow(&mut self, mut path: Path) {
        let loop_heads = if self.machine.strategy.bounds_repetition { self.body.loop_heads() } else { &[] };
        while self.machine.take_step() {
            let pc = path.pc;
            self.machine.heap.region = path.region;
            self.machine.stack.set_pc(pc);
            if !loop_heads.is_empty() && loop_heads.binary_search(&pc).is_ok() {
                self.loops.begin_round(&path);
            }
            let completion = self.execute(&mut path);
            events::note_milestones(self.machine, Trigger::Use);
            if self.machine.exceptions.has_pending() {
                self.dispatch_exceptions(&mut path, matches!(completion, Ok(Next::At(_))));
            }
            match completion {
                Ok(Next::At(next)) => path.pc = next,
                Ok(Next::Returned | Next::Forked) | Err(Abrupt::Threw | Abrupt::NeverReturns) => return,
                Err(Abrupt::Halted) => return debug_assert!(self.machine.budget.has_halted()),
                Err(Abrupt::Undecodable) => return self.log_undecodable(pc),
            }
            if path.pc <= pc || self.waiting.last().is_some_and(|waiting| waiting.pc <= path.pc) {
                return self.schedule(pc, path);
            }
        }
        // Out of steps: the caller goes on as if the method had returned something.
        self.leave(Value::UNKNOWN, path.region);
    }

    #[cold]
    fn log_undecodable(&self, pc: u32) {
        let machine = &*self.machine;
        tracing::debug!("dropped an undecodable path at {}", machine.method_area.frame(&machine.vm, self.site(pc)));
    }

    /// Returns `value` on the paths of `region`.
    pub(super) fn leave(&mut self, value: Value, region: RegionId) {
        let heap = &mut self.machine.heap;
        self.exits.push(region);
        self.result = Some(match self.result {
            None => (value, region),
            Some((earlier, earlier_region)) => {
                let taint = heap.regions.taint_between(earlier_region, region);
                (heap.join(earlier, value, taint), earlier_region)
            }
        });
    }

    /// Sends `path` to each of `targets`, one of which is taken for a reason that is not known.
    pub(super) fn fork(&mut self, path: &Path, mut targets: Vec<u32>, test: Test) -> Completion<Next> {
        self.machine.require_forking("a branch depends on a value that is not known")?;
        targets.sort_unstable();
        targets.dedup();
        let is_argument_check = targets.iter().filter(|&&target| !self.body.is_doomed(target)).count() == 1;
        let is_probe = test.taint == Some(DoubtKind::Probe);
        let doubt = Doubted { kind: test.taint.unwrap_or(DoubtKind::Branch), site: Some(self.site(path.pc)) };
        // Most of a library's settings are never set, so the side for that is as likely as that of any branch.
        let usual = test.if_unset.filter(|_| test.taint == Some(DoubtKind::Setting) && self.machine.is_in_library());
        for target in targets {
            let doubt = if usual == Some(target) { Doubted { kind: DoubtKind::Branch, ..doubt } } else { doubt };
            // A check that can only throw is expected to pass, unless it tests for something optional.
            let is_expected = is_argument_check && !self.body.is_doomed(target) && !is_probe;
            let region =
                if is_expected { path.region } else { self.machine.heap.regions.fork(path.region, Some(doubt)) };
            self.schedule(path.pc, Path { pc: target, region, ..path.clone() });
        }
        if is_argument_check && is_probe {
            // The side that throws stays a rival, so that the rest of the method remains behind the test.
            self.exits.push(self.machine.heap.regions.fork(path.region, Some(doubt)));
        }
        Ok(Next::Forked)
    }

    /// Queues a path that has come from the instruction at `from`.
    pub(super) fn schedule(&mut self, from: u32, mut path: Path) {
        self.machine.budget.spend(path.locals.len() as u64 / LOCALS_PER_STEP);
        if path.pc > from {
            self.loops.note_entry(path.pc);
        } else if self.machine.strategy.bounds_repetition && !self.goes_round_again(&mut path) {
            return;
        }
        match self.waiting.binary_search_by(|waiting| path.pc.cmp(&waiting.pc)) {
            Ok(index) => {
                let waiting = &mut self.waiting[index];
                if self.merged.len() < MOST_PATHS_COMPARED && !self.body.is_doomed(path.pc) {
                    self.merged.extend([(path.pc, waiting.region), (path.pc, path.region)]);
                }
                waiting.merge(&path, &mut self.machine.heap);
            }
            Err(index) => self.waiting.insert(index, path),
        }
    }

    fn goes_round_again(&mut self, path: &mut Path) -> bool {
        let likelihood = self.machine.likelihood();
        let test_decided = match self.loops.end_round(path, likelihood, &mut self.machine.heap) {
            NextRound::Plain => return true,
            NextRound::NotNeeded => return false,
            NextRound::Merged { test_decided } => test_decided,
        };
        let doubt = Doubted { kind: DoubtKind::Branch, site: Some(self.site(path.pc)) };
        let regions = &mut self.machine.heap.regions;
        // A sibling of the last round's region does not see that round's writes as sure.
        let outside = if test_decided { regions.parent(path.region) } else { path.region };
        let outside = if regions.contains(self.entry, outside) { outside } else { path.region };
        path.region = regions.fork(outside, Some(doubt));
        if test_decided {
            self.exits.push(regions.fork(outside, Some(doubt)));
        }
        true
    }

    /// Finds the region that a path really covers, given its rivals: the paths that are still waiting or have left.
    fn settle_region(&mut self, path: &mut Path) {
        let site = self.site(path.pc);
        let regions = &mut self.machine.heap.regions;
        path.region = regions.resolve(path.region);
        let meeting = path.meeting.take();
        if meeting.is_none() && path.region == regions.resolve(self.entry) {
            return;
        }
        let is_doomed = self.body.is_doomed(path.pc);
        let rivals = || {
            let waiting = self.waiting.iter().filter(|other| is_doomed || !self.body.is_doomed(other.pc));
            waiting.map(|other| other.region).chain(self.exits.iter().rev().copied()).take(MOST_PATHS_COMPARED)
        };
        // Merging has put the path in the common ancestor, which is too wide if a rival lies in there too.
        if let Some(Meeting { shared_doubt }) = meeting {
            let inside: Vec<_> = rivals().filter(|&rival| regions.contains(path.region, rival)).collect();
            // A rival that needs an exception to be taken casts no doubt on this path.
            let ordinary =
                |&&rival: &&RegionId| regions.doubts(rival, path.region).all(|doubt| doubt.kind != DoubtKind::Handler);
            let doubt = inside.iter().filter(ordinary).filter_map(|&rival| regions.strongest(rival, path.region)).max();
            if is_doomed {
                let branch = Doubted { kind: DoubtKind::Branch, site: Some(site) };
                path.region = regions.fork(path.region, doubt.max(shared_doubt).max(Some(branch)));
            } else if !inside.is_empty() {
                path.region = regions.fork(path.region, doubt.max(shared_doubt));
                return;
            }
        }
        // The last path of a region stands for the whole of it, since the others have all thrown.
        let is_crowded = self.waiting.len() + self.exits.len() > MOST_PATHS_COMPARED;
        let has_failed = self.escaping.iter().any(|thrown| thrown.failure.is_some());
        while !is_doomed && !is_crowded && path.region != regions.resolve(self.entry) {
            let parent = regions.parent(path.region);
            let is_exceptional =
                regions.strongest(path.region, parent).is_some_and(|doubt| doubt.kind >= DoubtKind::Handler);
            // In `a && b`, the path on which `b` is false has joined that on which `a` is, and is a rival all the same.
            let has_merged_rival = || self.merged.iter().any(|&(_, rival)| regions.contains(parent, rival));
            if (is_exceptional && (has_failed || has_merged_rival()))
                || rivals().any(|rival| regions.contains(parent, rival))
            {
                break;
            }
            regions.absorb(path.region);
            path.region = parent;
        }
    }
}
