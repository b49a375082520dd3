//! The names and types of one class file, each worked out once and only when it is needed.

use classfile::{ClassFile, ClassIndex, ConstantPool, Element, Utf8Index};
use rustc_hash::FxHashMap;

use crate::Name;
use crate::verify::Type;

/// A descriptor as the types of the slots that it takes and gives. A field's descriptor only gives.
#[derive(Clone, Copy, Default)]
pub(crate) struct Signature {
    start: u32,
    parameters: u16,
    results: u8,
    is_known: bool,
}

#[derive(Clone, Copy)]
struct Cached {
    name: Option<Name>,
    /// `Type::TOP` until it is known.
    class: Type,
    signature: Signature,
}

/// The constants of a well-formed class file.
pub(crate) struct Symbols<'a> {
    pub(crate) pool: &'a ConstantPool<'a>,
    cache: Vec<Cached>,
    slots: Vec<Type>,
    /// By [`Type::number`].
    classes: Vec<(&'a [u8], Option<Name>)>,
    numbers: FxHashMap<&'a [u8], Type>,
}

impl<'a> Symbols<'a> {
    pub(crate) fn new(pool: &'a ConstantPool<'a>) -> Self {
        let expected = pool.count() / 4;
        let mut classes = Vec::with_capacity(Type::WELL_KNOWN.len() + expected);
        classes.extend(Type::WELL_KNOWN.map(|name| (name.as_bytes(), None)));
        Self {
            pool,
            cache: vec![Cached { name: None, class: Type::TOP, signature: Signature::default() }; pool.count()],
            slots: Vec::with_capacity(pool.count() / 2),
            classes,
            numbers: FxHashMap::with_capacity_and_hasher(expected, Default::default()),
        }
    }

    /// Interns the names and descriptors that a summary of the code will hold, which is faster than one by one.
    pub(crate) fn intern_all(&mut self, file: &ClassFile) {
        let declared = file.fields.iter().chain(&file.methods).flat_map(|member| [member.name, member.descriptor]);
        let mut is_wanted = self.pool.linked_texts();
        declared.for_each(|index| is_wanted.get_mut(usize::from(index.0)).into_iter().for_each(|it| *it = true));
        // Without a branch, which could not be predicted.
        let (mut wanted, mut count) = (vec![Utf8Index(0); is_wanted.len()], 0);
        for (index, is_wanted) in is_wanted.into_iter().enumerate() {
            wanted[count] = Utf8Index(index as u16);
            count += usize::from(is_wanted);
        }
        let (wanted, pool) = (&wanted[..count], self.pool);
        let texts = wanted.iter().map(|&index| pool.utf8(index).map_or(&[][..], |text| text.0));
        for (index, name) in wanted.iter().zip(Name::all_from_modified_utf8(texts)) {
            self.cache[usize::from(index.0)].name = Some(name);
        }
    }

    #[inline]
    pub(crate) fn bytes(&self, index: Utf8Index) -> &'a [u8] {
        self.pool.utf8(index).map_or(&[], |text| text.0)
    }

    /// The interned text of a `Utf8` constant.
    #[inline]
    pub(crate) fn name(&mut self, index: Utf8Index) -> classfile::Result<Name> {
        let text = self.pool.utf8(index)?;
        Ok(*self.cache[usize::from(index.0)].name.get_or_insert_with(|| Name::from_modified_utf8(text.0)))
    }

    /// The interned name of a `Class` constant.
    #[inline]
    pub(crate) fn class_name(&mut self, index: ClassIndex) -> classfile::Result<Name> {
        self.name(self.pool.class_name_index(index)?)
    }

    /// The type that a `Class` constant stands for, if there is one at `index`.
    #[inline]
    pub(crate) fn class(&mut self, index: ClassIndex) -> Option<Type> {
        let known = self.cache.get(usize::from(index.0))?.class;
        if known != Type::TOP { Some(known) } else { self.read_class(index) }
    }

    fn read_class(&mut self, index: ClassIndex) -> Option<Type> {
        let name_index = self.pool.class_name_index(index).ok()?;
        let name = self.bytes(name_index);
        let class = if name.starts_with(b"[") { self.field_type(name)?.0 } else { self.class_named(name) };
        if let Some(name) = self.cache.get(usize::from(name_index.0))?.name.filter(|_| class.is_object()) {
            self.classes[class.number()].1 = Some(name);
        }
        self.cache[usize::from(index.0)].class = class;
        Some(class)
    }

    pub(crate) fn class_named(&mut self, name: &'a [u8]) -> Type {
        *self.numbers.entry(name).or_insert_with(|| {
            let known =
                name.starts_with(b"java/").then(|| Type::WELL_KNOWN.iter().position(|known| known.as_bytes() == name));
            Type::numbered(known.flatten().unwrap_or_else(|| {
                self.classes.push((name, None));
                self.classes.len() - 1
            }))
        })
    }

    /// A type that differs from every other, even from one of the same name.
    pub(crate) fn namesake(&mut self, name: Name) -> Type {
        self.classes.push((name.as_str().as_bytes(), Some(name)));
        Type::numbered(self.classes.len() - 1)
    }

    /// The name of the class, or the letter of the primitive type, that is left of `class` without its dimensions.
    #[inline]
    pub(crate) fn element_name(&mut self, class: Type) -> Name {
        let (text, name) = &mut self.classes[class.number()];
        *name.get_or_insert_with(|| Name::from_modified_utf8(text))
    }

    /// The descriptor at `index`.
    #[inline]
    pub(crate) fn signature(&mut self, index: Utf8Index) -> Signature {
        match self.cache.get(usize::from(index.0)) {
            Some(cached) if cached.signature.is_known => cached.signature,
            Some(_) => self.read_signature(index),
            None => Signature::default(),
        }
    }

    #[inline]
    pub(crate) fn parameters(&self, signature: Signature) -> &[Type] {
        &self.slots[signature.start as usize..][..signature.parameters.into()]
    }

    #[inline]
    pub(crate) fn results(&self, signature: Signature) -> &[Type] {
        &self.slots[signature.start as usize + usize::from(signature.parameters)..][..signature.results.into()]
    }

    fn read_signature(&mut self, index: Utf8Index) -> Signature {
        let start = self.slots.len();
        let mut rest = self.bytes(index);
        if let Some(parameters) = rest.strip_prefix(b"(") {
            rest = self.push_types(parameters).get(1..).unwrap_or_default();
        }
        // No stack holds more slots than this.
        self.slots.truncate(start + usize::from(u16::MAX));
        let parameters = self.slots.len() - start;
        self.push_types(rest);
        let results = (self.slots.len() - start - parameters) as u8;
        let signature = Signature { start: start as u32, parameters: parameters as u16, results, is_known: true };
        self.cache[usize::from(index.0)].signature = signature;
        signature
    }

    fn push_types(&mut self, mut descriptors: &'a [u8]) -> &'a [u8] {
        while let Some((first, rest)) = self.field_type(descriptors) {
            self.slots.push(first);
            self.slots.extend(first.second_half());
            descriptors = rest;
        }
        descriptors
    }

    fn field_type(&mut self, descriptor: &'a [u8]) -> Option<(Type, &'a [u8])> {
        let dimensions = descriptor.iter().position(|&byte| byte != b'[')?;
        let rest = &descriptor[dimensions + 1..];
        let element = match descriptor[dimensions] {
            b'L' => {
                let end = memchr::memchr(b';', rest)?;
                return Some((self.class_named(&rest[..end]).with_dimensions(dimensions), &rest[end + 1..]));
            }
            b'Z' => Element::Boolean,
            b'B' => Element::Byte,
            b'C' => Element::Char,
            b'S' => Element::Short,
            b'I' => Element::Int,
            b'J' => Element::Long,
            b'F' => Element::Float,
            b'D' => Element::Double,
            _ => return None,
        };
        let primitive = if dimensions == 0 {
            Type::of(element.kind())
        } else {
            Type::array_of(element).with_dimensions(dimensions)
        };
        Some((primitive, rest))
    }
}
