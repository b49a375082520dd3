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

const UTF8: u8 = 1;
const LONG: u8 = 5;
const DOUBLE: u8 = 6;
const CLASS: u8 = 7;
const FIELD: u8 = 9;
const NAME_AND_TYPE: u8 = 12;
/// By tag, how many bytes follow it; 0 for a tag that is not defined, or whose length varies.
const LENGTHS: [u8; 21] = [0, 0, 0, 4, 4, 8, 8, 2, 2, 4, 4, 4, 4, 0, 0, 3, 2, 4, 4, 2, 2];

/// A constant. The tag is 0 at index 0, and after a long or a double.
#[derive(Clone, Copy, Debug, Default)]
struct Entry<'a> {
    tag: u8,
    /// The index of the last constant with this tag before this one, or 0.
    previous: u16,
    /// Of a text, a long or a double.
    bytes: &'a [u8],
    /// Of other constants: the four bytes after the tag.
    data: u32,
}

impl<'a> Entry<'a> {
    #[inline(always)]
    fn constant(self) -> Option<Constant<'a>> {
        let Self { tag, data, bytes, .. } = self;
        let first = (data >> 16) as u16;
        let second = data as u16;
        let name_and_type = NameAndTypeIndex(second);
        let member = |kind| Constant::Member { kind, class: ClassIndex(first), name_and_type };
        let eight_bytes = || Reader::new(bytes).array().ok();
        Some(match tag {
            UTF8 => Constant::Utf8(Utf8(bytes)),
            3 => Constant::Integer(data as i32),
            4 => Constant::Float(f32::from_bits(data)),
            LONG => Constant::Long(i64::from_be_bytes(eight_bytes()?)),
            DOUBLE => Constant::Double(f64::from_be_bytes(eight_bytes()?)),
            CLASS => Constant::Class(Utf8Index(first)),
            8 => Constant::String(Utf8Index(first)),
            FIELD => member(MemberKind::Field),
            10 => member(MemberKind::Method),
            11 => member(MemberKind::InterfaceMethod),
            NAME_AND_TYPE => Constant::NameAndType { name: Utf8Index(first), descriptor: Utf8Index(second) },
            15 => Constant::MethodHandle { kind: (data >> 24) as u8, member: MemberIndex((data >> 8) as u16) },
            16 => Constant::MethodType(Utf8Index(first)),
            17 => Constant::Dynamic { bootstrap: first, name_and_type },
            18 => Constant::InvokeDynamic { bootstrap: first, name_and_type },
            19 => Constant::Module(Utf8Index(first)),
            20 => Constant::Package(Utf8Index(first)),
            _ => return None,
        })
    }
}

/// The constants of one class file.
#[derive(Clone, Debug, Default)]
pub struct ConstantPool<'a> {
    entries: Vec<Entry<'a>>,
    /// By tag, the index of the last constant that has it, or 0.
    last: [u16; LENGTHS.len()],
}

impl<'a> ConstantPool<'a> {
    /// Reads the count and the constants.
    pub fn read(reader: &mut Reader<'a>) -> Result<Self> {
        Self::read_with(reader, |_, _| Ok(()), |_| Ok(()))
    }

    /// As [`read`](Self::read), and lets the caller refuse each tag before its constant is read, and each text after.
    #[inline]
    pub fn read_with<E: From<Error>>(
        outer: &mut Reader<'a>,
        mut check_tag: impl FnMut(ConstantIndex, u8) -> std::result::Result<(), E>,
        mut check_text: impl FnMut(Utf8<'a>) -> std::result::Result<(), E>,
    ) -> std::result::Result<Self, E> {
        let mut reader = *outer;
        let count = usize::from(reader.u16()?);
        let mut entries = Vec::with_capacity(count.min(reader.rest().len()) + 1);
        entries.push(Entry::default());
        let mut last = [0; LENGTHS.len()];
        while entries.len() < count {
            let index = entries.len() as u16;
            let tag = reader.u8()?;
            check_tag(ConstantIndex(index), tag)?;
            let previous = std::mem::replace(last.get_mut(usize::from(tag)).ok_or(Error::ConstantTag(tag))?, index);
            if tag == UTF8 {
                let length = reader.u16()?;
                let bytes = reader.take(length.into())?;
                entries.push(Entry { tag, previous, bytes, data: 0 });
                check_text(Utf8(bytes))?;
                continue;
            }
            match LENGTHS[usize::from(tag)] {
                length @ 1..=4 => {
                    // More of the class file always follows, so looking ahead spares a branch on the length.
                    entries.push(Entry { tag, previous, bytes: &[], data: { reader }.u32()? });
                    reader.take(length.into())?;
                }
                8 => entries.extend([Entry { tag, previous, bytes: reader.take(8)?, data: 0 }, Entry::default()]),
                _ => return Err(Error::ConstantTag(tag).into()),
            }
        }
        *outer = reader;
        Ok(Self { entries, last })
    }

    /// One more than the highest index.
    #[inline]
    pub fn count(&self) -> usize {
        self.entries.len()
    }

    /// Every constant, in order.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = (ConstantIndex, Constant<'a>)> {
        let indexes = (1..self.count()).map(|index| ConstantIndex(index as u16));
        indexes.filter_map(|index| Some((index, self.get(index).ok()?)))
    }

    /// The constants with this tag (JVMS table 4.4-B), the last first.
    #[inline(always)]
    pub fn with_tag(&self, tag: u8) -> impl Iterator<Item = (ConstantIndex, Constant<'a>)> {
        let mut next = self.last.get(usize::from(tag)).copied().unwrap_or(0);
        std::iter::from_fn(
            #[inline(always)]
            move || {
                let entry = self.entry(next, tag).ok()?;
                Some((ConstantIndex(std::mem::replace(&mut next, entry.previous)), Entry { tag, ..*entry }.constant()?))
            },
        )
    }

    /// For each index, whether a `Class` or `NameAndType` constant refers to it.
    pub fn linked_texts(&self) -> Vec<bool> {
        let mut is_linked = vec![false; self.count().max(1)];
        for (_, constant) in self.iter() {
            let texts = match constant {
                Constant::Class(name) => [name, name],
                Constant::NameAndType { name, descriptor } => [name, descriptor],
                _ => continue,
            };
            for text in texts {
                // The format of the pool may not have been checked.
                if let Some(is_linked) = is_linked.get_mut(usize::from(text.0)) {
                    *is_linked = true;
                }
            }
        }
        is_linked[0] = false;
        is_linked
    }

    /// The constant at `index`.
    #[inline(always)]
    pub fn get(&self, index: ConstantIndex) -> Result<Constant<'a>> {
        self.entries.get(usize::from(index.0)).and_then(|entry| entry.constant()).ok_or(Error::Constant(index.0))
    }

    #[inline]
    fn entry(&self, index: u16, tag: u8) -> Result<&Entry<'a>> {
        match self.entries.get(usize::from(index)) {
            Some(entry) if entry.tag == tag => Ok(entry),
            _ => Err(Error::Constant(index)),
        }
    }

    /// The undecoded text of a `Utf8` constant.
    #[inline]
    pub fn utf8(&self, index: Utf8Index) -> Result<Utf8<'a>> {
        self.entry(index.0, UTF8).map(|entry| Utf8(entry.bytes))
    }

    /// The text of a `Utf8` constant.
    #[inline]
    pub fn text(&self, index: Utf8Index) -> Result<Cow<'a, str>> {
        self.utf8(index).map(Utf8::to_str)
    }

    /// Where the name of a `Class` constant is.
    #[inline]
    pub fn class_name_index(&self, index: ClassIndex) -> Result<Utf8Index> {
        self.entry(index.0, CLASS).map(|entry| Utf8Index((entry.data >> 16) as u16))
    }

    /// The name of a `Class` constant: `java/lang/String` or `[I`.
    #[inline]
    pub fn class(&self, index: ClassIndex) -> Result<Cow<'a, str>> {
        self.text(self.class_name_index(index)?)
    }

    /// Where the name and the descriptor of a `NameAndType` constant are.
    #[inline]
    pub fn name_and_type(&self, index: NameAndTypeIndex) -> Result<(Utf8Index, Utf8Index)> {
        let data = self.entry(index.0, NAME_AND_TYPE)?.data;
        Ok((Utf8Index((data >> 16) as u16), Utf8Index(data as u16)))
    }

    /// The kind of a reference to a field or method, and where its parts are.
    #[inline]
    pub fn member_indexes(&self, index: MemberIndex) -> Result<(MemberKind, ClassIndex, NameAndTypeIndex)> {
        const KINDS: [MemberKind; 3] = [MemberKind::Field, MemberKind::Method, MemberKind::InterfaceMethod];
        let Entry { tag, data, .. } = *self.entries.get(usize::from(index.0)).ok_or(Error::Constant(index.0))?;
        let kind = KINDS.get(usize::from(tag.wrapping_sub(FIELD))).ok_or(Error::Constant(index.0))?;
        Ok((*kind, ClassIndex((data >> 16) as u16), NameAndTypeIndex(data as u16)))
    }

    /// The name of a `Module` constant, with dots.
    pub fn module(&self, index: ConstantIndex) -> Result<Cow<'a, str>> {
        match self.get(index)? {
            Constant::Module(name) => self.text(name),
            _ => Err(Error::Constant(index.0)),
        }
    }

    /// The name of a `Package` constant, with slashes.
    pub(crate) fn package(&self, index: ConstantIndex) -> Result<Cow<'a, str>> {
        match self.get(index)? {
            Constant::Package(name) => self.text(name),
            _ => Err(Error::Constant(index.0)),
        }
    }
}
