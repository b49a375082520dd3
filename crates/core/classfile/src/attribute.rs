//! Attributes (JVMS 4.7), and the simple ones among them.

use std::borrow::Cow;

use crate::{
    ClassFile, ClassIndex, Constant, ConstantIndex, ConstantPool, HandleIndex, Member, Reader, Result, Utf8Index,
};

/// One undecoded attribute.
#[derive(Clone, Copy, Debug)]
pub struct Attribute<'a> {
    pub name: Utf8Index,
    pub bytes: &'a [u8],
}

impl<'a> Attribute<'a> {
    #[inline]
    fn read(reader: &mut Reader<'a>) -> Result<Self> {
        let name = Utf8Index(reader.u16()?);
        let length = reader.u32()?;
        Ok(Self { name, bytes: reader.take(length as usize)? })
    }
}

/// The attributes of a class, a member or a method's code.
#[derive(Clone, Copy, Debug, Default)]
pub struct Attributes<'a>(&'a [u8]);

impl<'a> Attributes<'a> {
    #[inline]
    pub(crate) fn read(reader: &mut Reader<'a>) -> Result<Self> {
        let count = reader.u16()?;
        let mut start = *reader;
        for _ in 0..count {
            Attribute::read(reader)?;
        }
        start.take(start.rest().len() - reader.rest().len()).map(Self)
    }

    /// Every attribute, in order.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = Attribute<'a>> + use<'a> {
        let mut reader = Reader::new(self.0);
        std::iter::from_fn(move || Attribute::read(&mut reader).ok())
    }

    /// The contents of each attribute of this name.
    #[inline]
    pub(crate) fn named(&self, pool: &ConstantPool<'a>, name: &str) -> impl Iterator<Item = Reader<'a>> {
        let has_name = |attribute: &Attribute| pool.utf8(attribute.name).is_ok_and(|text| text.0 == name.as_bytes());
        self.iter().filter(has_name).map(|attribute| Reader::new(attribute.bytes))
    }

    /// The contents of the first attribute of this name.
    #[inline]
    pub fn find(&self, pool: &ConstantPool<'a>, name: &str) -> Option<Reader<'a>> {
        self.named(pool, name).next()
    }
}

/// An entry of `BootstrapMethods` (JVMS 4.7.23).
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct BootstrapMethod {
    pub method: HandleIndex,
    pub arguments: Vec<ConstantIndex>,
}

/// An entry of `InnerClasses` (JVMS 4.7.6).
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct InnerClass<'a> {
    pub inner: Cow<'a, str>,
    /// `None` for a local or anonymous class.
    pub outer: Option<Cow<'a, str>>,
    /// `None` for an anonymous class.
    pub simple_name: Option<Cow<'a, str>>,
    pub access: u16,
}

impl<'a> ClassFile<'a> {
    /// The name of the source file, such as `Main.java`.
    pub fn source_file(&self) -> Result<Option<Cow<'a, str>>> {
        self.decode(self.attributes, "SourceFile", |reader| self.read_text(reader))
    }

    /// The initial value of a constant field.
    pub fn constant_value(&self, field: &Member<'a>) -> Result<Option<Constant<'a>>> {
        self.decode(field.attributes, "ConstantValue", |reader| self.pool.get(ConstantIndex(reader.u16()?)))
    }

    /// The classes in a method's `throws` clause.
    pub fn exceptions(&self, method: &Member<'a>) -> Result<Vec<Cow<'a, str>>> {
        self.decode_list(method.attributes, "Exceptions", |reader| self.read_class(reader))
    }

    /// The bootstrap methods of the dynamic constants and call sites.
    pub fn bootstrap_methods(&self) -> Result<Vec<BootstrapMethod>> {
        self.decode_list(self.attributes, "BootstrapMethods", |reader| {
            let method = HandleIndex(reader.u16()?);
            Ok(BootstrapMethod { method, arguments: reader.list(|reader| reader.u16().map(ConstantIndex))? })
        })
    }

    /// The nested classes that the class file mentions.
    pub fn inner_classes(&self) -> Result<Vec<InnerClass<'a>>> {
        self.decode_list(self.attributes, "InnerClasses", |reader| {
            Ok(InnerClass {
                inner: self.read_class(reader)?,
                outer: optional(reader)?.map(|index| self.pool.class(ClassIndex(index))).transpose()?,
                simple_name: self.read_optional_text(reader)?,
                access: reader.u16()?,
            })
        })
    }

    /// The host of the nest that the class claims to be in.
    pub fn nest_host(&self) -> Result<Option<Cow<'a, str>>> {
        self.decode(self.attributes, "NestHost", |reader| self.read_class(reader))
    }

    /// The members of the nest that the class hosts.
    pub fn nest_members(&self) -> Result<Vec<Cow<'a, str>>> {
        self.decode_list(self.attributes, "NestMembers", |reader| self.read_class(reader))
    }

    /// The permitted subclasses, if the class is sealed.
    pub fn permitted_subclasses(&self) -> Result<Option<Vec<Cow<'a, str>>>> {
        self.decode(self.attributes, "PermittedSubclasses", |reader| reader.list(|reader| self.read_class(reader)))
    }

    #[inline]
    pub(crate) fn decode<T>(
        &self,
        attributes: Attributes<'a>,
        name: &str,
        contents: impl FnOnce(&mut Reader<'a>) -> Result<T>,
    ) -> Result<Option<T>> {
        attributes.find(&self.pool, name).map(|mut reader| contents(&mut reader)).transpose()
    }

    pub(crate) fn decode_list<T>(
        &self,
        attributes: Attributes<'a>,
        name: &str,
        item: impl FnMut(&mut Reader<'a>) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.decode(attributes, name, |reader| reader.list(item)).map(Option::unwrap_or_default)
    }

    pub(crate) fn read_class(&self, reader: &mut Reader<'a>) -> Result<Cow<'a, str>> {
        self.pool.class(ClassIndex(reader.u16()?))
    }

    pub(crate) fn read_text(&self, reader: &mut Reader<'a>) -> Result<Cow<'a, str>> {
        self.pool.text(Utf8Index(reader.u16()?))
    }

    pub(crate) fn read_optional_text(&self, reader: &mut Reader<'a>) -> Result<Option<Cow<'a, str>>> {
        optional(reader)?.map(|index| self.pool.text(Utf8Index(index))).transpose()
    }
}

fn optional(reader: &mut Reader) -> Result<Option<u16>> {
    Ok(Some(reader.u16()?).filter(|&index| index != 0))
}
