//! From the bytes of a method's code to its instructions.

use std::ops::RangeInclusive;

use super::{Condition, Element, Instruction, Kind, Operator, Switch};
use crate::{ClassIndex, ConstantIndex, DynamicIndex, Error, MemberIndex, Reader, Result};

const KINDS: [Kind; 5] = [Kind::Int, Kind::Long, Kind::Float, Kind::Double, Kind::Reference];
const ELEMENTS: [Element; 8] = {
    use Element::*;
    [Int, Long, Float, Double, Reference, Byte, Char, Short]
};
const PRIMITIVE_ARRAYS: [Element; 8] = {
    use Element::*;
    [Boolean, Char, Float, Double, Byte, Short, Int, Long]
};
const CONVERSIONS: [Element; 15] = {
    use Element::*;
    [Long, Float, Double, Int, Float, Double, Int, Long, Double, Int, Long, Float, Byte, Char, Short]
};
const OPERATORS: [Operator; 11] = {
    use Operator::*;
    [Add, Subtract, Multiply, Divide, Remainder, ShiftLeft, ShiftRight, ShiftRightUnsigned, And, Or, Xor]
};
const CONDITIONS: [Condition; 6] = {
    use Condition::*;
    [Equal, NotEqual, Less, GreaterOrEqual, Greater, LessOrEqual]
};

/// The runs of opcodes that are decoded alike.
const RUNS: [RangeInclusive<u8>; 18] = [
    2..=8,
    9..=10,
    11..=13,
    14..=15,
    21..=25,
    26..=45,
    46..=53,
    54..=58,
    59..=78,
    79..=86,
    96..=115,
    116..=119,
    120..=131,
    133..=147,
    149..=152,
    153..=158,
    159..=164,
    172..=176,
];
/// For each opcode, the first of its run. Matching on that is one jump, where matching on ranges is a chain of tests.
const FIRST_OF_RUN: [u8; 256] = {
    let mut firsts = [0; 256];
    let mut opcode = 0;
    let mut run = 0;
    while opcode < firsts.len() {
        let is_in_run = run < RUNS.len() && opcode as u8 >= *RUNS[run].start();
        firsts[opcode] = if is_in_run { *RUNS[run].start() } else { opcode as u8 };
        run += (is_in_run && opcode as u8 == *RUNS[run].end()) as usize;
        opcode += 1;
    }
    firsts
};

impl<'a> Instruction<'a> {
    /// The instruction at `offset` in `code`, and the offset of the next.
    #[inline(always)]
    pub fn decode(code: &'a [u8], offset: u32) -> Result<(Self, u32)> {
        let mut reader = Reader::new(code.get(offset as usize..).ok_or(Error::Instruction(offset))?);
        let instruction = Self::read(&mut reader, offset).map_err(|_| Error::Instruction(offset))?;
        Ok((instruction, (code.len() - reader.rest().len()) as u32))
    }

    #[inline(always)]
    fn read(reader: &mut Reader<'a>, offset: u32) -> Result<Self> {
        let opcode = reader.u8()?;
        let from = |first: u8| usize::from(opcode - first);
        let near = |reader: &mut Reader| Ok(offset.wrapping_add_signed((reader.u16()? as i16).into()));
        Ok(match FIRST_OF_RUN[usize::from(opcode)] {
            0 => Self::Nop,
            1 => Self::PushNull,
            2 => Self::PushInt(i32::from(opcode) - 3),
            9 => Self::PushLong((opcode - 9).into()),
            11 => Self::PushFloat((opcode - 11).into()),
            14 => Self::PushDouble((opcode - 14).into()),
            16 => Self::PushInt((reader.u8()? as i8).into()),
            17 => Self::PushInt((reader.u16()? as i16).into()),
            18 => Self::PushConstant(ConstantIndex(reader.u8()?.into())),
            19 => Self::PushConstant(ConstantIndex(reader.u16()?)),
            20 => Self::PushWideConstant(ConstantIndex(reader.u16()?)),
            21 => Self::Load(KINDS[from(21)], reader.u8()?.into()),
            26 => Self::Load(KINDS[from(26) / 4], from(26) as u16 % 4),
            46 => Self::ArrayLoad(ELEMENTS[from(46)]),
            54 => Self::Store(KINDS[from(54)], reader.u8()?.into()),
            59 => Self::Store(KINDS[from(59) / 4], from(59) as u16 % 4),
            79 => Self::ArrayStore(ELEMENTS[from(79)]),
            87 => Self::Pop,
            88 => Self::Pop2,
            89 => Self::Dup,
            90 => Self::DupX1,
            91 => Self::DupX2,
            92 => Self::Dup2,
            93 => Self::Dup2X1,
            94 => Self::Dup2X2,
            95 => Self::Swap,
            96 => Self::Binary(OPERATORS[from(96) / 4], KINDS[from(96) % 4]),
            116 => Self::Negate(KINDS[from(116)]),
            120 => Self::Binary(OPERATORS[5 + from(120) / 2], KINDS[from(120) % 2]),
            132 => Self::Increment { local: reader.u8()?.into(), by: (reader.u8()? as i8).into() },
            133 => Self::Convert { from: KINDS[from(133) / 3 % 4], to: CONVERSIONS[from(133)] },
            148 => Self::Compare { kind: Kind::Long, unordered: 0 },
            149 => Self::Compare { kind: KINDS[2 + from(149) / 2], unordered: [-1, 1][from(149) % 2] },
            153 => Self::If(CONDITIONS[from(153)], near(reader)?),
            159 => Self::IfCompare(CONDITIONS[from(159)], near(reader)?),
            165 => Self::IfSame(near(reader)?),
            166 => Self::IfNotSame(near(reader)?),
            167 => Self::Goto(near(reader)?),
            168 => Self::Jsr(near(reader)?),
            169 => Self::Ret(reader.u8()?.into()),
            170 | 171 => Self::Switch(Switch::read(reader, offset, opcode == 170)?),
            172 => Self::Return(Some(KINDS[from(172)])),
            177 => Self::Return(None),
            178 => Self::GetStatic(MemberIndex(reader.u16()?)),
            179 => Self::PutStatic(MemberIndex(reader.u16()?)),
            180 => Self::GetField(MemberIndex(reader.u16()?)),
            181 => Self::PutField(MemberIndex(reader.u16()?)),
            182 => Self::InvokeVirtual(MemberIndex(reader.u16()?)),
            183 => Self::InvokeSpecial(MemberIndex(reader.u16()?)),
            184 => Self::InvokeStatic(MemberIndex(reader.u16()?)),
            185 => Self::InvokeInterface(MemberIndex((reader.u32()? >> 16) as u16)),
            186 => Self::InvokeDynamic(DynamicIndex((reader.u32()? >> 16) as u16)),
            187 => Self::New(ClassIndex(reader.u16()?)),
            188 => Self::NewPrimitiveArray(PRIMITIVE_ARRAYS.get(usize::from(reader.u8()?.wrapping_sub(4))).copied()),
            189 => Self::NewReferenceArray(ClassIndex(reader.u16()?)),
            190 => Self::ArrayLength,
            191 => Self::Throw,
            192 => Self::CheckCast(ClassIndex(reader.u16()?)),
            193 => Self::InstanceOf(ClassIndex(reader.u16()?)),
            194 => Self::MonitorEnter,
            195 => Self::MonitorExit,
            196 => match (reader.u8()?, reader.u16()?) {
                (opcode @ 21..=25, local) => Self::Load(KINDS[usize::from(opcode - 21)], local),
                (opcode @ 54..=58, local) => Self::Store(KINDS[usize::from(opcode - 54)], local),
                (132, local) => Self::Increment { local, by: reader.u16()? as i16 },
                (169, local) => Self::Ret(local),
                _ => return Err(Error::Instruction(offset)),
            },
            197 => Self::NewMultiArray { class: ClassIndex(reader.u16()?), dimensions: reader.u8()? },
            198 => Self::IfNull(near(reader)?),
            199 => Self::IfNotNull(near(reader)?),
            200 => Self::Goto(offset.wrapping_add(reader.u32()?)),
            201 => Self::Jsr(offset.wrapping_add(reader.u32()?)),
            _ => return Err(Error::Instruction(offset)),
        })
    }
}

impl<'a> Switch<'a> {
    /// Inlined, or else the reader of every instruction would have to be in memory.
    #[inline(always)]
    fn read(reader: &mut Reader<'a>, offset: u32, is_table: bool) -> Result<Self> {
        reader.take(3 - offset as usize % 4)?;
        let mut header = *reader;
        header.u32()?;
        let mut number = || header.array().map(|bytes| i64::from(i32::from_be_bytes(bytes)));
        let first = number()?;
        let words = match is_table {
            true => Some(number()? - first).filter(|&span| span >= 0).map(|span| span + 4),
            false => (first >= 0).then_some(2 + 2 * first),
        };
        let length = words.and_then(|words| usize::try_from(words * 4).ok()).ok_or(Error::Truncated)?;
        Ok(Self { offset, is_table, words: reader.take(length)?.as_chunks().0 })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn short_and_wide_forms_are_folded() {
        let load = Instruction::Load(Kind::Double, 2);
        assert_eq!(Instruction::decode(&[40], 0), Ok((load, 1)));
        assert_eq!(Instruction::decode(&[24, 2], 0), Ok((load, 2)));
        assert_eq!(Instruction::decode(&[196, 24, 0, 2], 0), Ok((load, 4)));
    }

    #[test]
    fn branch_targets_are_absolute() {
        assert_eq!(Instruction::decode(&[0, 0, 167, 0xff, 0xff], 2), Ok((Instruction::Goto(1), 5)));
        let code = [[0, 170, 0, 0], [0, 0, 0, 9], [0xff; 4], [0; 4], [0, 0, 0, 5], [0xff; 4]].concat();
        let Ok((Instruction::Switch(switch), 24)) = Instruction::decode(&code, 1) else { panic!("not a switch") };
        assert_eq!((switch.default_target(), switch.cases().collect()), (10, vec![(-1, 6), (0, 0)]));
    }

    #[test]
    fn a_cut_or_unknown_instruction_is_an_error() {
        for code in [&[17, 0][..], &[202], &[196, 0, 0, 0], &[171, 0, 0, 0, 0, 0, 0, 0, 0x7f, 0xff, 0xff, 0xff], &[]] {
            assert_eq!(Instruction::decode(code, 0), Err(Error::Instruction(0)));
        }
    }
}
