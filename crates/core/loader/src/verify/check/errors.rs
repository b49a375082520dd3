//! The type checker's errors.

use std::fmt::{self, Display};

use classfile::{Instruction, mnemonic};

use super::Checker;
use crate::Exception;
use crate::verify::wording::with_details;
use crate::verify::{Rejection, Stop, Type};

/// Where a type in a message comes from.
#[derive(Clone, Copy)]
pub(super) enum Place {
    Local(usize),
    Stack(usize),
    MapLocal(usize),
    MapStack(usize),
    Pool(u16),
    Signature,
    Implied,
}

impl Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Local(index) => write!(f, " (current frame, locals[{index}])"),
            Self::Stack(index) => write!(f, " (current frame, stack[{index}])"),
            Self::MapLocal(index) => write!(f, " (stack map, locals[{index}])"),
            Self::MapStack(index) => write!(f, " (stack map, stack[{index}])"),
            Self::Pool(index) => write!(f, " (constant pool {index})"),
            Self::Signature => f.write_str(" (from method signature)"),
            Self::Implied => Ok(()),
        }
    }
}

pub(super) type Placed = (Type, Place);

#[derive(Clone, Copy)]
pub(super) enum Reason {
    BadCode,
    Invalid(Placed),
    Mismatch(Placed, Placed),
    /// What is wanted is no single type.
    Unlike(Placed, &'static str, Place),
    Flags,
    PoolIndex(u16),
    LocalIndex(usize),
    StackSize,
    Overflow,
    Underflow,
    MissingFrame,
    BadFrame,
}

/// The lengths of HotSpot's own instructions, from `breakpoint` on; 0 where the length varies.
const INTERNAL_LENGTHS: &[u8; 37] = b"1333333333333333331444243300132333111";
const FIRST_INTERNAL: u8 = 202;

impl Checker<'_, '_, '_> {
    #[cold]
    pub(super) fn reject(&mut self, message: impl Display, reason: Reason) -> Box<Stop> {
        self.reject_at(self.offset, message, reason)
    }

    #[cold]
    pub(super) fn bad_code(&mut self, message: impl Display) -> Box<Stop> {
        self.reject(message, Reason::BadCode)
    }

    #[cold]
    pub(super) fn reject_at(&mut self, offset: u32, message: impl Display, reason: Reason) -> Box<Stop> {
        let summary = self.subject.summary;
        let method = summary.methods[self.body.method];
        let opcode = self.body.code.bytes.get(offset as usize);
        let instruction = opcode.map_or("<invalid>", |&opcode| mnemonic(opcode).unwrap_or("<illegal>"));
        let location = format!("{}.{}{} @{offset}: {instruction}", summary.name, method.name, method.descriptor);
        let message = with_details(message, location, self.explain(reason));
        Rejection { culprit: self.subject.culprit, ..Rejection::new(Exception::VERIFY, message) }.stop()
    }

    /// A `ClassFormatError` that only verification finds.
    #[cold]
    pub(super) fn malformed(&self, message: impl Display) -> Box<Stop> {
        Rejection { in_method: Some(self.body.method), ..Rejection::new(Exception::CLASS_FORMAT, message.to_string()) }
            .stop()
    }

    /// HotSpot's first pass knows the instructions that it rewrites code to, and leaves them for its second to refuse.
    #[cold]
    pub(super) fn bad_instruction(&mut self, first: u32) -> Box<Stop> {
        let code = self.body.code.bytes;
        let mut offset = first;
        while let Some(&opcode) = code.get(offset as usize) {
            let internal =
                opcode.checked_sub(FIRST_INTERNAL).and_then(|index| INTERNAL_LENGTHS.get(usize::from(index)));
            let next = match internal {
                Some(digit) => Some(offset + u32::from(digit - b'0')),
                None => Instruction::decode(code, offset).ok().map(|(_, next)| next),
            };
            match next.filter(|&next| next > offset && next as usize <= code.len()) {
                Some(next) => offset = next,
                None => return self.reject_at(offset, "Bad instruction", Reason::BadCode),
            }
        }
        self.reject_at(first, format_args!("Bad instruction: {:02x}", code[first as usize]), Reason::BadCode)
    }

    /// For an operand that is not in the pool, or is the wrong kind of constant.
    #[cold]
    pub(super) fn bad_constant(&mut self, index: u16) -> Box<Stop> {
        let problem =
            if self.subject.is_in_pool(index) { "type at constant pool entry" } else { "constant pool index" };
        let class = self.subject.summary.name.dotted();
        self.reject(format_args!("Illegal {problem} {index} in class {class}"), Reason::PoolIndex(index))
    }

    fn explain(&mut self, reason: Reason) -> String {
        let mut show = |(slot, place): Placed| format!("{}{place}", self.subject.describe(slot));
        match reason {
            Reason::BadCode => "Error exists in the bytecode".to_owned(),
            Reason::Invalid(found) => format!("Invalid type: {}", show(found)),
            Reason::Mismatch(found, wanted) => format!("Type {} is not assignable to {}", show(found), show(wanted)),
            Reason::Unlike(found, wanted, place) => {
                format!("Type {} is not assignable to {wanted}{place}", show(found))
            }
            Reason::Flags => "Current frame's flags are not assignable to stack map frame's.".to_owned(),
            Reason::PoolIndex(index) => format!("Constant pool index {index} is invalid"),
            Reason::LocalIndex(index) => format!("Local index {index} is invalid"),
            Reason::StackSize => "Current frame's stack size doesn't match stackmap.".to_owned(),
            Reason::Overflow => "Exceeded max stack size.".to_owned(),
            Reason::Underflow => "Attempt to pop empty stack.".to_owned(),
            Reason::MissingFrame => "Expected stackmap frame at this location.".to_owned(),
            Reason::BadFrame => "Invalid stackmap specification.".to_owned(),
        }
    }
}
