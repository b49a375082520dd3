//! One run of one method: its paths, how they fork, and how they meet again.
//!
//! The path with the lowest offset always runs next, so paths wait for each other where they join. A method in which
//! every branch is decided has one path, and then this is a plain interpreter.

use std::rc::Rc;

use loader::MethodId;

use super::{Completion, MayThrow, Thrown};
use crate::code::{Body, ClassCode};
use crate::machine::StackEntry;
use crate::state::{Doubted, ObjectId, RegionId, Site, Taint, Value};
use crate::{DoubtKind, Machine, Trigger};

/// How often a loop whose test is decided goes round before its values are merged.
const ROUNDS_WHEN_SURE: u32 = 300;
const ROUNDS_IN_DOUBT: u32 = 40;
const ROUNDS_WHEN_GUARDED: u32 = 8;
/// How often a loop goes round with merged values. On the last round, all that still changes is unknown.
const MERGED_ROUNDS: u32 = 3;
/// With more paths than this, none is examined for being the last of its region.
const MOST_PATHS_COMPARED: usize = 48;

#[derive(Clone, Debug)]
pub(super) struct Path {
    pub(super) pc: u32,
    /// A long or double takes two slots, here and on the stack; the value is in the first.
    pub(super) locals: Vec<Value>,
    pub(super) stack: Vec<Value>,
    pub(super) region: RegionId,
    /// The exception for which a handler that can only throw is running.
    pub(super) handling: Option<ObjectId>,
    /// Set if paths have met here: the doubt that all of them had, if any.
    met: Option<Option<Doubted>>,
}

impl Path {
    pub(super) fn pop(&mut self) -> Value {
        self.stack.pop().unwrap_or(Value::UNKNOWN)
    }

    pub(super) fn pop_slots(&mut self, slots: usize) -> Value {
        (0..slots).map(|_| self.pop()).last().unwrap_or(Value::UNKNOWN)
    }

    pub(super) fn push_slots(&mut self, value: Value, slots: usize) {
        self.stack.extend([value, Value::UNKNOWN].into_iter().take(slots));
    }
}

/// A branch on a value that is not known.
#[derive(Clone, Copy)]
pub(super) struct Test {
    pub(super) taint: Taint,
    /// Where it goes if the value is null or false.
    pub(super) if_unset: Option<u32>,
}

struct Loop {
    /// The path as it last began a round.
    head: Path,
    rounds: u32,
    merged_rounds: u32,
    /// Whether the first branch of the last round was decided.
    test_decided: bool,
}

pub(super) struct Activation {
    pub(super) method: MethodId,
    pub(super) code: Rc<ClassCode>,
    pub(super) body: Rc<Body>,
    pub(super) entry: RegionId,
    /// Tells this run from all others.
    pub(super) serial: u64,
    /// Highest offset first.
    pending: Vec<Path>,
    /// The regions that waiting paths had before they met, each with the offset at which they wait.
    merged: Vec<(u32, RegionId)>,
    /// The regions of the paths that have left, and that the rest of the method is an alternative to.
    pub(super) exits: Vec<RegionId>,
    result: Option<(Value, RegionId)>,
    pub(super) escaping: Vec<Thrown>,
    pub(super) may_throw: bool,
    loops: Vec<Loop>,
    /// The loop whose round has begun and has not branched yet.
    untested_loop: Option<usize>,
}

impl Activation {
    pub(super) fn site(&self, pc: u32) -> Site {
        Site { method: self.method, pc }
    }

    pub(super) fn is_pending(&self, pc: u32) -> bool {
        self.pending.iter().any(|path| path.pc == pc)
    }

    pub(super) fn note_branch(&mut self, decided: bool) {
        if let Some(index) = self.untested_loop.take() {
            self.loops[index].test_decided = decided;
        }
    }
}

impl Machine {
    /// Runs a body. `slots` holds the arguments as they lie in the local variables.
    pub(super) fn run(
        &mut self,
        method: MethodId,
        code: Rc<ClassCode>,
        body: Rc<Body>,
        mut slots: Vec<Value>,
    ) -> Completion {
        self.note_milestones(Trigger::Use);
        tracing::trace!(target: "flow::calls", "{}", self.describe_call(method));
        let (entry, in_doubt) = (self.region, self.in_doubt());
        let is_guarded = in_doubt && self.is_guarded();
        slots.resize(body.max_locals.max(slots.len()), Value::UNKNOWN);
        self.steps += 1 + slots.len() as u64 / 16;
        self.stack.push(StackEntry { site: Site { method, pc: 0 }, body: body.clone(), entry, in_doubt, is_guarded });
        let outer = (std::mem::take(&mut self.raised), std::mem::take(&mut self.may_throw));
        let stack = Vec::with_capacity(body.max_stack.min(16));
        let first = Path { pc: 0, locals: slots, stack, region: entry, handling: None, met: None };
        let mut activation = Activation {
            method,
            code,
            body,
            entry,
            serial: self.steps,
            pending: vec![first],
            merged: Vec::new(),
            exits: Vec::new(),
            result: None,
            escaping: Vec::new(),
            may_throw: false,
            loops: Vec::new(),
            untested_loop: None,
        };
        while let Some(mut path) = activation.pending.pop().filter(|_| self.halt.is_none()) {
            activation.merged.retain(|&(pc, _)| pc != path.pc);
            self.settle_region(&activation, &mut path);
            self.follow(&mut activation, path);
        }
        self.stack.pop();
        self.region = entry;
        (self.raised, self.may_throw) = outer;
        if activation.may_throw {
            self.may_throw = self.may_throw.max(MayThrow::Ordinary);
        }
        self.raised.append(&mut activation.escaping);
        activation.result.map(|result| result.0).filter(|_| self.halt.is_none())
    }

    /// The depth of the call, its method, and the strongest reason why it may not run.
    fn describe_call(&self, method: MethodId) -> String {
        let name = |id: MethodId| format!("{}.{}", self.vm.class(id.class).name(), self.vm.method(id).name);
        let doubt = self.all_doubts().into_iter().rev().max_by_key(|doubt| doubt.kind);
        let site = doubt.and_then(|doubt| doubt.site).map_or(String::new(), |site| name(site.method));
        let kind = doubt.map_or("Sure".to_owned(), |doubt| format!("{:?}", doubt.kind));
        format!("{} {} {kind} {site}", self.stack.len(), name(method))
    }

    /// Runs a path until it ends, forks or has to wait for another.
    fn follow(&mut self, activation: &mut Activation, mut path: Path) {
        let body = activation.body.clone();
        let loop_heads = if self.is_exact() { &[] } else { body.loop_heads() };
        while self.take_step() {
            let pc = path.pc;
            self.region = path.region;
            if let Some(top) = self.stack.last_mut() {
                top.site.pc = pc;
            }
            if !loop_heads.is_empty() && loop_heads.binary_search(&pc).is_ok() {
                begin_round(activation, &path);
            }
            let next = self.execute(activation, &mut path);
            if self.events.is_some() {
                self.note_milestones(Trigger::Use);
            }
            if !self.raised.is_empty() || self.may_throw != MayThrow::No {
                self.dispatch_exceptions(activation, &mut path, next.is_some());
            }
            let Some(next) = next else { return };
            path.pc = next;
            if next <= pc || activation.pending.last().is_some_and(|waiting| waiting.pc <= next) {
                return self.schedule(activation, pc, path);
            }
        }
        // Out of steps: the caller goes on as if the method had returned something.
        self.leave(activation, Value::UNKNOWN, path.region);
    }

    pub(super) fn leave(&mut self, activation: &mut Activation, value: Value, region: RegionId) {
        activation.exits.push(region);
        activation.result = Some(match activation.result {
            None => (value, region),
            Some((earlier, earlier_region)) => {
                let taint = self.heap.regions.taint_between(earlier_region, region);
                (self.heap.join(earlier, value, taint), earlier_region)
            }
        });
    }

    /// Sends `path` to each of `targets`, one of which is taken for a reason that is not known.
    pub(super) fn fork(&mut self, activation: &mut Activation, path: &Path, mut targets: Vec<u32>, test: Test) {
        let Test { taint, if_unset } = test;
        if self.halts_on("a branch depends on a value that is not known") {
            return;
        }
        targets.sort_unstable();
        targets.dedup();
        let survivors = targets.iter().filter(|&&target| !activation.body.is_doomed(target)).count();
        let doubt = Doubted { kind: taint.unwrap_or(DoubtKind::Branch), site: Some(activation.site(path.pc)) };
        // Most of a library's settings are never set, so the side for that is as likely as that of any branch.
        let usual = if_unset.filter(|_| taint == Some(DoubtKind::Setting) && self.is_in_library());
        for target in targets {
            let doubt = if usual == Some(target) { Doubted { kind: DoubtKind::Branch, ..doubt } } else { doubt };
            // A check that can only throw is expected to pass, unless it tests for something optional.
            let is_expected = survivors == 1 && !activation.body.is_doomed(target) && taint != Some(DoubtKind::Probe);
            let region = if is_expected { path.region } else { self.heap.regions.fork(path.region, Some(doubt)) };
            self.schedule(activation, path.pc, Path { pc: target, region, ..path.clone() });
        }
        if survivors == 1 && taint == Some(DoubtKind::Probe) {
            activation.exits.push(self.heap.regions.fork(path.region, Some(doubt)));
        }
    }

    /// Queues a path that has come from the instruction at `from`.
    pub(super) fn schedule(&mut self, activation: &mut Activation, from: u32, mut path: Path) {
        self.steps += path.locals.len() as u64 / 16;
        if path.pc <= from && !self.is_exact() && !self.goes_round_again(activation, &mut path) {
            return;
        }
        if path.pc > from
            && let Some(entered) = activation.loops.iter_mut().find(|entered| entered.head.pc == path.pc)
        {
            entered.merged_rounds = entered.merged_rounds.min(MERGED_ROUNDS - 1);
        }
        match activation.pending.binary_search_by(|waiting| path.pc.cmp(&waiting.pc)) {
            Ok(index) => {
                if activation.merged.len() < MOST_PATHS_COMPARED && !activation.body.is_doomed(path.pc) {
                    activation.merged.extend([&activation.pending[index], &path].map(|it| (it.pc, it.region)));
                }
                self.merge(&mut activation.pending[index], &path);
            }
            Err(index) => activation.pending.insert(index, path),
        }
    }

    fn goes_round_again(&mut self, activation: &mut Activation, path: &mut Path) -> bool {
        let most_rounds = match self.in_doubt() {
            false => ROUNDS_WHEN_SURE,
            true if self.is_guarded() => ROUNDS_WHEN_GUARDED,
            true => ROUNDS_IN_DOUBT,
        };
        let Some(current) = activation.loops.iter_mut().find(|entered| entered.head.pc == path.pc) else { return true };
        current.rounds += 1;
        if current.test_decided && current.merged_rounds == 0 && current.rounds <= most_rounds {
            return true;
        }
        current.merged_rounds += 1;
        let changed = self.join_values(path, &current.head, None);
        // The first merged round runs even with the same locals, since it is what makes the heap's values merge.
        if current.merged_rounds > MERGED_ROUNDS || (!changed && current.merged_rounds > 1 && !current.test_decided) {
            return false;
        }
        if current.merged_rounds == MERGED_ROUNDS {
            for (value, _) in path.locals.iter_mut().zip(&current.head.locals).filter(|(now, before)| now != before) {
                self.heap.escape(*value);
                *value = Value::tainted(value.taint());
            }
        }
        let doubt = Doubted { kind: DoubtKind::Branch, site: Some(Site { method: activation.method, pc: path.pc }) };
        // A sibling of the last round's region does not see that round's writes as sure.
        let outside = if current.test_decided { self.heap.regions.parent(path.region) } else { path.region };
        let outside = if self.heap.regions.contains(activation.entry, outside) { outside } else { path.region };
        path.region = self.heap.regions.fork(outside, Some(doubt));
        activation.exits.extend(current.test_decided.then(|| self.heap.regions.fork(outside, Some(doubt))));
        true
    }

    /// Makes `path` stand for `other` too. Says whether that adds anything to `other`.
    fn join_values(&mut self, path: &mut Path, other: &Path, taint: Taint) -> bool {
        let mut changed = false;
        for (value, &theirs) in path.locals.iter_mut().zip(&other.locals).chain(path.stack.iter_mut().zip(&other.stack))
        {
            *value = self.heap.join(*value, theirs, taint);
            changed |= *value != theirs;
        }
        changed
    }

    fn merge(&mut self, path: &mut Path, other: &Path) {
        let regions = &self.heap.regions;
        let ancestor = regions.common_ancestor(path.region, other.region);
        let doubt_of = |path: &Path| regions.strongest(path.region, ancestor).max(path.met.flatten());
        let (shared, taint) = (doubt_of(path).min(doubt_of(other)), regions.taint_between(path.region, other.region));
        self.join_values(path, other, taint);
        path.met = Some(shared.filter(|doubt| doubt.kind >= DoubtKind::Handler));
        path.region = ancestor;
        path.handling = path.handling.filter(|_| path.handling == other.handling);
    }

    /// Finds the region that a path really covers, given the paths that are still waiting or have left.
    fn settle_region(&mut self, activation: &Activation, path: &mut Path) {
        let regions = &mut self.heap.regions;
        path.region = regions.resolve(path.region);
        let met = path.met.take();
        if met.is_none() && path.region == regions.resolve(activation.entry) {
            return;
        }
        let is_doomed = activation.body.is_doomed(path.pc);
        let rivals = || {
            let waiting = activation.pending.iter().filter(|other| is_doomed || !activation.body.is_doomed(other.pc));
            waiting.map(|other| other.region).chain(activation.exits.iter().rev().copied()).take(MOST_PATHS_COMPARED)
        };
        if let Some(shared) = met {
            let inside: Vec<_> = rivals().filter(|&rival| regions.contains(path.region, rival)).collect();
            // A rival that needs an exception to be taken casts no doubt on this path.
            let ordinary =
                |&&rival: &&RegionId| regions.doubts(rival, path.region).all(|doubt| doubt.kind != DoubtKind::Handler);
            let doubt = inside.iter().filter(ordinary).filter_map(|&rival| regions.strongest(rival, path.region)).max();
            if is_doomed {
                let branch = Doubted { kind: DoubtKind::Branch, site: Some(activation.site(path.pc)) };
                path.region = regions.fork(path.region, doubt.max(shared).max(Some(branch)));
            } else if !inside.is_empty() {
                path.region = regions.fork(path.region, doubt.max(shared));
                return;
            }
        }
        let is_crowded = activation.pending.len() + activation.exits.len() > MOST_PATHS_COMPARED;
        let has_failed = activation.escaping.iter().any(|thrown| thrown.failure.is_some());
        while !is_doomed && !is_crowded && path.region != regions.resolve(activation.entry) {
            let parent = regions.parent(path.region);
            let is_exceptional =
                regions.strongest(path.region, parent).is_some_and(|doubt| doubt.kind >= DoubtKind::Handler);
            // In `a && b`, the path on which `b` is false has joined that on which `a` is, and is a rival all the same.
            let has_merged_rival = || activation.merged.iter().any(|&(_, rival)| regions.contains(parent, rival));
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

fn begin_round(activation: &mut Activation, path: &Path) {
    let index = activation.loops.iter().position(|entered| entered.head.pc == path.pc).unwrap_or_else(|| {
        activation.loops.push(Loop { head: path.clone(), rounds: 0, merged_rounds: 0, test_decided: false });
        activation.loops.len() - 1
    });
    let head = &mut activation.loops[index].head;
    head.locals.clone_from(&path.locals);
    head.stack.clone_from(&path.stack);
    activation.untested_loop = Some(index);
}
