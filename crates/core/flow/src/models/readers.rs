//! Reading a resource line by line, as libraries do that look their providers up by hand.

use std::rc::Rc;

use crate::Machine;
use crate::engine::{Call, Completion};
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

impl Machine {
    /// The constructor of a stream or reader over another. Says whether that one is over a resource.
    pub(super) fn take_over_resource(&mut self, call: &Call, id: ObjectId) -> bool {
        let mut sources = self.heap.alternatives(call.argument(1));
        sources.retain(|one| !one.is_null());
        let [Value::Object(source)] = sources[..] else { return false };
        let native @ Native::Resource(..) = self.heap.object(source).native.clone() else { return false };
        self.heap.object_mut(id).native = native;
        self.set_hidden(id, Hidden::Position, Value::Int(0));
        true
    }

    pub(super) fn read_lines(&mut self, call: &Call, id: ObjectId) -> Completion {
        let Some(lines) = self.lines_of(id) else { return self.opaque(call) };
        let position = self.hidden(id, Hidden::Position).int().and_then(|position| usize::try_from(position).ok());
        match (call.name, position) {
            ("hasNextLine", Some(position)) => Some(Value::boolean(position < lines.len())),
            ("lines", Some(0)) if !self.is_exact() => {
                Some(self.new_stream(Collection::of(Shape::List, lines.to_vec())))
            }
            ("readLine" | "nextLine", Some(position)) => {
                self.advance(id, Some(position));
                Some(lines.get(position).copied().unwrap_or(Value::Null))
            }
            _ => self.opaque(call),
        }
    }

    fn lines_of(&mut self, reader: ObjectId) -> Option<Rc<[Value]>> {
        if let Some(lines) = self.jdk.lines.get(&reader) {
            return Some(lines.clone());
        }
        let bytes = self.resource_bytes(Value::Object(reader)).filter(|bytes| bytes.len() <= MOST_BYTES)?;
        let text = String::from_utf8_lossy(&bytes).replace("\r\n", "\n");
        let lines: Rc<[_]> = text.split_terminator(['\n', '\r']).map(|line| self.text(line)).collect();
        self.jdk.lines.insert(reader, lines.clone());
        Some(lines)
    }
}
