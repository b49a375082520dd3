//! Interned names: classes, packages, members and descriptors.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Deref;

use ustr::Ustr;

/// An interned string that is copied, compared and hashed as one pointer.
///
/// Class and package names are held in the JVM's internal form, `java/lang/String`. Names sort by their text,
/// but a hash map of names iterates in an order that differs between runs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Name(Ustr);

impl Name {
    /// Interns `text` as it is.
    pub fn new(text: &str) -> Self {
        Self(Ustr::from(text))
    }

    /// Interns a class or package name that is written with dots, as in Java source.
    pub fn from_dotted(text: &str) -> Self {
        Self::new(&text.replace('.', "/"))
    }

    /// The text, which lives as long as the process.
    pub fn as_str(self) -> &'static str {
        self.0.as_str()
    }

    /// The name as Java source and `Class.getName` write it.
    pub fn dotted(self) -> String {
        self.replace('/', ".")
    }

    /// The package of a class name; empty for the unnamed package.
    pub fn package(self) -> &'static str {
        package_of(self.as_str())
    }

    /// Whether this is the name of an array class, such as `[I`.
    pub fn is_array(self) -> bool {
        self.starts_with('[')
    }
}

/// The part of a class name or resource path before its last slash.
pub(crate) fn package_of(name: &str) -> &str {
    name.rfind('/').map_or("", |slash| &name[..slash])
}

/// A [`Name`] for a string literal, interned once.
#[macro_export]
macro_rules! name {
    ($text:literal) => {{
        static NAME: ::std::sync::LazyLock<$crate::Name> = ::std::sync::LazyLock::new(|| $crate::Name::new($text));
        *NAME
    }};
}

impl Deref for Name {
    type Target = str;

    fn deref(&self) -> &str {
        self.as_str()
    }
}

impl From<&str> for Name {
    fn from(text: &str) -> Self {
        Self::new(text)
    }
}

impl Hash for Name {
    fn hash<H: Hasher>(&self, state: &mut H) {
        // Hashing the address avoids a cache miss on the text.
        state.write_usize(self.0.as_char_ptr().addr());
    }
}

impl Ord for Name {
    fn cmp(&self, other: &Self) -> Ordering {
        self.as_str().cmp(other.as_str())
    }
}

impl PartialOrd for Name {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self)
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_str().fmt(f)
    }
}
