//! How the arguments of a call move from the caller's stack to the callee's locals.

use classfile::MethodDescriptor;
use loader::{MethodId, Name};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::activation::Path;
use crate::Machine;
use crate::code::Body;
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
}

impl Machine {
    /// Pops a call's arguments, the receiver first, and gives the slots of its result.
    pub(super) fn pop_arguments(
        &mut self,
        path: &mut Path,
        descriptor: Name,
        has_receiver: bool,
    ) -> Option<(Vec<Value>, usize)> {
        let (widths, receivers) = (self.descriptors.widths(descriptor)?, usize::from(has_receiver));
        let slots = receivers + widths.parameters.iter().map(|&width| usize::from(width)).sum::<usize>();
        let start = path.stack.len().checked_sub(slots)?;
        let mut arguments = path.stack.split_off(start);
        let mut slot = receivers;
        for (position, &width) in (receivers..).zip(&widths.parameters) {
            arguments[position] = arguments[slot];
            slot += usize::from(width);
        }
        arguments.truncate(receivers + widths.parameters.len());
        Some((arguments, widths.result.into()))
    }

    /// The locals with which `body` starts.
    pub(super) fn first_locals(&mut self, method: MethodId, body: &Body, arguments: &[Value]) -> Option<Vec<Value>> {
        let declared = self.vm.method(method);
        let parameters = &self.descriptors.widths(declared.descriptor)?.parameters;
        let (mut locals, mut arguments) = (Vec::with_capacity(body.max_locals), arguments.iter().copied());
        for &width in (!declared.access.is_static()).then_some(&1).into_iter().chain(parameters) {
            locals.push(arguments.next().unwrap_or(Value::UNKNOWN));
            locals.extend((width == 2).then_some(Value::UNKNOWN));
        }
        Some(locals)
    }
}
