//! Lists and sets, whose elements are known for as long as every change is seen and sure.

use loader::name;

use super::DONE;
use crate::engine::{Call, Completion};
use crate::state::{Collection, Hidden, Native, ObjectId, Shape, Slot, Value};
use crate::{DoubtKind, Machine};

const MOST_ENTRIES: usize = 400;

/// The classes that are modelled, and whether they iterate in the order of insertion.
const CLASSES: [(&str, Shape, bool); 20] = [
    ("java/util/ArrayDeque", Shape::List, true),
    ("java/util/Stack", Shape::List, true),
    ("java/util/concurrent/ConcurrentLinkedQueue", Shape::List, true),
    ("java/util/concurrent/ConcurrentSkipListSet", Shape::Set, false),
    ("java/util/ArrayList", Shape::List, true),
    ("java/util/LinkedList", Shape::List, true),
    ("java/util/Vector", Shape::List, true),
    ("java/util/concurrent/CopyOnWriteArrayList", Shape::List, true),
    ("java/util/HashSet", Shape::Set, false),
    ("java/util/LinkedHashSet", Shape::Set, true),
    ("java/util/TreeSet", Shape::Set, false),
    ("java/util/concurrent/CopyOnWriteArraySet", Shape::Set, true),
    ("java/util/HashMap", Shape::Map, false),
    ("java/util/LinkedHashMap", Shape::Map, true),
    ("java/util/TreeMap", Shape::Map, false),
    ("java/util/WeakHashMap", Shape::Map, false),
    ("java/util/IdentityHashMap", Shape::Map, false),
    ("java/util/Hashtable", Shape::Map, false),
    ("java/util/Properties", Shape::Map, false),
    ("java/util/concurrent/ConcurrentHashMap", Shape::Map, false),
];

impl Machine {
    pub(super) fn collection(&self, value: Value) -> Option<&Collection> {
        match &self.heap.object(value.object()?).native {
            Native::Collection(collection) => Some(collection),
            _ => None,
        }
    }

    pub(crate) fn collection_object(&mut self, collection: Collection) -> Value {
        let class = match collection.shape {
            Shape::List => "java/util/List",
            Shape::Set => "java/util/Set",
            Shape::Map => "java/util/Map",
        };
        self.jdk_object(class, Native::Collection(collection))
    }

    pub(super) fn new_collection(&mut self, call: &Call, id: ObjectId) -> Completion {
        let Some(&(_, shape, ordered)) = CLASSES.iter().find(|class| class.0 == call.owner) else {
            return self.opaque(call);
        };
        self.heap.object_mut(id).native = Native::Collection(Collection { ordered, ..Collection::of(shape, []) });
        match call.descriptor {
            "()V" | "(I)V" | "(IF)V" | "(IFI)V" => DONE,
            "(Ljava/util/Comparator;)V" if !self.is_exact() => {
                self.change(id, |collection, _| collection.has_comparator = true);
                DONE
            }
            "(Ljava/util/Collection;)V" | "(Ljava/util/Map;)V" => self.add_all(call, id),
            _ => self.opaque(call),
        }
    }

    /// Changes a collection. The change is told whether it happens on every path, and is seen in full.
    pub(super) fn change(&mut self, id: ObjectId, change: impl FnOnce(&mut Collection, bool)) {
        let is_sure = self.heap.changes_surely(id, self.region);
        let (regions, born) = (&self.heap.regions, self.heap.object(id).born);
        let is_guarded = !is_sure
            && regions
                .strongest(self.region, regions.common_ancestor(self.region, born))
                .is_some_and(|it| it.kind > DoubtKind::Receiver);
        // A view is a copy here, so a change to it loses track of the map behind it.
        if let Some(behind) = self.heap.get(id, Slot::Hidden(Hidden::Content), self.region) {
            self.heap.escape(behind);
        }
        let Native::Collection(collection) = &mut self.heap.object_mut(id).native else { return };
        collection.exact &= is_sure;
        collection.guarded |= is_guarded;
        change(collection, is_sure);
        if collection.entries.len() > MOST_ENTRIES {
            let dropped = collection.entries.split_off(MOST_ENTRIES);
            (collection.exact, collection.open) = (false, true);
            dropped.into_iter().flat_map(|entry| [entry.0, entry.1]).for_each(|value| self.heap.escape(value));
        }
    }

    /// The positions of the entries that may have this key, and whether the first surely has it.
    pub(super) fn find(&mut self, id: ObjectId, key: Value) -> (Vec<usize>, bool) {
        let Some(collection) = self.collection(Value::Object(id)) else { return (Vec::new(), false) };
        let answers = collection.elements().map(|element| self.equal(key, element)).enumerate();
        let candidates: Vec<_> = answers.filter(|answer| answer.1 != Some(false)).collect();
        let is_sure = candidates.first().is_some_and(|first| first.1 == Some(true));
        self.steps += collection.entries.len() as u64 / 8;
        (candidates.into_iter().map(|candidate| candidate.0).collect(), is_sure)
    }

    pub(super) fn contains(&mut self, id: ObjectId, key: Value) -> Value {
        let (candidates, is_sure) = self.find(id, key);
        let known = self.collection(Value::Object(id)).and_then(|collection| match candidates[..] {
            [] => (!collection.open).then_some(false),
            _ => (is_sure && collection.exact).then_some(true),
        });
        Value::perhaps(known, key.taint())
    }

    /// Adds an element, or puts a key with its value.
    pub(super) fn insert(&mut self, id: ObjectId, key: Value, value: Value) {
        let is_list = self.collection(Value::Object(id)).is_some_and(|collection| collection.shape == Shape::List);
        let (candidates, is_equal) = if is_list { (Vec::new(), false) } else { self.find(id, key) };
        self.change(id, |collection, _| match candidates[..] {
            [index] if is_equal && collection.exact => collection.entries[index].1 = value,
            _ if !collection.exact && collection.entries.contains(&(key, value)) => {}
            _ => {
                collection.exact &= candidates.is_empty();
                collection.entries.push((key, value));
            }
        });
        if self.heap.object(id).escaped {
            [key, value].into_iter().for_each(|held| self.heap.escape(held));
        }
    }

    pub(super) fn remove(&mut self, id: ObjectId, key: Value) {
        let (candidates, is_equal) = self.find(id, key);
        if let Some(&first) = candidates.first() {
            self.change(id, |collection, _| {
                collection.exact &= is_equal;
                if collection.exact {
                    collection.entries.remove(first);
                }
            });
        }
    }

    pub(super) fn add_all(&mut self, call: &Call, id: ObjectId) -> Completion {
        let added = self.collection(call.argument(1)).cloned().unwrap_or_else(|| Collection::unknown(Shape::List));
        self.add_entries(id, &added);
        Some(Value::UNKNOWN)
    }

    fn add_entries(&mut self, id: ObjectId, added: &Collection) {
        self.change(id, |collection, _| {
            collection.exact &= added.exact;
            collection.open |= added.open;
            collection.guarded |= added.guarded;
            collection.ordered &= added.ordered;
        });
        added.entries.iter().for_each(|&(key, value)| self.insert(id, key, value));
    }

    /// Runs the program's own `hashCode` for a key, where the collection would.
    fn hash_key(&mut self, id: ObjectId, key: Value) -> Option<()> {
        let class = self.vm.class(self.heap.object(id).class).name();
        let is_hashed = class.contains("Hash") && !class.contains("Identity");
        let own = key
            .object()
            .and_then(|key| self.vm.instance_method(self.heap.object(key).class, name!("hashCode"), name!("()I")));
        match own.filter(|own| is_hashed && self.is_followed(own.class)) {
            Some(own) => self.call_method(own, vec![key]).map(drop),
            None => Some(()),
        }
    }

    pub(super) fn collection_method(&mut self, call: &Call, id: ObjectId) -> Completion {
        let collection = self.collection(call.argument(0))?;
        let (size, shape) = (collection.exact.then_some(collection.entries.len()), collection.shape);
        let is_empty =
            size.map(|size| size == 0).or((collection.entries.is_empty() && !collection.open).then_some(true));
        let argument = call.argument(1);
        if shape != Shape::List && matches!(call.name, "add" | "put" | "get" | "contains" | "containsKey") {
            self.hash_key(id, argument)?;
        }
        let collection = self.collection(call.argument(0))?;
        Some(match (call.name, call.arguments.len() - 1) {
            ("size", 0) => size.map_or(Value::UNKNOWN, |size| Value::Int(size as i32)),
            ("isEmpty", 0) => Value::perhaps(is_empty, None),
            ("clear", 0) => {
                self.change(id, |collection, is_sure| collection.entries.retain(|_| !is_sure));
                return DONE;
            }
            ("toString", 0) if self.is_exact() && collection.exact && (collection.ordered || size < Some(2)) => {
                return self.collection_to_string(&collection.clone());
            }
            _ if shape == Shape::Map => return self.map_method(call, id),
            ("iterator" | "elements", 0) => self.new_iterator(collection.clone(), Some(call.argument(0))),
            ("forEach", 1) => return self.for_each(call, collection.clone()),
            ("stream", 0) if !self.is_exact() => self.new_stream(collection.clone()),
            ("sort", 1) if !self.is_exact() => return self.sort_list(call),
            ("contains", 1) => self.contains(id, argument),
            ("add" | "addElement" | "addLast" | "offer", 1) => {
                let is_new = if shape == Shape::List {
                    Some(true)
                } else {
                    self.contains(id, argument).int().map(|has| has == 0)
                };
                self.insert(id, argument, Value::Null);
                Value::perhaps(is_new, None)
            }
            ("addAll", 1) => return self.add_all(call, id),
            ("remove", 1) if call.descriptor == "(Ljava/lang/Object;)Z" => {
                let had = self.contains(id, argument);
                self.remove(id, argument);
                had
            }
            ("get", 1) => match argument.int().and_then(|index| collection.entries.get(usize::try_from(index).ok()?)) {
                Some(entry) if collection.exact && (collection.ordered || !self.is_exact()) => entry.0,
                _ => self.any_element(&collection.clone()),
            },
            ("toArray", _)
                if collection.exact
                    && (collection.ordered || !self.is_exact())
                    && !call.descriptor.contains("IntFunction") =>
            {
                let elements: Vec<_> = collection.elements().collect();
                let class = self
                    .class_of(argument)
                    .map_or("[Ljava/lang/Object;", |class| self.vm.class(class.0).name().as_str());
                let array = self.array_of("[Ljava/lang/Object;", elements);
                if let Some((id, (class, _))) =
                    array.object().zip(self.class_of(argument)).filter(|_| class.starts_with('['))
                {
                    self.heap.object_mut(id).class = class;
                } else if call.arguments.len() > 1 {
                    return self.opaque(call);
                }
                // An array that is long enough is filled in place.
                self.heap.escape(argument);
                array
            }
            _ => return self.opaque(call),
        })
    }

    pub(super) fn collection_static(&mut self, call: &Call) -> Completion {
        let first = call.argument(0);
        let shape = match call.descriptor.rsplit_once(')').map(|parts| parts.1) {
            Some("Ljava/util/Set;" | "Ljava/util/concurrent/ConcurrentHashMap$KeySetView;") => Shape::Set,
            Some("Ljava/util/Map;") => Shape::Map,
            _ => Shape::List,
        };
        if !self.vm.method(call.method).access.is_static() {
            return self.opaque(call);
        }
        let elements = match call.name {
            "of" | "asList" if call.descriptor.starts_with("([") => self.elements(first),
            "of" | "singleton" | "singletonList" | "singletonMap" | "emptyList" | "emptySet" | "emptyMap" => {
                Some(call.arguments.clone())
            }
            "emptyIterator" | "emptyEnumeration" => {
                return Some(self.new_iterator(Collection::of(Shape::List, []), None));
            }
            "sort" if call.owner == "java/util/Arrays" && call.arguments.len() == 1 && !self.is_exact() => {
                let elements = self.elements(first).unwrap_or_default();
                self.sorted(Collection::of(Shape::List, elements.into_iter().take(2)), None).map(|_| None)?
            }
            "sort" if call.owner == "java/util/Collections" && !self.is_exact() => return self.sort_list(call),
            "newSetFromMap" | "newKeySet" if !self.is_exact() && call.arguments.len() < 2 => Some(Vec::new()),
            "enumeration" if let Some(all) = self.collection(first).cloned() => {
                return Some(self.new_iterator(all, None));
            }
            "copyOf" if call.arguments.len() == 1 && self.collection(first).is_some() => {
                let copy = self.collection(first)?.clone();
                return Some(self.collection_object(copy));
            }
            "list" => self.remaining(first),
            name if name.starts_with("unmodifiable") || name.starts_with("synchronized") => {
                return if self.collection(first).is_some() { Some(first) } else { self.opaque(call) };
            }
            "copyOf" if call.owner == "java/util/Arrays" && call.arguments.len() == 2 => {
                let length = call
                    .argument(1)
                    .int()
                    .and_then(|length| usize::try_from(length).ok())
                    .filter(|&length| length <= MOST_ENTRIES);
                return match first.object().zip(length) {
                    Some((array, length)) => Some(self.copy_array(array, Some(length))),
                    None => self.opaque(call),
                };
            }
            "addAll" if self.collection(first).is_some() => {
                let added = self
                    .elements(call.argument(1))
                    .map_or(Collection::unknown(Shape::List), |all| Collection::of(Shape::List, all));
                self.add_entries(first.object()?, &added);
                return DONE;
            }
            _ => None,
        };
        let Some(elements) = elements else { return self.opaque(call) };
        let mut collection =
            Collection { ordered: shape == Shape::List, ..Collection::of(shape, elements.iter().copied()) };
        if shape == Shape::Map {
            collection.entries = elements.chunks_exact(2).map(|pair| (pair[0], pair[1])).collect();
        }
        Some(self.collection_object(collection))
    }
}
