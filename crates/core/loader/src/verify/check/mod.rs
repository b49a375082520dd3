//! Verification by type checking (JVMS 4.10.1), with the checks in the order of HotSpot.

mod errors;
mod frame;
mod instructions;
mod members;
mod stack_map;

use classfile::{Handler, Instruction};

use super::{Signature, Step, Subject, Type, order};
use crate::scratch::{Scratch, scratch};
use crate::summary::{Body, Mark, Scan};
use errors::{Place, Reason};
use stack_map::StackMap;

pub(super) fn class(subject: &mut Subject) -> Step {
    let mut bodies = order::methods(subject).peekable();
    let Some(&body) = bodies.peek() else { return Ok(()) };
    let mut checker = Checker {
        marks: &[],
        scan: subject.scan,
        max_stack: 0,
        subject,
        body,
        signature: Signature::default(),
        offset: 0,
        locals: scratch!(Type),
        stack: scratch!(Type),
        this_is_uninitialised: false,
        revision: 0,
        map: StackMap::new(),
        handlers: scratch!(TypedHandler),
    };
    bodies.try_for_each(|body| checker.method(body))
}

/// The state of the check, at one instruction of one method.
struct Checker<'c, 's, 'a> {
    subject: &'c mut Subject<'s, 'a>,
    scan: &'s Scan<'a>,
    body: &'s Body<'a>,
    max_stack: usize,
    marks: &'s [Mark],
    signature: Signature,
    offset: u32,
    /// The locals beyond these hold `Type::TOP`.
    locals: Scratch<Type>,
    stack: Scratch<Type>,
    this_is_uninitialised: bool,
    /// Goes up whenever the locals change, so that a handler is not checked twice against the same ones.
    revision: u32,
    map: StackMap,
    handlers: Scratch<TypedHandler>,
}

#[derive(Clone, Copy)]
struct TypedHandler {
    handler: Handler,
    catches: Type,
    checked_at: Option<(u32, bool)>,
}

impl<'s, 'a> Checker<'_, 's, 'a> {
    fn method(&mut self, body: &'s Body<'a>) -> Step {
        self.enter(body);
        if let Some(offset) = body.undecodable {
            return Err(self.bad_instruction(offset));
        }
        let covered = self.read_handlers()?;
        let mut stack_map = &[][..];
        for attribute in body.code.attributes.iter() {
            match self.subject.file.pool.utf8(attribute.name) {
                Ok(name) if name.0 == b"LocalVariableTable" => self.check_local_variables(attribute.bytes)?,
                Ok(name) if name.0 == b"StackMapTable" => stack_map = attribute.bytes,
                _ => {}
            }
        }
        self.read_stack_map(stack_map)?;

        let code = body.code.bytes;
        let (mut next_frame, mut falls_through) = (0, true);
        let mut frame_offset = self.map.offset(next_frame);
        while (self.offset as usize) < code.len() {
            if frame_offset == self.offset {
                self.take_frame(next_frame, falls_through)?;
                next_frame += 1;
                frame_offset = self.map.offset(next_frame);
            } else if !falls_through {
                let reason = if frame_offset == u32::MAX { Reason::BadCode } else { Reason::MissingFrame };
                return Err(self.reject("Expecting a stack map frame", reason));
            }
            falls_through = match covered.contains(&self.offset) {
                true => self.run_covered()?,
                false if self.offset < covered.start => self.run(frame_offset.min(covered.start))?,
                false => self.run(frame_offset)?,
            };
        }
        if falls_through {
            return Err(self.bad_code("Control flow falls through code end"));
        }
        Ok(())
    }

    /// Applies one instruction that a handler may cover. Returns whether the next one can follow it.
    fn run_covered(&mut self) -> Step<bool> {
        let (offset, was_uninitialised) = (self.offset, self.this_is_uninitialised);
        // A handler sees the locals as they are before a store.
        if is_store(self.body.code.bytes, offset) {
            return self.check_handlers(false).and_then(|()| self.run(offset));
        }
        let falls_through = self.run(offset)?;
        let next = std::mem::replace(&mut self.offset, offset);
        self.check_handlers(was_uninitialised)?;
        self.offset = next;
        Ok(falls_through)
    }

    fn enter(&mut self, body: &'s Body<'a>) {
        let receiver;
        (receiver, self.signature) = self.subject.entry(body);
        (self.body, self.marks, self.offset) = (body, self.scan.marks(body), 0);
        self.max_stack = body.code.max_stack.into();
        self.this_is_uninitialised = receiver == Some(Type::UNINITIALISED_THIS);
        self.stack.clear();
        self.locals.clear();
        self.locals.extend(receiver);
        self.locals.extend(self.signature.parameters());
    }

    fn is_instruction(&self, offset: u32) -> bool {
        self.marks.get(offset as usize).is_some_and(|&mark| mark != Mark::Operand)
    }

    fn is_boundary(&self, offset: u32) -> bool {
        self.is_instruction(offset) || offset as usize == self.marks.len()
    }

    /// Returns the range that holds all covered instructions.
    fn read_handlers(&mut self) -> Step<std::ops::Range<u32>> {
        self.handlers.clear();
        let (mut first, mut last) = (u32::MAX, 0);
        for handler in self.body.code.handlers() {
            let Handler { start, end, target, catches, .. } = handler;
            let ends = [("start", start), ("end", end), ("handler", target)];
            if let Some((what, offset)) = ends.into_iter().find(|&(_, offset)| !self.is_boundary(offset)) {
                return Err(self.malformed(format_args!("Illegal exception table {what}_pc {offset}")));
            }
            let class = catches.and_then(|index| self.subject.symbols.class(index)).unwrap_or(Type::THROWABLE);
            if !self.is_assignable(class, Type::THROWABLE)? {
                let found = (class, Place::Pool(catches.map_or(0, |index| index.0)));
                let message = format!("Catch type is not a subclass of Throwable in exception handler {target}");
                return Err(self.reject_at(
                    target,
                    message,
                    Reason::Mismatch(found, (Type::THROWABLE, Place::Implied)),
                ));
            }
            self.handlers.push(TypedHandler { handler, catches: class, checked_at: None });
            (first, last) = (first.min(start), last.max(end));
        }
        Ok(first..last)
    }

    fn check_local_variables(&mut self, table: &[u8]) -> Step {
        for &[a, b, c, d, ..] in table.get(2..).unwrap_or_default().as_chunks::<10>().0 {
            let (start, length) = (u32::from(u16::from_be_bytes([a, b])), u32::from(u16::from_be_bytes([c, d])));
            if !self.is_instruction(start) {
                return Err(self.malformed(format_args!("Illegal local variable table start_pc {start}")));
            }
            if !self.is_boundary(start + length) {
                return Err(self.malformed(format_args!("Illegal local variable table length {length}")));
            }
        }
        Ok(())
    }

    /// JVMS 4.10.1.6: each handler of this instruction must accept its locals.
    fn check_handlers(&mut self, was_uninitialised: bool) -> Step {
        self.subject.spend(self.handlers.len())?;
        let is_uninitialised = was_uninitialised || self.this_is_uninitialised;
        let state = Some((self.revision, is_uninitialised));
        for position in 0..self.handlers.len() {
            let TypedHandler { handler, catches, checked_at } = self.handlers[position];
            if checked_at == state || !(handler.start..handler.end).contains(&self.offset) {
                continue;
            }
            if self.body.code.max_stack == 0 {
                return Err(self.reject("Operand stack overflow", Reason::Overflow));
            }
            let frame = self.frame_at(handler.target)?;
            if let Some((offset, reason)) = self.mismatch(frame, Some(catches), is_uninitialised)? {
                let message = format!("Stack map does not match the one at exception handler {}", handler.target);
                return Err(self.reject_at(offset, message, reason));
            }
            self.handlers[position].checked_at = state;
        }
        Ok(())
    }
}

#[inline(never)]
fn is_store(code: &[u8], offset: u32) -> bool {
    matches!(Instruction::decode(code, offset), Ok((Instruction::Store(..), _)))
}
