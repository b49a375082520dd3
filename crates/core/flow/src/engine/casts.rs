//! The class of a value, and casts.

use loader::{Cause, ClassId, Failure, Name};

use super::failed_tests;
use crate::completion::{Abrupt, Completion};
use crate::state::Value;
use crate::{DoubtKind, Machine};

const WRAPPERS: [(u8, &str); 8] = [
    (b'Z', "java/lang/Boolean"),
    (b'B', "java/lang/Byte"),
    (b'C', "java/lang/Character"),
    (b'S', "java/lang/Short"),
    (b'I', "java/lang/Integer"),
    (b'J', "java/lang/Long"),
    (b'F', "java/lang/Float"),
    (b'D', "java/lang/Double"),
];

/// The descriptor letter of the primitive type that `class` wraps.
pub(crate) fn wrapped_letter(class: &str) -> Option<u8> {
    WRAPPERS.iter().find(|wrapper| wrapper.1 == class).map(|wrapper| wrapper.0)
}

impl Machine {
    /// The class of the object, or a supertype of it, and whether it is exactly that.
    pub(crate) fn class_of(&mut self, value: Value) -> Option<(ClassId, bool)> {
        let name = match value {
            Value::Object(id) => return Some((self.heap.object(id).class, !self.heap.object(id).approximate)),
            Value::Text { .. } => "java/lang/String",
            Value::Class(_) => "java/lang/Class",
            Value::Boxed(letter, _) => WRAPPERS.iter().find(|wrapper| wrapper.0 == letter)?.1,
            Value::Loader(id) => {
                let loader = self.vm.world().loader(id);
                let exact = self
                    .vm
                    .load_class(loader.parent?, Name::from_dotted(&loader.java_class))
                    .ok()
                    .map(|class| (class, true));
                return exact.or_else(|| Some((self.jdk_class("java/lang/ClassLoader")?, false)));
            }
            _ => return None,
        };
        Some((self.jdk_class(name)?, true))
    }

    /// Whether `instanceof` holds, if that is known.
    pub(crate) fn is_instance(&mut self, value: Value, class: ClassId) -> Option<bool> {
        if matches!(value, Value::OneOf(..)) {
            let mut answers = self.heap.alternatives(value).into_iter().map(|one| self.is_instance(one, class));
            let first = answers.next()??;
            return answers.all(|answer| answer == Some(first)).then_some(first);
        }
        if value.is_null() {
            return Some(false);
        }
        let (actual, exact) = self.class_of(value)?;
        let is_subtype = self.vm.is_subtype(actual, class);
        // The real class behind an approximate one is the JDK's, or a lambda's, and adds only the JDK's types.
        (is_subtype || exact || self.is_followed(class)).then_some(is_subtype)
    }

    pub(super) fn instance_of(&mut self, from: ClassId, name: Name, value: Value) -> Completion {
        Ok(match self.resolve_unless_null(from, name, value, false)? {
            Some(class) => Value::perhaps(self.is_instance(value, class), value.taint()),
            None => Value::boolean(false),
        })
    }

    pub(super) fn check_cast(&mut self, from: ClassId, name: Name, value: Value) -> Completion {
        match self.resolve_unless_null(from, name, value, true)? {
            Some(class) => self.cast(value, class, &|machine, actual| machine.vm.cast_failure(actual, class)),
            None => Ok(if value.is_null() { value } else { Value::Unset }),
        }
    }

    /// The JVM does not resolve the class for a null reference. `None` is the path on which it is null.
    fn resolve_unless_null(
        &mut self,
        from: ClassId,
        name: Name,
        value: Value,
        casts: bool,
    ) -> Completion<Option<ClassId>> {
        if value.is_null() {
            return Ok(None);
        }
        let failure = match self.vm.resolve_class(from, name) {
            Ok(class) => return Ok(Some(class)),
            Err(failure) => failure,
        };
        if self.heap.is_null(value) == Some(false) {
            return self.fail(failure);
        }
        // A class that is there, and lacks a supertype, has no instances: what is cast to it is null unless some test
        // for that supertype has passed.
        let loader = self.vm.class(from).loader;
        if casts
            && matches!(failure.cause, Cause::MissingClass { .. })
            && self.vm.world().locate(loader, name).is_some()
        {
            self.receivers.note_without_instances(loader, name);
            self.may_fail(DoubtKind::Probe, failure);
        } else {
            self.may_fail(value.taint().unwrap_or(DoubtKind::Branch), failure);
        }
        Ok(None)
    }

    /// The part of `value` that passes a cast to `class`. `failure` words the exception for an object of another class.
    pub(crate) fn cast(
        &mut self,
        value: Value,
        class: ClassId,
        failure: &dyn Fn(&Self, ClassId) -> Failure,
    ) -> Completion {
        let mut passing = self.heap.alternatives(value);
        let count = passing.len();
        passing.retain(|&mut one| {
            if one.is_null() || self.is_instance(one, class) != Some(false) {
                return true;
            }
            let Some((actual, _)) = self.class_of(one) else { return true };
            let failure = failure(self, actual);
            let is_about_loading = matches!(one, Value::Loader(_))
                || self.has_namesake(actual, class)
                || (count == 1 && self.is_certain() && failed_tests::are_rivals(self, actual, class));
            if is_about_loading && count > 1 {
                self.may_fail(value.taint().unwrap_or(DoubtKind::Receiver), failure);
            } else if is_about_loading {
                self.raise(failure);
            } else if count == 1 {
                _ = self.throw_new::<()>("java/lang/ClassCastException", failure.message.as_deref());
            }
            false
        });
        match passing.len() {
            0 if count > 1 => Ok(Value::tainted(value.taint())),
            0 => Err(Abrupt::Threw),
            passed if passed == count => Ok(value),
            _ => Ok(self.heap.one_of(passing, value.taint())),
        }
    }

    /// Whether `actual` is, or extends, another class with the name of `expected`.
    pub(crate) fn has_namesake(&self, actual: ClassId, expected: ClassId) -> bool {
        self.namesake(self.vm.element_of(actual), self.vm.element_of(expected)).is_some()
    }

    fn namesake(&self, actual: ClassId, expected: ClassId) -> Option<ClassId> {
        let mut supertypes = self.vm.supertypes(actual);
        supertypes.find(|&id| id != expected && self.vm.class(id).name() == self.vm.class(expected).name())
    }

    /// The cause of a failed cast, which names the two copies if there are two.
    pub(crate) fn cast_cause(&self, actual: ClassId, expected: ClassId) -> Cause {
        let actual = self.namesake(actual, expected).unwrap_or(actual);
        Cause::Cast { actual: self.vm.origin(actual), expected: self.vm.origin(expected) }
    }
}
