//! Resources that code finds through a loader. They are read from the deployment, never from anywhere else.

use loader::{Found, LoaderId, Name};

use super::{Call, iterators, jdk_object, opaque, readers};
use crate::Machine;
use crate::completion::{Completion, VOID};
use crate::state::{Collection, Native, ObjectId, Shape, Value};

/// `method` is `getResource`, `getResources` or `getResourceAsStream`.
pub(super) fn find(machine: &mut Machine, method: &str, loader: LoaderId, path: &str) -> Value {
    // Loaders differ in how they normalise such paths.
    if path.is_empty() || path.contains("..") || path.contains("./") {
        return Value::UNKNOWN;
    }
    let class = if method == "getResourceAsStream" { "java/io/InputStream" } else { "java/net/URL" };
    let entry = Name::new(path.trim_start_matches('/'));
    let object = |machine: &mut Machine, found: Found| jdk_object(machine, class, Native::Resource(found, entry));
    if method == "getResources" {
        let urls: Vec<_> =
            machine.vm.world().resources(loader, path).into_iter().map(|found| object(machine, found)).collect();
        return iterators::new_iterator(machine, Collection::of(Shape::List, urls), None);
    }
    machine.vm.world().locate_resource(loader, path).map_or(Value::Null, |found| object(machine, found))
}

pub(super) fn method(machine: &mut Machine, call: &Call, id: ObjectId) -> Completion {
    let native = machine.heap.object(id).native.clone();
    match call.name {
        "openStream" | "getInputStream" => Ok(jdk_object(machine, "java/io/InputStream", native)),
        "openConnection" => Ok(jdk_object(machine, "java/net/URLConnection", native)),
        "close" | "setUseCaches" => VOID,
        "readLine" | "lines" | "hasNextLine" | "nextLine" => readers::read_lines(machine, call, id),
        _ => opaque::call(machine, call),
    }
}

/// What a stream reads, if it is over a resource that can be read.
pub(super) fn resource_bytes(machine: &Machine, stream: Value) -> Option<Vec<u8>> {
    let Native::Resource(found, path) = &machine.heap.object(stream.object()?).native else { return None };
    // An index keeps few files, and must agree with the installation that it was made from.
    if machine.method_area.is_platform(&found.source) {
        return None;
    }
    found.source.read(path).ok()?
}

/// The pairs of a stream over a properties file.
pub(super) fn read_properties(machine: &mut Machine, stream: Value) -> Option<Vec<(Value, Value)>> {
    let bytes = resource_bytes(machine, stream)?;
    let lines = loader::parse_properties(&bytes).ok()?;
    let pairs: std::collections::BTreeMap<_, _> = lines.into_iter().map(|(key, value, _)| (key, value)).collect();
    Some(pairs.iter().map(|(key, value)| (machine.heap.text(key), machine.heap.text(value))).collect())
}
