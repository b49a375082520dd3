//! Bytecode (JVMS 6.5).

mod decode;

use crate::{ClassIndex, ConstantIndex, DynamicIndex, MemberIndex};

/// What a value is on the operand stack or in a local variable.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Kind {
    Int,
    Long,
    Float,
    Double,
    Reference,
}

impl Kind {
    /// The number of stack or local slots that a value takes up.
    #[inline]
    pub fn slots(self) -> usize {
        if matches!(self, Self::Long | Self::Double) { 2 } else { 1 }
    }
}

/// What an array or a field holds.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Element {
    Boolean,
    Byte,
    Char,
    Short,
    Int,
    Long,
    Float,
    Double,
    Reference,
}

impl Element {
    /// What a letter of a descriptor stands for; `L` is a reference.
    #[inline]
    pub fn of_letter(letter: u8) -> Option<Self> {
        Some(match letter {
            b'Z' => Self::Boolean,
            b'B' => Self::Byte,
            b'C' => Self::Char,
            b'S' => Self::Short,
            b'I' => Self::Int,
            b'J' => Self::Long,
            b'F' => Self::Float,
            b'D' => Self::Double,
            b'L' => Self::Reference,
            _ => return None,
        })
    }

    /// What such a value is on the operand stack.
    #[inline]
    pub fn kind(self) -> Kind {
        match self {
            Self::Long => Kind::Long,
            Self::Float => Kind::Float,
            Self::Double => Kind::Double,
            Self::Reference => Kind::Reference,
            _ => Kind::Int,
        }
    }
}

/// An operation on two numbers. The second operand of a shift is always an int.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    ShiftRightUnsigned,
    And,
    Or,
    Xor,
}

/// When a branch on ints is taken.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Condition {
    Equal,
    NotEqual,
    Less,
    GreaterOrEqual,
    Greater,
    LessOrEqual,
}

/// A `tableswitch` or `lookupswitch`.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Switch<'a> {
    /// Where the instruction is.
    offset: u32,
    is_table: bool,
    /// The default; the lowest and highest key, or the number of pairs; the cases.
    words: &'a [[u8; 4]],
}

impl<'a> Switch<'a> {
    /// Where every other value goes.
    pub fn default_target(&self) -> u32 {
        self.offset.wrapping_add(u32::from_be_bytes(self.words[0]))
    }

    /// Each key and its target, in the order of the code.
    pub fn cases(&self) -> impl DoubleEndedIterator<Item = (i32, u32)> + ExactSizeIterator + use<'a> {
        let Self { offset, is_table, words } = *self;
        let word = move |index: usize| i32::from_be_bytes(words[index]);
        let count = if is_table { words.len() - 3 } else { words.len() / 2 - 1 };
        (0..count).map(move |case| {
            let (key, jump) = if is_table {
                (word(1) + case as i32, word(3 + case))
            } else {
                (word(2 + 2 * case), word(3 + 2 * case))
            };
            (key, offset.wrapping_add_signed(jump))
        })
    }
}

/// One instruction. Short and wide forms are folded into the general one. A branch target is an offset from the start
/// of the code; in code that does not verify it may lie anywhere.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Instruction<'a> {
    Nop,
    PushNull,
    PushInt(i32),
    PushLong(i64),
    PushFloat(f32),
    PushDouble(f64),
    /// `ldc` and `ldc_w`.
    PushConstant(ConstantIndex),
    /// `ldc2_w`.
    PushWideConstant(ConstantIndex),
    Load(Kind, u16),
    Store(Kind, u16),
    /// [`Element::Byte`] also serves arrays of booleans.
    ArrayLoad(Element),
    /// [`Element::Byte`] also serves arrays of booleans.
    ArrayStore(Element),
    Pop,
    Pop2,
    Dup,
    DupX1,
    DupX2,
    Dup2,
    Dup2X1,
    Dup2X2,
    Swap,
    Binary(Operator, Kind),
    Negate(Kind),
    Increment {
        local: u16,
        by: i16,
    },
    Convert {
        from: Kind,
        to: Element,
    },
    /// `lcmp`, `fcmpl` and the like; `unordered` is the result if either operand is NaN.
    Compare {
        kind: Kind,
        unordered: i8,
    },
    /// Compares an int with zero.
    If(Condition, u32),
    /// Compares two ints.
    IfCompare(Condition, u32),
    IfSame(u32),
    IfNotSame(u32),
    IfNull(u32),
    IfNotNull(u32),
    Goto(u32),
    Jsr(u32),
    Ret(u16),
    Switch(Switch<'a>),
    Return(Option<Kind>),
    GetStatic(MemberIndex),
    PutStatic(MemberIndex),
    GetField(MemberIndex),
    PutField(MemberIndex),
    InvokeVirtual(MemberIndex),
    InvokeSpecial(MemberIndex),
    InvokeStatic(MemberIndex),
    InvokeInterface(MemberIndex),
    InvokeDynamic(DynamicIndex),
    New(ClassIndex),
    /// `None` if the operand names no primitive type.
    NewPrimitiveArray(Option<Element>),
    /// The operand is the type of the components.
    NewReferenceArray(ClassIndex),
    /// The operand is the type of the array.
    NewMultiArray {
        class: ClassIndex,
        dimensions: u8,
    },
    ArrayLength,
    Throw,
    CheckCast(ClassIndex),
    InstanceOf(ClassIndex),
    MonitorEnter,
    MonitorExit,
}
