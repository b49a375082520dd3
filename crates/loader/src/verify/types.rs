//! The verifiers' types (JVMS 4.10.1.2).

use classfile::{Element, Kind};

/// The type of one slot of a frame. A reference is a number of dimensions and an element, which is numbered by the
/// vocabulary of its [`Symbols`](crate::summary::Symbols).
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) struct Type(u32);

const UNINITIALISED: u32 = 1 << 30;
const RETURN_ADDRESS: u32 = 2 << 30;
const REFERENCE: u32 = 3 << 30;
const NUMBER_BITS: u32 = 22;
const NUMBER: u32 = (1 << NUMBER_BITS) - 1;

impl Type {
    pub(crate) const TOP: Self = Self(0);
    pub(super) const INT: Self = Self(1);
    pub(super) const FLOAT: Self = Self(2);
    pub(super) const LONG: Self = Self(3);
    pub(super) const DOUBLE: Self = Self(4);
    pub(super) const LONG_2: Self = Self(5);
    pub(super) const DOUBLE_2: Self = Self(6);
    pub(super) const NULL: Self = Self(7);
    pub(super) const UNINITIALISED_THIS: Self = Self::uninitialised(0xffff);

    /// The elements that have the same number in every class file: the primitive types in the order of [`Element`],
    /// then the classes that the rules name.
    pub(crate) const WELL_KNOWN: [&str; 16] = [
        "Z",
        "B",
        "C",
        "S",
        "I",
        "J",
        "F",
        "D",
        "java/lang/Object",
        "java/lang/Throwable",
        "java/lang/String",
        "java/lang/Class",
        "java/lang/invoke/MethodHandle",
        "java/lang/invoke/MethodType",
        "java/lang/Cloneable",
        "java/io/Serializable",
    ];
    pub(super) const OBJECT: Self = Self(REFERENCE | 8);
    pub(super) const THROWABLE: Self = Self(REFERENCE | 9);
    pub(super) const STRING: Self = Self(REFERENCE | 10);
    pub(super) const CLASS: Self = Self(REFERENCE | 11);
    pub(super) const METHOD_HANDLE: Self = Self(REFERENCE | 12);
    pub(super) const METHOD_TYPE: Self = Self(REFERENCE | 13);
    const CLONEABLE: Self = Self(REFERENCE | 14);
    const SERIALIZABLE: Self = Self(REFERENCE | 15);

    /// The first slot of a value of this kind.
    #[inline]
    pub(crate) fn of(kind: Kind) -> Self {
        match kind {
            Kind::Int => Self::INT,
            Kind::Long => Self::LONG,
            Kind::Float => Self::FLOAT,
            Kind::Double => Self::DOUBLE,
            Kind::Reference => Self::OBJECT,
        }
    }

    #[inline]
    pub(crate) fn numbered(number: usize) -> Self {
        Self(REFERENCE | number.min(NUMBER as usize) as u32)
    }

    #[inline]
    pub(crate) fn array_of(element: Element) -> Self {
        Self::numbered(element as usize).with_dimensions(1)
    }

    /// The object that the `new` at `offset` makes.
    pub(super) const fn uninitialised(offset: u32) -> Self {
        Self(UNINITIALISED | offset)
    }

    /// What a `jsr` to the subroutine at `offset` pushes.
    pub(super) fn return_address(offset: u32) -> Self {
        Self(RETURN_ADDRESS | offset)
    }

    /// The offset in an uninitialised type or a return address.
    pub(super) fn offset(self) -> u32 {
        self.0 & 0xffff
    }

    #[inline]
    pub(crate) fn number(self) -> usize {
        (self.0 & NUMBER) as usize
    }

    #[inline]
    pub(crate) fn dimensions(self) -> usize {
        usize::from((self.0 >> NUMBER_BITS) as u8)
    }

    #[inline]
    pub(crate) fn with_dimensions(self, dimensions: usize) -> Self {
        Self(REFERENCE | (dimensions.min(255) as u32) << NUMBER_BITS | self.0 & NUMBER)
    }

    /// Of an array of references.
    #[inline]
    pub(super) fn component(self) -> Self {
        self.with_dimensions(self.dimensions() - 1)
    }

    /// A class, an interface or an array.
    #[inline]
    pub(super) fn is_named(self) -> bool {
        self.0 >= REFERENCE
    }

    /// A class or an interface.
    #[inline]
    pub(crate) fn is_object(self) -> bool {
        self.is_named() && self.dimensions() == 0
    }

    #[inline]
    pub(super) fn is_array(self) -> bool {
        self.dimensions() > 0
    }

    /// A class or an interface, or an array of those.
    #[inline]
    pub(crate) fn has_element_class(self) -> bool {
        self.is_named() && self.number() >= Self::OBJECT.number()
    }

    /// A reference to something initialised, or null.
    #[inline]
    pub(super) fn is_initialised(self) -> bool {
        self.is_named() || self == Self::NULL
    }

    #[inline]
    pub(super) fn is_uninitialised(self) -> bool {
        self.0 & REFERENCE == UNINITIALISED
    }

    #[inline]
    pub(super) fn is_reference(self) -> bool {
        self.0 & UNINITIALISED != 0 || self == Self::NULL
    }

    pub(super) fn is_return_address(self) -> bool {
        self.0 & REFERENCE == RETURN_ADDRESS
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
    pub(crate) fn second_half(self) -> Option<Self> {
        matches!(self, Self::LONG | Self::DOUBLE).then(|| Self(self.0 + 2))
    }

    #[inline]
    pub(super) fn is_second_half(self) -> bool {
        matches!(self, Self::LONG_2 | Self::DOUBLE_2)
    }

    /// A whole value in one slot.
    #[inline]
    pub(super) fn is_category_1(self) -> bool {
        !matches!(self, Self::TOP | Self::LONG | Self::DOUBLE | Self::LONG_2 | Self::DOUBLE_2)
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
