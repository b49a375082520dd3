//! Borrowing, bounds-checked reading of Java class files and bytecode (JVMS chapters 4 and 6).
//!
//! [`ClassFile::parse`] finds where the constants and members are; everything else is decoded when it is asked for.
//! No input causes a panic. The crate checks no more than it needs to read: whether a JVM would accept the file is
//! the caller's question.

mod annotation;
mod attribute;
mod class;
mod code;
mod descriptor;
mod instruction;
mod module;
mod opcode;
mod pool;
mod reader;

pub use annotation::{Annotation, ElementValue};
pub use attribute::{Attribute, Attributes, BootstrapMethod, InnerClass};
pub use class::{ClassFile, Member};
pub use code::{Code, Handler};
pub use descriptor::{FieldType, MethodDescriptor};
pub use instruction::{Condition, Element, Instruction, Kind, Operator, Switch};
pub use module::{ModuleInfo, PackageGrant, Provides, Requires};
pub use opcode::mnemonic;
pub use pool::{
    ClassIndex, Constant, ConstantIndex, ConstantPool, DynamicIndex, HandleIndex, HandleKind, MemberIndex, MemberKind,
    NameAndTypeIndex, Utf8, Utf8Index,
};
pub use reader::{Error, Reader, Result};
