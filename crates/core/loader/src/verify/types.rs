//! The verifiers' types (JVMS 4.10.1.2).

use classfile::{Element, Kind};

use crate::Name;

/// The type of one slot of a frame. From the low end: a byte of flags, a byte of dimensions, four bytes that are a
/// [`Name`], an [`Element`] or an offset, and two that tell namesakes apart.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) struct Type(pub(super) u64);

const INITIALISED: u64 = 1;
const UNINITIALISED: u64 = 2;
const NAMED: u64 = 4;
const ELEMENT_CLASS: u64 = 8;
const RETURN_ADDRESS: u64 = 16;
const FIRST_HALF: u64 = 32;
const SECOND_HALF: u64 = 64;
const DIMENSIONS: u64 = 0xff00;
const PRIMITIVES: [(Element, &str); 8] = {
    use Element::*;
    [(Boolean, "Z"), (Byte, "B"), (Char, "C"), (Short, "S"), (Int, "I"), (Long, "J"), (Float, "F"), (Double, "D")]
};

impl Type {
    pub(crate) const TOP: Self = Self(0);
    pub(super) const INT: Self = Self::new(0, 1);
    pub(super) const FLOAT: Self = Self::new(0, 2);
    pub(super) const LONG: Self = Self::new(FIRST_HALF, 1);
    pub(super) const DOUBLE: Self = Self::new(FIRST_HALF, 2);
    pub(super) const LONG_2: Self = Self::new(SECOND_HALF, 1);
    pub(super) const DOUBLE_2: Self = Self::new(SECOND_HALF, 2);
    pub(super) const NULL: Self = Self(INITIALISED);
    pub(super) const UNINITIALISED_THIS: Self = Self::uninitialised(0xffff);
    pub(super) const OBJECT: Self = Self::class(Name::OBJECT);
    pub(super) const THROWABLE: Self = Self::class(Name::THROWABLE);
    pub(super) const STRING: Self = Self::class(Name::STRING);
    pub(super) const CLASS: Self = Self::class(Name::CLASS);
    pub(super) const METHOD_HANDLE: Self = Self::class(Name::METHOD_HANDLE);
    pub(super) const METHOD_TYPE: Self = Self::class(Name::METHOD_TYPE);
    const CLONEABLE: Self = Self::class(Name::CLONEABLE);
    const SERIALIZABLE: Self = Self::class(Name::SERIALIZABLE);

    const fn new(flags: u64, detail: u32) -> Self {
        Self(flags | (detail as u64) << 16)
    }

    #[inline]
    fn has(self, flags: u64) -> bool {
        self.0 & flags != 0
    }

    #[inline]
    fn detail(self) -> u32 {
        (self.0 >> 16) as u32
    }

    /// The class or interface of this name.
    #[inline]
    pub(crate) const fn class(name: Name) -> Self {
        Self::new(INITIALISED | NAMED | ELEMENT_CLASS, name.bits())
    }

    /// A class that differs from every other of its name but for one with the same `serial`.
    pub(super) fn namesake(name: Name, serial: usize) -> Self {
        Self(Self::class(name).0 | (serial as u64 % 0xffff + 1) << 48)
    }

    /// The first slot of a value of this kind.
    #[inline]
    pub(crate) fn of(kind: Kind) -> Self {
        const BY_KIND: [Type; 5] = {
            let mut types = [Type::OBJECT; 5];
            (types[Kind::Int as usize], types[Kind::Long as usize]) = (Type::INT, Type::LONG);
            (types[Kind::Float as usize], types[Kind::Double as usize]) = (Type::FLOAT, Type::DOUBLE);
            types
        };
        BY_KIND[kind as usize]
    }

    /// Of a primitive element.
    #[inline]
    pub(super) fn array_of(element: Element) -> Self {
        Self::new(INITIALISED | NAMED, element as u32).with_dimensions(1)
    }

    /// The object that the `new` at `offset` makes.
    pub(super) const fn uninitialised(offset: u32) -> Self {
        Self::new(UNINITIALISED, offset)
    }

    /// What a `jsr` to the subroutine at `offset` pushes.
    pub(super) fn return_address(offset: u32) -> Self {
        Self::new(RETURN_ADDRESS, offset)
    }

    /// The offset in an uninitialised type or a return address.
    pub(super) fn offset(self) -> u32 {
        self.detail() & 0xffff
    }

    /// The class or interface that is left of this without its dimensions.
    #[inline]
    pub(crate) fn element_class(self) -> Option<Name> {
        self.has_element_class().then(|| Name::from_bits(self.detail()))
    }

    /// The name of the element class, or else the letter of the primitive element.
    #[inline]
    pub(super) fn element_name(self) -> Name {
        let primitive = || PRIMITIVES.iter().find(|primitive| primitive.0 as u32 == self.detail());
        self.element_class().unwrap_or_else(|| Name::new(primitive().map_or("", |primitive| primitive.1)))
    }

    #[inline]
    pub(super) fn dimensions(self) -> usize {
        usize::from((self.0 >> 8) as u8)
    }

    #[inline]
    pub(super) fn with_dimensions(self, dimensions: usize) -> Self {
        Self(self.0 & !DIMENSIONS | (dimensions.min(255) as u64) << 8)
    }

    /// Of an array of references.
    #[inline]
    pub(super) fn component(self) -> Self {
        self.with_dimensions(self.dimensions() - 1)
    }

    /// A class, an interface or an array.
    #[inline]
    pub(super) fn is_named(self) -> bool {
        self.has(NAMED)
    }

    /// A class or an interface.
    #[inline]
    pub(super) fn is_object(self) -> bool {
        self.0 & (NAMED | DIMENSIONS) == NAMED
    }

    #[inline]
    pub(super) fn is_array(self) -> bool {
        self.has(DIMENSIONS)
    }

    /// A class or an interface, or an array of those.
    #[inline]
    pub(super) fn has_element_class(self) -> bool {
        self.has(ELEMENT_CLASS)
    }

    /// A reference to something initialised, or null.
    #[inline]
    pub(super) fn is_initialised(self) -> bool {
        self.has(INITIALISED)
    }

    #[inline]
    pub(super) fn is_uninitialised(self) -> bool {
        self.has(UNINITIALISED)
    }

    #[inline]
    pub(super) fn is_reference(self) -> bool {
        self.has(INITIALISED | UNINITIALISED)
    }

    pub(super) fn is_return_address(self) -> bool {
        self.has(RETURN_ADDRESS)
    }

    /// Whether this is the first slot of a value of this kind. It does not branch on the kind, which is hard to predict.
    #[inline]
    pub(super) fn is_of(self, kind: Kind) -> bool {
        (self == Self::of(kind)) | ((kind == Kind::Reference) & self.is_reference())
    }

    /// One of the interfaces that arrays implement.
    pub(super) fn is_interface_of_arrays(self) -> bool {
        self == Self::CLONEABLE || self == Self::SERIALIZABLE
    }

    /// Whether the array instructions for `element` accept this type.
    #[inline]
    pub(super) fn is_array_for(self, element: Element) -> bool {
        self == Self::NULL
            || match element {
                Element::Reference => self.dimensions() > usize::from(!self.has_element_class()),
                Element::Byte => self == Self::array_of(Element::Byte) || self == Self::array_of(Element::Boolean),
                _ => self == Self::array_of(element),
            }
    }

    /// What is in the slot after a long or a double.
    #[inline]
    pub(super) fn second_half(self) -> Option<Self> {
        self.has(FIRST_HALF).then_some(Self(self.0 ^ (FIRST_HALF | SECOND_HALF)))
    }

    #[inline]
    pub(super) fn is_second_half(self) -> bool {
        self.has(SECOND_HALF)
    }

    /// A whole value in one slot.
    #[inline]
    pub(super) fn is_category_1(self) -> bool {
        self != Self::TOP && !self.has(FIRST_HALF | SECOND_HALF)
    }
}

/// Some neighbouring slots in a list that many frames share.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Span {
    start: u32,
    end: u32,
}

impl Span {
    #[inline]
    pub(super) fn between(start: usize, end: usize) -> Self {
        Self { start: start as u32, end: end as u32 }
    }

    #[inline]
    pub(super) fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }

    #[inline]
    pub(super) fn len(self) -> usize {
        (self.end - self.start) as usize
    }

    #[inline]
    pub(super) fn first(self, count: usize) -> Self {
        Self { end: self.start + count as u32, ..self }
    }
}
