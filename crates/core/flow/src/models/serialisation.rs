//! Objects that the program writes to a stream and reads back. The reader finds their classes by name, through the
//! loader of whoever calls it.

use loader::{ClassId, name};

use super::{Call, Facility, classes, opaque};
use crate::Machine;
use crate::completion::{Completion, OrUndecodable, VOID};
use crate::state::{Hidden, Native, ObjectId, Slot, Value};

const MOST_OBJECTS: usize = 256;

pub(super) fn carries_objects(class: &str) -> bool {
    if matches!(class, "java/io/ObjectOutput" | "java/io/ObjectInput") {
        return true;
    }
    let kind = class.strip_prefix("java/io/").or(class.strip_prefix("java/util/zip/"));
    let kind = kind.and_then(|it| it.strip_suffix("InputStream").or(it.strip_suffix("OutputStream")));
    matches!(kind, Some("Object" | "ByteArray" | "File" | "Buffered" | "GZIP"))
}

/// Streams, and the arrays made from them, share one holder for the first object that is written.
pub(super) fn method(machine: &mut Machine, call: &Call, id: ObjectId) -> Completion {
    let holder = machine.heap.hidden(id, Hidden::Serialised).object();
    match (call.name, holder) {
        ("<init>", _) => {
            let holder = holder_behind(machine, call, id);
            machine.heap.set_hidden(id, Hidden::Serialised, holder);
        }
        ("toByteArray", Some(holder)) => {
            let bytes = machine
                .jdk_class("[B")
                .map(|class| machine.heap.new_object(class, Native::Array(None)))
                .or_undecodable()?;
            machine.heap.set_hidden(bytes.object().or_undecodable()?, Hidden::Serialised, Value::Object(holder));
            return Ok(bytes);
        }
        ("writeObject", Some(holder)) => {
            // With several objects, it is not known which a later read gets.
            let is_first = machine.heap.get(holder, Slot::Hidden(Hidden::Content)).is_none();
            machine.heap.set_hidden(holder, Hidden::Content, if is_first { call.argument(1) } else { Value::UNKNOWN });
            return VOID;
        }
        ("readObject", Some(holder)) if !resolves_classes_itself(machine, id) => {
            let written = machine.heap.hidden(holder, Hidden::Content);
            if written.object().is_some() {
                return read_back(machine, written);
            }
        }
        _ => {}
    }
    opaque::call(machine, call)
}

fn holder_behind(machine: &mut Machine, call: &Call, stream: ObjectId) -> Value {
    let source = call.argument(1);
    let path = match source.object().map(|id| &machine.heap.object(id).native) {
        Some(Native::Path(path)) => Some(path.as_str()),
        _ => source.text(),
    };
    match (call.owner, path) {
        ("java/io/ByteArrayOutputStream", _) => Value::Object(stream),
        ("java/io/FileOutputStream", Some(path)) => {
            machine.jdk.footprint.written.insert(Facility::File(path));
            machine.jdk.written_files.insert(path, stream);
            Value::Object(stream)
        }
        (_, Some(path)) => {
            machine.jdk.footprint.read.insert(Facility::File(path));
            machine.jdk.written_files.get(path).map_or(Value::UNKNOWN, |&id| Value::Object(id))
        }
        _ => source.object().map_or(Value::UNKNOWN, |id| machine.heap.hidden(id, Hidden::Serialised)),
    }
}

fn resolves_classes_itself(machine: &Machine, stream: ObjectId) -> bool {
    let descriptor = name!("(Ljava/io/ObjectStreamClass;)Ljava/lang/Class;");
    let resolver = machine.vm.instance_method(machine.heap.object(stream).class, name!("resolveClass"), descriptor);
    resolver.is_some_and(|method| machine.is_followed(method.class))
}

/// Finds the class of each object that `root` refers to, and gives some instance of the class found for `root`.
fn read_back(machine: &mut Machine, root: Value) -> Completion {
    let loader = machine.caller_loader();
    let mut objects = vec![root.object().or_undecodable()?];
    let mut first: Option<ClassId> = None;
    let mut next = 0;
    while let Some(&id) = objects.get(next).filter(|_| next < MOST_OBJECTS) {
        let class = machine.heap.object(id).class;
        if machine.is_followed(class) && !machine.heap.object(id).approximate {
            let found = classes::for_name(machine, &machine.vm.class(class).name().dotted(), true, loader)?;
            if next == 0 {
                first = Some(found);
            }
        }
        let held = serialised_parts(machine, id).into_iter().filter_map(Value::object);
        objects.extend(held.filter(|held| !objects.contains(held)).collect::<Vec<_>>());
        next += 1;
    }
    Ok(first.map_or(Value::SOMETHING, |class| Value::Object(machine.heap.stand_in(class, Native::None))))
}

fn serialised_parts(machine: &mut Machine, id: ObjectId) -> Vec<Value> {
    const TRANSIENT: u16 = 0x80;
    let mut parts = machine.heap.elements(Value::Object(id)).unwrap_or_default();
    let collection = machine.heap.collection(Value::Object(id)).filter(|it| !it.guarded);
    parts.extend(collection.iter().flat_map(|it| &it.entries).flat_map(|entry| [entry.0, entry.1]));
    let is_written =
        |slot| matches!(slot, Slot::Field(field) if machine.vm.field(field).access.bits() & TRANSIENT == 0);
    parts.extend(machine.heap.object(id).latest_values().filter(|it| is_written(it.0)).map(|it| it.1));
    parts
}
