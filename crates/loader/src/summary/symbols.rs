//! The names and types of one class file, each worked out once and only when it is needed.

use classfile::{ClassIndex, ConstantPool, Utf8Index};

use super::format::Interned;
use super::vocabulary::{Signature, Vocabulary};
use crate::Name;
use crate::verify::Type;

#[derive(Clone, Copy)]
struct Cached {
    /// `Type::TOP` until it is known.
    class: Type,
    signature: Signature,
}

/// The constants of a well-formed class file.
pub(crate) struct Symbols<'a> {
    pub(crate) pool: &'a ConstantPool<'a>,
    names: Interned,
    cache: Vec<Cached>,
    pub(crate) types: Vocabulary,
}

impl Drop for Symbols<'_> {
    fn drop(&mut self) {
        std::mem::take(&mut self.types).give_back();
    }
}

impl<'a> Symbols<'a> {
    pub(crate) fn new(pool: &'a ConstantPool<'a>, mut names: Interned) -> Self {
        names.resize(pool.count(), None);
        let cache = vec![Cached { class: Type::TOP, signature: Signature::default() }; pool.count()];
        Self { pool, names, cache, types: Vocabulary::take() }
    }

    #[inline]
    pub(crate) fn bytes(&self, index: Utf8Index) -> &'a [u8] {
        self.pool.utf8(index).map_or(&[], |text| text.0)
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
    #[inline(always)]
    pub(crate) fn class(&mut self, index: ClassIndex) -> Option<Type> {
        let known = self.cache.get(usize::from(index.0))?.class;
        if known != Type::TOP { Some(known) } else { self.read_class(index) }
    }

    #[inline(never)]
    fn read_class(&mut self, index: ClassIndex) -> Option<Type> {
        let name = self.class_name(index).ok()?;
        let class = self.types.class(name)?;
        self.cache[usize::from(index.0)].class = class;
        Some(class)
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

    fn read_signature(&mut self, index: Utf8Index) -> Signature {
        let signature = self.name(index).map(|descriptor| self.types.signature(descriptor)).unwrap_or_default();
        self.cache[usize::from(index.0)].signature = signature;
        signature
    }
}
