//! A value, known or not.

use classfile::{FieldType, Kind};
use loader::{ClassId, LoaderId, Name};

use super::ObjectId;
use crate::DoubtKind;

/// The doubt that a branch on an unknown value inherits from where the value came from.
pub(crate) type Taint = Option<DoubtKind>;

/// The taint of a value that is a setting if `is_setting`.
pub(crate) fn setting_if(is_setting: bool) -> Taint {
    if is_setting { Some(DoubtKind::Setting) } else { None }
}

/// A few references, one of which is the value.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Debug)]
pub(crate) struct ChoiceId(pub(super) u32);

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Debug)]
pub(crate) enum Value {
    Unknown {
        taint: Taint,
        non_null: bool,
    },
    Int(i32),
    Long(i64),
    /// The bits, so that values can be compared and hashed.
    Float(u32),
    Double(u64),
    /// Where a subroutine returns to.
    Address(u32),
    Null,
    /// Null as far as we saw. Code that was not followed may have set it, so using it is not taken to throw.
    Unset,
    /// A string. Two literals of one text are one object; of other strings that is not known.
    Text {
        text: Name,
        literal: bool,
    },
    Class(ClassId),
    Loader(LoaderId),
    /// A wrapper such as `Integer`: the descriptor letter of its primitive type, and the bits.
    Boxed(u8, u64),
    Object(ObjectId),
    OneOf(ChoiceId, Taint),
}

impl Value {
    pub(crate) const UNKNOWN: Self = Self::Unknown { taint: None, non_null: false };
    /// Some object.
    pub(crate) const SOMETHING: Self = Self::Unknown { taint: None, non_null: true };

    pub(crate) fn tainted(taint: Taint) -> Self {
        Self::Unknown { taint, non_null: false }
    }

    pub(crate) fn boolean(value: bool) -> Self {
        Self::Int(i32::from(value))
    }

    /// A boolean, or an unknown value with this taint.
    pub(crate) fn perhaps(value: Option<bool>, taint: Taint) -> Self {
        value.map_or(Self::tainted(taint), Self::boolean)
    }

    pub(crate) fn literal(text: &str) -> Self {
        Self::Text { text: Name::new(text), literal: true }
    }

    /// What a field or array element of this kind holds before it is assigned (JVMS 2.3, 2.4).
    pub(crate) fn zero(kind: Kind) -> Self {
        match kind {
            Kind::Int => Self::Int(0),
            Kind::Long => Self::Long(0),
            Kind::Float => Self::Float(0),
            Kind::Double => Self::Double(0),
            Kind::Reference => Self::Null,
        }
    }

    pub(crate) fn zero_of(descriptor: &str) -> Self {
        FieldType::parse(descriptor).map_or(Self::UNKNOWN, |field| Self::zero(field.kind()))
    }

    pub(crate) fn taint(self) -> Taint {
        match self {
            Self::Unknown { taint, .. } | Self::OneOf(_, taint) => taint,
            _ => None,
        }
    }

    pub(crate) fn is_known(self) -> bool {
        !matches!(self, Self::Unknown { .. } | Self::OneOf(..))
    }

    pub(crate) fn is_null(self) -> bool {
        matches!(self, Self::Null | Self::Unset)
    }

    pub(crate) fn is_primitive(self) -> bool {
        matches!(self, Self::Int(_) | Self::Long(_) | Self::Float(_) | Self::Double(_) | Self::Address(_))
    }

    pub(crate) fn int(self) -> Option<i32> {
        if let Self::Int(value) = self { Some(value) } else { None }
    }

    pub(crate) fn text(self) -> Option<&'static str> {
        if let Self::Text { text, .. } = self { Some(text.as_str()) } else { None }
    }

    pub(crate) fn class(self) -> Option<ClassId> {
        if let Self::Class(class) = self { Some(class) } else { None }
    }

    pub(crate) fn object(self) -> Option<ObjectId> {
        if let Self::Object(object) = self { Some(object) } else { None }
    }

    /// The loader that this stands for as an argument, where null means the bootstrap loader.
    pub(crate) fn loader(self) -> Option<LoaderId> {
        match self {
            Self::Loader(loader) => Some(loader),
            Self::Null => Some(LoaderId::BOOTSTRAP),
            _ => None,
        }
    }

    /// A loader as Java code sees it.
    pub(crate) fn of_loader(loader: LoaderId) -> Self {
        if loader == LoaderId::BOOTSTRAP { Self::Null } else { Self::Loader(loader) }
    }

    /// The wrapper for a primitive of the type with this descriptor letter.
    pub(crate) fn boxed(self, letter: u8) -> Self {
        match self {
            Self::Int(value) => Self::Boxed(letter, i64::from(value) as u64),
            Self::Long(value) => Self::Boxed(letter, value as u64),
            Self::Float(bits) => Self::Boxed(letter, u64::from(bits)),
            Self::Double(bits) => Self::Boxed(letter, bits),
            other => Self::Unknown { taint: other.taint(), non_null: true },
        }
    }

    pub(crate) fn unboxed(self) -> Self {
        match self {
            Self::Boxed(b'J', bits) => Self::Long(bits as i64),
            Self::Boxed(b'F', bits) => Self::Float(bits as u32),
            Self::Boxed(b'D', bits) => Self::Double(bits),
            Self::Boxed(_, bits) => Self::Int(bits as i32),
            other => Self::tainted(other.taint()),
        }
    }
}
