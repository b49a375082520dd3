//! Verification by type inference (JVMS 4.10.2), as the JDK does it for class files without stack maps.
//!
//! There is a frame for every instruction, and the changed ones are visited in the order of the code until none is
//! left. Any other scheme would reach the same verdict, but merge other types, and so load other classes.

mod instructions;
mod merge;
mod operands;
mod subroutines;

use std::fmt::Display;

use classfile::Instruction;
use rustc_hash::FxHashMap;

use super::subject::SLOT_LIMIT;
use super::types::Span;
use super::{Obligation, Rejection, Signature, Step, Stop, Subject, Type, order};
use crate::summary::Body;
use crate::{ClassId, Exception};
use subroutines::Subroutines;

/// Verifies every method. Without a JVM to ask, one whose types depend on the class hierarchy is left open.
pub(super) fn class(subject: &mut Subject) -> Step {
    for body in order::methods(subject).rev() {
        match method(subject, body) {
            Err(stop) if matches!(*stop, Stop::Undecided) => {
                subject.recorded.push(Obligation::Infer { method: body.method as u16 })
            }
            outcome => outcome?,
        }
    }
    Ok(())
}

/// Checks the obligations that [`class`] has recorded, and verifies the methods that it has left open.
pub(super) fn open_methods(subject: &mut Subject, obligations: &[Obligation]) -> Step {
    let bodies = &subject.scan.bodies;
    obligations.iter().try_for_each(|&obligation| match (obligation, &mut subject.vm) {
        (Obligation::Infer { method: open }, _) => {
            let position = bodies.binary_search_by_key(&usize::from(open), |body| body.method);
            position.map_or(Ok(()), |position| method(subject, &bodies[position]))
        }
        (_, Some((vm, class))) => obligation.require(vm, *class),
        (_, None) => Ok(()),
    })
}

/// What is known when an instruction starts.
#[derive(Clone, Default)]
struct Frame {
    stack: Span,
    /// The locals beyond these have not been written on every path.
    locals: Span,
    subroutines: Subroutines,
    /// On some path, a constructor has not called another.
    is_unconstructed: bool,
    /// On some path, that call has thrown.
    must_throw: bool,
}

struct Node<'a> {
    offset: u32,
    instruction: Instruction<'a>,
    frame: Option<Frame>,
    is_changed: bool,
    /// For a `jsr`, the `ret` that returns to it.
    returning: Option<usize>,
}

#[derive(Clone, Copy)]
struct ExceptionHandler {
    start: u32,
    end: u32,
    target: usize,
    stack: Span,
}

struct Inference<'c, 's, 'a> {
    subject: &'c mut Subject<'s, 'a>,
    body: &'s Body<'a>,
    signature: Signature,
    nodes: Vec<Node<'a>>,
    /// For each offset, the position in `nodes` of the instruction that starts there.
    positions: Vec<Option<u16>>,
    handlers: Vec<ExceptionHandler>,
    /// The stacks and locals of all frames; a list is never changed once it is here.
    slots: Vec<Type>,
    /// The operand stack while an instruction is applied.
    stack: Vec<Type>,
    /// The common superclasses that merges have found, which the class's own loader may not know.
    found: FxHashMap<Type, ClassId>,
    /// How many words of sets of subroutines have been made.
    subroutine_words: usize,
}

fn method<'s, 'a>(subject: &mut Subject<'s, 'a>, body: &'s Body<'a>) -> Step {
    let (receiver, signature) = subject.entry(body);
    let length = body.code.bytes.len();
    let mut slots = Vec::with_capacity(2 * length);
    slots.extend(receiver.into_iter().chain(signature.parameters()));
    let is_unconstructed = receiver == Some(Type::UNINITIALISED_THIS);
    let entry = Frame { locals: Span::between(0, slots.len()), is_unconstructed, ..Frame::default() };
    let mut inference = Inference {
        subject,
        body,
        signature,
        nodes: Vec::with_capacity(length * 2 / 3 + 1),
        positions: vec![None; length],
        handlers: Vec::new(),
        slots,
        stack: Vec::new(),
        found: FxHashMap::default(),
        subroutine_words: 0,
    };
    inference.decode()?;
    inference.check_operands()?;
    inference.read_handlers()?;
    inference.flow(0, entry)?;
    inference.run()
}

impl Inference<'_, '_, '_> {
    fn run(&mut self) -> Step {
        loop {
            self.subject.spend(self.nodes.len())?;
            let mut is_settled = true;
            for position in 0..self.nodes.len() {
                if std::mem::take(&mut self.nodes[position].is_changed) {
                    is_settled = false;
                    self.visit(position)?;
                }
            }
            if is_settled {
                return Ok(());
            }
        }
    }

    fn visit(&mut self, position: usize) -> Step {
        let Node { offset, instruction, frame: Some(ref before), .. } = self.nodes[position] else { return Ok(()) };
        let mut after = before.clone();
        self.subject.spend(4 * (1 + after.stack.len()) + self.handlers.len())?;
        if self.slots.len() + 2 * self.subroutine_words > SLOT_LIMIT {
            return Err(Box::new(Stop::TooComplex));
        }
        self.stack.clear();
        self.stack.extend_from_slice(&self.slots[after.stack.range()]);
        let constructed = self.instruction(offset, instruction, &mut after)?;
        if self.stack.len() > usize::from(self.body.code.max_stack) {
            return Err(self.reject("Stack size too large"));
        }
        after.stack = match self.slots[after.stack.range()].starts_with(&self.stack) {
            true => after.stack.first(self.stack.len()),
            false => {
                self.slots.extend_from_slice(&self.stack);
                Span::between(self.slots.len() - self.stack.len(), self.slots.len())
            }
        };
        self.flow_to_handlers(position, constructed, &after)?;
        self.flow_to_successors(position, after)
    }

    /// `constructed` is the object whose constructor the instruction calls.
    fn flow_to_handlers(&mut self, position: usize, constructed: Option<Type>, after: &Frame) -> Step {
        let Node { offset, instruction, .. } = self.nodes[position];
        for index in 0..self.handlers.len() {
            let ExceptionHandler { start, end, target, stack } = self.handlers[index];
            if !(start..end).contains(&offset) {
                continue;
            }
            let mut before = Frame { stack, ..self.nodes[position].frame.clone().unwrap_or_default() };
            if matches!(instruction, Instruction::Jsr(_) | Instruction::Ret(_)) {
                self.forget_new_objects(&mut before)?;
            }
            self.flow(target, before)?;
            if let Some(object) = constructed {
                let must_throw = after.must_throw || object == Type::UNINITIALISED_THIS;
                self.flow(target, Frame { stack, must_throw, ..after.clone() })?;
            }
        }
        Ok(())
    }

    fn flow_to_successors(&mut self, position: usize, mut after: Frame) -> Step {
        use Instruction::*;
        match self.nodes[position].instruction {
            Return(_) | Throw => Ok(()),
            Goto(target) => self.jump(target, after),
            If(_, target)
            | IfCompare(_, target)
            | IfSame(target)
            | IfNotSame(target)
            | IfNull(target)
            | IfNotNull(target) => {
                self.flow(position + 1, after.clone())?;
                self.jump(target, after)
            }
            Switch(switch) => {
                switch.cases().rev().try_for_each(|(_, target)| self.jump(target, after.clone()))?;
                self.jump(switch.default_target(), after)
            }
            Jsr(target) => {
                if let Some(returning) = self.nodes[position].returning {
                    self.nodes[returning].is_changed = true;
                }
                self.forget_new_objects(&mut after)?;
                self.jump(target, after)
            }
            Ret(local) => self.return_from_subroutine(position, local.into(), after),
            _ => self.flow(position + 1, after),
        }
    }

    fn jump(&mut self, target: u32, frame: Frame) -> Step {
        self.flow(self.position(target).unwrap_or(usize::MAX), frame)
    }

    fn position(&self, offset: u32) -> Option<usize> {
        self.positions.get(offset as usize).copied().flatten().map(usize::from)
    }

    /// A list of `length` slots: those of `span`, as `change` leaves them.
    fn changed(&mut self, span: Span, length: usize, change: impl FnOnce(&mut [Type])) -> Step<Span> {
        self.subject.spend(length)?;
        let start = self.slots.len();
        if start > SLOT_LIMIT {
            return Err(Box::new(Stop::TooComplex));
        }
        self.slots.extend_from_within(span.range());
        self.slots.resize(start + length, Type::TOP);
        change(&mut self.slots[start..]);
        Ok(Span::between(start, start + length))
    }

    fn slot(&self, span: Span, index: usize) -> Option<Type> {
        self.slots[span.range()].get(index).copied()
    }

    fn ensure(&self, holds: bool, message: &str) -> Step {
        if holds { Ok(()) } else { Err(self.reject(message)) }
    }

    #[cold]
    fn reject(&self, message: impl Display) -> Box<Stop> {
        self.throw(Exception::VERIFY, message)
    }

    #[cold]
    fn throw(&self, exception: Exception, message: impl Display) -> Box<Stop> {
        let summary = self.subject.summary;
        let (class, method) = (summary.name, summary.methods[self.body.method]);
        let message = format!("(class: {class}, method: {} signature: {}) {message}", method.name, method.descriptor);
        Rejection { culprit: self.subject.culprit, ..Rejection::new(exception, message) }.stop()
    }
}
