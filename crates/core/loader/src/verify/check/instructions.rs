//! The rule for each instruction (JVMS 4.10.1.9).

use classfile::{ClassIndex, Constant, ConstantIndex, Element, Instruction, Kind, Switch};

use super::Checker;
use super::errors::{Place, Reason};
use super::frame::ANY_REFERENCE;
use crate::Name;
use crate::summary::major;
use crate::verify::{Step, Type, effects};

impl Checker<'_, '_, '_> {
    /// Applies instructions from the present offset on, at least one, until `end` or one that no other can follow.
    /// Returns whether the next one can follow the last.
    #[inline(never)]
    pub(super) fn run(&mut self, end: u32) -> Step<bool> {
        let code = self.body.code.bytes;
        let (mut offset, end) = (self.offset, end.min(code.len() as u32));
        loop {
            let Ok((instruction, next)) = Instruction::decode(code, offset) else {
                return Err(self.bad_instruction(offset));
            };
            let falls_through = self.instruction(instruction)?;
            (offset, self.offset) = (next, next);
            if !falls_through || next >= end {
                return Ok(falls_through);
            }
        }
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
            Load(kind, local) => self.read_local(kind, local.into()).and_then(|value| self.push_value(value))?,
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
            Dup => self.pop_single().and_then(|top| self.push_all([top, top]))?,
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
                    effects::WIDE => self.bad_code("Bad wide instruction"),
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
                && self.subject.summary.methods[self.body.method].name == Name::CONSTRUCTOR =>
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
