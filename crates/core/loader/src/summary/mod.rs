//! What a class file says, parsed once and shared by every loader that defines it.

mod format;
mod method_index;
mod read;
mod references;
mod repeats;
mod symbols;

use crate::verify::Obligations;
use crate::{Exception, Name};
pub(crate) use format::{check as check_format, major};
pub(crate) use method_index::MethodIndex;
pub(crate) use references::{Body, Mark, Scan, Site};
pub(crate) use symbols::Symbols;

/// The access flags of a class or member (JVMS 4.1, 4.5, 4.6).
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub struct Access(pub(crate) u16);

impl Access {
    /// The flags as the class file has them.
    pub fn bits(self) -> u16 {
        self.0
    }
}

macro_rules! flags {
    ($($test:ident = $bit:literal;)*) => {
        impl Access {
            $(#[doc = concat!("Whether flag `", stringify!($bit), "` is set.")]
            pub fn $test(self) -> bool { self.0 & $bit != 0 })*
        }
    };
}

flags! {
    is_public = 0x0001;
    is_private = 0x0002;
    is_protected = 0x0004;
    is_static = 0x0008;
    is_final = 0x0010;
    is_varargs = 0x0080;
    is_native = 0x0100;
    is_interface = 0x0200;
    is_abstract = 0x0400;
    is_synthetic = 0x1000;
    is_annotation = 0x2000;
    is_enum = 0x4000;
}

/// A field or method as its class declares it.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Member {
    pub name: Name,
    pub descriptor: Name,
    pub access: Access,
}

/// A symbolic reference to a field or method.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct MemberRef {
    pub class: Name,
    pub name: Name,
    pub descriptor: Name,
    /// Whether the constant is an `InterfaceMethodref`.
    pub(crate) on_interface: bool,
}

impl MemberRef {
    /// A reference to a field, or to a method of a class.
    pub fn new(class: Name, name: Name, descriptor: Name) -> Self {
        Self { class, name, descriptor, on_interface: false }
    }

    /// A reference to a method of an interface.
    pub fn of_interface(class: Name, name: Name, descriptor: Name) -> Self {
        Self { class, name, descriptor, on_interface: true }
    }
}

/// How an instruction or a method handle uses a member.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum MemberUse {
    GetField,
    GetStatic,
    PutField,
    PutStatic,
    InvokeVirtual,
    InvokeStatic,
    InvokeSpecial,
    InvokeInterface,
}

/// Everything that a class's code can ask the JVM to resolve, each once, in the order of first use.
#[derive(Clone, Default, Debug)]
pub struct References {
    /// Operands of `checkcast`, `instanceof`, `ldc` and the array instructions, and every class in the type of a
    /// call site, method handle or method type. Array types are given by their element class.
    pub classes: Box<[Name]>,
    /// Operands of `new`.
    pub instantiated: Box<[Name]>,
    /// Operands of field and invoke instructions, and the targets of method handles.
    pub members: Box<[(MemberUse, MemberRef)]>,
}

/// The version of a class file.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug, Default)]
pub struct ClassVersion {
    pub major: u16,
    pub minor: u16,
}

impl ClassVersion {
    /// The major version of Java N is N plus this (JVMS 4.1).
    pub const RELEASE_OFFSET: u16 = 44;
}

/// The facts of one well-formed class file, without its code.
#[derive(Clone, Debug)]
pub struct ClassSummary {
    pub version: ClassVersion,
    pub access: Access,
    pub name: Name,
    pub superclass: Option<Name>,
    pub interfaces: Box<[Name]>,
    /// In the order of the class file.
    pub fields: Box<[Member]>,
    /// In the order of the class file.
    pub methods: Box<[Member]>,
    pub(crate) nest_host: Option<Name>,
    pub(crate) nest_members: Box<[Name]>,
    /// The permitted subclasses, if the class is sealed.
    pub(crate) permitted: Option<Box<[Name]>>,
    /// The types of the class's own run-time visible annotations.
    pub annotations: Box<[Name]>,
    /// Empty for a class that was read without its code.
    pub references: References,
    pub(crate) method_index: MethodIndex,
    pub(crate) obligations: Obligations,
}

/// Bytes from which the JVM will define no class.
#[derive(Clone, Debug)]
pub struct Malformed {
    /// `None` if the bytes end, or are no class file, before the version.
    pub version: Option<ClassVersion>,
    /// The name inside the file, if the fault lies after it: a wrong name is reported first.
    pub name: Option<Name>,
    /// The interfaces named before the fault, which the JVM loads first.
    pub interfaces: Box<[Name]>,
    pub exception: Exception,
    pub message: String,
}

/// How much of a class file to read.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Depth {
    /// Names and signatures, unchecked: for the JDK's own classes.
    Signatures,
    /// Also the format checks, the references and the verifier's obligations.
    Code,
}
