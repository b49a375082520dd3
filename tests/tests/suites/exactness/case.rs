//! A generated deployment, and the uses that are made of it.

use std::fmt;

pub(crate) const PUBLIC: u16 = 0x0001;
pub(crate) const PRIVATE: u16 = 0x0002;
pub(crate) const PROTECTED: u16 = 0x0004;
pub(crate) const STATIC: u16 = 0x0008;
pub(crate) const FINAL: u16 = 0x0010;
pub(crate) const INTERFACE: u16 = 0x0200;
pub(crate) const ABSTRACT: u16 = 0x0400;
pub(crate) const VISIBILITY: u16 = PUBLIC | PRIVATE | PROTECTED;
pub(crate) const OBJECT: &str = "java/lang/Object";

pub(crate) struct Case {
    pub(crate) loaders: Vec<Loader>,
    /// Each is a loader, and a class that is initialised through it.
    pub(crate) uses: Vec<(usize, String)>,
}

pub(crate) struct Loader {
    /// `None` is the system loader.
    pub(crate) parent: Option<usize>,
    pub(crate) delegation: Delegation,
    pub(crate) jars: Vec<Vec<Class>>,
}

/// Cases.java knows these by their numbers.
#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) enum Delegation {
    ParentFirst = 0,
    DelegatingWebapp = 1,
    ChildFirstWebapp = 2,
}

#[derive(Clone, Default)]
pub(crate) struct Class {
    /// The name under which loaders find it.
    pub(crate) path: String,
    pub(crate) name: String,
    pub(crate) major: u16,
    pub(crate) access: u16,
    pub(crate) superclass: String,
    pub(crate) interfaces: Vec<String>,
    pub(crate) members: Vec<Member>,
    pub(crate) nest_host: Option<String>,
    pub(crate) nest_members: Vec<String>,
    pub(crate) permitted: Vec<String>,
}

#[derive(Clone, PartialEq)]
pub(crate) struct Signature {
    pub(crate) name: String,
    pub(crate) descriptor: String,
}

/// A field or method. A method prints where it is, and then runs `code`.
#[derive(Clone)]
pub(crate) struct Member {
    pub(crate) access: u16,
    pub(crate) signature: Signature,
    pub(crate) code: Vec<Step>,
}

#[derive(Clone)]
pub(crate) enum Step {
    /// Pushes a new instance.
    New(String),
    /// Pushes zero or null for a field descriptor.
    Zero(String),
    Member(Opcode, Reference),
    Cast(String),
    /// Pops an object, and prints whether it is an instance.
    InstanceOf(String),
    ClassConstant(String),
    NewArray(String),
    Throw,
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) enum Opcode {
    GetStatic = 0xb2,
    PutStatic,
    GetField,
    PutField,
    InvokeVirtual,
    InvokeSpecial,
    InvokeStatic,
    InvokeInterface,
}

#[derive(Clone)]
pub(crate) struct Reference {
    pub(crate) owner: String,
    pub(crate) on_interface: bool,
    pub(crate) signature: Signature,
}

impl Signature {
    pub(crate) fn new(name: &str, descriptor: &str) -> Self {
        Self { name: name.into(), descriptor: descriptor.into() }
    }

    pub(crate) fn is_method(&self) -> bool {
        self.descriptor.starts_with('(')
    }

    /// Generated methods have one parameter at most.
    pub(crate) fn parameter(&self) -> Option<&str> {
        Some(self.descriptor.strip_prefix('(')?.split_once(')')?.0).filter(|parameter| !parameter.is_empty())
    }
}

impl Class {
    pub(crate) fn is_interface(&self) -> bool {
        self.access & INTERFACE != 0
    }

    pub(crate) fn supertypes(&self) -> impl Iterator<Item = &String> {
        std::iter::once(&self.superclass).chain(&self.interfaces)
    }
}

fn modifiers(access: u16) -> String {
    let words = [
        (PUBLIC, "public "),
        (PRIVATE, "private "),
        (PROTECTED, "protected "),
        (STATIC, "static "),
        (FINAL, "final "),
        (ABSTRACT, "abstract "),
        (INTERFACE, "interface "),
    ];
    words.iter().filter(|word| access & word.0 != 0).map(|word| word.1).collect()
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::New(class) => write!(f, "new {class}"),
            Self::Zero(_) => write!(f, "zero"),
            Self::Member(opcode, Reference { owner, on_interface, signature }) => {
                let kind = if *on_interface { "interface " } else { "" };
                write!(f, "{opcode:?} {kind}{owner}.{}", signature.name)
            }
            Self::Cast(class) => write!(f, "cast {class}"),
            Self::InstanceOf(class) => write!(f, "instanceof {class}"),
            Self::ClassConstant(class) => write!(f, "{class}.class"),
            Self::NewArray(class) => write!(f, "new {class}[0]"),
            Self::Throw => write!(f, "throw"),
        }
    }
}

impl fmt::Display for Class {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "v{} {}{}", self.major, modifiers(self.access), self.name)?;
        for (word, names) in [
            ("found as", Vec::from_iter(Some(self.path.as_str()).filter(|path| *path != self.name))),
            (":", self.supertypes().map(String::as_str).filter(|name| *name != OBJECT).collect()),
            ("nested in", self.nest_host.iter().map(String::as_str).collect()),
            ("hosts", self.nest_members.iter().map(String::as_str).collect()),
            ("permits", self.permitted.iter().map(String::as_str).collect()),
        ] {
            if !names.is_empty() {
                write!(f, " {word} {}", names.join(" "))?;
            }
        }
        for Member { access, signature, code } in &self.members {
            write!(f, "; {}{} {}", modifiers(*access), signature.name, signature.descriptor)?;
            if !code.is_empty() {
                write!(f, " {{{}}}", code.iter().map(Step::to_string).collect::<Vec<_>>().join(", "))?;
            }
        }
        Ok(())
    }
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (number, loader) in self.loaders.iter().enumerate() {
            writeln!(f, "  loader {number}, {:?}, parent {:?}", loader.delegation, loader.parent)?;
            loader.jars.iter().flatten().try_for_each(|class| writeln!(f, "    {class}"))?;
        }
        writeln!(f, "  uses {:?}", self.uses)
    }
}
