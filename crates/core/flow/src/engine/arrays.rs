//! Arrays, whose elements are tracked one by one while that is cheap.

use classfile::{Element, FieldType};
use loader::{ClassId, LoaderId, Name};

use crate::Machine;
use crate::completion::{Abrupt, Completion, OrUndecodable};
use crate::state::{Cell, Native, Value};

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
        let class = self.vm.load(LoaderId::BOOTSTRAP, Name::new(name)).or_undecodable()?;
        self.new_array(class, &[length])
    }

    /// An array of `class` with these lengths, outermost first.
    pub(crate) fn new_array(&mut self, class: ClassId, lengths: &[Value]) -> Completion {
        let (length, inner) = lengths.split_first().or_undecodable()?;
        let length = match length.int() {
            Some(negative @ ..0) => {
                return self.throw_new("java/lang/NegativeArraySizeException", Some(&negative.to_string()));
            }
            length => length.map(|length| length as usize),
        };
        let is_tracked = |&length: &usize| {
            length <= self.strategy.longest_array && (inner.is_empty() || self.strategy.tracks_nested_arrays)
        };
        let Some(length) = length.filter(is_tracked) else {
            return Ok(self.heap.new_object(class, Native::Array(None)));
        };
        self.budget.spend(length as u64);
        let component = self.vm.class(class).component.or_undecodable()?;
        let zero = FieldType::parse(&self.vm.class(class).name()[1..])
            .map_or(Value::Null, |element| Value::zero(element.kind()));
        let mut element = || match inner {
            [] => Ok(zero),
            _ if self.take_step() => self.new_array(component, inner),
            _ => Err(Abrupt::Halted),
        };
        let cells = (0..length).map(|_| element().map(Cell::new)).collect::<Completion<_>>()?;
        Ok(self.heap.new_object(class, Native::Array(Some(cells))))
    }

    /// An array of the JDK's class `class`, such as `[Ljava/lang/String;`.
    pub(crate) fn array_of(&mut self, class: &str, elements: impl IntoIterator<Item = Value>) -> Value {
        let cells = elements.into_iter().map(Cell::new).collect();
        self.jdk_class(class).map_or(Value::SOMETHING, |class| self.heap.new_object(class, Native::Array(Some(cells))))
    }

    pub(super) fn array_length(&mut self, array: Value) -> Completion {
        self.dereference(array)?;
        let length = array.object().and_then(|id| self.heap.tracked_length(id));
        Ok(length.map_or(Value::tainted(array.taint()), |length| Value::Int(length as i32)))
    }

    pub(super) fn array_load(&mut self, array: Value, index: Value) -> Completion {
        self.dereference(array)?;
        let taint = array.taint().max(index.taint());
        let Some((id, length)) = array.object().and_then(|id| Some((id, self.heap.tracked_length(id)?))) else {
            self.heap.escape(array);
            return Ok(Value::tainted(taint));
        };
        match index.int() {
            Some(index) => self
                .within(index, length)
                .map(|index| index.map_or(Value::UNKNOWN, |index| self.heap.element(id, index))),
            None => {
                let elements = self.heap.elements(array).unwrap_or_default();
                Ok(self.heap.any_of(elements, taint))
            }
        }
    }

    pub(crate) fn array_store(&mut self, array: Value, index: Value, value: Value) -> Completion<()> {
        self.dereference(array)?;
        let tracked = array.object().and_then(|id| Some((id, index.int()?, self.heap.tracked_length(id)?)));
        match tracked {
            Some((id, index, length)) if !self.heap.object(id).escaped => {
                if let Some(index) = self.within(index, length)? {
                    self.heap.set_element(id, index, value);
                }
            }
            _ => self.heap.escape_all([array, value]),
        }
        Ok(())
    }

    /// The index, if it is in bounds. Out of bounds it throws, unless the path itself may be impossible.
    fn within(&mut self, index: i32, length: usize) -> Completion<Option<usize>> {
        let inside = usize::try_from(index).ok().filter(|&index| index < length);
        if inside.is_none() && self.is_certain() {
            let message = match self.vm.world().jdk().release() {
                ..11 => index.to_string(),
                _ => format!("Index {index} out of bounds for length {length}"),
            };
            return self.throw_new("java/lang/ArrayIndexOutOfBoundsException", Some(&message));
        }
        Ok(inside)
    }
}
