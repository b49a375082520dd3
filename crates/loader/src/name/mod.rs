//! Interned names: classes, packages, members and descriptors.

mod table;

use std::cmp::Ordering;
use std::fmt;
use std::num::NonZeroU32;
use std::ops::Deref;
use std::sync::atomic::Ordering::Relaxed;

use table::{Key, NUMBER_BITS};

// The linker asks these of nearly every name, and looking at the text would cost two cache misses.
const ARRAY: u32 = 1 << NUMBER_BITS;
const METHOD_DESCRIPTOR: u32 = 2 << NUMBER_BITS;
const INITIALISER: u32 = 4 << NUMBER_BITS;

/// An interned string that is copied, compared and hashed as one small number.
///
/// Class and package names are held in the JVM's internal form, `java/lang/String`. Names sort by their text,
/// but a hash map of names iterates in an order that differs between runs.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Name(NonZeroU32);

impl Name {
    /// Interns `text` as it is.
    pub fn new(text: &str) -> Self {
        let key = Key::new(text.as_bytes());
        Self(key.find().unwrap_or_else(|| key.insert(traits(key.bytes))))
    }

    /// Interns a constant of a class file. Only a text that is new needs decoding.
    pub(crate) fn from_modified_utf8(bytes: &[u8]) -> Self {
        let key = Key::new(bytes);
        key.find().map_or_else(|| Self::decode(key), Self)
    }

    /// As [`from_modified_utf8`](Self::from_modified_utf8) for each text, but faster. `found` is told the position of
    /// each, its name, and what has been [noted](Self::add_notes) of it.
    #[inline]
    pub(crate) fn all_from_modified_utf8<'a>(
        texts: impl Iterator<Item = &'a [u8]>,
        mut found: impl FnMut(usize, Self, u32),
    ) {
        let keys: Vec<_> = texts.map(Key::new).collect();
        table::find_all(&keys, |key| Self::decode(key).0, |position, id, notes| found(position, Self(id), notes));
    }

    fn decode(key: Key) -> Self {
        match key.bytes.is_ascii() || str::from_utf8(key.bytes).is_ok() {
            true => Self(key.insert(traits(key.bytes))),
            false => Self::new(&classfile::Utf8(key.bytes).to_str()),
        }
    }

    /// Interns a class or package name that is written with dots, as in Java source.
    pub fn from_dotted(text: &str) -> Self {
        Self::new(&text.replace('.', "/"))
    }

    /// The text, which lives as long as the process.
    #[inline]
    pub fn as_str(self) -> &'static str {
        table::text(self.0)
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
        self.0.get() & ARRAY != 0
    }

    /// Notes bits that are true of the text, for all threads.
    #[inline]
    pub(crate) fn add_notes(self, bits: u32) {
        table::notes(self.0).fetch_or(bits, Relaxed);
    }

    pub(crate) fn is_method_descriptor(self) -> bool {
        self.0.get() & METHOD_DESCRIPTOR != 0
    }

    /// Whether a method of this name is `<init>` or `<clinit>`.
    pub(crate) fn is_initialiser(self) -> bool {
        self.0.get() & INITIALISER != 0
    }
}

fn traits(text: &[u8]) -> u32 {
    match text.first() {
        Some(b'[') => ARRAY,
        Some(b'(') => METHOD_DESCRIPTOR,
        Some(b'<') => INITIALISER,
        _ => 0,
    }
}

/// The part of a class name or resource path before its last slash.
pub(crate) fn package_of(name: &str) -> &str {
    memchr::memrchr(b'/', name.as_bytes()).map_or("", |slash| &name[..slash])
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

    #[inline]
    fn deref(&self) -> &str {
        self.as_str()
    }
}

impl From<&str> for Name {
    fn from(text: &str) -> Self {
        Self::new(text)
    }
}

impl Ord for Name {
    fn cmp(&self, other: &Self) -> Ordering {
        if self == other { Ordering::Equal } else { self.as_str().cmp(other.as_str()) }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn threads_agree_on_names_while_the_table_grows() {
        let texts: Vec<_> = (0..60_000).map(|number| format!("growth/C{number}")).collect();
        let intern_all = || texts.iter().map(|text| Name::new(text)).collect::<Vec<_>>();
        let (first, second) = std::thread::scope(|scope| {
            let other = scope.spawn(intern_all);
            (intern_all(), other.join().unwrap())
        });
        assert_eq!(first, second);
        assert!(first.iter().map(|name| name.as_str()).eq(&texts));
    }

    #[test]
    fn any_text_comes_back_as_it_was() {
        for text in ["", "é\0😀", &"long".repeat(20_000)] {
            assert_eq!(Name::new(text).as_str(), text);
        }
        assert_eq!(Name::from_modified_utf8(b"a\xc0\x80"), Name::new("a\0"));
        let (texts, mut together) = ([&b""[..], b"together", b"a\xc0\x80", b"together"], Vec::new());
        Name::all_from_modified_utf8(texts.into_iter(), |_, name, _| together.push(name));
        assert_eq!(together, ["", "together", "a\0", "together"].map(Name::new));
        assert!(Name::new("[I").is_array() && !Name::new("(I)V").is_array());
    }
}
