//! Objects and variables, with what is known of them on each path.

use loader::{ClassId, FieldId, Name};
use rustc_hash::{FxHashMap, FxHashSet};

use super::alternatives::Choices;
use super::region::Regions;
use super::{Doubted, Native, RegionId, Value};
use crate::DoubtKind;

/// Computed strings are interned for good, so their length and their total are bounded.
const LONGEST_TEXT: usize = 1 << 16;
const MOST_TEXT_BYTES: usize = 1 << 26;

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

/// One heap serves all paths. Reads and writes are those of the path that is being followed.
#[derive(Clone, Debug)]
pub(crate) struct Heap {
    pub(crate) regions: Regions,
    /// The region of the path that is being followed.
    pub(crate) region: RegionId,
    objects: Vec<Object>,
    /// The static fields that have been assigned.
    pub(crate) statics: FxHashMap<FieldId, Cell>,
    /// The fields that were assigned through an unknown reference, which may have been any escaped object.
    pub(crate) untracked_fields: FxHashSet<FieldId>,
    pub(super) choices: Choices,
    text_bytes: usize,
    sees_every_write: bool,
}

impl Heap {
    pub(crate) fn new(sees_every_write: bool) -> Self {
        Self {
            regions: Regions::default(),
            region: RegionId::ROOT,
            objects: Vec::new(),
            statics: FxHashMap::default(),
            untracked_fields: FxHashSet::default(),
            choices: Choices::default(),
            text_bytes: 0,
            sees_every_write,
        }
    }

    /// Moves into a new child of the current region, and gives the region to go back to.
    pub(crate) fn enter_fork(&mut self, doubt: Option<Doubted>) -> RegionId {
        let outer = self.region;
        self.region = self.regions.fork(outer, doubt);
        outer
    }

    /// The doubts that the current path has met since it was in `outer`, innermost first.
    pub(crate) fn doubts_since(&self, outer: RegionId) -> impl Iterator<Item = Doubted> {
        self.regions.doubts(self.region, outer)
    }

    pub(crate) fn allocate(&mut self, class: ClassId, native: Native) -> ObjectId {
        let born = self.region;
        let cells = Vec::new();
        self.objects.push(Object { class, native, approximate: false, blank: false, escaped: false, born, cells });
        ObjectId(self.objects.len() as u32 - 1)
    }

    /// A reference to a new object of exactly this class.
    pub(crate) fn new_object(&mut self, class: ClassId, native: Native) -> Value {
        Value::Object(self.allocate(class, native))
    }

    /// A reference to a new object of some class below `supertype`, such as that of a lambda or a proxy.
    pub(crate) fn new_object_below(&mut self, supertype: ClassId, native: Native) -> Value {
        let id = self.allocate(supertype, native);
        self.object_mut(id).approximate = true;
        Value::Object(id)
    }

    /// Some instance of the class, of which nothing else is known. It exists on every path.
    pub(crate) fn stand_in(&mut self, class: ClassId, native: Native) -> ObjectId {
        let id = self.allocate(class, native);
        let object = self.object_mut(id);
        object.born = RegionId::ROOT;
        object.blank = true;
        object.escaped = true;
        id
    }

    /// A string that the program has computed.
    pub(crate) fn text(&mut self, text: &str) -> Value {
        self.text_bytes += text.len();
        if text.len() > LONGEST_TEXT || self.text_bytes > MOST_TEXT_BYTES {
            return Value::SOMETHING;
        }
        if text == loader::WITHHELD {
            return Value::Unknown { taint: Some(DoubtKind::Setting), non_null: true };
        }
        Value::Text { text: Name::new(text), literal: false }
    }

    pub(crate) fn object(&self, id: ObjectId) -> &Object {
        &self.objects[id.0 as usize]
    }

    pub(crate) fn object_mut(&mut self, id: ObjectId) -> &mut Object {
        &mut self.objects[id.0 as usize]
    }

    /// Whether a change made now happens on every path on which the object exists.
    pub(crate) fn changes_surely(&self, id: ObjectId) -> bool {
        self.regions.contains(self.region, self.object(id).born)
    }

    /// Why the object may not have been made on the current path, if so.
    pub(crate) fn doubt_of_existence(&self, value: Value) -> Option<DoubtKind> {
        let born = self.object(value.object()?).born;
        let doubts = self.regions.doubts(born, self.regions.common_ancestor(born, self.region));
        doubts.filter(|doubt| doubt.site.is_some()).map(|doubt| doubt.kind).max()
    }

    /// A null that is read from the heap is only as sure as our view of all writes.
    pub(crate) fn as_read(&self, value: Value) -> Value {
        if value == Value::Null && !self.sees_every_write { Value::Unset } else { value }
    }

    pub(crate) fn read(&mut self, cell: Cell) -> Value {
        self.read_in(cell, self.region)
    }

    /// What `cell` holds on the paths of `region`.
    fn read_in(&mut self, cell: Cell, region: RegionId) -> Value {
        match cell.earlier {
            Some(earlier) if !self.regions.contains(cell.region, region) => {
                let taint = self.regions.taint_between(cell.region, region);
                self.join(cell.value, earlier, taint)
            }
            _ => cell.value,
        }
    }

    /// `cell`, which belongs to no object and so exists on every path, after an assignment.
    pub(crate) fn written_globally(&mut self, cell: Cell, value: Value) -> Cell {
        self.written(cell, RegionId::ROOT, value)
    }

    /// `cell`, which has existed since the region `born`, after an assignment.
    fn written(&mut self, cell: Cell, born: RegionId, value: Value) -> Cell {
        let region = self.region;
        let earlier = if self.regions.contains(region, born) {
            None
        } else if self.regions.resolve(cell.region) == self.regions.resolve(region) && cell.earlier.is_some() {
            cell.earlier
        } else {
            Some(self.read_in(cell, born))
        };
        Cell { value, region, earlier }
    }

    /// What a field holds, if it has been assigned on some path.
    pub(crate) fn get(&mut self, id: ObjectId, slot: Slot) -> Option<Value> {
        let cell = self.object(id).cells.iter().find(|cell| cell.0 == slot)?.1;
        Some(self.read(cell))
    }

    /// Assigns a field that held `initial` until its first assignment.
    pub(crate) fn set(&mut self, id: ObjectId, slot: Slot, initial: Value, value: Value) {
        let cells = &mut self.object_mut(id).cells;
        let index = cells.iter().position(|cell| cell.0 == slot).unwrap_or_else(|| {
            cells.push((slot, Cell::new(initial)));
            cells.len() - 1
        });
        let Object { born, escaped, ref cells, .. } = *self.object(id);
        self.object_mut(id).cells[index].1 = self.written(cells[index].1, born, value);
        if escaped {
            self.escape(value);
        }
    }

    pub(crate) fn hidden(&mut self, id: ObjectId, slot: Hidden) -> Value {
        self.get(id, Slot::Hidden(slot)).unwrap_or(Value::UNKNOWN)
    }

    pub(crate) fn set_hidden(&mut self, id: ObjectId, slot: Hidden, value: Value) {
        self.set(id, Slot::Hidden(slot), Value::UNKNOWN, value);
    }

    /// Assigns an element of an array whose elements are tracked.
    pub(crate) fn set_element(&mut self, id: ObjectId, index: usize, value: Value) {
        let Object { born, native: Native::Array(Some(ref cells)), .. } = *self.object(id) else { return };
        let cell = self.written(cells[index], born, value);
        if let Native::Array(Some(cells)) = &mut self.object_mut(id).native {
            cells[index] = cell;
        }
    }

    pub(crate) fn escape_all(&mut self, values: impl IntoIterator<Item = Value>) {
        for value in values {
            self.escape(value);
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
                    collection.lose_track();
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
