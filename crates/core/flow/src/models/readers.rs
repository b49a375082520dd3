//! Reading a resource line by line, as libraries do that look their providers up by hand.

use std::rc::Rc;

use super::{Call, opaque, resources, streams};
use crate::Machine;
use crate::completion::Completion;
use crate::state::{Collection, Hidden, Native, ObjectId, Shape, Value};

/// A longer file is no list of class names.
const MOST_BYTES: usize = 1 << 16;

pub(super) fn wraps_a_stream(class: &str) -> bool {
    matches!(
        class,
        "java/io/BufferedInputStream"
            | "java/io/InputStreamReader"
            | "java/io/BufferedReader"
            | "java/io/LineNumberReader"
            | "java/util/Scanner"
    )
}

/// The constructor of a stream or reader over another. Says whether that one is over a resource.
pub(super) fn take_over_resource(machine: &mut Machine, call: &Call, id: ObjectId) -> bool {
    let sources = machine.heap.non_null_alternatives(call.argument(1));
    let [Value::Object(source)] = sources[..] else { return false };
    let native @ Native::Resource(..) = machine.heap.object(source).native.clone() else { return false };
    machine.heap.object_mut(id).native = native;
    machine.heap.set_hidden(id, Hidden::Position, Value::Int(0));
    true
}

pub(super) fn read_lines(machine: &mut Machine, call: &Call, id: ObjectId) -> Completion {
    let Some(lines) = lines_of(machine, id) else { return opaque::call(machine, call) };
    let position = machine.heap.hidden(id, Hidden::Position).int().and_then(|position| usize::try_from(position).ok());
    match (call.name, position) {
        ("hasNextLine", Some(position)) => Ok(Value::boolean(position < lines.len())),
        ("lines", Some(0)) if machine.strategy.uses_approximate_models => {
            Ok(streams::new_stream(machine, Collection::of(Shape::List, lines.to_vec())))
        }
        ("readLine" | "nextLine", Some(position)) => {
            machine.heap.advance(id, Some(position));
            Ok(lines.get(position).copied().unwrap_or(Value::Null))
        }
        _ => opaque::call(machine, call),
    }
}

fn lines_of(machine: &mut Machine, reader: ObjectId) -> Option<Rc<[Value]>> {
    if let Some(lines) = machine.jdk.caches.lines.get(&reader) {
        return Some(lines.clone());
    }
    let bytes = resources::resource_bytes(machine, Value::Object(reader)).filter(|bytes| bytes.len() <= MOST_BYTES)?;
    let text = String::from_utf8_lossy(&bytes).replace("\r\n", "\n");
    let lines: Rc<[_]> = text.split_terminator(['\n', '\r']).map(|line| machine.heap.text(line)).collect();
    machine.jdk.caches.lines.insert(reader, lines.clone());
    Some(lines)
}
