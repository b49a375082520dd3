//! Format checking (JVMS 4.8), in the order and the words of HotSpot.

/// Fails with a message that goes on "in class file X", unless the condition holds.
macro_rules! ensure {
    ($checker:expr, $condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err(crate::summary::format::out_of_line(move || $checker.fault(format_args!($($message)+))));
        }
    };
}

mod attributes;
mod class_attributes;
mod code;
mod letters;
mod members;
mod memory;
mod names;
mod pool;

use std::cell::Cell;
use std::fmt;

use classfile::{ClassFile, ClassIndex, ConstantPool, Reader, Utf8Index};
use smallvec::SmallVec;

use super::repeats::first_repeated;
use super::{Access, ClassVersion, Malformed};
use crate::scratch::{Scratch, scratch};
use crate::{Exception, Name};

/// The major versions of class files at which a rule changes.
pub(crate) mod major {
    pub(crate) const JAVA_1_4: u16 = 48;
    pub(crate) const JAVA_5: u16 = 49;
    pub(crate) const JAVA_6: u16 = 50;
    pub(crate) const JAVA_7: u16 = 51;
    pub(crate) const JAVA_8: u16 = 52;
    pub(crate) const JAVA_9: u16 = 53;
    pub(crate) const JAVA_11: u16 = 55;
    pub(crate) const JAVA_16: u16 = 60;
    pub(crate) const JAVA_17: u16 = 61;
}

pub(super) mod flag {
    pub(crate) const PUBLIC: u16 = 0x0001;
    pub(crate) const PRIVATE: u16 = 0x0002;
    pub(crate) const PROTECTED: u16 = 0x0004;
    pub(crate) const STATIC: u16 = 0x0008;
    pub(crate) const FINAL: u16 = 0x0010;
    pub(crate) const SUPER: u16 = 0x0020;
    pub(crate) const SYNCHRONIZED: u16 = 0x0020;
    pub(crate) const VOLATILE: u16 = 0x0040;
    pub(crate) const BRIDGE: u16 = 0x0040;
    pub(crate) const TRANSIENT: u16 = 0x0080;
    pub(crate) const NATIVE: u16 = 0x0100;
    pub(crate) const INTERFACE: u16 = 0x0200;
    pub(crate) const ABSTRACT: u16 = 0x0400;
    pub(crate) const STRICT: u16 = 0x0800;
    pub(crate) const SYNTHETIC: u16 = 0x1000;
    pub(crate) const ANNOTATION: u16 = 0x2000;
    pub(crate) const ENUM: u16 = 0x4000;
    pub(crate) const MODULE: u16 = 0x8000;
    pub(crate) const VISIBILITY: u16 = PUBLIC | PRIVATE | PROTECTED;
    pub(crate) const OF_CLASS: u16 = PUBLIC | FINAL | SUPER | INTERFACE | ABSTRACT | SYNTHETIC | ANNOTATION | ENUM;
    pub(crate) const OF_FIELD: u16 = VISIBILITY | STATIC | FINAL | VOLATILE | TRANSIENT | SYNTHETIC | ENUM;
}

struct Fault(Box<(Exception, String)>);

impl Fault {
    #[cold]
    fn new(message: impl fmt::Display) -> Self {
        Self(Box::new((Exception::CLASS_FORMAT, message.to_string())))
    }
}

/// Every index is checked before it is followed, so a read can only fail at the end of the file.
impl From<classfile::Error> for Fault {
    #[cold]
    fn from(_: classfile::Error) -> Self {
        Self::new("Truncated class file")
    }
}

/// What a message borrows must be in memory. A closure that takes copies lets the checks keep it in registers.
#[cold]
#[inline(never)]
fn out_of_line(fault: impl FnOnce() -> Fault) -> Fault {
    fault()
}

type Checked<T = ()> = Result<T, Fault>;

/// By index in the constant pool, the texts that have been interned on the way.
pub(crate) type Interned = Scratch<Option<Name>>;

struct Checker<'a> {
    reader: Reader<'a>,
    requested: Name,
    version: Option<ClassVersion>,
    major: u16,
    pool: ConstantPool<'a>,
    /// For each `Utf8` constant, the uses for which it has been found legal.
    legal: Scratch<names::Legal>,
    names: Interned,
    /// How many bootstrap methods the constants need.
    bootstrap_methods: Cell<u32>,
    access: Access,
    this_class: Option<ClassIndex>,
    interfaces: Scratch<ClassIndex>,
}

/// Parses `bytes`, which a loader found under the name `requested`, if HotSpot would.
pub(crate) fn check(bytes: &[u8], requested: Name) -> Result<(ClassFile<'_>, Interned), Malformed> {
    let mut checker = Checker {
        reader: Reader::new(bytes),
        requested,
        version: None,
        major: 0,
        pool: ConstantPool::default(),
        legal: scratch!(names::Legal),
        names: scratch!(Option<Name>),
        bootstrap_methods: Cell::new(0),
        access: Access::default(),
        this_class: None,
        interfaces: scratch!(ClassIndex),
    };
    let file = checker.class_file().map_err(|fault| {
        let name = |&index: &ClassIndex| checker.pool.class(index).ok().map(|name| Name::new(&name));
        let (exception, message) = *fault.0;
        Malformed {
            version: checker.version,
            name: checker.this_class.as_ref().and_then(name),
            interfaces: checker.interfaces.iter().filter_map(name).collect(),
            exception,
            message,
        }
    })?;
    Ok((file, checker.names))
}

/// The flags that the JVM gives a class: old compilers did not mark interfaces abstract.
pub(super) fn class_flags(flags: u16, major: u16) -> u16 {
    if flags & flag::INTERFACE != 0 && major < major::JAVA_6 { flags | flag::ABSTRACT } else { flags }
}

impl<'a> Checker<'a> {
    fn class_file(&mut self) -> Checked<ClassFile<'a>> {
        let (magic, minor, major) = (self.reader.u32()?, self.reader.u16()?, self.reader.u16()?);
        ensure!(self, magic == ClassFile::MAGIC, "Incompatible magic value {magic}");
        (self.version, self.major) = (Some(ClassVersion { major, minor }), major);

        let module_constant = self.read_constants()?;
        let outline = ClassFile::parse_after_pool(major, minor, ConstantPool::default(), self.reader);
        self.recall_names(outline.as_ref().ok());
        self.check_texts()?;
        if module_constant.is_none() {
            self.check_constants()?;
        }
        let [flags, this_class, super_class, interface_count] = self.words()?;
        self.access = Access(self.class_modifiers(flags, flag::OF_CLASS)?);
        if let Some(tag) = module_constant {
            return Err(self.fault(format_args!("Unknown constant tag {tag}")));
        }

        ensure!(self, self.is_class(this_class), "Invalid this class index {this_class} in constant pool");
        ensure!(self, !self.is_array(this_class), "Bad class name");
        self.this_class = Some(ClassIndex(this_class));
        let is_object = self.class_name(this_class) == b"java/lang/Object";
        let has_superclass = if super_class == 0 { is_object } else { self.is_class(super_class) };
        ensure!(self, has_superclass, "Invalid superclass index {super_class}");
        ensure!(self, !self.is_array(super_class), "Bad superclass name");

        self.superinterfaces(interface_count)?;
        self.fields()?;
        self.methods()?;
        self.class_attributes()?;
        if !self.reader.rest().is_empty() {
            return Err(Fault::new(format_args!("Extra bytes at the end of class file {}", self.requested)));
        }
        ensure!(self, !is_object || interface_count == 0, "java.lang.Object cannot implement an interface");
        ensure!(
            self,
            !self.access.is_interface() || super_class == 0 || self.class_name(super_class) == b"java/lang/Object",
            "Interfaces must have java.lang.Object as superclass"
        );
        let mut file = outline?;
        file.pool = std::mem::take(&mut self.pool);
        Ok(file)
    }

    fn superinterfaces(&mut self, count: u16) -> Checked {
        for _ in 0..count {
            let index = self.reader.u16()?;
            ensure!(self, self.is_class(index), "Interface name has bad constant pool index {index}");
            ensure!(self, !self.is_array(index), "Bad interface name");
            self.interfaces.push(ClassIndex(index));
        }
        let names: SmallVec<[_; 8]> = self.interfaces.iter().map(|index| self.class_name(index.0)).collect();
        match first_repeated(&names) {
            Some(name) => Err(self.fault(format_args!("Duplicate interface name \"{}\"", text(name)))),
            None => Ok(()),
        }
    }

    /// JVMS 4.1. Returns the flags among `recognised` that the JVM keeps.
    fn class_modifiers(&self, flags: u16, recognised: u16) -> Checked<u16> {
        if flags & flag::MODULE != 0 && self.major >= major::JAVA_9 {
            let message = format!("{} is not a class because access_flag ACC_MODULE is set", self.requested);
            return Err(Fault(Box::new((Exception::NO_CLASS_DEF_FOUND, message))));
        }
        let flags = class_flags(flags & recognised, self.major);
        let has = |any| flags & any != 0;
        let since_5 = self.major >= major::JAVA_5;
        let illegal = match has(flag::INTERFACE) {
            true => !has(flag::ABSTRACT) || has(flag::FINAL) || (since_5 && has(flag::SUPER | flag::ENUM)),
            false => (has(flag::ABSTRACT) && has(flag::FINAL)) || (since_5 && has(flag::ANNOTATION)),
        };
        if illegal {
            return Err(Fault::new(format_args!("Illegal class modifiers in class {}: 0x{flags:X}", self.requested)));
        }
        Ok(flags)
    }

    #[cold]
    fn fault(&self, message: fmt::Arguments) -> Fault {
        Fault::new(format_args!("{message} in class file {}", self.requested))
    }

    /// The next `N` two-byte numbers.
    fn words<const N: usize>(&mut self) -> Checked<[u16; N]> {
        Ok(words(self.reader.take(2 * N)?))
    }

    /// The next `count` rows of `N` two-byte numbers.
    fn table<const N: usize>(&mut self, count: u16) -> Checked<impl Iterator<Item = [u16; N]> + Clone + use<'a, N>> {
        Ok(self.reader.take(2 * N * usize::from(count))?.chunks_exact(2 * N).map(words))
    }

    fn is_utf8(&self, index: u16) -> bool {
        self.pool.utf8(Utf8Index(index)).is_ok()
    }

    fn is_class(&self, index: u16) -> bool {
        self.pool.class_name_index(ClassIndex(index)).is_ok()
    }

    fn is_array(&self, class: u16) -> bool {
        self.class_name(class).starts_with(b"[")
    }

    /// The bytes of a constant that is known to be `Utf8`.
    fn bytes(&self, index: u16) -> &'a [u8] {
        self.pool.utf8(Utf8Index(index)).map_or(&[], |text| text.0)
    }

    fn class_name(&self, index: u16) -> &'a [u8] {
        self.pool.class_name_index(ClassIndex(index)).map_or(&[], |name| self.bytes(name.0))
    }
}

#[inline]
fn words<const N: usize>(bytes: &[u8]) -> [u16; N] {
    std::array::from_fn(|index| u16::from_be_bytes([bytes[2 * index], bytes[2 * index + 1]]))
}

fn text(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    classfile::Utf8(bytes).to_str()
}
