//! The outline of a class file (JVMS 4.1, 4.5, 4.6).

use std::borrow::Cow;

use crate::{Attributes, ClassIndex, ConstantPool, Error, Reader, Result, Utf8Index};

/// A class file whose constants and members have been found.
#[derive(Clone, Debug)]
pub struct ClassFile<'a> {
    pub minor_version: u16,
    pub major_version: u16,
    pub pool: ConstantPool<'a>,
    pub access: u16,
    pub this_class: ClassIndex,
    pub super_class: Option<ClassIndex>,
    pub interfaces: Vec<ClassIndex>,
    pub fields: Vec<Member<'a>>,
    pub methods: Vec<Member<'a>>,
    pub attributes: Attributes<'a>,
}

/// A field or a method.
#[derive(Clone, Copy, Debug)]
pub struct Member<'a> {
    pub access: u16,
    pub name: Utf8Index,
    pub descriptor: Utf8Index,
    pub attributes: Attributes<'a>,
}

impl<'a> Member<'a> {
    #[inline(always)]
    fn read(reader: &mut Reader<'a>) -> Result<Self> {
        Ok(Self {
            access: reader.u16()?,
            name: Utf8Index(reader.u16()?),
            descriptor: Utf8Index(reader.u16()?),
            attributes: Attributes::read(reader)?,
        })
    }
}

impl<'a> ClassFile<'a> {
    /// The first four bytes of every class file.
    pub const MAGIC: u32 = 0xCAFE_BABE;

    /// Reads the outline of a class file of any version. Bytes after its end are ignored.
    pub fn parse(bytes: &'a [u8]) -> Result<Self> {
        let mut reader = Reader::new(bytes);
        match reader.u32()? {
            Self::MAGIC => {}
            other => return Err(Error::Magic(other)),
        }
        let minor_version = reader.u16()?;
        let major_version = reader.u16()?;
        let pool = ConstantPool::read(&mut reader)?;
        Self::parse_after_pool(major_version, minor_version, pool, reader)
    }

    /// As [`parse`](Self::parse), for a caller who has read up to the end of the constant pool.
    pub fn parse_after_pool(
        major_version: u16,
        minor_version: u16,
        pool: ConstantPool<'a>,
        mut reader: Reader<'a>,
    ) -> Result<Self> {
        Ok(Self {
            minor_version,
            major_version,
            pool,
            access: reader.u16()?,
            this_class: ClassIndex(reader.u16()?),
            super_class: Some(ClassIndex(reader.u16()?)).filter(|index| index.0 != 0),
            interfaces: reader.list(|reader| reader.u16().map(ClassIndex))?,
            fields: reader.list(Member::read)?,
            methods: reader.list(Member::read)?,
            attributes: Attributes::read(&mut reader)?,
        })
    }

    /// The name of the class, with slashes.
    pub fn name(&self) -> Result<Cow<'a, str>> {
        self.pool.class(self.this_class)
    }

    /// The method of this name and descriptor.
    pub fn method(&self, name: &str, descriptor: &str) -> Option<&Member<'a>> {
        let name = cesu8::to_java_cesu8(name);
        let descriptor = cesu8::to_java_cesu8(descriptor);
        let is = |index, wanted: &[u8]| self.pool.utf8(index).is_ok_and(|text| text.0 == wanted);
        self.methods.iter().find(|member| is(member.name, &name) && is(member.descriptor, &descriptor))
    }
}
