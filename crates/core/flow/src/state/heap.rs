//! Objects and variables, with what is known of them on each path.

use loader::{ClassId, FieldId};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};

use super::region::Regions;
use super::value::ChoiceId;
use super::{Native, RegionId, Taint, Value};

/// More alternatives than this make an unknown value.
const MOST_ALTERNATIVES: usize = 6;

pub(crate) type Alternatives = SmallVec<[Value; MOST_ALTERNATIVES]>;

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Debug)]
pub(crate) struct ObjectId(u32);

impl ObjectId {
    /// A stand-in for `System.identityHashCode`, which differs in every real run.
    pub(crate) fn identity_hash(self) -> u32 {
        self.0.wrapping_mul(0x9E37_79B1) >> 2 | 0x1000_0000
    }
}

/// A variable: a field, an array element, or a piece of a model's state.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cell {
    value: Value,
    /// Where `value` was written. On paths outside, the cell may still hold `earlier`.
    region: RegionId,
    earlier: Option<Value>,
}

impl Cell {
    pub(crate) fn new(value: Value) -> Self {
        Self { value, region: RegionId::ROOT, earlier: None }
    }

    /// What was written last, on whichever path.
    pub(crate) fn latest(&self) -> Value {
        self.value
    }
}

/// The private state of a JDK class that a model tracks.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Hidden {
    Message,
    Cause,
    Name,
    Ordinal,
    Content,
    /// The code that a thread runs, or that gives a thread-local variable its first value.
    Task,
    Position,
    ContextLoader,
    /// For a stream or its bytes, the object whose content is what was written to it.
    Serialised,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Slot {
    Field(FieldId),
    Hidden(Hidden),
}

#[derive(Clone, Debug)]
pub(crate) struct Object {
    pub(crate) class: ClassId,
    pub(crate) native: Native,
    /// `class` is only a supertype of the object's class.
    pub(crate) approximate: bool,
    /// Its constructor was not followed, so a field that we never saw written is unknown.
    pub(crate) blank: bool,
    /// Code that is not followed, or a reference that is not tracked, may reach it.
    pub(crate) escaped: bool,
    pub(crate) born: RegionId,
    cells: Vec<(Slot, Cell)>,
}

impl Object {
    /// What was written last to each field.
    pub(crate) fn latest_values(&self) -> impl Iterator<Item = (Slot, Value)> {
        self.cells.iter().map(|(slot, cell)| (*slot, cell.latest()))
    }
}

#[derive(Clone, Default, Debug)]
pub(crate) struct Heap {
    pub(crate) regions: Regions,
    objects: Vec<Object>,
    choices: Vec<Alternatives>,
    choice_ids: FxHashMap<Alternatives, ChoiceId>,
    /// The fields that were assigned through an unknown reference, which may have been any escaped object.
    pub(crate) wild_fields: FxHashSet<FieldId>,
}

impl Heap {
    pub(crate) fn allocate(&mut self, class: ClassId, native: Native, born: RegionId) -> ObjectId {
        let cells = Vec::new();
        self.objects.push(Object { class, native, approximate: false, blank: false, escaped: false, born, cells });
        ObjectId(self.objects.len() as u32 - 1)
    }

    pub(crate) fn object(&self, id: ObjectId) -> &Object {
        &self.objects[id.0 as usize]
    }

    pub(crate) fn object_mut(&mut self, id: ObjectId) -> &mut Object {
        &mut self.objects[id.0 as usize]
    }

    /// Whether a change made in `region` happens on every path on which the object exists.
    pub(crate) fn changes_surely(&self, id: ObjectId, region: RegionId) -> bool {
        self.regions.contains(region, self.object(id).born)
    }

    /// What `cell` holds on the paths of `region`.
    pub(crate) fn read(&mut self, cell: Cell, region: RegionId) -> Value {
        match cell.earlier {
            Some(earlier) if !self.regions.contains(cell.region, region) => {
                let taint = self.regions.taint_between(cell.region, region);
                self.join(cell.value, earlier, taint)
            }
            _ => cell.value,
        }
    }

    /// `cell`, which has existed since the region `born`, after an assignment in `region`.
    pub(crate) fn written(&mut self, cell: Cell, born: RegionId, value: Value, region: RegionId) -> Cell {
        let earlier = if self.regions.contains(region, born) {
            None
        } else if self.regions.resolve(cell.region) == self.regions.resolve(region) && cell.earlier.is_some() {
            cell.earlier
        } else {
            Some(self.read(cell, born))
        };
        Cell { value, region, earlier }
    }

    /// What a field holds, if it has been assigned on some path.
    pub(crate) fn get(&mut self, id: ObjectId, slot: Slot, region: RegionId) -> Option<Value> {
        let cell = self.object(id).cells.iter().find(|cell| cell.0 == slot)?.1;
        Some(self.read(cell, region))
    }

    /// Assigns a field that held `initial` until its first assignment.
    pub(crate) fn set(&mut self, id: ObjectId, slot: Slot, initial: Value, value: Value, region: RegionId) {
        let cells = &mut self.object_mut(id).cells;
        let index = cells.iter().position(|cell| cell.0 == slot).unwrap_or_else(|| {
            cells.push((slot, Cell::new(initial)));
            cells.len() - 1
        });
        let Object { born, escaped, ref cells, .. } = *self.object(id);
        self.object_mut(id).cells[index].1 = self.written(cells[index].1, born, value, region);
        if escaped {
            self.escape(value);
        }
    }

    /// Assigns an element of an array whose elements are tracked.
    pub(crate) fn set_element(&mut self, id: ObjectId, index: usize, value: Value, region: RegionId) {
        let Object { born, native: Native::Array(Some(ref cells)), .. } = *self.object(id) else { return };
        let cell = self.written(cells[index], born, value, region);
        if let Native::Array(Some(cells)) = &mut self.object_mut(id).native {
            cells[index] = cell;
        }
    }

    /// Each value that `value` may be.
    pub(crate) fn alternatives(&self, value: Value) -> Alternatives {
        match value {
            Value::OneOf(choice, _) => self.choices[choice.0 as usize].clone(),
            _ => smallvec![value],
        }
    }

    /// Whether the reference is null, if that is known.
    pub(crate) fn is_null(&self, value: Value) -> Option<bool> {
        match value {
            Value::Unknown { non_null, .. } => non_null.then_some(false),
            Value::OneOf(..) => {
                self.alternatives(value).iter().all(|&one| self.is_null(one) == Some(false)).then_some(false)
            }
            _ => Some(value.is_null()),
        }
    }

    /// A value that may be either. If they differ, which it is depends on something with this `taint`.
    pub(crate) fn join(&mut self, first: Value, second: Value, taint: Taint) -> Value {
        if first == second {
            return first;
        }
        let taint = taint.max(first.taint()).max(second.taint());
        if first.is_primitive() || second.is_primitive() {
            return Value::tainted(taint);
        }
        let mut all = self.alternatives(first);
        all.extend(self.alternatives(second));
        self.one_of(all, taint)
    }

    /// A reference that is one of `all`.
    pub(crate) fn one_of(&mut self, mut all: Alternatives, taint: Taint) -> Value {
        let non_null = all.iter().all(|&one| self.is_null(one) == Some(false));
        let has_unknown = all.iter().any(|one| !one.is_known());
        if has_unknown {
            // Beside an unknown value, only objects are worth keeping: calls on them can be followed.
            all.retain(|one| matches!(one, Value::Object(_)));
            all.push(Value::Unknown { taint: None, non_null });
        }
        all.iter_mut().filter(|one| one.is_null()).for_each(|one| *one = Value::Unset);
        all.sort_unstable();
        all.dedup();
        match all[..] {
            [only] if only.is_known() => only,
            [_, _, ..] if all.len() <= MOST_ALTERNATIVES => {
                let next = ChoiceId(self.choices.len() as u32);
                let id = *self.choice_ids.entry(all.clone()).or_insert(next);
                if id == next {
                    self.choices.push(all);
                }
                Value::OneOf(id, taint)
            }
            _ => {
                all.into_iter().for_each(|one| self.escape(one));
                Value::Unknown { taint, non_null }
            }
        }
    }

    /// Gives up tracking `value`: from now on, it and all that it refers to can change unseen.
    pub(crate) fn escape(&mut self, value: Value) {
        if !matches!(value, Value::Object(_) | Value::OneOf(..)) {
            return;
        }
        let mut pending = vec![value];
        while let Some(value) = pending.pop() {
            if matches!(value, Value::OneOf(..)) {
                pending.extend(self.alternatives(value));
            }
            let Some(object) = value.object().map(|id| self.object_mut(id)).filter(|object| !object.escaped) else {
                continue;
            };
            object.escaped = true;
            let held = |cell: &Cell| [Some(cell.value), cell.earlier].into_iter().flatten();
            pending.extend(object.cells.iter().flat_map(|cell| held(&cell.1)));
            match &mut object.native {
                Native::Array(Some(cells)) => pending.extend(cells.iter().flat_map(held)),
                Native::Lambda(lambda) => pending.extend(&lambda.captured),
                Native::Builder(text) => *text = None,
                Native::Collection(collection) => {
                    (collection.exact, collection.open) = (false, true);
                    pending.extend(collection.entries.iter().flat_map(|entry| [entry.0, entry.1]));
                }
                Native::Iterator(collection) => pending.extend(collection.elements()),
                Native::Stub(results) => pending.extend(results.iter().map(|result| result.1)),
                Native::MapEntry(key, value) => pending.extend([*key, *value]),
                Native::Optional(value) | Native::Proxy(value) => pending.push(*value),
                _ => {}
            }
        }
    }
}
