//! Maps, which serve as registries and caches on the way to a class.

use super::{Call, collections, iterators, jdk_object, opaque, resources, sorting};
use crate::completion::{Completion, OrUndecodable, VOID};
use crate::state::{Collection, Hidden, Native, ObjectId, Shape, Value, setting_if};
use crate::{DoubtKind, Machine};

/// The value for a key, or `absent`.
pub(super) fn get(machine: &mut Machine, id: ObjectId, key: Value, absent: Value) -> Value {
    let (candidates, is_sure) = collections::find_entries(machine, id, key);
    let Some(map) = machine.heap.collection(Value::Object(id)) else { return Value::UNKNOWN };
    let mut values: Vec<_> = candidates.iter().map(|&index| map.entries[index].1).collect();
    if !(is_sure && map.exact) {
        values.push(if map.open { Value::UNKNOWN } else { machine.heap.as_read(absent) });
    }
    let holds_settings = &*machine.vm.class(machine.heap.object(id).class).name() == "java/util/Properties"
        || opaque::names_setting(key);
    machine.heap.any_of(values, key.taint().max(setting_if(holds_settings)))
}

pub(super) fn method(machine: &mut Machine, call: &Call, id: ObjectId) -> Completion {
    let key = call.argument(1);
    let second = call.argument(2);
    Ok(match (call.name, call.arguments.len() - 1) {
        ("get" | "getProperty", 1) => get(machine, id, key, Value::Null),
        ("getOrDefault" | "getProperty", 2) => get(machine, id, key, second),
        ("firstKey" | "lastKey", 0) => return sorting::extreme_key(machine, call),
        ("containsKey", 1) => collections::contains(machine, id, key),
        ("put" | "setProperty", 2) => {
            let previous = get(machine, id, key, Value::Null);
            collections::insert(machine, id, key, second);
            previous
        }
        ("remove", 1) => {
            let previous = get(machine, id, key, Value::Null);
            collections::remove(machine, id, key);
            previous
        }
        ("putIfAbsent" | "computeIfAbsent", 2) => return put_if_absent(machine, call, id),
        ("putAll", 1) => return collections::add_all(machine, call, id),
        ("forEach", 1) => {
            return iterators::for_each(
                machine,
                call,
                machine.heap.collection(call.argument(0)).or_undecodable()?.clone(),
            );
        }
        ("keySet" | "stringPropertyNames" | "values" | "entrySet", 0) => new_view(machine, call)?,
        ("load", 1) => {
            let Some(pairs) = resources::read_properties(machine, key) else {
                machine.dereference(key)?;
                return opaque::call(machine, call);
            };
            for (key, value) in pairs {
                collections::insert(machine, id, key, value);
            }
            return VOID;
        }
        _ => return opaque::call(machine, call),
    })
}

fn put_if_absent(machine: &mut Machine, call: &Call, id: ObjectId) -> Completion {
    let key = call.argument(1);
    let computes = call.name == "computeIfAbsent";
    let present = get(machine, id, key, Value::Null);
    let put = |machine: &mut Machine| {
        let value = if computes { opaque::apply(machine, call, 2, &[key])? } else { call.argument(2) };
        if !value.is_null() {
            collections::insert(machine, id, key, value);
        }
        Ok(if computes { value } else { Value::Null })
    };
    match machine.heap.is_null(present) {
        Some(false) => Ok(present),
        Some(true) => put(machine),
        None => {
            machine.require_forking("it is not known whether a map has a key")?;
            let computed = machine.with_doubt(DoubtKind::Branch, put);
            Ok(machine.heap.any_of(computed.into_iter().chain([present]), None))
        }
    }
}

fn new_view(machine: &mut Machine, call: &Call) -> Completion {
    let map = machine.heap.collection(call.argument(0)).or_undecodable()?.clone();
    let element = |&(key, value): &(Value, Value)| match call.name {
        "values" => value,
        "entrySet" => jdk_object(machine, "java/util/Map$Entry", Native::MapEntry(key, value)),
        _ => key,
    };
    let shape = if call.name == "values" { Shape::List } else { Shape::Set };
    let entries = Collection::of(shape, map.entries.iter().map(element)).entries;
    machine.budget.spend(entries.len() as u64);
    let view = collections::new_object(machine, Collection { shape, entries, ..map });
    machine.heap.set_hidden(view.object().or_undecodable()?, Hidden::Content, call.argument(0));
    Ok(view)
}
