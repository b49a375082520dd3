//! A failure of the emulated JVM, which is a value and not a Rust error.

use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use crate::{LoaderId, MemberRef, Name, Source};

/// The class of a Java throwable, by its dotted name.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Debug)]
pub struct Exception(&'static str);

impl Exception {
    pub const ABSTRACT_METHOD: Self = Self("java.lang.AbstractMethodError");
    pub const BOOTSTRAP_METHOD: Self = Self("java.lang.BootstrapMethodError");
    pub const CLASS_CAST: Self = Self("java.lang.ClassCastException");
    pub const CLASS_CIRCULARITY: Self = Self("java.lang.ClassCircularityError");
    pub const CLASS_FORMAT: Self = Self("java.lang.ClassFormatError");
    pub const CLASS_NOT_FOUND: Self = Self("java.lang.ClassNotFoundException");
    pub const ILLEGAL_ACCESS: Self = Self("java.lang.IllegalAccessError");
    pub const INCOMPATIBLE_CLASS_CHANGE: Self = Self("java.lang.IncompatibleClassChangeError");
    pub const INITIALISER: Self = Self("java.lang.ExceptionInInitializerError");
    pub const INSTANTIATION: Self = Self("java.lang.InstantiationError");
    pub const LINKAGE: Self = Self("java.lang.LinkageError");
    pub const NO_CLASS_DEF_FOUND: Self = Self("java.lang.NoClassDefFoundError");
    pub const NO_SUCH_FIELD: Self = Self("java.lang.NoSuchFieldError");
    pub const NO_SUCH_METHOD: Self = Self("java.lang.NoSuchMethodError");
    pub const SECURITY: Self = Self("java.lang.SecurityException");
    pub const STACK_OVERFLOW: Self = Self("java.lang.StackOverflowError");
    pub const UNSUPPORTED_CLASS_VERSION: Self = Self("java.lang.UnsupportedClassVersionError");
    pub const VERIFY: Self = Self("java.lang.VerifyError");

    /// Any throwable, by its dotted name.
    pub fn named(dotted: &str) -> Self {
        Self(Name::new(dotted).as_str())
    }

    /// The dotted name.
    pub fn as_str(self) -> &'static str {
        self.0
    }
}

impl fmt::Display for Exception {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
    }
}

/// One copy of a class: who defines it, and from where.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct Origin {
    pub name: Name,
    pub loader: LoaderId,
    /// `None` for arrays and primitive types.
    pub source: Option<Source>,
}

/// Why something failed, as data for a diagnosis. `user` is the class whose loading or code met the failure.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub enum Cause {
    /// `loader` finds no class of this name.
    MissingClass { name: Name, loader: LoaderId, user: Option<Origin> },
    /// `owner`, the copy that the reference resolves to, has no such field or method.
    MissingMember { member: MemberRef, owner: Origin, user: Option<Origin> },
    /// `receiver` does not implement, or inherits conflicting bodies for, a method of `declarer`.
    Unimplemented { member: MemberRef, declarer: Origin, receiver: Origin },
    /// `target` is not the kind of class or member that `user` was compiled against.
    Incompatible { target: Origin, user: Option<Origin> },
    /// `user` may not access `target`, or a member of it.
    Inaccessible { target: Origin, user: Origin },
    /// The module of `target` does not export (or, for reflection, open) its package to `user`.
    Encapsulated { target: Origin, user: Origin, module: Name, needs_opening: bool },
    /// The module of `user` does not read the module of `target`.
    Unread { target: Origin, user: Origin },
    /// Two loaders must agree on `name`, and do not. `between` is the two classes that tie them together.
    Constraint { name: Name, loaders: [LoaderId; 2], between: Option<[Origin; 2]> },
    /// An object of class `actual` is used as an `expected`.
    Cast { actual: Origin, expected: Origin },
    /// The class file is for a newer Java, or uses preview features.
    Version { class: Origin, major: u16 },
    /// The file is unreadable, or no well-formed class file.
    Malformed { class: Origin },
    /// The file that stands for `class` holds the class `found`.
    WrongName { class: Origin, found: Name },
    /// The class is its own supertype.
    Circular { class: Origin },
    /// The verifier rejects `class`; `culprit` is a class that is not the subtype that the code takes it for.
    Unverifiable { class: Origin, culprit: Option<Origin> },
    /// The class may not join its package: it is prohibited, sealed or signed differently.
    Package { class: Origin, other: Option<Origin> },
    /// The loader has a class of this name already.
    Duplicate { class: Origin },
    /// The static initialiser of `class` throws, or threw before.
    Initialiser { class: Origin },
    /// The provider that the service file in `listed_in` names is missing or unusable.
    Provider { service: Origin, provider: Name, listed_in: Option<Source>, found: Option<Origin> },
    /// No JDBC driver that is registered, and that `loader` sees, accepts the URL.
    NoDriver { url: String, loader: LoaderId, candidate: Option<Origin> },
    /// The message says all that is known.
    Other,
}

/// The exception that the JVM throws, in the words of the chosen JDK. Cheap to clone.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct Failure(Arc<FailureDetails>);

/// The contents of a [`Failure`].
#[derive(PartialEq, Eq, Hash, Debug)]
pub struct FailureDetails {
    pub exception: Exception,
    /// `None` where `getMessage` returns null.
    pub message: Option<String>,
    pub cause: Cause,
}

impl Failure {
    /// A failure with a message.
    pub fn new(exception: Exception, message: impl Into<String>, cause: Cause) -> Self {
        Self(Arc::new(FailureDetails { exception, message: Some(message.into()), cause }))
    }

    /// A failure whose message is null.
    pub fn without_message(exception: Exception, cause: Cause) -> Self {
        Self(Arc::new(FailureDetails { exception, message: None, cause }))
    }
}

impl Deref for Failure {
    type Target = FailureDetails;

    fn deref(&self) -> &FailureDetails {
        &self.0
    }
}

/// As `Throwable.toString` writes it.
impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.message {
            Some(message) => write!(f, "{}: {message}", self.exception),
            None => write!(f, "{}", self.exception),
        }
    }
}

impl std::error::Error for Failure {}
