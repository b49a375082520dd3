//! The verifiers' types for class names and descriptors. Neighbouring class files use mostly the same ones, so each
//! thread keeps what it has worked out. No result depends on the numbers that the types get.

use std::cell::Cell;

use classfile::Element;
use rustc_hash::FxHashMap;

use crate::Name;
use crate::verify::Type;

/// With more descriptors or classes than this it no longer fits the processor's cache, and starts afresh.
const MOST_KEPT: usize = 1700;

thread_local!(static KEPT: Cell<Option<Vocabulary>> = const { Cell::new(None) });

/// A descriptor as the types of the slots that it takes and gives. A field's descriptor only gives.
#[derive(Clone, Copy)]
pub(crate) struct Signature {
    start: u32,
    parameters: u16,
    pub(super) is_known: bool,
    /// `Type::TOP` for `void`.
    result: Type,
}

impl Default for Signature {
    fn default() -> Self {
        Self { start: 0, parameters: 0, is_known: false, result: Type::TOP }
    }
}

impl Signature {
    #[inline]
    pub(crate) fn parameter_slots(self) -> usize {
        self.parameters.into()
    }

    /// The first slot of what it gives.
    #[inline]
    pub(crate) fn result(self) -> Option<Type> {
        (self.result != Type::TOP).then_some(self.result)
    }
}

struct Class {
    text: &'static str,
    name: Option<Name>,
    /// The last class file that has listed it.
    listed_by: u64,
}

#[derive(Default)]
pub(crate) struct Vocabulary {
    /// By [`Type::number`].
    classes: Vec<Class>,
    by_text: FxHashMap<&'static str, Type>,
    by_name: FxHashMap<Name, Type>,
    signatures: FxHashMap<Name, Signature>,
    slots: Vec<Type>,
    /// How many class files have used it.
    users: u64,
}

impl Vocabulary {
    /// This thread's, for one class file.
    pub(super) fn take() -> Self {
        let mut kept = KEPT.take().unwrap_or_default();
        if kept.classes.is_empty() || kept.classes.len().max(kept.signatures.len()) > MOST_KEPT {
            kept.reset();
        }
        kept.users += 1;
        kept
    }

    pub(super) fn give_back(self) {
        KEPT.set(Some(self));
    }

    fn reset(&mut self) {
        self.classes.clear();
        self.by_text.clear();
        self.by_name.clear();
        self.signatures.clear();
        self.slots.clear();
        for text in Type::WELL_KNOWN {
            let class = self.add(text, None);
            // A class may have a primitive type's letter for its name.
            self.by_text.extend(class.has_element_class().then_some((text, class)));
        }
    }

    fn add(&mut self, text: &'static str, name: Option<Name>) -> Type {
        self.classes.push(Class { text, name, listed_by: 0 });
        Type::numbered(self.classes.len() - 1)
    }

    /// The class, interface or array class of this name.
    #[inline]
    pub(crate) fn class(&mut self, name: Name) -> Option<Type> {
        self.by_name.get(&name).copied().or_else(|| self.read_class(name))
    }

    fn read_class(&mut self, name: Name) -> Option<Type> {
        let class = if name.is_array() { self.field_type(name.as_str())?.0 } else { self.class_named(name.as_str()) };
        if class.is_object() {
            self.classes[class.number()].name = Some(name);
        }
        self.by_name.insert(name, class);
        Some(class)
    }

    pub(crate) fn class_named(&mut self, text: &'static str) -> Type {
        let next = Type::numbered(self.classes.len());
        let class = *self.by_text.entry(text).or_insert(next);
        if class == next { self.add(text, None) } else { class }
    }

    /// A type that differs from every other, even from one of the same name.
    pub(crate) fn namesake(&mut self, name: Name) -> Type {
        self.add(name.as_str(), Some(name))
    }

    /// The name of the class, or the letter of the primitive type, that is left of `class` without its dimensions.
    #[inline]
    pub(crate) fn element_name(&mut self, class: Type) -> Name {
        let Class { text, name, .. } = &mut self.classes[class.number()];
        *name.get_or_insert_with(|| Name::new(text))
    }

    /// Whether the present class file asks this of the element of `class` for the first time.
    pub(super) fn is_unlisted(&mut self, class: Type) -> bool {
        std::mem::replace(&mut self.classes[class.number()].listed_by, self.users) != self.users
    }

    #[inline]
    pub(super) fn signature(&mut self, descriptor: Name) -> Signature {
        self.signatures.get(&descriptor).copied().unwrap_or_else(|| self.read_signature(descriptor))
    }

    #[inline]
    pub(crate) fn parameters(&self, signature: Signature) -> &[Type] {
        &self.slots[signature.start as usize..][..signature.parameters.into()]
    }

    fn read_signature(&mut self, descriptor: Name) -> Signature {
        let start = self.slots.len();
        let mut rest = descriptor.as_str();
        if let Some(parameters) = rest.strip_prefix('(') {
            rest = self.push_types(parameters).get(1..).unwrap_or_default();
        }
        // No stack holds more slots than this.
        self.slots.truncate(start + usize::from(u16::MAX));
        let parameters = self.slots.len() - start;
        let result = self.field_type(rest).map_or(Type::TOP, |(result, _)| result);
        let signature = Signature { start: start as u32, parameters: parameters as u16, is_known: true, result };
        self.signatures.insert(descriptor, signature);
        signature
    }

    fn push_types(&mut self, mut descriptors: &'static str) -> &'static str {
        while let Some((first, rest)) = self.field_type(descriptors) {
            self.slots.push(first);
            self.slots.extend(first.second_half());
            descriptors = rest;
        }
        descriptors
    }

    fn field_type(&mut self, descriptor: &'static str) -> Option<(Type, &'static str)> {
        let dimensions = descriptor.bytes().position(|byte| byte != b'[')?;
        let rest = descriptor.get(dimensions + 1..)?;
        match Element::of_letter(descriptor.as_bytes()[dimensions])? {
            Element::Reference => {
                let (class, rest) = rest.split_at(memchr::memchr(b';', rest.as_bytes())?);
                Some((self.class_named(class).with_dimensions(dimensions), &rest[1..]))
            }
            element if dimensions == 0 => Some((Type::of(element.kind()), rest)),
            element => Some((Type::array_of(element).with_dimensions(dimensions), rest)),
        }
    }
}
