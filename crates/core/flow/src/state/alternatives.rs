//! References that are one of a few, which is what joining paths makes of them.

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::value::ChoiceId;
use super::{Heap, Taint, Value};

/// More alternatives than this make an unknown value.
const MOST_ALTERNATIVES: usize = 6;

pub(crate) type Alternatives = SmallVec<[Value; MOST_ALTERNATIVES]>;

/// Each set of alternatives is kept once, so that values can be compared by their ids.
#[derive(Clone, Default, Debug)]
pub(super) struct Choices {
    sets: Vec<Alternatives>,
    ids: FxHashMap<Alternatives, ChoiceId>,
}

impl Choices {
    fn intern(&mut self, set: Alternatives) -> ChoiceId {
        debug_assert!(set.is_sorted() && !set.iter().any(|one| matches!(one, Value::OneOf(..))));
        *self.ids.entry(set).or_insert_with_key(|set| {
            self.sets.push(set.clone());
            ChoiceId(self.sets.len() as u32 - 1)
        })
    }
}

impl Heap {
    /// Each value that `value` may be.
    pub(crate) fn alternatives(&self, value: Value) -> Alternatives {
        match value {
            Value::OneOf(choice, _) => self.choices.sets[choice.0 as usize].clone(),
            _ => smallvec![value],
        }
    }

    /// Each value that `value` may be, if it is not null.
    pub(crate) fn non_null_alternatives(&self, value: Value) -> Alternatives {
        let mut alternatives = self.alternatives(value);
        alternatives.retain(|one| !one.is_null());
        alternatives
    }

    /// Whether two references are one, if that is known.
    pub(crate) fn same(&self, left: Value, right: Value) -> Option<bool> {
        match (left, right) {
            (null, other) | (other, null) if null.is_null() => self.is_null(other),
            (choice @ Value::OneOf(..), other) | (other, choice @ Value::OneOf(..)) => {
                self.alternatives(choice).iter().all(|&one| self.same(one, other) == Some(false)).then_some(false)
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
                let [first, second] = [id, other].map(|id| self.object(id));
                (first.class != second.class || !(first.blank || second.blank)).then_some(id == other)
            }
            _ => Some(left == right),
        }
    }

    /// Whether the reference is null, if that is known.
    pub(crate) fn is_null(&self, value: Value) -> Option<bool> {
        match value {
            Value::Unknown { non_null, .. } => non_null.then_some(false),
            Value::OneOf(..) => {
                self.alternatives(value).iter().all(|&one| self.is_null(one) == Some(false)).then_some(false)
            }
            _ => Some(value.is_null()),
        }
    }

    /// A value that may be either. If they differ, which it is depends on something with this `taint`.
    pub(crate) fn join(&mut self, first: Value, second: Value, taint: Taint) -> Value {
        if first == second {
            return first;
        }
        let taint = taint.max(first.taint()).max(second.taint());
        if first.is_primitive() || second.is_primitive() {
            return Value::tainted(taint);
        }
        let mut all = self.alternatives(first);
        all.extend(self.alternatives(second));
        self.one_of(all, taint)
    }

    /// A value that may be any of `values`.
    pub(crate) fn any_of(&mut self, values: impl IntoIterator<Item = Value>, taint: Taint) -> Value {
        match values.into_iter().reduce(|first, second| self.join(first, second, taint)) {
            None => Value::tainted(taint),
            Some(Value::Unknown { taint: own, non_null }) => Value::Unknown { taint: own.max(taint), non_null },
            Some(any) => any,
        }
    }

    /// A reference that is one of `all`.
    pub(crate) fn one_of(&mut self, mut all: Alternatives, taint: Taint) -> Value {
        let non_null = all.iter().all(|&one| self.is_null(one) == Some(false));
        let has_unknown = all.iter().any(|one| !one.is_known());
        if has_unknown {
            // Beside an unknown value, only objects are worth keeping: calls on them can be followed.
            all.retain(|one| matches!(one, Value::Object(_)));
            all.push(Value::Unknown { taint: None, non_null });
        }
        for null in all.iter_mut().filter(|one| one.is_null()) {
            *null = Value::Unset;
        }
        all.sort_unstable();
        all.dedup();
        match all[..] {
            [only] if only.is_known() => only,
            [_, _, ..] if all.len() <= MOST_ALTERNATIVES => Value::OneOf(self.choices.intern(all), taint),
            _ => {
                self.escape_all(all);
                Value::Unknown { taint, non_null }
            }
        }
    }
}
