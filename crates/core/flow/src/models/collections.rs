//! Lists and sets, whose elements are known for as long as every change is seen and sure.

use loader::name;

use super::{Call, iterators, jdk_object, maps, objects, opaque, sorting, streams, text_output};
use crate::Machine;
use crate::completion::{Completion, OrUndecodable, VOID};
use crate::state::{Collection, MOST_ENTRIES, Native, ObjectId, Shape, Value};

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

pub(crate) fn new_object(machine: &mut Machine, collection: Collection) -> Value {
    let class = match collection.shape {
        Shape::List => "java/util/List",
        Shape::Set => "java/util/Set",
        Shape::Map => "java/util/Map",
    };
    jdk_object(machine, class, Native::Collection(collection))
}

pub(super) fn constructor(machine: &mut Machine, call: &Call, id: ObjectId) -> Completion {
    let Some(&(_, shape, ordered)) = CLASSES.iter().find(|class| class.0 == call.owner) else {
        return opaque::call(machine, call);
    };
    machine.heap.object_mut(id).native = Native::Collection(Collection { ordered, ..Collection::of(shape, []) });
    match call.descriptor {
        "()V" | "(I)V" | "(IF)V" | "(IFI)V" => VOID,
        "(Ljava/util/Comparator;)V" if machine.strategy.uses_approximate_models => {
            machine.heap.change_collection(id, |collection, _| collection.has_comparator = true);
            VOID
        }
        "(Ljava/util/Collection;)V" | "(Ljava/util/Map;)V" => add_all(machine, call, id),
        _ => opaque::call(machine, call),
    }
}

/// The positions of the entries that may have this key, and whether the first surely has it.
pub(super) fn find_entries(machine: &mut Machine, id: ObjectId, key: Value) -> (Vec<usize>, bool) {
    let Some(collection) = machine.heap.collection(Value::Object(id)) else { return (Vec::new(), false) };
    let answers = collection.elements().map(|element| objects::equal(machine, key, element)).enumerate();
    let candidates: Vec<_> = answers.filter(|answer| answer.1 != Some(false)).collect();
    let is_sure = candidates.first().is_some_and(|first| first.1 == Some(true));
    machine.budget.spend(collection.entries.len() as u64 / 8);
    (candidates.into_iter().map(|candidate| candidate.0).collect(), is_sure)
}

pub(super) fn contains(machine: &mut Machine, id: ObjectId, key: Value) -> Value {
    let (candidates, is_sure) = find_entries(machine, id, key);
    let known = machine.heap.collection(Value::Object(id)).and_then(|collection| match candidates[..] {
        [] if !collection.open => Some(false),
        [_, ..] if is_sure && collection.exact => Some(true),
        _ => None,
    });
    Value::perhaps(known, key.taint())
}

/// Adds an element, or puts a key with its value.
pub(super) fn insert(machine: &mut Machine, id: ObjectId, key: Value, value: Value) {
    let is_list = machine.heap.collection(Value::Object(id)).is_some_and(|collection| collection.shape == Shape::List);
    let (candidates, is_equal) = if is_list { (Vec::new(), false) } else { find_entries(machine, id, key) };
    machine.heap.change_collection(id, |collection, _| match candidates[..] {
        [index] if is_equal && collection.exact => collection.entries[index].1 = value,
        _ if !collection.exact && collection.entries.contains(&(key, value)) => {}
        _ => {
            collection.exact &= candidates.is_empty();
            collection.entries.push((key, value));
        }
    });
    if machine.heap.object(id).escaped {
        machine.heap.escape_all([key, value]);
    }
}

pub(super) fn remove(machine: &mut Machine, id: ObjectId, key: Value) {
    let (candidates, is_equal) = find_entries(machine, id, key);
    if let Some(&first) = candidates.first() {
        machine.heap.change_collection(id, |collection, _| {
            collection.exact &= is_equal;
            if collection.exact {
                collection.entries.remove(first);
            }
        });
    }
}

pub(super) fn add_all(machine: &mut Machine, call: &Call, id: ObjectId) -> Completion {
    let added = machine.heap.collection(call.argument(1)).cloned().unwrap_or_else(|| Collection::unknown(Shape::List));
    add_entries(machine, id, &added);
    Ok(Value::UNKNOWN)
}

fn add_entries(machine: &mut Machine, id: ObjectId, added: &Collection) {
    machine.heap.change_collection(id, |collection, _| {
        collection.exact &= added.exact;
        collection.open |= added.open;
        collection.guarded |= added.guarded;
        collection.ordered &= added.ordered;
    });
    for &(key, value) in &added.entries {
        insert(machine, id, key, value);
    }
}

/// Runs the program's own `hashCode` for a key, where the collection would.
fn hash_key(machine: &mut Machine, id: ObjectId, key: Value) -> Completion<()> {
    let class = machine.vm.class(machine.heap.object(id).class).name();
    let is_hashed = class.contains("Hash") && !class.contains("Identity");
    let own = key
        .object()
        .and_then(|key| machine.vm.instance_method(machine.heap.object(key).class, name!("hashCode"), name!("()I")));
    match own.filter(|own| is_hashed && machine.is_followed(own.class)) {
        Some(own) => machine.call_method(own, vec![key]).map(drop),
        None => Ok(()),
    }
}

pub(super) fn method(machine: &mut Machine, call: &Call, id: ObjectId) -> Completion {
    let collection = machine.heap.collection(call.argument(0)).or_undecodable()?;
    let size = collection.exact.then_some(collection.entries.len());
    let shape = collection.shape;
    let is_surely_empty = collection.entries.is_empty() && !collection.open;
    let is_empty = if is_surely_empty { Some(true) } else { size.map(|size| size == 0) };
    let argument = call.argument(1);
    if shape != Shape::List && matches!(call.name, "add" | "put" | "get" | "contains" | "containsKey") {
        hash_key(machine, id, argument)?;
    }
    let collection = machine.heap.collection(call.argument(0)).or_undecodable()?;
    Ok(match (call.name, call.arguments.len() - 1) {
        ("size", 0) => size.map_or(Value::UNKNOWN, |size| Value::Int(size as i32)),
        ("isEmpty", 0) => Value::perhaps(is_empty, None),
        ("clear", 0) => {
            machine.heap.change_collection(id, |collection, is_sure| collection.entries.retain(|_| !is_sure));
            return VOID;
        }
        ("toString", 0)
            if machine.strategy.computes_output && collection.exact && (collection.ordered || size < Some(2)) =>
        {
            return text_output::collection_to_string(machine, &collection.clone());
        }
        _ if shape == Shape::Map => return maps::method(machine, call, id),
        ("iterator" | "elements", 0) => iterators::new_iterator(machine, collection.clone(), Some(call.argument(0))),
        ("forEach", 1) => return iterators::for_each(machine, call, collection.clone()),
        ("stream", 0) if machine.strategy.uses_approximate_models => streams::new_stream(machine, collection.clone()),
        ("sort", 1) if machine.strategy.uses_approximate_models => return sorting::sort_list(machine, call),
        ("contains", 1) => contains(machine, id, argument),
        ("add" | "addElement" | "addLast" | "offer", 1) => {
            let is_new = if shape == Shape::List {
                Some(true)
            } else {
                contains(machine, id, argument).int().map(|has| has == 0)
            };
            insert(machine, id, argument, Value::Null);
            Value::perhaps(is_new, None)
        }
        ("addAll", 1) => return add_all(machine, call, id),
        ("remove", 1) if call.descriptor == "(Ljava/lang/Object;)Z" => {
            let had = contains(machine, id, argument);
            remove(machine, id, argument);
            had
        }
        ("get", 1) => match argument.int().and_then(|index| collection.entries.get(usize::try_from(index).ok()?)) {
            Some(entry) if collection.exact && collection.has_usable_order(machine.strategy) => entry.0,
            _ => machine.heap.any_element(&collection.clone()),
        },
        ("toArray", _)
            if collection.exact
                && collection.has_usable_order(machine.strategy)
                && !call.descriptor.contains("IntFunction") =>
        {
            return to_array(machine, call, collection.elements().collect());
        }
        _ => return opaque::call(machine, call),
    })
}

fn to_array(machine: &mut Machine, call: &Call, elements: Vec<Value>) -> Completion {
    let given = call.argument(1);
    let class = machine.class_of(given).map(|(class, _)| class);
    let array = machine.array_of("[Ljava/lang/Object;", elements);
    if let Some(id) = array.object()
        && let Some(class) = class.filter(|&class| machine.vm.class(class).name().starts_with('['))
    {
        machine.heap.object_mut(id).class = class;
    } else if call.arguments.len() > 1 {
        return opaque::call(machine, call);
    }
    // An array that is long enough is filled in place.
    machine.heap.escape(given);
    Ok(array)
}

pub(super) fn static_method(machine: &mut Machine, call: &Call) -> Completion {
    let first = call.argument(0);
    let shape = match call.descriptor.rsplit_once(')').map(|parts| parts.1) {
        Some("Ljava/util/Set;" | "Ljava/util/concurrent/ConcurrentHashMap$KeySetView;") => Shape::Set,
        Some("Ljava/util/Map;") => Shape::Map,
        _ => Shape::List,
    };
    if !call.is_static {
        return opaque::call(machine, call);
    }
    let elements = match call.name {
        "of" | "asList" if call.descriptor.starts_with("([") => machine.heap.elements(first),
        "of" | "singleton" | "singletonList" | "singletonMap" | "emptyList" | "emptySet" | "emptyMap" => {
            Some(call.arguments.clone())
        }
        "emptyIterator" | "emptyEnumeration" => {
            return Ok(iterators::new_iterator(machine, Collection::of(Shape::List, []), None));
        }
        "sort"
            if call.owner == "java/util/Arrays"
                && call.arguments.len() == 1
                && machine.strategy.uses_approximate_models =>
        {
            let elements = machine.heap.elements(first).unwrap_or_default();
            // Only the first comparison is followed, and the array is then given up.
            sorting::sort(machine, Collection::of(Shape::List, elements.into_iter().take(2)), None)?;
            None
        }
        "sort" if call.owner == "java/util/Collections" && machine.strategy.uses_approximate_models => {
            return sorting::sort_list(machine, call);
        }
        "newSetFromMap" | "newKeySet" if machine.strategy.uses_approximate_models && call.arguments.len() < 2 => {
            Some(Vec::new())
        }
        "enumeration" if let Some(all) = machine.heap.collection(first).cloned() => {
            return Ok(iterators::new_iterator(machine, all, None));
        }
        "copyOf"
            if call.arguments.len() == 1
                && let Some(copy) = machine.heap.collection(first).cloned() =>
        {
            return Ok(new_object(machine, copy));
        }
        "list" => machine.heap.remaining(first),
        name if name.starts_with("unmodifiable") || name.starts_with("synchronized") => {
            return if machine.heap.collection(first).is_some() { Ok(first) } else { opaque::call(machine, call) };
        }
        "copyOf" if call.owner == "java/util/Arrays" && call.arguments.len() == 2 => {
            let length = call
                .argument(1)
                .int()
                .and_then(|length| usize::try_from(length).ok())
                .filter(|&length| length <= MOST_ENTRIES);
            return match first.object().zip(length) {
                Some((array, length)) => Ok(objects::copy_array(machine, array, Some(length))),
                None => opaque::call(machine, call),
            };
        }
        "addAll"
            if let Value::Object(id) = first
                && machine.heap.collection(first).is_some() =>
        {
            let added = machine
                .heap
                .elements(call.argument(1))
                .map_or(Collection::unknown(Shape::List), |all| Collection::of(Shape::List, all));
            add_entries(machine, id, &added);
            return VOID;
        }
        _ => None,
    };
    let Some(elements) = elements else { return opaque::call(machine, call) };
    let mut collection =
        Collection { ordered: shape == Shape::List, ..Collection::of(shape, elements.iter().copied()) };
    if shape == Shape::Map {
        collection.entries = elements.chunks_exact(2).map(|pair| (pair[0], pair[1])).collect();
    }
    Ok(new_object(machine, collection))
}
