//! The `Code` attribute (JVMS 4.7.3).

use crate::{Attributes, ClassFile, ClassIndex, ConstantPool, Instruction, Member, Reader, Result};

/// The body of a method.
#[derive(Clone, Copy, Debug)]
pub struct Code<'a> {
    pub max_stack: u16,
    pub max_locals: u16,
    pub bytes: &'a [u8],
    handlers: &'a [[u8; 8]],
    pub attributes: Attributes<'a>,
}

/// An entry of the exception table: code in `start..end` goes on at `target`.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Handler {
    pub start: u32,
    pub end: u32,
    pub target: u32,
    /// `None` catches everything.
    pub catches: Option<ClassIndex>,
}

impl<'a> ClassFile<'a> {
    /// The body of `method`; `None` if it is abstract or native.
    #[inline]
    pub fn code(&self, method: &Member<'a>) -> Result<Option<Code<'a>>> {
        self.decode(method.attributes, "Code", |reader| {
            let max_stack = reader.u16()?;
            let max_locals = reader.u16()?;
            let length = reader.u32()?;
            let bytes = reader.take(length as usize)?;
            let handler_count = usize::from(reader.u16()?);
            let (handlers, _) = reader.take(handler_count * 8)?.as_chunks();
            Ok(Code { max_stack, max_locals, bytes, handlers, attributes: Attributes::read(reader)? })
        })
    }
}

impl<'a> Code<'a> {
    /// The exception table, in the order in which the JVM searches it.
    #[inline]
    pub fn handlers(&self) -> impl DoubleEndedIterator<Item = Handler> + ExactSizeIterator + use<'a> {
        self.handlers.iter().map(|entry| {
            let [start, end, target, class] = [0, 2, 4, 6].map(|at| u16::from_be_bytes([entry[at], entry[at + 1]]));
            let catches = (class != 0).then_some(ClassIndex(class));
            Handler { start: start.into(), end: end.into(), target: target.into(), catches }
        })
    }

    /// Each instruction with its offset, up to and including the first error.
    pub fn instructions(&self) -> impl Iterator<Item = Result<(u32, Instruction<'a>)>> + use<'a> {
        let bytes = self.bytes;
        let mut next = Some(0);
        std::iter::from_fn(move || {
            let offset = next.filter(|&offset| (offset as usize) < bytes.len())?;
            let decoded = Instruction::decode(bytes, offset);
            next = decoded.as_ref().ok().map(|&(_, next)| next);
            Some(decoded.map(|(instruction, _)| (offset, instruction)))
        })
    }

    /// The source line of the instruction at `offset`, if the class was compiled with line numbers.
    pub fn line_number(&self, pool: &ConstantPool<'a>, offset: u32) -> Option<u16> {
        let entry = |reader: &mut Reader| Ok((u32::from(reader.u16()?), reader.u16()?));
        let entries = self.attributes.named(pool, "LineNumberTable").filter_map(|mut table| table.list(entry).ok());
        entries.flatten().filter(|&(start, _)| start <= offset).max_by_key(|&(start, _)| start).map(|(_, line)| line)
    }
}
