//! The class of a value, casts, and the identity of references.

use loader::{Cause, ClassId, Failure, LoaderId, Name};

use super::Completion;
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

impl Machine {
    /// The descriptor letter of the primitive type that `class` wraps.
    pub(crate) fn wrapped_letter(class: &str) -> Option<u8> {
        WRAPPERS.iter().find(|wrapper| wrapper.1 == class).map(|wrapper| wrapper.0)
    }

    pub(crate) fn jdk_class(&mut self, name: &str) -> Option<ClassId> {
        self.vm.load(LoaderId::PLATFORM, Name::new(name)).ok()
    }

    /// The class of the object, or a supertype of it, and whether it is exactly that.
    pub(crate) fn class_of(&mut self, value: Value) -> Option<(ClassId, bool)> {
        let name = match value {
            Value::Object(id) => return Some((self.heap.object(id).class, !self.heap.object(id).approximate)),
            Value::Text { .. } => "java/lang/String",
            Value::Class(_) => "java/lang/Class",
            Value::Boxed(letter, _) => WRAPPERS.iter().find(|wrapper| wrapper.0 == letter)?.1,
            Value::Loader(id) => {
                let loader = self.vm.world().loader(id);
                let (parent, name) = (loader.parent?, Name::from_dotted(&loader.java_class));
                let exact = self.vm.load_class(parent, name).ok().map(|class| (class, true));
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
        Some(match self.resolve_unless_null(from, name, value, false)? {
            Some(class) => Value::perhaps(self.is_instance(value, class), value.taint()),
            None => Value::boolean(false),
        })
    }

    pub(super) fn check_cast(&mut self, from: ClassId, name: Name, value: Value) -> Completion {
        match self.resolve_unless_null(from, name, value, true)? {
            Some(class) => self.cast(value, class, &|machine, actual| machine.vm.cast_failure(actual, class)),
            None => Some(if value.is_null() { value } else { Value::Unset }),
        }
    }

    /// The JVM does not resolve the class for a null reference. `Some(None)` is the path on which it is null.
    fn resolve_unless_null(&mut self, from: ClassId, name: Name, value: Value, casts: bool) -> Option<Option<ClassId>> {
        match (self.heap.is_null(value), value.is_null()) {
            (_, true) => Some(None),
            (Some(_), _) => {
                let class = self.vm.resolve_class(from, name);
                self.succeed(class).map(Some)
            }
            (None, _) => match self.vm.resolve_class(from, name) {
                Ok(class) => Some(Some(class)),
                Err(failure) => {
                    // A class that is there, and lacks a supertype, has no instances: what is cast to it is null unless
                    // some test for that supertype has passed.
                    let loader = self.vm.class(from).loader;
                    let has_no_instances = casts
                        && matches!(failure.cause, Cause::MissingClass { .. })
                        && self.vm.world().locate(loader, name).is_some();
                    self.guesses.without_instances.extend(has_no_instances.then_some((loader, name)));
                    let kind = if has_no_instances { Some(DoubtKind::Probe) } else { value.taint() };
                    self.doubting(kind.unwrap_or(DoubtKind::Branch), |machine| machine.fail::<()>(failure));
                    Some(None)
                }
            },
        }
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
                || (count == 1 && self.is_certain() && self.are_rivals(actual, class));
            if is_about_loading && count > 1 {
                self.doubting(value.taint().unwrap_or(DoubtKind::Receiver), |machine| machine.fail::<()>(failure));
            } else if is_about_loading {
                self.fail::<()>(failure);
            } else if count == 1 {
                self.throw_new::<()>("java/lang/ClassCastException", failure.message.as_deref());
            }
            false
        });
        match passing.len() {
            0 if count > 1 => Some(Value::tainted(value.taint())),
            0 => None,
            passed if passed == count => Some(value),
            _ => Some(self.heap.one_of(passing, value.taint())),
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

    /// Whether two references are one, if that is known.
    pub(crate) fn same(&self, left: Value, right: Value) -> Option<bool> {
        match (left, right) {
            (null, other) | (other, null) if null.is_null() => self.heap.is_null(other),
            (choice @ Value::OneOf(..), other) | (other, choice @ Value::OneOf(..)) => {
                self.heap.alternatives(choice).iter().all(|&one| self.same(one, other) == Some(false)).then_some(false)
            }
            (Value::Unknown { .. }, _) | (_, Value::Unknown { .. }) => None,
            (Value::Text { text, literal }, Value::Text { text: other, literal: other_literal }) => {
                (text != other || (literal && other_literal)).then_some(text == other)
            }
            (Value::Boxed(letter, bits), _) if left == right => {
                let is_cached = !matches!(letter, b'F' | b'D') && i8::try_from(bits as i64).is_ok();
                is_cached.then_some(true)
            }
            (Value::Object(id), Value::Object(other)) => {
                // A stand-in for some instance of its class may be any of them.
                let [first, second] = [id, other].map(|id| self.heap.object(id));
                (first.class != second.class || !(first.blank || second.blank)).then_some(id == other)
            }
            _ => Some(left == right),
        }
    }
}
