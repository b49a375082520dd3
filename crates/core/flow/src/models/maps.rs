//! Maps, which serve as registries and caches on the way to a class.

use super::DONE;
use crate::engine::{Call, Completion};
use crate::state::{Collection, Hidden, Native, ObjectId, Shape, Value};
use crate::{DoubtKind, Machine};

impl Machine {
    /// The value for a key, or `absent`.
    pub(super) fn map_get(&mut self, id: ObjectId, key: Value, absent: Value) -> Value {
        let (candidates, is_sure) = self.find(id, key);
        let Some(map) = self.collection(Value::Object(id)) else { return Value::UNKNOWN };
        let mut values: Vec<_> = candidates.iter().map(|&index| map.entries[index].1).collect();
        if !(is_sure && map.exact) {
            values.push(if map.open { Value::UNKNOWN } else { self.as_read(absent) });
        }
        let holds_settings = &*self.vm.class(self.heap.object(id).class).name() == "java/util/Properties"
            || super::opaque::names_setting(key);
        self.any_of(values, key.taint().max(holds_settings.then_some(DoubtKind::Setting)))
    }

    pub(super) fn map_method(&mut self, call: &Call, id: ObjectId) -> Completion {
        let (key, second) = (call.argument(1), call.argument(2));
        Some(match (call.name, call.arguments.len() - 1) {
            ("get" | "getProperty", 1) => self.map_get(id, key, Value::Null),
            ("getOrDefault" | "getProperty", 2) => self.map_get(id, key, second),
            ("firstKey" | "lastKey", 0) => return self.extreme_key(call),
            ("containsKey", 1) => self.contains(id, key),
            ("put" | "setProperty", 2) => {
                let previous = self.map_get(id, key, Value::Null);
                self.insert(id, key, second);
                previous
            }
            ("remove", 1) => {
                let previous = self.map_get(id, key, Value::Null);
                self.remove(id, key);
                previous
            }
            ("putIfAbsent" | "computeIfAbsent", 2) => return self.put_if_absent(call, id),
            ("putAll", 1) => return self.add_all(call, id),
            ("forEach", 1) => return self.for_each(call, self.collection(call.argument(0))?.clone()),
            ("keySet" | "stringPropertyNames" | "values" | "entrySet", 0) => self.view(call)?,
            ("load", 1) => {
                let Some(pairs) = self.read_properties(key) else {
                    self.dereference(key)?;
                    return self.opaque(call);
                };
                pairs.into_iter().for_each(|(key, value)| self.insert(id, key, value));
                return DONE;
            }
            _ => return self.opaque(call),
        })
    }

    fn put_if_absent(&mut self, call: &Call, id: ObjectId) -> Completion {
        let (key, computes) = (call.argument(1), call.name == "computeIfAbsent");
        let present = self.map_get(id, key, Value::Null);
        let put = |machine: &mut Self| {
            let value = if computes { machine.apply(call, 2, &[key])? } else { call.argument(2) };
            if !value.is_null() {
                machine.insert(id, key, value);
            }
            Some(if computes { value } else { Value::Null })
        };
        match self.heap.is_null(present) {
            Some(false) => Some(present),
            Some(true) => put(self),
            None if self.halts_on("it is not known whether a map has a key") => None,
            None => {
                let computed = self.doubting(DoubtKind::Branch, put);
                Some(self.any_of(computed.into_iter().chain([present]), None))
            }
        }
    }

    fn view(&mut self, call: &Call) -> Option<Value> {
        let map = self.collection(call.argument(0))?.clone();
        let element = |&(key, value): &(Value, Value)| match call.name {
            "values" => value,
            "entrySet" => self.jdk_object("java/util/Map$Entry", Native::MapEntry(key, value)),
            _ => key,
        };
        let shape = if call.name == "values" { Shape::List } else { Shape::Set };
        let entries = Collection::of(shape, map.entries.iter().map(element)).entries;
        self.steps += entries.len() as u64;
        let view = self.collection_object(Collection { shape, entries, ..map });
        self.set_hidden(view.object()?, Hidden::Content, call.argument(0));
        Some(view)
    }
}
