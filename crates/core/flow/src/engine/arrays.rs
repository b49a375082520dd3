//! Arrays, whose elements are tracked one by one while that is cheap.

use classfile::{Element, FieldType};
use loader::{ClassId, LoaderId, Name};

use super::Completion;
use crate::Machine;
use crate::state::{Cell, Native, ObjectId, Value};

const LONGEST_WHEN_MERGING: usize = 256;
const LONGEST_WHEN_EXACT: usize = 1 << 20;

impl Machine {
    pub(super) fn new_primitive_array(&mut self, element: Element, length: Value) -> Completion {
        let name = match element {
            Element::Boolean => "[Z",
            Element::Byte => "[B",
            Element::Char => "[C",
            Element::Short => "[S",
            Element::Int => "[I",
            Element::Long => "[J",
            Element::Float => "[F",
            _ => "[D",
        };
        let class = self.vm.load(LoaderId::BOOTSTRAP, Name::new(name)).ok()?;
        self.new_array(class, &[length])
    }

    /// An array of `class` with these lengths, outermost first.
    pub(crate) fn new_array(&mut self, class: ClassId, lengths: &[Value]) -> Completion {
        let (length, inner) = lengths.split_first()?;
        let length = match length.int() {
            Some(negative @ ..0) => {
                return self.throw_new("java/lang/NegativeArraySizeException", Some(&negative.to_string()));
            }
            length => length.map(|length| length as usize),
        };
        let longest = if self.is_exact() { LONGEST_WHEN_EXACT } else { LONGEST_WHEN_MERGING };
        let Some(length) = length.filter(|&length| length <= longest && (inner.is_empty() || self.is_exact())) else {
            return Some(self.allocate(class, Native::Array(None)));
        };
        self.steps += length as u64;
        let component = self.vm.class(class).component?;
        let zero = FieldType::parse(&self.vm.class(class).name()[1..])
            .map_or(Value::Null, |element| Value::zero(element.kind()));
        let mut element = || {
            if inner.is_empty() { Some(zero) } else { self.take_step().then(|| self.new_array(component, inner))? }
        };
        let cells = (0..length).map(|_| element().map(Cell::new)).collect::<Option<_>>()?;
        Some(self.allocate(class, Native::Array(Some(cells))))
    }

    /// An array of the JDK's class `class`, such as `[Ljava/lang/String;`.
    pub(crate) fn array_of(&mut self, class: &str, elements: impl IntoIterator<Item = Value>) -> Value {
        let cells = elements.into_iter().map(Cell::new).collect();
        self.jdk_class(class).map_or(Value::SOMETHING, |class| self.allocate(class, Native::Array(Some(cells))))
    }

    /// The elements of an array, if their number is known.
    pub(crate) fn elements(&mut self, array: Value) -> Option<Vec<Value>> {
        let id = array.object()?;
        Some((0..self.tracked_length(id)?).map(|index| self.element(id, index)).collect())
    }

    pub(super) fn array_length(&mut self, array: Value) -> Completion {
        self.dereference(array)?;
        let length = array.object().and_then(|id| self.tracked_length(id));
        Some(length.map_or(Value::tainted(array.taint()), |length| Value::Int(length as i32)))
    }

    pub(super) fn array_load(&mut self, array: Value, index: Value) -> Completion {
        self.dereference(array)?;
        let taint = array.taint().max(index.taint());
        let Some((id, length)) = array.object().and_then(|id| Some((id, self.tracked_length(id)?))) else {
            self.heap.escape(array);
            return Some(Value::tainted(taint));
        };
        match index.int() {
            Some(index) => {
                self.within(index, length).map(|index| index.map_or(Value::UNKNOWN, |index| self.element(id, index)))
            }
            None => {
                let elements = self.elements(array).unwrap_or_default();
                Some(self.any_of(elements, taint))
            }
        }
    }

    pub(crate) fn array_store(&mut self, array: Value, index: Value, value: Value) -> Option<()> {
        self.dereference(array)?;
        let tracked = array.object().and_then(|id| Some((id, index.int()?, self.tracked_length(id)?)));
        match tracked {
            Some((id, index, length)) if !self.heap.object(id).escaped => {
                if let Some(index) = self.within(index, length)? {
                    self.heap.set_element(id, index, value, self.region);
                }
            }
            _ => [array, value].into_iter().for_each(|value| self.heap.escape(value)),
        }
        Some(())
    }

    /// The index, if it is in bounds. Out of bounds it throws, unless the path itself may be impossible.
    fn within(&mut self, index: i32, length: usize) -> Option<Option<usize>> {
        let inside = usize::try_from(index).ok().filter(|&index| index < length);
        if inside.is_none() && self.is_certain() {
            let message = match self.vm.world().jdk().release() {
                ..11 => index.to_string(),
                _ => format!("Index {index} out of bounds for length {length}"),
            };
            return self.throw_new("java/lang/ArrayIndexOutOfBoundsException", Some(&message));
        }
        Some(inside)
    }

    fn tracked_length(&self, id: ObjectId) -> Option<usize> {
        match &self.heap.object(id).native {
            Native::Array(Some(cells)) => Some(cells.len()),
            _ => None,
        }
    }

    fn element(&mut self, id: ObjectId, index: usize) -> Value {
        let object = self.heap.object(id);
        let (Native::Array(Some(cells)), escaped) = (&object.native, object.escaped) else { return Value::UNKNOWN };
        let value = self.heap.read(cells[index], self.region);
        if escaped { self.heap.join(value, Value::UNKNOWN, None) } else { self.as_read(value) }
    }
}
