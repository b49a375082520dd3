//! What each instruction needs of a frame, and does to it (JVMS 4.10.2.2, 4.10.2.4).

use classfile::{Element, Instruction, Kind, MemberIndex, MemberKind};
use smallvec::SmallVec;

use super::{Frame, Inference};
use crate::Name;
use crate::summary::Site;
use crate::verify::{Step, Type, effects};

const EMPTY_STACK: &str = "Unable to pop operand off an empty stack";
const NO_OBJECT: &str = "Expecting to find object/array on stack";
const PROTECTED: &str = "Bad access to protected data";

/// References that have been popped, each with the type that it must have; the last parameter comes first.
type Arguments = SmallVec<[(Type, Type); 8]>;

impl Inference<'_, '_, '_> {
    /// Works on `self.stack`, and on the rest of `frame`. Returns the object whose constructor is called, if any.
    pub(super) fn instruction(
        &mut self,
        offset: u32,
        instruction: Instruction,
        frame: &mut Frame,
    ) -> Step<Option<Type>> {
        use Instruction::*;
        match instruction {
            Nop | Goto(_) | InvokeDynamic(_) | NewPrimitiveArray(None) => {}
            PushNull => self.push(Type::NULL),
            PushConstant(index) => self.push(self.constant(index, false)?),
            PushWideConstant(index) => self.push(self.constant(index, true)?),
            Load(kind, local) => self.read(frame, local.into(), Some(kind)).map(|value| self.push(value))?,
            Increment { local, .. } => _ = self.read(frame, local.into(), Some(Kind::Int))?,
            Ret(local) => _ = self.read(frame, local.into(), None)?,
            Store(Kind::Reference, local) => {
                let value = self.pop_if(|slot| slot.is_reference() || slot.is_return_address(), NO_OBJECT)?;
                self.write(frame, local.into(), value)?;
            }
            Store(kind, local) => self.pop(kind).and_then(|value| self.write(frame, local.into(), value))?,
            ArrayLoad(element) => match self.pop_array(element)? {
                _ if element != Element::Reference => self.push(Type::of(element.kind())),
                Type::NULL => self.push(Type::NULL),
                array => self.push(array.component()),
            },
            ArrayStore(element) => _ = self.pop(element.kind()).and_then(|_| self.pop_array(element))?,
            Pop | Pop2 => {
                let start = self.groups(if instruction == Pop { 1 } else { 2 }, 0)?;
                self.stack.truncate(start);
            }
            Dup => self.duplicate(1, 0)?,
            DupX1 => self.duplicate(1, 1)?,
            DupX2 => self.duplicate(1, 2)?,
            Dup2 => self.duplicate(2, 0)?,
            Dup2X1 => self.duplicate(2, 1)?,
            Dup2X2 => self.duplicate(2, 2)?,
            Swap => self.groups(1, 1).map(|start| self.stack.swap(start, start + 1))?,
            If(..) | Switch(_) => _ = self.pop(Kind::Int)?,
            IfCompare(..) => _ = self.pop(Kind::Int).and_then(|_| self.pop(Kind::Int))?,
            IfSame(_) | IfNotSame(_) => _ = self.pop(Kind::Reference).and_then(|_| self.pop(Kind::Reference))?,
            IfNull(_) | IfNotNull(_) => _ = self.pop_if(Type::is_reference, NO_OBJECT)?,
            Jsr(target) => self.enter_subroutine(frame, target).map(|()| self.push(Type::return_address(target)))?,
            Return(kind) => self.leave(frame, kind)?,
            Throw => {
                let thrown =
                    self.pop_if(|slot| slot.is_initialised() && !slot.is_array(), "Expecting to find object on stack")?;
                self.require(thrown, Type::THROWABLE, "Can only throw Throwable objects")?;
            }
            GetStatic(index) => self.site(index, MemberKind::Field).map(|site| self.push_result(site))?,
            GetField(index) => {
                let (site, object) = (self.site(index, MemberKind::Field)?, self.pop(Kind::Reference)?);
                self.require_holder(site, object)?;
                self.push_result(site);
            }
            PutStatic(index) => self.put(index, true)?,
            PutField(index) => self.put(index, false)?,
            InvokeVirtual(index) | InvokeStatic(index) | InvokeSpecial(index) => {
                let site = self.site(index, MemberKind::Method)?;
                if site.name == Name::CONSTRUCTOR {
                    return self.construct(frame, site).map(Some);
                }
                self.invoke(instruction, site)?;
            }
            InvokeInterface(index) => {
                self.site(index, MemberKind::InterfaceMethod).and_then(|site| self.invoke(instruction, site))?
            }
            New(_) => {
                let object = Type::uninitialised(offset);
                self.ensure(!self.stack.contains(&object), "Uninitialized object on stack at creating point")?;
                self.replace_in_locals(frame, object, Type::TOP)?;
                self.push(object);
            }
            NewPrimitiveArray(Some(element)) => self.pop(Kind::Int).map(|_| self.push(Type::array_of(element)))?,
            NewReferenceArray(index) => {
                let component = self.pop(Kind::Int).and_then(|_| self.class(index))?;
                self.push(component.with_dimensions(component.dimensions() + 1));
            }
            NewMultiArray { class, dimensions } => {
                (0..dimensions).try_for_each(|_| self.pop(Kind::Int).map(drop))?;
                self.class(class).map(|array| self.push(array))?;
            }
            ArrayLength => {
                self.pop_if(|slot| slot.is_array() || slot == Type::NULL, "Expecting to find array on stack")?;
                self.push(Type::INT);
            }
            CheckCast(index) => {
                self.pop(Kind::Reference).and_then(|_| self.class(index)).map(|class| self.push(class))?
            }
            InstanceOf(_) => self.pop(Kind::Reference).map(|_| self.push(Type::INT))?,
            MonitorEnter | MonitorExit => _ = self.pop(Kind::Reference)?,
            PushInt(_)
            | PushLong(_)
            | PushFloat(_)
            | PushDouble(_)
            | Negate(_)
            | Convert { .. }
            | Binary(..)
            | Compare { .. } => {
                if let Some((operands, result)) = effects::arithmetic(instruction) {
                    operands.into_iter().flatten().try_for_each(|kind| self.pop(kind).map(drop))?;
                    self.push(Type::of(result));
                }
            }
        }
        Ok(None)
    }

    fn push(&mut self, value: Type) {
        self.stack.push(value);
        self.stack.extend(value.second_half());
    }

    fn push_result(&mut self, site: &Site) {
        let result = site.signature.result();
        self.stack.extend(result.into_iter().chain(result.and_then(Type::second_half)));
    }

    #[inline]
    fn pop_if(&mut self, fits: impl FnOnce(Type) -> bool, otherwise: &str) -> Step<Type> {
        let top = self.stack.pop().ok_or_else(|| self.reject(EMPTY_STACK))?;
        self.ensure(fits(top), otherwise).map(|()| top)
    }

    /// The halves of a long or a double are never parted on the stack.
    fn pop(&mut self, kind: Kind) -> Step<Type> {
        let otherwise = match kind {
            Kind::Reference => return self.pop_if(Type::is_initialised, NO_OBJECT),
            Kind::Int => "Expecting to find integer on stack",
            Kind::Long => "Expecting to find long on stack",
            Kind::Float => "Expecting to find float on stack",
            Kind::Double => "Expecting to find double on stack",
        };
        let value = Type::of(kind);
        self.pop_if(|top| top == value.second_half().unwrap_or(value), otherwise)?;
        self.stack.truncate(self.stack.len() + 1 - kind.slots());
        Ok(value)
    }

    /// Pops a value that is declared to be a `wanted`, but looks only at its kind.
    fn pop_for(&mut self, wanted: Type) -> Step<Type> {
        let number =
            [Kind::Int, Kind::Long, Kind::Float, Kind::Double].into_iter().find(|&kind| Type::of(kind) == wanted);
        self.pop(number.unwrap_or(Kind::Reference))
    }

    /// Pops an index and an array.
    fn pop_array(&mut self, element: Element) -> Step<Type> {
        self.pop(Kind::Int)?;
        let array = self.stack.pop().ok_or_else(|| self.reject(EMPTY_STACK))?;
        let elements = match element {
            _ if array.is_array_for(element) => return Ok(array),
            Element::Boolean | Element::Byte => "bytes or Booleans",
            Element::Char => "chars",
            Element::Short => "shorts",
            Element::Int => "ints",
            Element::Long => "longs",
            Element::Float => "floats",
            Element::Double => "doubles",
            Element::Reference => "objects or arrays",
        };
        Err(self.reject(format_args!("Expecting to find array of {elements} on stack")))
    }

    /// Checks that the top of the stack is `upper` slots of whole values over `lower` more, and returns where they start.
    fn groups(&self, upper: usize, lower: usize) -> Step<usize> {
        let start_of = |depth: usize| {
            let start = self.stack.len().checked_sub(depth).ok_or_else(|| self.reject(EMPTY_STACK))?;
            self.ensure(!self.stack[start].is_second_half(), "Attempt to split long or double on the stack")
                .map(|()| start)
        };
        start_of(upper).and_then(|_| start_of(upper + lower))
    }

    fn duplicate(&mut self, upper: usize, lower: usize) -> Step {
        let start = self.groups(upper, lower)?;
        self.stack.extend_from_within(start + lower..);
        self.stack[start..start + lower + upper].rotate_right(upper);
        Ok(())
    }

    /// The value in a local, which must be of this kind or, for `None`, a return address.
    fn read(&mut self, frame: &mut Frame, local: usize, kind: Option<Kind>) -> Step<Type> {
        let wanted = kind.map(Type::of);
        let value = match wanted.and_then(Type::second_half) {
            Some(half) => {
                let pair = format_args!("{local}/{}", local + 1);
                match self.slot(frame.locals, local).zip(self.slot(frame.locals, local + 1)) {
                    None => {
                        return Err(
                            self.reject(format_args!("Accessing value from uninitialized register pair {pair}"))
                        );
                    }
                    Some((value, second)) if Some(value) == wanted && second == half => value,
                    Some(_) => return Err(self.reject(format_args!("Register pair {pair} contains wrong type"))),
                }
            }
            None => match self.slot(frame.locals, local) {
                None => return Err(self.reject(format_args!("Accessing value from uninitialized register {local}"))),
                Some(value) if Some(value) == wanted || (kind == Some(Kind::Reference) && value.is_reference()) => {
                    value
                }
                Some(value) if value.is_return_address() && kind.is_none() => value,
                Some(value) if value.is_return_address() => {
                    return Err(self.reject(format_args!("Cannot load return address from register {local}")));
                }
                Some(_) => return Err(self.reject(format_args!("Register {local} contains wrong type"))),
            },
        };
        self.touch(frame, local..local + kind.map_or(1, Kind::slots))?;
        Ok(value)
    }

    fn write(&mut self, frame: &mut Frame, local: usize, value: Type) -> Step {
        let both = [value, value.second_half().unwrap_or(value)];
        let written = &both[..1 + usize::from(value.second_half().is_some())];
        let range = local..local + written.len();
        if self.slots[frame.locals.range()].get(range.clone()) != Some(written) {
            let length = frame.locals.len().max(range.end);
            frame.locals =
                self.changed(frame.locals, length, |locals| locals[range.clone()].copy_from_slice(written))?;
        }
        self.touch(frame, range)
    }

    fn replace_in_locals(&mut self, frame: &mut Frame, old: Type, new: Type) -> Step {
        self.subject.spend(frame.locals.len())?;
        let before = frame.locals;
        if self.slots[before.range()].contains(&old) {
            frame.locals = self.changed(before, before.len(), |locals| replace(locals, old, new))?;
            for local in 0..before.len() {
                if self.slot(before, local) == Some(old) {
                    self.touch(frame, local..local + 1)?;
                }
            }
        }
        Ok(())
    }

    fn leave(&mut self, frame: &Frame, kind: Option<Kind>) -> Step {
        const WRONG_TYPE: &str = "Wrong return type in function";
        self.ensure(kind.is_some() || !frame.is_unconstructed, "Constructor must call super() or this()")?;
        self.ensure(!frame.must_throw, "Cannot return normally")?;
        let value = kind.map(|kind| self.pop(kind)).transpose()?;
        match (value, self.signature.result()) {
            (Some(value), Some(declared)) => self.require(value, declared, WRONG_TYPE),
            (value, declared) => self.ensure(value.is_none() && declared.is_none(), WRONG_TYPE),
        }
    }

    fn put(&mut self, index: MemberIndex, is_static: bool) -> Step {
        let site = self.site(index, MemberKind::Field)?;
        let declared = site.signature.result().unwrap_or(Type::TOP);
        let value = if is_static { self.pop_for(declared)? } else { self.pop_for_field(site, declared)? };
        if !is_static {
            self.pop_for_field(site, site.class).and_then(|object| self.require_holder(site, object))?;
        }
        self.require(value, declared, "Bad type in putfield/putstatic")
    }

    /// A constructor may set its own fields before it calls another. The JDK then lets `this` be the value too.
    fn pop_for_field(&mut self, site: &Site, wanted: Type) -> Step<Type> {
        if wanted.is_named() && self.stack.last() == Some(&Type::UNINITIALISED_THIS) && self.subject.is_own_field(site)
        {
            self.stack.pop();
            return Ok(self.subject.this);
        }
        self.pop_for(wanted)
    }

    fn require_holder(&mut self, site: &Site, object: Type) -> Step {
        self.require(object, site.class, "Incompatible type for getting or setting field")?;
        self.require_access(site, object)
    }

    fn require_access(&mut self, site: &Site, object: Type) -> Step {
        let is_allowed = self.subject.require_access(site, object)?;
        self.ensure(is_allowed, PROTECTED)
    }

    fn pop_arguments(&mut self, site: &Site) -> Step<Arguments> {
        let mut references = Arguments::new();
        for wanted in site.signature.parameters().rev() {
            if !wanted.is_second_half() {
                let value = self.pop_for(wanted)?;
                references.extend((value != wanted).then_some((value, wanted)));
            }
        }
        Ok(references)
    }

    fn require_arguments(&mut self, arguments: &Arguments) -> Step {
        arguments
            .iter()
            .rev()
            .try_for_each(|&(value, wanted)| self.require(value, wanted, "Incompatible argument to function"))
    }

    fn invoke(&mut self, instruction: Instruction, site: &Site) -> Step {
        let arguments = self.pop_arguments(site)?;
        if !matches!(instruction, Instruction::InvokeStatic(_)) {
            let receiver = self.pop(Kind::Reference)?;
            self.require(receiver, site.class, "Incompatible object argument for function call")?;
            match instruction {
                Instruction::InvokeSpecial(_) => {
                    self.require(receiver, self.subject.this, "Incompatible object argument for invokespecial")?;
                }
                Instruction::InvokeVirtual(_) => self.require_access(site, receiver)?,
                _ => {}
            }
        }
        self.require_arguments(&arguments)?;
        self.push_result(site);
        Ok(())
    }

    fn construct(&mut self, frame: &mut Frame, site: &Site) -> Step<Type> {
        const WRONG_CLASS: &str = "Call to wrong initialization method";
        let arguments = self.pop_arguments(site)?;
        let object = self.pop_if(Type::is_uninitialised, "Expecting to find unitialized object on stack")?;
        let this = self.subject.this;
        let class = match self.position(object.offset()).map(|position| self.nodes[position].instruction) {
            Some(Instruction::New(index)) => {
                let created = self.class(index)?;
                self.ensure(created == site.class, WRONG_CLASS)?;
                self.require_access(site, created)?;
                created
            }
            _ => {
                self.ensure(site.class == this || Some(site.class) == self.subject.superclass, WRONG_CLASS)?;
                frame.is_unconstructed = false;
                this
            }
        };
        self.require_arguments(&arguments)?;
        replace(&mut self.stack, object, class);
        self.replace_in_locals(frame, object, class).map(|()| object)
    }
}

fn replace(slots: &mut [Type], old: Type, new: Type) {
    slots.iter_mut().filter(|slot| **slot == old).for_each(|slot| *slot = new);
}
