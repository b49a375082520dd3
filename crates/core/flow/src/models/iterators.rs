//! Iteration over the modelled collections.

use std::rc::Rc;

use super::{Call, jdk_object, opaque};
use crate::completion::{Completion, VOID};
use crate::state::{Collection, Hidden, Native, ObjectId, Shape, Value};
use crate::{DoubtKind, Machine};

/// An `Iterator` or `Enumeration`. Whatever changes `source` through it makes that escape.
pub(super) fn new_iterator(machine: &mut Machine, mut collection: Collection, source: Option<Value>) -> Value {
    collection.exact &= collection.has_usable_order(machine.strategy) || collection.entries.len() < 2;
    machine.budget.spend(collection.entries.len() as u64 / 4);
    let iterator = jdk_object(machine, "java/lang/Object", Native::Iterator(Rc::new(collection)));
    if let Some(id) = iterator.object() {
        machine.heap.set_hidden(id, Hidden::Position, Value::Int(0));
        machine.heap.set_hidden(id, Hidden::Content, source.unwrap_or(Value::Null));
    }
    iterator
}

/// The constructor of `StringTokenizer`.
pub(super) fn new_tokenizer(machine: &mut Machine, call: &Call, id: ObjectId) -> Completion {
    let separators = if call.arguments.len() == 2 { Some(" \t\n\r\x0c") } else { call.argument(2).text() };
    let known = call.argument(1).text().zip(separators).filter(|_| call.arguments.len() <= 3);
    let Some((text, separators)) = known else { return opaque::call(machine, call) };
    let tokens = text.split(|letter| separators.contains(letter)).filter(|token| !token.is_empty());
    let tokens: Vec<_> = tokens.map(|token| machine.heap.text(token)).collect();
    machine.heap.object_mut(id).native = Native::Iterator(Rc::new(Collection::of(Shape::List, tokens)));
    machine.heap.set_hidden(id, Hidden::Position, Value::Int(0));
    VOID
}

pub(super) fn method(machine: &mut Machine, call: &Call, id: ObjectId, collection: &Collection) -> Completion {
    let is_empty = collection.entries.is_empty() && !collection.open;
    // Entries that are only perhaps there are gone through one by one too, since a loop is no guard.
    let position = machine
        .heap
        .position(id)
        .filter(|_| collection.exact || (machine.strategy.uses_approximate_models && !collection.guarded));
    let position = position.filter(|&position| position < collection.entries.len() || !collection.open);
    Ok(match call.name {
        "hasNext" | "hasMoreElements" | "hasMoreTokens" if is_empty => Value::boolean(false),
        "hasNext" | "hasMoreElements" | "hasMoreTokens" => {
            Value::perhaps(position.map(|position| position < collection.entries.len()), None)
        }
        "next" | "nextElement" | "nextToken" if call.arguments.len() == 1 => {
            machine.heap.advance(id, position);
            if !collection.exact {
                machine.stack.note_presumption();
            }
            match position.and_then(|position| collection.entries.get(position)) {
                Some(&(element, _)) if !collection.exact && machine.heap.doubt_of_existence(element).is_some() => {
                    machine.heap.join(element, Value::Unset, None)
                }
                Some(entry) => entry.0,
                None => machine.heap.any_element(collection),
            }
        }
        _ => return opaque::call(machine, call),
    })
}

pub(super) fn for_each(machine: &mut Machine, call: &Call, collection: Collection) -> Completion {
    let count = if collection.shape == Shape::Map { 2 } else { 1 };
    let is_known = collection.exact && collection.has_usable_order(machine.strategy);
    if !is_known {
        machine.require_forking("the elements of a collection, or their order, are not known")?;
    }
    let mut entries = collection.entries;
    if collection.open {
        entries.push((Value::UNKNOWN, Value::UNKNOWN));
    }
    for (key, value) in entries {
        let visit = |machine: &mut Machine| opaque::apply(machine, call, 1, &[key, value][..count]);
        if is_known {
            visit(machine)?;
        } else {
            _ = machine.with_doubt(DoubtKind::Branch, visit);
        }
    }
    VOID
}
