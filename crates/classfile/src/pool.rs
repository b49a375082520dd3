//! The constant pool (JVMS 4.4).

use std::borrow::Cow;

use crate::{Error, Reader, Result};

macro_rules! indexes {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        pub struct $name(pub u16);
    )*};
}

indexes! {
    /// The index of a constant of any kind.
    ConstantIndex;
    /// The index of what should be a `Utf8` constant.
    Utf8Index;
    /// The index of what should be a `Class` constant.
    ClassIndex;
    /// The index of what should be a `NameAndType` constant.
    NameAndTypeIndex;
    /// The index of what should be a `Fieldref`, `Methodref` or `InterfaceMethodref` constant.
    MemberIndex;
    /// The index of what should be a `MethodHandle` constant.
    HandleIndex;
    /// The index of what should be a `Dynamic` or `InvokeDynamic` constant.
    DynamicIndex;
}

/// Text in the JVM's modified UTF-8 (JVMS 4.4.7).
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Utf8<'a>(pub &'a [u8]);

impl<'a> Utf8<'a> {
    /// The text. What Rust cannot hold, such as half a surrogate pair, becomes U+FFFD.
    #[inline]
    pub fn to_str(self) -> Cow<'a, str> {
        cesu8::from_java_cesu8(self.0).unwrap_or_else(|_| String::from_utf8_lossy(self.0))
    }
}

/// Which of the three kinds of member reference a constant is.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum MemberKind {
    Field,
    Method,
    InterfaceMethod,
}

/// What a method handle does with its member (JVMS 5.4.3.5).
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum HandleKind {
    GetField,
    GetStatic,
    PutField,
    PutStatic,
    InvokeVirtual,
    InvokeStatic,
    InvokeSpecial,
    NewInvokeSpecial,
    InvokeInterface,
}

impl HandleKind {
    /// The kind that a `reference_kind` byte stands for.
    pub fn from_byte(byte: u8) -> Option<Self> {
        Some(match byte {
            1 => Self::GetField,
            2 => Self::GetStatic,
            3 => Self::PutField,
            4 => Self::PutStatic,
            5 => Self::InvokeVirtual,
            6 => Self::InvokeStatic,
            7 => Self::InvokeSpecial,
            8 => Self::NewInvokeSpecial,
            9 => Self::InvokeInterface,
            _ => return None,
        })
    }
}

/// One entry of the pool, with its indexes not yet followed.
#[derive(Clone, Copy, PartialEq, Debug)]
#[non_exhaustive]
pub enum Constant<'a> {
    Utf8(Utf8<'a>),
    Integer(i32),
    Float(f32),
    Long(i64),
    Double(f64),
    Class(Utf8Index),
    String(Utf8Index),
    Member { kind: MemberKind, class: ClassIndex, name_and_type: NameAndTypeIndex },
    NameAndType { name: Utf8Index, descriptor: Utf8Index },
    MethodHandle { kind: u8, member: MemberIndex },
    MethodType(Utf8Index),
    Dynamic { bootstrap: u16, name_and_type: NameAndTypeIndex },
    InvokeDynamic { bootstrap: u16, name_and_type: NameAndTypeIndex },
    Module(Utf8Index),
    Package(Utf8Index),
}

impl<'a> Constant<'a> {
    /// Reads a tag and what follows it.
    #[inline(always)]
    pub fn read(reader: &mut Reader<'a>) -> Result<Self> {
        let member = |kind, reader: &mut Reader<'a>| {
            Ok(Self::Member { kind, class: ClassIndex(reader.u16()?), name_and_type: NameAndTypeIndex(reader.u16()?) })
        };
        Ok(match reader.u8()? {
            1 => {
                let length = reader.u16()?;
                Self::Utf8(Utf8(reader.take(length.into())?))
            }
            3 => Self::Integer(i32::from_be_bytes(reader.array()?)),
            4 => Self::Float(f32::from_be_bytes(reader.array()?)),
            5 => Self::Long(i64::from_be_bytes(reader.array()?)),
            6 => Self::Double(f64::from_be_bytes(reader.array()?)),
            7 => Self::Class(Utf8Index(reader.u16()?)),
            8 => Self::String(Utf8Index(reader.u16()?)),
            9 => member(MemberKind::Field, reader)?,
            10 => member(MemberKind::Method, reader)?,
            11 => member(MemberKind::InterfaceMethod, reader)?,
            12 => Self::NameAndType { name: Utf8Index(reader.u16()?), descriptor: Utf8Index(reader.u16()?) },
            15 => Self::MethodHandle { kind: reader.u8()?, member: MemberIndex(reader.u16()?) },
            16 => Self::MethodType(Utf8Index(reader.u16()?)),
            17 => Self::Dynamic { bootstrap: reader.u16()?, name_and_type: NameAndTypeIndex(reader.u16()?) },
            18 => Self::InvokeDynamic { bootstrap: reader.u16()?, name_and_type: NameAndTypeIndex(reader.u16()?) },
            19 => Self::Module(Utf8Index(reader.u16()?)),
            20 => Self::Package(Utf8Index(reader.u16()?)),
            tag => return Err(Error::ConstantTag(tag)),
        })
    }

    /// Whether the constant takes up two indexes.
    #[inline]
    pub fn is_wide(&self) -> bool {
        matches!(self, Self::Long(_) | Self::Double(_))
    }
}

/// A reference to a field or method, with its indexes followed.
#[derive(Clone, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct MemberRef<'a> {
    pub kind: MemberKind,
    pub class: Cow<'a, str>,
    pub name: Cow<'a, str>,
    pub descriptor: Cow<'a, str>,
}

/// A dynamically computed constant or call site, with its indexes followed.
#[derive(Clone, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct DynamicRef<'a> {
    /// The position in [`ClassFile::bootstrap_methods`](crate::ClassFile::bootstrap_methods).
    pub bootstrap: u16,
    pub name: Cow<'a, str>,
    pub descriptor: Cow<'a, str>,
}

/// The constants of one class file.
#[derive(Clone, Debug, Default)]
pub struct ConstantPool<'a> {
    /// `None` at index 0, and after a long or a double.
    constants: Vec<Option<Constant<'a>>>,
}

impl<'a> ConstantPool<'a> {
    /// Reads the count and the constants.
    pub fn read(reader: &mut Reader<'a>) -> Result<Self> {
        Self::read_with(reader, |reader, _| Constant::read(reader))
    }

    /// Reads the count, and has `constant` read the constant of each index, so that it can check them on the way.
    #[inline]
    pub fn read_with<E: From<Error>>(
        reader: &mut Reader<'a>,
        mut constant: impl FnMut(&mut Reader<'a>, ConstantIndex) -> std::result::Result<Constant<'a>, E>,
    ) -> std::result::Result<Self, E> {
        let count = usize::from(reader.u16()?);
        let mut constants = Vec::with_capacity(count.min(reader.rest().len()) + 1);
        constants.push(None);
        while constants.len() < count {
            let constant = constant(reader, ConstantIndex(constants.len() as u16))?;
            constants.push(Some(constant));
            if constant.is_wide() {
                constants.push(None);
            }
        }
        Ok(Self { constants })
    }

    /// One more than the highest index.
    #[inline]
    pub fn count(&self) -> usize {
        self.constants.len()
    }

    /// Every constant, in order.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = (ConstantIndex, Constant<'a>)> {
        let indexed = self.constants.iter().enumerate();
        indexed.filter_map(|(index, constant)| Some((ConstantIndex(index as u16), (*constant)?)))
    }

    /// The constant at `index`.
    #[inline]
    pub fn get(&self, index: ConstantIndex) -> Result<Constant<'a>> {
        self.constants.get(usize::from(index.0)).copied().flatten().ok_or(Error::Constant(index.0))
    }

    /// The undecoded text of a `Utf8` constant.
    #[inline]
    pub fn utf8(&self, index: Utf8Index) -> Result<Utf8<'a>> {
        match self.constants.get(usize::from(index.0)) {
            Some(&Some(Constant::Utf8(text))) => Ok(text),
            _ => Err(Error::Constant(index.0)),
        }
    }

    /// The text of a `Utf8` constant.
    #[inline]
    pub fn text(&self, index: Utf8Index) -> Result<Cow<'a, str>> {
        self.utf8(index).map(Utf8::to_str)
    }

    /// Where the name of a `Class` constant is.
    #[inline]
    pub fn class_name_index(&self, index: ClassIndex) -> Result<Utf8Index> {
        match self.constants.get(usize::from(index.0)) {
            Some(&Some(Constant::Class(name))) => Ok(name),
            _ => Err(Error::Constant(index.0)),
        }
    }

    /// The name of a `Class` constant: `java/lang/String` or `[I`.
    #[inline]
    pub fn class(&self, index: ClassIndex) -> Result<Cow<'a, str>> {
        self.text(self.class_name_index(index)?)
    }

    /// Where the name and the descriptor of a `NameAndType` constant are.
    #[inline]
    pub fn name_and_type(&self, index: NameAndTypeIndex) -> Result<(Utf8Index, Utf8Index)> {
        match self.constants.get(usize::from(index.0)) {
            Some(&Some(Constant::NameAndType { name, descriptor })) => Ok((name, descriptor)),
            _ => Err(Error::Constant(index.0)),
        }
    }

    /// A reference to a field or method.
    pub fn member(&self, index: MemberIndex) -> Result<MemberRef<'a>> {
        let Constant::Member { kind, class, name_and_type } = self.get(ConstantIndex(index.0))? else {
            return Err(Error::Constant(index.0));
        };
        let (name, descriptor) = self.name_and_type(name_and_type)?;
        Ok(MemberRef { kind, class: self.class(class)?, name: self.text(name)?, descriptor: self.text(descriptor)? })
    }

    /// What a method handle does, and with which member.
    pub fn method_handle(&self, index: HandleIndex) -> Result<(HandleKind, MemberRef<'a>)> {
        let Constant::MethodHandle { kind, member } = self.get(ConstantIndex(index.0))? else {
            return Err(Error::Constant(index.0));
        };
        Ok((HandleKind::from_byte(kind).ok_or(Error::Constant(index.0))?, self.member(member)?))
    }

    /// A dynamically computed constant or call site.
    pub fn dynamic(&self, index: DynamicIndex) -> Result<DynamicRef<'a>> {
        let (Constant::Dynamic { bootstrap, name_and_type } | Constant::InvokeDynamic { bootstrap, name_and_type }) =
            self.get(ConstantIndex(index.0))?
        else {
            return Err(Error::Constant(index.0));
        };
        let (name, descriptor) = self.name_and_type(name_and_type)?;
        Ok(DynamicRef { bootstrap, name: self.text(name)?, descriptor: self.text(descriptor)? })
    }

    /// The name of a `Module` constant, with dots.
    pub fn module(&self, index: ConstantIndex) -> Result<Cow<'a, str>> {
        match self.get(index)? {
            Constant::Module(name) => self.text(name),
            _ => Err(Error::Constant(index.0)),
        }
    }

    /// The name of a `Package` constant, with slashes.
    pub fn package(&self, index: ConstantIndex) -> Result<Cow<'a, str>> {
        match self.get(index)? {
            Constant::Package(name) => self.text(name),
            _ => Err(Error::Constant(index.0)),
        }
    }
}
