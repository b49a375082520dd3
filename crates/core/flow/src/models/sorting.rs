//! Sorting, and the first and last key of a sorted map, by which libraries pick the provider of the highest priority.

use super::{Call, opaque};
use crate::completion::{Completion, VOID};
use crate::state::{Collection, Value};
use crate::{DoubtKind, Machine};

/// Each comparison runs the program's code.
const MOST_SORTED: usize = 12;

/// `List.sort` and `Collections.sort`.
pub(super) fn sort_list(machine: &mut Machine, call: &Call) -> Completion {
    let (Some(id), Some(list)) = (call.argument(0).object(), machine.heap.collection(call.argument(0)).cloned()) else {
        return opaque::call(machine, call);
    };
    let sorted = sort(machine, list, call.arguments.get(1).copied())?;
    machine.heap.change_collection(id, |list, _| {
        list.exact &= sorted.exact;
        if list.entries.len() == sorted.entries.len() {
            list.entries = sorted.entries;
        }
    });
    VOID
}

/// The elements in the comparator's order, or their natural one. If that is not known, they are not exact.
pub(super) fn sort(machine: &mut Machine, mut list: Collection, comparator: Option<Value>) -> Completion<Collection> {
    let comparator = comparator.filter(|comparator| !comparator.is_null());
    if list.entries.len() > MOST_SORTED || !list.exact {
        if let [(first, _), (second, _), ..] = list.entries[..] {
            _ = machine.with_doubt(DoubtKind::Callback, |machine| compare(machine, comparator, second, first));
        }
        list.exact = false;
        return Ok(list);
    }
    for unsorted in 1..list.entries.len() {
        for at in (1..=unsorted).rev() {
            match compare(machine, comparator, list.entries[at].0, list.entries[at - 1].0)?.int() {
                Some(..0) => list.entries.swap(at, at - 1),
                Some(_) => break,
                None => return Ok(Collection { exact: false, ..list }),
            }
        }
    }
    Ok(list)
}

fn compare(machine: &mut Machine, comparator: Option<Value>, left: Value, right: Value) -> Completion {
    const COMPARE: &str = "(Ljava/lang/Object;Ljava/lang/Object;)I";
    let Some(comparator) = comparator else {
        return match (left.unboxed().int().zip(right.unboxed().int()), left.text().zip(right.text())) {
            (Some((left, right)), _) => Ok(Value::Int(left.cmp(&right) as i32)),
            (_, Some((left, right))) => Ok(Value::Int(left.encode_utf16().cmp(right.encode_utf16()) as i32)),
            _ => machine.call_virtual("java/lang/Comparable", "compareTo", "(Ljava/lang/Object;)I", vec![left, right]),
        };
    };
    machine.call_virtual("java/util/Comparator", "compare", COMPARE, vec![comparator, left, right])
}

/// `firstKey` and `lastKey` of a map whose keys are known numbers.
pub(super) fn extreme_key(machine: &mut Machine, call: &Call) -> Completion {
    let map = machine.heap.collection(call.argument(0)).filter(|map| map.exact && !map.has_comparator);
    let keys: Option<Vec<_>> =
        map.and_then(|map| map.elements().map(|key| Some((key.unboxed().int()?, key))).collect());
    let keys = keys.unwrap_or_default().into_iter();
    let extreme = if call.name == "firstKey" { keys.min() } else { keys.max() };
    match extreme {
        Some((_, key)) => Ok(key),
        None => opaque::call(machine, call),
    }
}
