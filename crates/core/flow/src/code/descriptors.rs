//! How the arguments of a call move from the caller's stack to the callee's locals.

use classfile::MethodDescriptor;
use loader::{Member, Name};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Body;
use crate::completion::{Completion, OrUndecodable};
use crate::state::Value;

/// How many slots each parameter of a descriptor, and its result, take up.
#[derive(Clone, Debug)]
struct Widths {
    parameters: SmallVec<[u8; 16]>,
    result: u8,
}

impl Widths {
    fn of(descriptor: Name) -> Option<Self> {
        let descriptor = MethodDescriptor::parse(descriptor.as_str()).ok()?;
        Some(Self {
            parameters: descriptor.parameters().map(|one| one.kind().slots() as u8).collect(),
            result: descriptor.result().map_or(0, |result| result.kind().slots() as u8),
        })
    }
}

/// The descriptors that have been parsed.
#[derive(Clone, Default, Debug)]
pub(crate) struct Descriptors(FxHashMap<Name, Option<Widths>>);

impl Descriptors {
    fn widths(&mut self, descriptor: Name) -> Option<&Widths> {
        self.0.entry(descriptor).or_insert_with(|| Widths::of(descriptor)).as_ref()
    }

    /// Pops a call's arguments, the receiver first, and gives the slots of its result.
    pub(crate) fn pop_arguments(
        &mut self,
        stack: &mut Vec<Value>,
        descriptor: Name,
        has_receiver: bool,
    ) -> Completion<(Vec<Value>, usize)> {
        let widths = self.widths(descriptor).or_undecodable()?;
        let receivers = usize::from(has_receiver);
        let slots = receivers + widths.parameters.iter().map(|&width| usize::from(width)).sum::<usize>();
        let start = stack.len().checked_sub(slots).or_undecodable()?;
        let mut arguments = stack.split_off(start);
        // Closes the gap after each long and double.
        let mut slot = receivers;
        for (position, &width) in (receivers..).zip(&widths.parameters) {
            arguments[position] = arguments[slot];
            slot += usize::from(width);
        }
        arguments.truncate(receivers + widths.parameters.len());
        Ok((arguments, widths.result.into()))
    }

    /// The locals with which `body`, the code of `method`, starts (JVMS 2.6.1).
    pub(crate) fn first_locals(&mut self, method: Member, body: &Body, arguments: &[Value]) -> Completion<Vec<Value>> {
        let widths = self.widths(method.descriptor).or_undecodable()?;
        let mut arguments = arguments.iter().copied();
        let mut next_argument = || arguments.next().unwrap_or(Value::UNKNOWN);
        let mut locals = Vec::with_capacity(body.max_locals);
        if !method.access.is_static() {
            locals.push(next_argument());
        }
        for &width in &widths.parameters {
            locals.push(next_argument());
            if width == 2 {
                locals.push(Value::UNKNOWN);
            }
        }
        locals.resize(body.max_locals.max(locals.len()), Value::UNKNOWN);
        Ok(locals)
    }
}
