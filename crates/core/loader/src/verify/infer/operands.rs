//! The static constraints on code (JVMS 4.9.1), which hold for unreachable instructions too.

use classfile::{ClassIndex, ConstantIndex, Instruction, MemberIndex, MemberKind, Switch};

use super::{ExceptionHandler, Inference, Node};
use crate::summary::{Site, major};
use crate::verify::effects::WIDE;
use crate::verify::types::Span;
use crate::verify::{Step, Stop, Type, effects};
use crate::{Exception, Name};

const LAST_OPCODE: u8 = 201;
const TABLESWITCH: u8 = 170;
const LOOKUPSWITCH: u8 = 171;

impl<'s> Inference<'_, 's, '_> {
    pub(super) fn decode(&mut self) -> Step {
        if let Some(offset) = self.body.undecodable {
            return Err(match is_cut_short(&self.body.code.bytes[offset as usize..], offset) {
                true => {
                    self.reject(format_args!("Code stops in the middle of instruction  starting at offset {offset}"))
                }
                false => self.reject(format_args!("Illegal instruction found at offset {offset}")),
            });
        }
        let mut offset = 0;
        while let Ok((instruction, next)) = Instruction::decode(self.body.code.bytes, offset) {
            self.positions[offset as usize] = Some(self.nodes.len() as u16);
            self.nodes.push(Node { offset, instruction, frame: None, is_changed: false, returning: None });
            offset = next;
        }
        Ok(())
    }

    pub(super) fn check_operands(&mut self) -> Step {
        (0..self.nodes.len()).try_for_each(|position| {
            let Node { offset, instruction, .. } = self.nodes[position];
            self.operands(offset, instruction)
        })
    }

    fn operands(&mut self, offset: u32, instruction: Instruction) -> Step {
        use Instruction::*;
        match instruction {
            If(_, target)
            | IfCompare(_, target)
            | IfSame(target)
            | IfNotSame(target)
            | IfNull(target)
            | IfNotNull(target)
            | Goto(target)
            | Jsr(target) => self.ensure(self.position(target).is_some(), "Illegal target of jump or branch"),
            Switch(switch) => self.switch(offset, &switch),
            PushConstant(index) => self.constant(index, false).map(drop),
            PushWideConstant(index) => self.constant(index, true).map(drop),
            Load(kind, local) | Store(kind, local) => self.local(local, kind.slots()),
            Increment { local, .. } | Ret(local) => self.local(local, 1),
            GetStatic(index) | PutStatic(index) | GetField(index) | PutField(index) => {
                self.site(index, MemberKind::Field).map(drop)
            }
            InvokeVirtual(index) | InvokeStatic(index) => self.ordinary_method(index, MemberKind::Method).map(drop),
            InvokeSpecial(index) => {
                let site = self.site(index, MemberKind::Method)?;
                let is_own = site.name == Name::CONSTRUCTOR || site.class == self.subject.this;
                let is_legal = is_own || self.subject.require_superclass(site.class)?;
                self.ensure(is_legal, "Illegal use of nonvirtual function call")
            }
            InvokeInterface(index) => {
                let site = self.ordinary_method(index, MemberKind::InterfaceMethod)?;
                let [count, zero] = [3, 4].map(|after| self.body.code.bytes[offset as usize + after]);
                let slots = 1 + site.signature.parameters().len();
                self.ensure(usize::from(count) == slots, "Inconsistent args_size for invokeinterface")?;
                self.ensure(zero == 0, "Fourth operand byte of invokeinterface must be zero")
            }
            InvokeDynamic(_) => Err(self.reject("invokedynamic bytecode is not supported in this class file version")),
            CheckCast(class) | InstanceOf(class) => self.class(class).map(drop),
            New(class) => self
                .class(class)
                .and_then(|class| self.ensure(class.is_object(), "Illegal creation of multi-dimensional array")),
            NewPrimitiveArray(element) => self.ensure(element.is_some(), "Bad type passed to newarray"),
            NewReferenceArray(class) => self
                .class(class)
                .and_then(|class| self.ensure(class.dimensions() < 255, "Array with too many dimensions")),
            NewMultiArray { class, dimensions } => {
                let most = self.class(class)?.dimensions();
                self.ensure((1..=most).contains(&dimensions.into()), "Illegal dimension argument")
            }
            _ => Ok(()),
        }
    }

    fn switch(&self, offset: u32, switch: &Switch) -> Step {
        self.ensure(effects::has_clean_padding(self.body.code.bytes, offset), "Non zero padding bytes in switch")?;
        self.ensure(effects::has_rising_keys(switch), "Unsorted lookup switch")?;
        self.ensure(self.position(switch.default_target()).is_some(), "Illegal default target in switch")?;
        self.ensure(switch.cases().all(|(_, target)| self.position(target).is_some()), "Illegal branch in tableswitch")
    }

    fn local(&self, local: u16, slots: usize) -> Step {
        self.ensure(usize::from(local) + slots <= self.body.code.max_locals.into(), "Illegal local variable number")
    }

    #[cold]
    fn bad_constant(&self, index: u16) -> Box<Stop> {
        self.reject(if self.subject.is_in_pool(index) {
            "Illegal type in constant pool"
        } else {
            "Illegal constant pool index"
        })
    }

    pub(super) fn constant(&self, index: ConstantIndex, is_wide: bool) -> Step<Type> {
        let file = self.subject.file;
        let value = file.pool.get(index).ok().and_then(effects::constant_type);
        let fits = |value: &Type| {
            value.second_half().is_some() == is_wide && (*value != Type::CLASS || file.major_version >= major::JAVA_5)
        };
        value.filter(fits).ok_or_else(|| self.bad_constant(index.0))
    }

    pub(super) fn class(&mut self, index: ClassIndex) -> Step<Type> {
        self.subject.symbols.class(index).ok_or_else(|| self.bad_constant(index.0))
    }

    #[inline]
    pub(super) fn site(&mut self, index: MemberIndex, kind: MemberKind) -> Step<&'s Site> {
        self.subject.scan.site(index).filter(|site| site.kind == kind).ok_or_else(|| self.bad_constant(index.0))
    }

    fn ordinary_method(&mut self, index: MemberIndex, kind: MemberKind) -> Step<&'s Site> {
        let site = self.site(index, kind)?;
        self.ensure(site.name != Name::CONSTRUCTOR, "Must call initializers using invokespecial")?;
        self.ensure(!site.name.is_initialiser(), "Illegal call to internal method")?;
        Ok(site)
    }

    /// The last entry comes first.
    pub(super) fn read_handlers(&mut self) -> Step {
        let code = self.body.code;
        self.ensure(code.max_stack > 0 || code.handlers().len() == 0, "Stack size too large")?;
        for handler in code.handlers().rev() {
            let ends_well = handler.end as usize == code.bytes.len() || self.position(handler.end).is_some();
            if self.position(handler.start).is_none() || !ends_well {
                return Err(self.throw(Exception::CLASS_FORMAT, "Illegal exception table range"));
            }
            let Some(target) = self.position(handler.target).filter(|&target| target > 0) else {
                return Err(self.throw(Exception::CLASS_FORMAT, "Illegal exception table handler"));
            };
            let catches = handler.catches.map_or(Ok(Type::THROWABLE), |index| self.class(index))?;
            self.require(catches, Type::THROWABLE, "catch_type not a subclass of Throwable")?;
            let stack = self.changed(Span::default(), 1, |slots| slots[0] = catches)?;
            self.handlers.push(ExceptionHandler { start: handler.start, end: handler.end, target, stack });
        }
        Ok(())
    }
}

/// Whether an instruction that cannot be decoded has a plausible length, which runs past the end of the code.
fn is_cut_short(rest: &[u8], offset: u32) -> bool {
    let word = |index: usize| {
        let bytes = rest.get(4 - offset as usize % 4 + 4 * index..)?.first_chunk()?;
        Some(i64::from(i32::from_be_bytes(*bytes)))
    };
    match *rest {
        [TABLESWITCH, ..] => word(1).zip(word(2)).is_some_and(|(low, high)| (0..=0xffff).contains(&(high - low))),
        [LOOKUPSWITCH, ..] => word(1).is_some_and(|pairs| (0..=0xffff).contains(&pairs)),
        [WIDE, opcode, ..] => Instruction::decode(&[WIDE, opcode, 0, 0, 0, 0], 0).is_ok(),
        [opcode, ..] => opcode <= LAST_OPCODE && opcode != WIDE,
        [] => false,
    }
}
