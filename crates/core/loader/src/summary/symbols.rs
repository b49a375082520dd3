//! The constants of one class file as names and types.

use classfile::{ClassIndex, ConstantPool, Utf8Index};

use super::format::Interned;
use crate::Name;
use crate::verify::{Signature, Type};

/// The constants of a well-formed class file.
pub(crate) struct Symbols<'a> {
    pub(crate) pool: &'a ConstantPool<'a>,
    names: Interned,
}

impl<'a> Symbols<'a> {
    pub(crate) fn new(pool: &'a ConstantPool<'a>, names: Interned) -> Self {
        Self { pool, names: names.filled(pool.count(), None) }
    }

    /// The interned text of a `Utf8` constant.
    #[inline]
    pub(crate) fn name(&mut self, index: Utf8Index) -> classfile::Result<Name> {
        match self.names.get(usize::from(index.0)) {
            Some(&Some(name)) => Ok(name),
            _ => self.read_name(index),
        }
    }

    #[cold]
    fn read_name(&mut self, index: Utf8Index) -> classfile::Result<Name> {
        let name = Name::from_modified_utf8(self.pool.utf8(index)?.0);
        Ok(*self.names[usize::from(index.0)].insert(name))
    }

    /// The interned name of a `Class` constant.
    #[inline]
    pub(crate) fn class_name(&mut self, index: ClassIndex) -> classfile::Result<Name> {
        self.name(self.pool.class_name_index(index)?)
    }

    /// The type that a `Class` constant stands for, if there is one at `index`.
    #[inline]
    pub(crate) fn class(&mut self, index: ClassIndex) -> Option<Type> {
        self.class_name(index).ok().and_then(Self::class_named)
    }

    /// The class, interface or array class of this name.
    #[inline]
    pub(super) fn class_named(name: Name) -> Option<Type> {
        if name.is_array() { array_named(name) } else { Some(Type::class(name)) }
    }

    /// The descriptor at `index`.
    pub(crate) fn signature(&mut self, index: Utf8Index) -> Signature {
        self.name(index).map(Signature::of).unwrap_or_default()
    }
}

#[inline(never)]
fn array_named(name: Name) -> Option<Type> {
    Signature::of(name).result()
}
