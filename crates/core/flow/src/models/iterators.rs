//! Iteration over the modelled collections.

use std::rc::Rc;

use super::DONE;
use crate::engine::{Call, Completion};
use crate::state::{Collection, Hidden, Native, ObjectId, Shape, Value};
use crate::{DoubtKind, Machine};

impl Machine {
    /// An `Iterator` or `Enumeration`. Whatever changes `source` through it makes that escape.
    pub(super) fn new_iterator(&mut self, mut collection: Collection, source: Option<Value>) -> Value {
        // The order of a hash table does not matter to what can fail, but it does to what is printed.
        collection.exact &= collection.ordered || collection.entries.len() < 2 || !self.is_exact();
        self.steps += collection.entries.len() as u64 / 4;
        let iterator = self.jdk_object("java/lang/Object", Native::Iterator(Rc::new(collection)));
        if let Some(id) = iterator.object() {
            self.set_hidden(id, Hidden::Position, Value::Int(0));
            self.set_hidden(id, Hidden::Content, source.unwrap_or(Value::Null));
        }
        iterator
    }

    /// The constructor of `StringTokenizer`.
    pub(super) fn new_tokenizer(&mut self, call: &Call, id: ObjectId) -> Completion {
        let separators = if call.arguments.len() == 2 { Some(" \t\n\r\x0c") } else { call.argument(2).text() };
        let known = call.argument(1).text().zip(separators).filter(|_| call.arguments.len() <= 3);
        let Some((text, separators)) = known else { return self.opaque(call) };
        let tokens = text.split(|letter| separators.contains(letter)).filter(|token| !token.is_empty());
        let tokens: Vec<_> = tokens.map(|token| self.text(token)).collect();
        self.heap.object_mut(id).native = Native::Iterator(Rc::new(Collection::of(Shape::List, tokens)));
        self.set_hidden(id, Hidden::Position, Value::Int(0));
        DONE
    }

    /// The position of an iterator, while that is known.
    pub(super) fn position(&mut self, id: ObjectId) -> Option<usize> {
        let position = self.hidden(id, Hidden::Position).int().filter(|_| !self.heap.object(id).escaped)?;
        usize::try_from(position).ok()
    }

    pub(super) fn advance(&mut self, id: ObjectId, position: Option<usize>) {
        self.set_hidden(
            id,
            Hidden::Position,
            position.map_or(Value::UNKNOWN, |position| Value::Int(position as i32 + 1)),
        );
    }

    /// The elements that an iterator has yet to give, if they are known.
    pub(super) fn remaining(&mut self, iterator: Value) -> Option<Vec<Value>> {
        let position = self.position(iterator.object()?)?;
        match &self.heap.object(iterator.object()?).native {
            Native::Iterator(collection) if collection.exact => Some(collection.elements().skip(position).collect()),
            _ => None,
        }
    }

    pub(super) fn iterator_method(&mut self, call: &Call, id: ObjectId) -> Completion {
        let Native::Iterator(collection) = self.heap.object(id).native.clone() else { return None };
        let is_empty = collection.entries.is_empty() && !collection.open;
        // Entries that are only perhaps there are gone through one by one too, since a loop is no guard.
        let position = self.position(id).filter(|_| collection.exact || !(collection.guarded || self.is_exact()));
        let position = position.filter(|&position| position < collection.entries.len() || !collection.open);
        Some(match call.name {
            "hasNext" | "hasMoreElements" | "hasMoreTokens" if is_empty => Value::boolean(false),
            "hasNext" | "hasMoreElements" | "hasMoreTokens" => {
                Value::perhaps(position.map(|position| position < collection.entries.len()), None)
            }
            "next" | "nextElement" | "nextToken" if call.arguments.len() == 1 => {
                self.advance(id, position);
                self.has_presumed |= !collection.exact;
                match position.and_then(|position| collection.entries.get(position)) {
                    Some(&(element, _)) if !collection.exact && self.doubt_of_existence(element).is_some() => {
                        self.heap.join(element, Value::Unset, None)
                    }
                    Some(entry) => entry.0,
                    None => self.any_element(&collection),
                }
            }
            _ => return self.opaque(call),
        })
    }

    pub(super) fn any_element(&mut self, collection: &Collection) -> Value {
        self.any_of(collection.elements().chain(collection.open.then_some(Value::UNKNOWN)), None)
    }

    pub(super) fn for_each(&mut self, call: &Call, collection: Collection) -> Completion {
        let count = if collection.shape == Shape::Map { 2 } else { 1 };
        let is_known = collection.exact && (collection.ordered || !self.is_exact());
        if !is_known && self.halts_on("the elements of a collection, or their order, are not known") {
            return None;
        }
        let unknown = collection.open.then_some((Value::UNKNOWN, Value::UNKNOWN));
        for (key, value) in collection.entries.into_iter().chain(unknown) {
            let visit = |machine: &mut Self| machine.apply(call, 1, &[key, value][..count]);
            if is_known {
                visit(self)?;
            } else {
                self.doubting(DoubtKind::Branch, visit);
            }
        }
        DONE
    }
}
