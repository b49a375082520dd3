//! The elements of arrays, collections and iterators on the heap.

use super::{Collection, Heap, Hidden, Native, ObjectId, Slot, Value};
use crate::DoubtKind;

/// Further entries of a collection are not tracked.
pub(crate) const MOST_ENTRIES: usize = 400;

impl Heap {
    /// The length of an array whose elements are tracked.
    pub(crate) fn tracked_length(&self, id: ObjectId) -> Option<usize> {
        match &self.object(id).native {
            Native::Array(Some(cells)) => Some(cells.len()),
            _ => None,
        }
    }

    pub(crate) fn element(&mut self, id: ObjectId, index: usize) -> Value {
        let Native::Array(Some(cells)) = &self.object(id).native else { return Value::UNKNOWN };
        let value = self.read(cells[index]);
        if self.object(id).escaped { self.join(value, Value::UNKNOWN, None) } else { self.as_read(value) }
    }

    /// The elements of an array, if their number is known.
    pub(crate) fn elements(&mut self, array: Value) -> Option<Vec<Value>> {
        let id = array.object()?;
        Some((0..self.tracked_length(id)?).map(|index| self.element(id, index)).collect())
    }

    pub(crate) fn collection(&self, value: Value) -> Option<&Collection> {
        match &self.object(value.object()?).native {
            Native::Collection(collection) => Some(collection),
            _ => None,
        }
    }

    /// Changes a collection. The change is told whether it happens on every path, and is seen in full.
    pub(crate) fn change_collection(&mut self, id: ObjectId, change: impl FnOnce(&mut Collection, bool)) {
        let is_sure = self.changes_surely(id);
        let is_guarded = !is_sure && {
            let shared = self.regions.common_ancestor(self.region, self.object(id).born);
            self.doubts_since(shared).any(|doubt| doubt.kind > DoubtKind::Receiver)
        };
        // A view is a copy here, so a change to it loses track of the map behind it.
        if let Some(behind) = self.get(id, Slot::Hidden(Hidden::Content)) {
            self.escape(behind);
        }
        let Native::Collection(collection) = &mut self.object_mut(id).native else { return };
        collection.exact &= is_sure;
        collection.guarded |= is_guarded;
        change(collection, is_sure);
        if collection.entries.len() > MOST_ENTRIES {
            let dropped = collection.entries.split_off(MOST_ENTRIES);
            collection.lose_track();
            self.escape_all(dropped.into_iter().flat_map(|(key, value)| [key, value]));
        }
    }

    pub(crate) fn any_element(&mut self, collection: &Collection) -> Value {
        self.any_of(collection.possible_elements(), None)
    }

    /// The position of an iterator, while that is known.
    pub(crate) fn position(&mut self, iterator: ObjectId) -> Option<usize> {
        let position = self.hidden(iterator, Hidden::Position).int().filter(|_| !self.object(iterator).escaped)?;
        usize::try_from(position).ok()
    }

    /// Moves an iterator on from `position`.
    pub(crate) fn advance(&mut self, iterator: ObjectId, position: Option<usize>) {
        let next = position.map_or(Value::UNKNOWN, |position| Value::Int(position as i32 + 1));
        self.set_hidden(iterator, Hidden::Position, next);
    }

    /// The elements that an iterator has yet to give, if they are known.
    pub(crate) fn remaining(&mut self, iterator: Value) -> Option<Vec<Value>> {
        let id = iterator.object()?;
        let position = self.position(id)?;
        match &self.object(id).native {
            Native::Iterator(collection) if collection.exact => Some(collection.elements().skip(position).collect()),
            _ => None,
        }
    }
}
