//! One path through a method: a frame (JVMS 2.6) at an instruction, and the region in which it gets there.

use crate::DoubtKind;
use crate::state::{Doubted, Heap, ObjectId, RegionId, Taint, Value};

#[derive(Clone, Debug)]
pub(super) struct Path {
    pub(super) pc: u32,
    /// A long or double takes two slots, here and on the stack; the value is in the first.
    pub(super) locals: Vec<Value>,
    pub(super) stack: Vec<Value>,
    pub(super) region: RegionId,
    /// The exception for which a handler that can only throw is running.
    pub(super) handling: Option<ObjectId>,
    /// Set from when paths have met here until the merged one runs.
    pub(super) meeting: Option<Meeting>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Meeting {
    /// The doubt that all the paths had, if it is more than that of a branch or a call.
    pub(super) shared_doubt: Option<Doubted>,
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

    /// Replaces each copy of a reference in the frame.
    pub(super) fn replace(&mut self, old: Value, new: Value) {
        for value in self.stack.iter_mut().chain(&mut self.locals).filter(|value| **value == old) {
            *value = new;
        }
    }

    /// Makes the values stand for those of `other` too. Says whether they then differ from those of `other`.
    pub(super) fn join_values(&mut self, other: &Self, taint: Taint, heap: &mut Heap) -> bool {
        let locals = self.locals.iter_mut().zip(&other.locals);
        let operands = self.stack.iter_mut().zip(&other.stack);
        let mut changed = false;
        for (value, &theirs) in locals.chain(operands) {
            *value = heap.join(*value, theirs, taint);
            changed |= *value != theirs;
        }
        changed
    }

    /// Makes this path stand for `other` too, which has come to the same instruction.
    pub(super) fn merge(&mut self, other: &Self, heap: &mut Heap) {
        debug_assert_eq!(self.pc, other.pc);
        let ancestor = heap.regions.common_ancestor(self.region, other.region);
        let doubt_of = |path: &Self| {
            let inherited = path.meeting.and_then(|meeting| meeting.shared_doubt);
            heap.regions.strongest(path.region, ancestor).max(inherited)
        };
        let shared_doubt = doubt_of(self).min(doubt_of(other)).filter(|doubt| doubt.kind >= DoubtKind::Handler);
        let taint = heap.regions.taint_between(self.region, other.region);
        self.join_values(other, taint, heap);
        self.meeting = Some(Meeting { shared_doubt });
        self.region = ancestor;
        if self.handling != other.handling {
            self.handling = None;
        }
    }
}
