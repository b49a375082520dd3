//! Objects that the program writes to a stream and reads back. The reader finds their classes by name, through the
//! loader of whoever calls it.

use loader::{ClassId, name};

use super::DONE;
use crate::Machine;
use crate::engine::{Call, Completion};
use crate::state::{Hidden, Native, ObjectId, Slot, Value};

const MOST_OBJECTS: usize = 256;

pub(super) fn carries_objects(class: &str) -> bool {
    let kind = class.strip_prefix("java/io/").or(class.strip_prefix("java/util/zip/"));
    let kind = kind.and_then(|it| it.strip_suffix("InputStream").or(it.strip_suffix("OutputStream")));
    matches!(kind, Some("Object" | "ByteArray" | "File" | "Buffered" | "GZIP"))
}

impl Machine {
    /// Streams, and the arrays made from them, share one holder for the first object that is written.
    pub(super) fn object_stream_method(&mut self, call: &Call, id: ObjectId) -> Completion {
        let holder = self.hidden(id, Hidden::Serialised).object();
        match (call.name, holder) {
            ("<init>", _) => {
                let holder = self.holder_behind(call, id);
                self.set_hidden(id, Hidden::Serialised, holder);
            }
            ("toByteArray", Some(holder)) => {
                let bytes = self.jdk_class("[B").map(|class| self.allocate(class, Native::Array(None)))?;
                self.set_hidden(bytes.object()?, Hidden::Serialised, Value::Object(holder));
                return Some(bytes);
            }
            ("writeObject", Some(holder)) => {
                // With several objects, it is not known which a later read gets.
                let is_first = self.heap.get(holder, Slot::Hidden(Hidden::Content), self.region).is_none();
                self.set_hidden(holder, Hidden::Content, if is_first { call.argument(1) } else { Value::UNKNOWN });
                return DONE;
            }
            ("readObject", Some(holder)) if !self.resolves_classes_itself(id) => {
                let written = self.hidden(holder, Hidden::Content);
                if written.object().is_some() {
                    return self.read_back(written);
                }
            }
            _ => {}
        }
        self.opaque(call)
    }

    fn holder_behind(&mut self, call: &Call, stream: ObjectId) -> Value {
        let source = call.argument(1);
        let path = match source.object().map(|id| &self.heap.object(id).native) {
            Some(Native::Path(path)) => Some(path.as_str()),
            _ => source.text(),
        };
        match (call.owner, path) {
            ("java/io/ByteArrayOutputStream", _) => Value::Object(stream),
            ("java/io/FileOutputStream", Some(path)) => {
                self.jdk.written_files.insert(path, stream);
                Value::Object(stream)
            }
            (_, Some(path)) => self.jdk.written_files.get(path).map_or(Value::UNKNOWN, |&id| Value::Object(id)),
            _ => source.object().map_or(Value::UNKNOWN, |id| self.hidden(id, Hidden::Serialised)),
        }
    }

    fn resolves_classes_itself(&self, stream: ObjectId) -> bool {
        let descriptor = name!("(Ljava/io/ObjectStreamClass;)Ljava/lang/Class;");
        let resolver = self.vm.instance_method(self.heap.object(stream).class, name!("resolveClass"), descriptor);
        resolver.is_some_and(|method| self.is_followed(method.class))
    }

    /// Finds the class of each object that `root` refers to, and gives some instance of the class found for `root`.
    fn read_back(&mut self, root: Value) -> Completion {
        let loader = self.caller_loader();
        let mut objects = vec![root.object()?];
        let mut first: Option<ClassId> = None;
        let mut next = 0;
        while let Some(&id) = objects.get(next).filter(|_| next < MOST_OBJECTS) {
            let class = self.heap.object(id).class;
            if self.is_followed(class) && !self.heap.object(id).approximate {
                let found = self.class_for_name(&self.vm.class(class).name().dotted(), true, loader)?;
                first = first.or((next == 0).then_some(found));
            }
            let held = self.serialised_parts(id).into_iter().filter_map(Value::object);
            objects.extend(held.filter(|held| !objects.contains(held)).collect::<Vec<_>>());
            next += 1;
        }
        Some(first.map_or(Value::SOMETHING, |class| Value::Object(self.stand_in(class, Native::None))))
    }

    fn serialised_parts(&mut self, id: ObjectId) -> Vec<Value> {
        const TRANSIENT: u16 = 0x80;
        let mut parts = self.elements(Value::Object(id)).unwrap_or_default();
        let collection = self.collection(Value::Object(id)).filter(|it| !it.guarded);
        parts.extend(collection.iter().flat_map(|it| &it.entries).flat_map(|entry| [entry.0, entry.1]));
        let is_written =
            |slot| matches!(slot, Slot::Field(field) if self.vm.field(field).access.bits() & TRANSIENT == 0);
        parts.extend(self.heap.object(id).latest_values().filter(|it| is_written(it.0)).map(|it| it.1));
        parts
    }
}
