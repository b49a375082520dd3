//! The rule for each instruction (JVMS 4.10.1.9).

use classfile::{ClassIndex, Constant, ConstantIndex, Element, Instruction, Kind, MemberIndex, Switch};

use super::Checker;
use super::errors::{Place, Reason};
use super::frame::ANY_REFERENCE;
use crate::summary::major;
use crate::verify::{Step, Type, effects};

const ICONST_M1: u8 = 2;
const ICONST_5: u8 = 8;
const ILOAD: u8 = 21;
const ALOAD: u8 = 25;
const ILOAD_0: u8 = 26;
const ILOAD_3: u8 = 29;
const ALOAD_0: u8 = 42;
const ALOAD_3: u8 = 45;
const DUP: u8 = 89;
const ARETURN: u8 = 176;
const GETFIELD: u8 = 180;
const INVOKEVIRTUAL: u8 = 182;
const INVOKESPECIAL: u8 = 183;
const INVOKESTATIC: u8 = 184;
const INVOKEINTERFACE: u8 = 185;
const WIDE: u8 = 196;

impl Checker<'_, '_, '_> {
    /// Applies the instruction at the present offset. Returns whether the next one can follow it, and where that is.
    /// The commonest are picked out by their opcodes, which costs less than decoding them in full.
    #[inline(always)]
    pub(super) fn step(&mut self, code: &[u8]) -> Step<(bool, u32)> {
        let member = |high, low| MemberIndex(u16::from_be_bytes([high, low]));
        let length = match code[self.offset as usize..] {
            [opcode @ ALOAD_0..=ALOAD_3, ..] => self.load(Kind::Reference, (opcode - ALOAD_0).into()).map(|()| 1),
            [opcode @ ILOAD_0..=ILOAD_3, ..] => self.load(Kind::Int, (opcode - ILOAD_0).into()).map(|()| 1),
            [ALOAD, local, ..] => self.load(Kind::Reference, local.into()).map(|()| 2),
            [ILOAD, local, ..] => self.load(Kind::Int, local.into()).map(|()| 2),
            [ICONST_M1..=ICONST_5, ..] => self.push(Type::INT).map(|()| 1),
            [DUP, ..] => self.duplicate().map(|()| 1),
            [GETFIELD, high, low, ..] => self.get_field(member(high, low)).map(|()| 3),
            [INVOKEVIRTUAL, high, low, ..] => self.invoke_virtual(member(high, low)).map(|()| 3),
            [INVOKESPECIAL, high, low, ..] => self.invoke_special(member(high, low)).map(|()| 3),
            [INVOKESTATIC, high, low, ..] => self.invoke_static(member(high, low)).map(|()| 3),
            [INVOKEINTERFACE, high, low, ..] => self.invoke_interface(member(high, low)).map(|()| 5),
            [ARETURN, ..] => return self.leave(Some(Kind::Reference)).map(|()| (false, self.offset + 1)),
            _ => return self.decode_and_apply(code),
        }?;
        Ok((true, self.offset + length))
    }

    #[inline(never)]
    fn decode_and_apply(&mut self, code: &[u8]) -> Step<(bool, u32)> {
        let Ok((instruction, next)) = Instruction::decode(code, self.offset) else {
            return Err(self.bad_instruction(self.offset));
        };
        Ok((self.instruction(instruction)?, next))
    }

    #[inline(always)]
    fn load(&mut self, kind: Kind, local: u16) -> Step {
        let value = self.read_local(kind, local.into())?;
        if kind.slots() == 2 { self.push_value(value) } else { self.push(value) }
    }

    #[inline(always)]
    fn duplicate(&mut self) -> Step {
        self.pop_single().and_then(|top| self.push_all([top, top]))
    }

    /// Applies the instruction to the current frame. Returns whether the next one can follow it.
    #[inline(always)]
    fn instruction(&mut self, instruction: Instruction) -> Step<bool> {
        use Instruction::*;
        match instruction {
            Nop => {}
            PushNull => self.push(Type::NULL)?,
            PushInt(_) => self.push(Type::INT)?,
            PushConstant(index) => self.push_constant(index, false)?,
            PushWideConstant(index) => self.push_constant(index, true)?,
            Load(kind, local) => self.load(kind, local)?,
            Store(Kind::Reference, local) => {
                self.pop_reference().and_then(|value| self.write_local(local.into(), value))?
            }
            Store(kind, local) => self.pop_value(kind).and_then(|()| self.write_local(local.into(), Type::of(kind)))?,
            Increment { local, .. } => _ = self.read_local(Kind::Int, local.into())?,
            ArrayLoad(element) => match self.pop_array(element)? {
                _ if element != Element::Reference => self.push_value(Type::of(element.kind()))?,
                Type::NULL => self.push(Type::NULL)?,
                array => self.push(array.component())?,
            },
            ArrayStore(element) => _ = self.pop_value(element.kind()).and_then(|()| self.pop_array(element))?,
            Pop => _ = self.pop_single()?,
            Dup => self.duplicate()?,
            Pop2 | DupX1 | DupX2 | Dup2 | Dup2X1 | Dup2X2 | Swap => self.shuffle(instruction)?,
            If(_, target) => self.pop(Type::INT).and_then(|_| self.jump(target))?,
            IfCompare(_, target) => {
                self.pop(Type::INT).and_then(|_| self.pop(Type::INT)).and_then(|_| self.jump(target))?
            }
            IfNull(target) | IfNotNull(target) => self.pop_reference().and_then(|_| self.jump(target))?,
            IfSame(target) | IfNotSame(target) => {
                self.pop_reference().and_then(|_| self.pop_reference()).and_then(|_| self.jump(target))?;
            }
            Goto(target) => return self.jump(target).map(|()| false),
            Switch(switch) => return self.switch(&switch).map(|()| false),
            Return(kind) => return self.leave(kind).map(|()| false),
            Throw => return self.pop(Type::THROWABLE).map(|_| false),
            Jsr(_) | Ret(_) => {
                return Err(match self.body.code.bytes[self.offset as usize] {
                    WIDE => self.bad_code("Bad wide instruction"),
                    opcode => self.bad_code(format_args!("Bad instruction: {opcode:02x}")),
                });
            }
            GetStatic(index) => self.field(index, true).and_then(|site| self.push_results(site.signature))?,
            PutStatic(index) => self.field(index, true).and_then(|site| self.pop_field_value(site.signature))?,
            GetField(index) => self.get_field(index)?,
            PutField(index) => self.put_field(index)?,
            InvokeVirtual(index) => self.invoke_virtual(index)?,
            InvokeSpecial(index) => self.invoke_special(index)?,
            InvokeStatic(index) => self.invoke_static(index)?,
            InvokeInterface(index) => self.invoke_interface(index)?,
            InvokeDynamic(index) => self.invoke_dynamic(index)?,
            New(index) => match self.class_operand(index)? {
                class if class.is_object() => self.push(Type::uninitialised(self.offset))?,
                array => {
                    return Err(self.reject("Illegal new instruction", Reason::Invalid((array, Place::Pool(index.0)))));
                }
            },
            NewPrimitiveArray(None) => return Err(self.bad_code("Illegal newarray instruction")),
            NewPrimitiveArray(Some(element)) => self.pop(Type::INT).and_then(|_| self.push(Type::array_of(element)))?,
            NewReferenceArray(index) => self.new_reference_array(index)?,
            NewMultiArray { class, dimensions } => self.new_multi_array(class, dimensions)?,
            ArrayLength => match self.pop_reference()? {
                array if array.is_array() || array == Type::NULL => self.push(Type::INT)?,
                other => return Err(self.bad_operand(Reason::Invalid(self.popped(other)))),
            },
            CheckCast(index) | InstanceOf(index) => {
                let class = self.class_operand(index)?;
                self.pop(Type::OBJECT)?;
                self.push(if matches!(instruction, CheckCast(_)) { class } else { Type::INT })?;
            }
            MonitorEnter | MonitorExit => _ = self.pop_reference()?,
            PushLong(_) | PushFloat(_) | PushDouble(_) | Negate(_) | Convert { .. } | Binary(..) | Compare { .. } => {
                if let Some((operands, result)) = effects::arithmetic(instruction) {
                    operands.into_iter().flatten().try_for_each(|kind| self.pop_value(kind))?;
                    self.push_value(Type::of(result))?;
                }
            }
        }
        Ok(true)
    }

    #[inline(always)]
    fn push_all<const N: usize>(&mut self, slots: [Type; N]) -> Step {
        slots.into_iter().try_for_each(|slot| self.push(slot))
    }

    fn shuffle(&mut self, instruction: Instruction) -> Step {
        if matches!(instruction, Instruction::DupX1 | Instruction::DupX2 | Instruction::Swap) {
            let top = self.pop_single()?;
            return match instruction {
                Instruction::DupX1 => self.pop_single().and_then(|under| self.push_all([top, under, top])),
                Instruction::DupX2 => self.pop_pair().and_then(|[a, b]| self.push_all([top, a, b, top])),
                _ => self.pop_single().and_then(|under| self.push_all([top, under])),
            };
        }
        let [x, y] = self.pop_pair()?;
        match instruction {
            Instruction::Dup2 => self.push_all([x, y, x, y]),
            Instruction::Dup2X1 => self.pop_single().and_then(|under| self.push_all([x, y, under, x, y])),
            Instruction::Dup2X2 => self.pop_pair().and_then(|[a, b]| self.push_all([x, y, a, b, x, y])),
            _ => Ok(()),
        }
    }

    fn push_constant(&mut self, index: ConstantIndex, is_wide: bool) -> Step {
        let pool = &self.subject.file.pool;
        let value = match pool.get(index) {
            Ok(Constant::Dynamic { name_and_type, .. }) => pool
                .name_and_type(name_and_type)
                .ok()
                .and_then(|(_, text)| self.subject.symbols.signature(text).result()),
            constant => constant.ok().and_then(effects::constant_type),
        };
        match value {
            Some(value) if value.second_half().is_some() == is_wide => self.push_value(value),
            _ => Err(self.bad_constant(index.0)),
        }
    }

    /// Pops an index and an array.
    #[inline]
    fn pop_array(&mut self, element: Element) -> Step<Type> {
        self.pop(Type::INT)?;
        let array = self.pop_reference()?;
        if array.is_array_for(element) {
            return Ok(array);
        }
        let found = self.popped(array);
        Err(self.bad_operand(match element {
            Element::Byte => Reason::Invalid(found),
            Element::Reference => Reason::Unlike(found, ANY_REFERENCE, Place::Implied),
            _ => Reason::Mismatch(found, (Type::array_of(element), Place::Implied)),
        }))
    }

    fn switch(&mut self, switch: &Switch) -> Step {
        if self.subject.file.major_version < major::JAVA_7
            && !effects::has_clean_padding(self.body.code.bytes, self.offset)
        {
            return Err(self.bad_code("Nonzero padding byte in lookupswitch or tableswitch"));
        }
        self.pop(Type::INT)?;
        if !effects::has_rising_keys(switch) {
            return Err(self.bad_code("Bad lookupswitch instruction"));
        }
        self.jump(switch.default_target())?;
        switch.cases().try_for_each(|(_, target)| self.jump(target))
    }

    fn leave(&mut self, kind: Option<Kind>) -> Step {
        let declared = self.signature.result();
        let value = match kind {
            None if declared.is_some() => return Err(self.bad_code("Method expects a return value")),
            None if self.this_is_uninitialised
                && self.subject.summary.methods[self.body.method].name.as_str() == "<init>" =>
            {
                return Err(self.bad_code("Constructor must call super() or this() before return"));
            }
            None => return Ok(()),
            Some(Kind::Reference) => self.pop_reference()?,
            Some(kind) => {
                Type::of(kind).second_half().map(|half| self.pop(half)).transpose()?;
                self.pop(Type::of(kind))?
            }
        };
        let found = self.popped(value);
        let Some(declared) = declared else {
            let reason = Reason::Mismatch(found, (Type::TOP, Place::Signature));
            return Err(self.reject("Method does not expect a return value", reason));
        };
        if self.is_assignable(value, declared)? {
            return Ok(());
        }
        let reason = match self.subject.summary.methods[self.body.method].descriptor.bytes().last() {
            Some(b'Z') if declared == Type::INT => Reason::Unlike(found, "boolean", Place::Signature),
            Some(b'B') if declared == Type::INT => Reason::Unlike(found, "byte", Place::Signature),
            Some(b'C') if declared == Type::INT => Reason::Unlike(found, "char", Place::Signature),
            Some(b'S') if declared == Type::INT => Reason::Unlike(found, "short", Place::Signature),
            _ => Reason::Mismatch(found, (declared, Place::Signature)),
        };
        Err(self.reject("Bad return type", reason))
    }

    #[inline]
    pub(super) fn class_operand(&mut self, index: ClassIndex) -> Step<Type> {
        self.subject.symbols.class(index).ok_or_else(|| self.bad_constant(index.0))
    }

    fn new_reference_array(&mut self, index: ClassIndex) -> Step {
        let component = self.class_operand(index)?;
        self.pop(Type::INT)?;
        if component.dimensions() == 255 {
            return Err(self.bad_code("Illegal anewarray instruction, array has more than 255 dimensions"));
        }
        self.push(component.with_dimensions(component.dimensions() + 1))
    }

    fn new_multi_array(&mut self, index: ClassIndex, dimensions: u8) -> Step {
        let array = self.class_operand(index)?;
        if !array.is_array() {
            let reason = Reason::Invalid((array, Place::Pool(index.0)));
            return Err(self.reject("Illegal constant pool index in multianewarray instruction", reason));
        }
        if !(1..=array.dimensions()).contains(&dimensions.into()) {
            return Err(self.bad_code(format_args!("Illegal dimension in multianewarray instruction: {dimensions}")));
        }
        (0..dimensions).try_for_each(|_| self.pop_value(Kind::Int))?;
        self.push(array)
    }
}
