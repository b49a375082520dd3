//! What both verifiers know of instructions.

use classfile::{Constant, Instruction, Kind, Operator, Switch};

use super::Type;

pub(super) const WIDE: u8 = 196;

/// For an instruction on numbers alone: what it pops, the top first, and what it pushes.
#[inline(always)]
pub(super) fn arithmetic(instruction: Instruction) -> Option<([Option<Kind>; 2], Kind)> {
    use Operator::{ShiftLeft, ShiftRight, ShiftRightUnsigned};
    Some(match instruction {
        Instruction::PushInt(_) => ([None, None], Kind::Int),
        Instruction::PushLong(_) => ([None, None], Kind::Long),
        Instruction::PushFloat(_) => ([None, None], Kind::Float),
        Instruction::PushDouble(_) => ([None, None], Kind::Double),
        Instruction::Negate(kind) => ([Some(kind), None], kind),
        Instruction::Convert { from, to } => ([Some(from), None], to.kind()),
        Instruction::Binary(ShiftLeft | ShiftRight | ShiftRightUnsigned, kind) => ([Some(Kind::Int), Some(kind)], kind),
        Instruction::Binary(_, kind) => ([Some(kind), Some(kind)], kind),
        Instruction::Compare { kind, .. } => ([Some(kind), Some(kind)], Kind::Int),
        _ => return None,
    })
}

/// The type that `ldc` gives a constant that is not dynamic.
#[inline]
pub(super) fn constant_type(constant: Constant) -> Option<Type> {
    Some(match constant {
        Constant::Integer(_) => Type::INT,
        Constant::Float(_) => Type::FLOAT,
        Constant::Long(_) => Type::LONG,
        Constant::Double(_) => Type::DOUBLE,
        Constant::String(_) => Type::STRING,
        Constant::Class(_) => Type::CLASS,
        Constant::MethodHandle { .. } => Type::METHOD_HANDLE,
        Constant::MethodType(_) => Type::METHOD_TYPE,
        _ => return None,
    })
}

/// Whether the bytes that align the switch at `offset` are zero, as they must be before Java 7.
pub(super) fn has_clean_padding(code: &[u8], offset: u32) -> bool {
    let start = offset as usize + 1;
    code[start..start.next_multiple_of(4)].iter().all(|&byte| byte == 0)
}

pub(super) fn has_rising_keys(switch: &Switch) -> bool {
    switch.cases().map(|(key, _)| key).is_sorted_by(|key, next| key < next)
}
