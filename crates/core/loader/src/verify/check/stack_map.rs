//! The declared frames of a method (JVMS 4.7.4), and how the current frame is held against them.

use classfile::{ClassIndex, Reader};

use super::Checker;
use super::errors::{Place, Reason};
use crate::Exception;
use crate::scratch::{Scratch, scratch};
use crate::summary::Mark;
use crate::verify::subject::SLOT_LIMIT;
use crate::verify::types::Span;
use crate::verify::{Rejection, Step, Stop, Type};

pub(super) struct StackMap {
    /// By rising offset.
    frames: Scratch<Frame>,
    /// Frames share their locals where they can.
    slots: Scratch<Type>,
}

#[derive(Clone, Copy)]
pub(super) struct Frame {
    offset: u32,
    locals: Span,
    stack: Span,
    this_is_uninitialised: bool,
}

impl StackMap {
    pub(super) fn new() -> Self {
        Self { frames: scratch!(Frame), slots: scratch!(Type) }
    }

    /// The offset of a frame; `u32::MAX` after the last.
    #[inline]
    pub(super) fn offset(&self, frame: usize) -> u32 {
        self.frames.get(frame).map_or(u32::MAX, |frame| frame.offset)
    }
}

/// HotSpot reads to the end of a broken frame before it reports anything.
struct Table<'a> {
    reader: Reader<'a>,
    problem: Option<&'static str>,
    /// An error of the kind that names the method, which counts only if there is no `problem`.
    inconsistency: Option<&'static str>,
}

impl Table<'_> {
    fn note(&mut self, problem: &'static str) {
        self.problem.get_or_insert(problem);
    }

    #[inline]
    fn or_zero<T: Default>(&mut self, read: classfile::Result<T>) -> T {
        read.unwrap_or_else(|_| {
            self.note("access beyond the end of attribute");
            T::default()
        })
    }

    #[inline]
    fn u8(&mut self) -> u8 {
        let read = self.reader.u8();
        self.or_zero(read)
    }

    #[inline]
    fn u16(&mut self) -> u16 {
        let read = self.reader.u16();
        self.or_zero(read)
    }

    #[inline]
    fn is_broken(&self) -> bool {
        self.problem.is_some() || self.inconsistency.is_some()
    }
}

const BAD_SIZE: &str = "bad type array size";

impl Checker<'_, '_, '_> {
    pub(super) fn read_stack_map(&mut self, attribute: &[u8]) -> Step {
        self.map.frames.clear();
        if attribute.is_empty() {
            return Ok(());
        }
        let mut table = Table { reader: Reader::new(attribute), problem: None, inconsistency: None };
        self.map.slots.clear();
        self.map.slots.extend_from_slice(&self.locals);
        let locals = Span::between(0, self.locals.len());
        let this_is_uninitialised = self.this_is_uninitialised;
        let mut frame = Frame { offset: u32::MAX, locals, stack: Span::default(), this_is_uninitialised };
        for _ in 0..table.u16() {
            self.read_frame(&mut table, &mut frame);
            if table.is_broken() {
                return Err(self.broken_table(&table));
            }
            if !self.is_instruction(frame.offset) {
                return Err(self.reject_at(0, "StackMapTable error: bad offset", Reason::BadFrame));
            }
            if self.map.slots.len() > SLOT_LIMIT {
                return Err(Box::new(Stop::TooComplex));
            }
            self.subject.spend(frame.locals.len())?;
            self.map.frames.push(frame);
        }
        if !table.reader.rest().is_empty() {
            table.note("wrong attribute size");
        }
        if table.is_broken() { Err(self.broken_table(&table)) } else { Ok(()) }
    }

    #[cold]
    fn broken_table(&self, table: &Table) -> Box<Stop> {
        let message =
            format!("StackMapTable format error: {}", table.problem.or(table.inconsistency).unwrap_or_default());
        match table.problem {
            Some(_) => Rejection { may_fail_over: false, ..Rejection::new(Exception::CLASS_FORMAT, message) }.stop(),
            None => self.malformed(message),
        }
    }

    /// Turns the previous frame into the next.
    fn read_frame(&mut self, table: &mut Table, frame: &mut Frame) {
        let (max_locals, max_stack) = (self.body.code.max_locals, self.body.code.max_stack);
        let tag = table.u8();
        let delta = if tag < 128 { u16::from(tag % 64) } else { table.u16() };
        frame.offset = frame.offset.wrapping_add(u32::from(delta) + 1);
        frame.stack = Span::default();
        match tag {
            0..=63 | 251 => {}
            64..=127 | 247 => frame.stack = self.read_slots(table, Span::default(), 1, max_stack),
            128..=246 => table.note("reserved frame type"),
            248..=250 => {
                let mut locals = &self.map.slots[frame.locals.range()];
                for _ in tag..251 {
                    match locals {
                        [rest @ .., _, last] if last.is_second_half() => locals = rest,
                        [rest @ .., _] => locals = rest,
                        [] => table.inconsistency = Some(BAD_SIZE),
                    }
                }
                frame.locals = frame.locals.first(locals.len());
            }
            252..=254 => frame.locals = self.read_slots(table, frame.locals, u16::from(tag - 251), max_locals),
            255 => {
                let count = table.u16();
                frame.locals = self.read_slots(table, Span::default(), count, max_locals);
                if !table.is_broken() {
                    let count = table.u16();
                    frame.stack = self.read_slots(table, Span::default(), count, max_stack);
                }
            }
        }
        if matches!(tag, 248..=250 | 252..) {
            frame.this_is_uninitialised = self.map.slots[frame.locals.range()].contains(&Type::UNINITIALISED_THIS);
        }
    }

    /// The slots of `before`, and then those of `count` more values.
    fn read_slots(&mut self, table: &mut Table, before: Span, count: u16, limit: u16) -> Span {
        if before.range().end != self.map.slots.len() {
            self.map.slots.extend_from_within(before.range());
        }
        let start = self.map.slots.len() - before.len();
        for _ in 0..count {
            let value = self.read_type(table);
            self.map.slots.push(value);
            self.map.slots.extend(value.second_half());
        }
        let slots = Span::between(start, self.map.slots.len());
        if slots.len() > usize::from(limit) {
            table.inconsistency = Some(BAD_SIZE);
        }
        slots
    }

    #[inline]
    fn read_type(&mut self, table: &mut Table) -> Type {
        use Type as T;
        const BY_TAG: [Type; 7] = [T::TOP, T::INT, T::FLOAT, T::DOUBLE, T::LONG, T::NULL, T::UNINITIALISED_THIS];
        match table.u8() {
            tag @ 0..=6 => return BY_TAG[usize::from(tag)],
            7 => match self.subject.symbols.class(ClassIndex(table.u16())) {
                Some(class) => return class,
                None => table.note("bad class index"),
            },
            8 => match table.u16() {
                offset if self.marks.get(usize::from(offset)) == Some(&Mark::New) => {
                    return Type::uninitialised(offset.into());
                }
                _ => table.inconsistency = Some("bad offset for Uninitialized"),
            },
            _ => table.note("bad verification type"),
        }
        Type::TOP
    }

    pub(super) fn frame_at(&mut self, target: u32) -> Step<Frame> {
        match self.map.frames.binary_search_by_key(&target, |frame| frame.offset) {
            Ok(position) => Ok(self.map.frames[position]),
            Err(_) => {
                let message = format!("Expecting a stackmap frame at branch target {}", target as i32);
                Err(self.reject(message, Reason::MissingFrame))
            }
        }
    }

    /// Makes a declared frame the current one.
    pub(super) fn take_frame(&mut self, position: usize, is_fallen_into: bool) -> Step {
        let frame = self.map.frames[position];
        if is_fallen_into && let Some((offset, reason)) = self.mismatch(frame, None, self.this_is_uninitialised)? {
            return Err(self.reject_at(offset, "Instruction type does not match stack map", reason));
        }
        self.locals.clear();
        self.locals.extend_from_slice(&self.map.slots[frame.locals.range()]);
        self.stack.clear();
        self.stack.extend_from_slice(&self.map.slots[frame.stack.range()]);
        self.this_is_uninitialised = frame.this_is_uninitialised;
        self.revision += 1;
        Ok(())
    }

    pub(super) fn jump(&mut self, target: u32) -> Step {
        let frame = self.frame_at(target)?;
        let Some((offset, reason)) = self.mismatch(frame, None, self.this_is_uninitialised)? else { return Ok(()) };
        Err(self.reject_at(offset, format_args!("Inconsistent stackmap frames at branch target {target}"), reason))
    }

    /// Where and why the current frame is not assignable to `frame` (JVMS 4.10.1.4). In a handler the stack holds
    /// only what is `caught`.
    pub(super) fn mismatch(
        &mut self,
        frame: Frame,
        caught: Option<Type>,
        is_uninitialised: bool,
    ) -> Step<Option<(u32, Reason)>> {
        if frame.stack.len() != caught.map_or(self.stack.len(), |_| 1) {
            return Ok(Some((self.offset, Reason::StackSize)));
        }
        self.subject.spend(frame.locals.len() + frame.stack.len())?;
        let wanted = &self.map.slots[frame.locals.range()];
        let same = self.locals.iter().zip(wanted).take_while(|(found, wanted)| found == wanted).count();
        for (index, slot) in frame.locals.range().enumerate().skip(same) {
            let (found, wanted) = (self.local(index), self.map.slots[slot]);
            if !self.is_assignable(found, wanted)? {
                let reason = Reason::Mismatch((found, Place::Local(index)), (wanted, Place::MapLocal(index)));
                return Ok(Some((frame.offset, reason)));
            }
        }
        for (index, slot) in frame.stack.range().enumerate() {
            let (found, wanted) = (caught.unwrap_or_else(|| self.stack[index]), self.map.slots[slot]);
            if !self.is_assignable(found, wanted)? {
                let reason = Reason::Mismatch((found, Place::Stack(index)), (wanted, Place::MapStack(index)));
                return Ok(Some((frame.offset, reason)));
            }
        }
        Ok((is_uninitialised && !frame.this_is_uninitialised).then_some((frame.offset, Reason::Flags)))
    }
}
