//! The operand stack and the locals of the current frame, and assignability (JVMS 4.10.1.2).

use classfile::Kind;

use super::Checker;
use super::errors::{Place, Placed, Reason};
use crate::verify::{Step, Stop, Type};

pub(super) const BAD_OPERAND: &str = "Bad type on operand stack";
const BAD_LOCAL: &str = "Bad local variable type";
pub(super) const ANY_REFERENCE: &str = "reference type";

impl Checker<'_, '_, '_> {
    #[inline(always)]
    pub(super) fn is_assignable(&mut self, from: Type, to: Type) -> Step<bool> {
        if from == to || to == Type::TOP {
            return Ok(true);
        }
        self.is_reference_assignable(from, to)
    }

    fn is_reference_assignable(&mut self, from: Type, to: Type) -> Step<bool> {
        if !to.is_named() || !from.is_named() {
            return Ok(to.is_named() && from == Type::NULL);
        }
        // What is left when the dimensions of `to` are taken off both must be a reference.
        let Some(left) = from.dimensions().checked_sub(to.dimensions()) else { return Ok(false) };
        if !to.has_element_class() || (left == 0 && !from.has_element_class()) {
            return Ok(false);
        }
        let to = to.with_dimensions(0);
        Ok(to == Type::OBJECT || self.subject.require_subtype(from.with_dimensions(left), to)?)
    }

    /// A slot that has just been popped.
    pub(super) fn popped(&self, slot: Type) -> Placed {
        (slot, Place::Stack(self.stack.len()))
    }

    #[inline(always)]
    pub(super) fn push(&mut self, slot: Type) -> Step {
        if self.stack.len() >= self.max_stack {
            return Err(self.reject("Operand stack overflow", Reason::Overflow));
        }
        self.stack.push(slot);
        Ok(())
    }

    /// Pushes both slots of a long or a double.
    #[inline(always)]
    pub(super) fn push_value(&mut self, value: Type) -> Step {
        self.push(value)?;
        let Some(half) = value.second_half() else { return Ok(()) };
        self.push(half)
    }

    #[inline(always)]
    pub(super) fn pop_any(&mut self) -> Step<Type> {
        self.stack.pop().ok_or_else(|| self.reject("Operand stack underflow", Reason::Underflow))
    }

    #[inline(always)]
    pub(super) fn pop(&mut self, wanted: Type) -> Step<Type> {
        let found = self.pop_any()?;
        if !self.is_assignable(found, wanted)? {
            return Err(self.reject(BAD_OPERAND, Reason::Mismatch(self.popped(found), (wanted, Place::Implied))));
        }
        Ok(found)
    }

    /// Pops a number. If both halves of a long or a double are wrong, HotSpot reports the lower.
    #[inline(always)]
    pub(super) fn pop_value(&mut self, kind: Kind) -> Step {
        let value = Type::of(kind);
        let upper = value.second_half().map_or(Ok(value), |half| self.pop(half));
        self.pop(value).and(upper).map(drop)
    }

    #[inline(always)]
    fn pop_if(&mut self, fits: impl Fn(Type) -> bool, wanted: &'static str) -> Step<Type> {
        let found = self.pop_any()?;
        if !fits(found) {
            return Err(self.reject(BAD_OPERAND, Reason::Unlike(self.popped(found), wanted, Place::Implied)));
        }
        Ok(found)
    }

    #[inline(always)]
    pub(super) fn pop_reference(&mut self) -> Step<Type> {
        self.pop_if(Type::is_reference, ANY_REFERENCE)
    }

    #[inline(always)]
    pub(super) fn pop_single(&mut self) -> Step<Type> {
        self.pop_if(Type::is_category_1, "category1 type")
    }

    /// Pops two single values, or a long or a double. The upper slot comes last.
    pub(super) fn pop_pair(&mut self) -> Step<[Type; 2]> {
        match self.pop_any()? {
            upper if upper.is_category_1() => Ok([self.pop_single()?, upper]),
            upper if upper.is_second_half() => {
                Ok([self.pop_if(|slot| slot.second_half().is_some(), "category2 type")?, upper])
            }
            other => Err(self.bad_operand(Reason::Invalid(self.popped(other)))),
        }
    }

    #[cold]
    pub(super) fn bad_operand(&mut self, reason: Reason) -> Box<Stop> {
        let instruction = classfile::mnemonic(self.body.code.bytes[self.offset as usize]).unwrap_or_default();
        self.reject(format_args!("{BAD_OPERAND} in {instruction}"), reason)
    }

    #[inline(always)]
    pub(super) fn local(&self, index: usize) -> Type {
        self.locals.get(index).copied().unwrap_or(Type::TOP)
    }

    /// The value in a local, which must be of this kind.
    #[inline(always)]
    pub(super) fn read_local(&mut self, kind: Kind, index: usize) -> Step<Type> {
        let found = self.local(index);
        let fits = found.is_of(kind) && found.second_half().is_none_or(|half| self.local(index + 1) == half);
        if fits { Ok(found) } else { Err(self.bad_local(kind, index)) }
    }

    #[cold]
    fn bad_local(&mut self, kind: Kind, index: usize) -> Box<Stop> {
        if kind.slots() == 2 && index + 1 >= self.locals.len() {
            return self.reject("get long/double overflows locals", Reason::LocalIndex(index));
        }
        if index >= usize::from(self.body.code.max_locals) {
            return self.reject("Local variable table overflow", Reason::LocalIndex(index));
        }
        let found = (self.local(index), Place::Local(index));
        let reason = match kind {
            Kind::Reference => Reason::Unlike(found, ANY_REFERENCE, Place::Implied),
            _ => Reason::Mismatch(found, (Type::of(kind), Place::Implied)),
        };
        self.reject(BAD_LOCAL, reason)
    }

    #[inline]
    pub(super) fn write_local(&mut self, index: usize, value: Type) -> Step {
        let last = index + usize::from(value.second_half().is_some());
        if last >= usize::from(self.body.code.max_locals) {
            return Err(self.reject("Local variable table overflow", Reason::LocalIndex(index)));
        }
        if last >= self.locals.len() {
            self.subject.spend(last - self.locals.len())?;
            self.locals.resize(last + 1, Type::TOP);
        } else if self.locals[index] == value {
            return Ok(());
        }
        // Overwriting half of a long or a double spoils the other half.
        if self.locals[last].second_half().is_some() {
            self.locals[last + 1] = Type::TOP;
        }
        if self.locals[index].is_second_half() {
            self.locals[index - 1] = Type::TOP;
        }
        self.locals[last] = value.second_half().unwrap_or(value);
        self.locals[index] = value;
        self.revision += 1;
        Ok(())
    }

    /// What calling a constructor does to every copy of the object.
    pub(super) fn initialise(&mut self, object: Type, class: Type) -> Step {
        for slot in self.stack.iter_mut().filter(|slot| **slot == object) {
            *slot = class;
        }
        for slot in self.locals.iter_mut().filter(|slot| **slot == object) {
            *slot = class;
            self.revision += 1;
        }
        self.this_is_uninitialised &= object != Type::UNINITIALISED_THIS;
        self.subject.spend(self.stack.len() + self.locals.len())
    }
}
