//! Merging frames and types (JVMS 4.10.2.2).

use super::{Frame, Inference};
use crate::ClassId;
use crate::verify::types::Span;
use crate::verify::{Step, Stop, Type};

/// Why two types are merged. A type is assignable to another if merging gives the other.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    /// The code is invalid unless the first is assignable to the second.
    Require,
    /// To learn whether it is.
    Test,
    /// To find the nearest type that both are.
    Join,
}

impl Inference<'_, '_, '_> {
    #[inline]
    pub(super) fn require(&mut self, value: Type, target: Type, otherwise: &str) -> Step {
        let holds = value == target || self.merge(value, target, Purpose::Require)? == target;
        self.ensure(holds, otherwise)
    }

    /// Merges `arriving` into the frame of the instruction at `position`.
    #[inline]
    pub(super) fn flow(&mut self, position: usize, arriving: Frame) -> Step {
        let Some(node) = self.nodes.get_mut(position) else {
            return Err(self.reject("Falling off the end of the code"));
        };
        let Some(old) = node.frame.take() else {
            (node.frame, node.is_changed) = (Some(arriving), true);
            return Ok(());
        };
        let stack = self.merge_stacks(old.stack, arriving.stack)?;
        let locals = self.merge_locals(old.locals, arriving.locals)?;
        let subroutines = self.merge_subroutines(&old.subroutines, &arriving.subroutines)?;
        let flags = (old.is_unconstructed || arriving.is_unconstructed, old.must_throw || arriving.must_throw);
        let is_same = (stack, locals, flags) == (old.stack, old.locals, (old.is_unconstructed, old.must_throw));
        let node = &mut self.nodes[position];
        node.is_changed |= !is_same || subroutines.is_some();
        let subroutines = subroutines.unwrap_or(old.subroutines);
        node.frame = Some(Frame { stack, locals, subroutines, is_unconstructed: flags.0, must_throw: flags.1 });
        Ok(())
    }

    /// The first of `indexes` at which the old type does not cover the new.
    fn first_wider(&mut self, old: Span, new: Span, indexes: impl Iterator<Item = usize>) -> Step<Option<usize>> {
        if old.range().start == new.range().start {
            return Ok(None);
        }
        self.subject.spend(1 + old.len())?;
        for index in indexes {
            let [target, value] = [old, new].map(|span| self.slots[span.range().start + index]);
            if value != target && self.merge(value, target, Purpose::Test)? != target {
                return Ok(Some(index));
            }
        }
        Ok(None)
    }

    fn merge_stacks(&mut self, old: Span, new: Span) -> Step<Span> {
        if new.len() != old.len() {
            return Err(self.reject(format_args!("Inconsistent stack height {} != {}", new.len(), old.len())));
        }
        if self.first_wider(old, new, (0..old.len()).rev())?.is_none() {
            return Ok(old);
        }
        let merged = self.changed(old, old.len(), |_| {})?;
        for (slot, arriving) in merged.range().zip(new.range()).rev() {
            self.slots[slot] = self.merge(self.slots[slot], self.slots[arriving], Purpose::Join)?;
            self.ensure(self.slots[slot] != Type::TOP, "Mismatched stack types")?;
        }
        Ok(merged)
    }

    fn merge_locals(&mut self, old: Span, new: Span) -> Step<Span> {
        let old = old.first(old.len().min(new.len()));
        let Some(first) = self.first_wider(old, new, 0..old.len())? else { return Ok(old) };
        let merged = self.changed(old, old.len(), |_| {})?;
        for (slot, arriving) in merged.range().zip(new.range()).skip(first) {
            self.slots[slot] = self.merge(self.slots[arriving], self.slots[slot], Purpose::Join)?;
        }
        let last_used = self.slots[merged.range()].iter().rposition(|&slot| slot != Type::TOP);
        Ok(merged.first(last_used.map_or(0, |last| last + 1)))
    }

    fn merge(&mut self, value: Type, target: Type, purpose: Purpose) -> Step<Type> {
        match (value, target) {
            _ if value == target => Ok(value),
            _ if !value.is_initialised() || !target.is_initialised() => Ok(Type::TOP),
            (Type::NULL, other) | (other, Type::NULL) => Ok(other),
            (_, Type::OBJECT) => Ok(Type::OBJECT),
            (Type::OBJECT, _) if purpose == Purpose::Join || target.is_array() => Ok(Type::OBJECT),
            _ if value.is_array() || target.is_array() => self.merge_arrays(value, target, purpose),
            _ => {
                let is_assignable = match purpose {
                    Purpose::Join => return self.common_superclass(value, target),
                    _ if !self.found.is_empty() => {
                        let target = self.load(target)?;
                        self.is_interface(target) || self.load(value).map(|value| self.is_subclass(value, target))?
                    }
                    Purpose::Require => self.subject.require_subtype(value, target)?,
                    Purpose::Test => self.subject.is_subtype(value, target)?,
                };
                Ok(if is_assignable { target } else { Type::OBJECT })
            }
        }
    }

    fn merge_arrays(&mut self, value: Type, target: Type, purpose: Purpose) -> Step<Type> {
        if let Some(interface) = [target, value].into_iter().find(|side| side.is_interface_of_arrays()) {
            return Ok(interface);
        }
        // An array of numbers is nothing but an object.
        let [value, target] = [value, target].map(|side| match side.has_element_class() {
            true => side,
            false => Type::OBJECT.with_dimensions(side.dimensions() - 1),
        });
        if value.dimensions() == target.dimensions() {
            let element = self.merge(value.with_dimensions(0), target.with_dimensions(0), purpose)?;
            return Ok(element.with_dimensions(value.dimensions()));
        }
        let flatter = if value.dimensions() < target.dimensions() { value } else { target };
        let holds_arrays = flatter.with_dimensions(0).is_interface_of_arrays();
        Ok(if holds_arrays { flatter } else { Type::OBJECT.with_dimensions(flatter.dimensions()) })
    }

    fn common_superclass(&mut self, value: Type, target: Type) -> Step<Type> {
        let target_class = self.load(target)?;
        if self.is_interface(target_class) {
            return Ok(Type::OBJECT);
        }
        let value_class = self.load(value)?;
        let Some((vm, user)) = &self.subject.vm else { return Ok(Type::OBJECT) };
        let common = vm.lineage(value_class).find(|&class| vm.is_subclass(target_class, class));
        let Some(common) = common.filter(|&class| vm.class(class).superclass.is_some()) else {
            return Ok(Type::OBJECT);
        };
        let name = vm.class(common).name();
        if common == target_class || common == value_class {
            return Ok(if common == target_class { target } else { value });
        }
        // A superclass may come from another loader, and the name may mean something else to this one.
        let loader = vm.class(*user).loader;
        let seen = vm.find_loaded_class(loader, name).map(|class| vm.class(class).loader);
        if seen.or_else(|| vm.world().locate(loader, name).map(|found| found.loader)) == Some(vm.class(common).loader) {
            return Ok(Type::class(name));
        }
        let earlier = self.found.iter().find(|&(_, &class)| class == common).map(|(&merged, _)| merged);
        let merged = earlier.unwrap_or_else(|| Type::namesake(name, self.found.len()));
        self.found.insert(merged, common);
        Ok(merged)
    }

    fn load(&mut self, class: Type) -> Step<ClassId> {
        let Some((vm, user)) = &mut self.subject.vm else { return Err(Box::new(Stop::Undecided)) };
        match self.found.get(&class) {
            Some(&found) => Ok(found),
            None => Ok(vm.load_for(*user, class.element_name())?),
        }
    }

    fn is_interface(&self, class: ClassId) -> bool {
        self.subject.vm.as_ref().is_some_and(|(vm, _)| vm.class(class).is_interface())
    }

    fn is_subclass(&self, class: ClassId, superclass: ClassId) -> bool {
        self.subject.vm.as_ref().is_some_and(|(vm, _)| vm.is_subclass(class, superclass))
    }
}
