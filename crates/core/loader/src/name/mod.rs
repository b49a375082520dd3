//! Interned names: classes, packages, members and descriptors.

mod table;

use std::cmp::Ordering;
use std::fmt;
use std::num::NonZeroU32;
use std::ops::Deref;
use std::sync::Once;
use std::sync::atomic::AtomicU32;

use crate::scratch::scratch;
use table::{ByNumber, Key, NUMBER_BITS, View};

// The linker asks these of nearly every name, and looking at the text would cost two cache misses.
const ARRAY: u32 = 1 << NUMBER_BITS;
const METHOD_DESCRIPTOR: u32 = 2 << NUMBER_BITS;
const INITIALISER: u32 = 4 << NUMBER_BITS;

/// How many names are looked up together. Their slots must stay in the nearest cache.
const BATCH: usize = 256;

/// An interned string that is copied, compared and hashed as one small number.
///
/// Class and package names are held in the JVM's internal form, `java/lang/String`. Names sort by their text,
/// but a hash map of names iterates in an order that differs between runs.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Name(NonZeroU32);

/// What has been worked out from a text, for all threads. Zero until it has.
#[derive(Default)]
pub(crate) struct Notes {
    /// For the format check.
    pub(crate) legal_uses: AtomicU32,
    /// For the verifier.
    pub(crate) signature: AtomicU32,
}

static NOTES: ByNumber<Notes> = ByNumber::new();

macro_rules! well_known {
    ($($constant:ident = $text:literal,)*) => {
        /// Interned before all others, so that their numbers are known to the compiler.
        const WELL_KNOWN: &[&str] = &[$($text),*];

        #[expect(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Position { $($constant),* }

        impl Name {
            $(pub(crate) const $constant: Self = {
                let id = traits($text.as_bytes()) | (Position::$constant as u32 + 1);
                Self(NonZeroU32::new(id).unwrap())
            };)*
        }
    };
}

well_known! {
    OBJECT = "java/lang/Object",
    THROWABLE = "java/lang/Throwable",
    STRING = "java/lang/String",
    CLASS = "java/lang/Class",
    METHOD_HANDLE = "java/lang/invoke/MethodHandle",
    METHOD_TYPE = "java/lang/invoke/MethodType",
    CLONEABLE = "java/lang/Cloneable",
    SERIALIZABLE = "java/io/Serializable",
    CONSTRUCTOR = "<init>",
    CLASS_INITIALISER = "<clinit>",
    CLONE = "clone",
    FINALIZE = "finalize",
}

impl Name {
    /// Interns `text` as it is.
    pub fn new(text: &str) -> Self {
        Self::from_modified_utf8(text.as_bytes())
    }

    /// Interns a constant of a class file. Only a text that is not UTF-8 needs decoding.
    pub(crate) fn from_modified_utf8(bytes: &[u8]) -> Self {
        let key = Key::new(bytes);
        key.find().map_or_else(|| Self::add(key, bytes), Self)
    }

    /// Interns the text of each item, which is faster than one by one. A text is UTF-8, or a class file's variant of it.
    #[inline]
    pub fn for_each<'a, T: Copy>(items: &[T], text: impl Fn(T) -> &'a [u8], mut found: impl FnMut(T, Self)) {
        let mut keys = scratch!(Key);
        for batch in items.chunks(BATCH) {
            let view = View::new();
            keys.clear();
            keys.extend(batch.iter().map(|&item| Key::new(text(item))).inspect(|&key| view.prefetch(key)));
            for (&key, &item) in keys.iter().zip(batch) {
                found(item, view.find(key).map_or_else(|| Self::add(key, text(item)), Self));
            }
        }
    }

    #[inline(never)]
    fn add(key: Key, bytes: &[u8]) -> Self {
        static FIRST: Once = Once::new();
        let insert = |key: Key, bytes| key.insert(bytes, traits(bytes));
        FIRST.call_once(|| WELL_KNOWN.iter().for_each(|text| _ = insert(Key::new(text.as_bytes()), text.as_bytes())));
        insert(key, bytes).map_or_else(|| Self::new(&classfile::Utf8(bytes).to_str()), Self)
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

    #[inline]
    pub(crate) fn notes(self) -> &'static Notes {
        NOTES.get(table::number(self.0))
    }

    #[inline]
    pub(crate) fn prefetch_notes(self) {
        NOTES.prefetch(table::number(self.0));
    }

    #[inline]
    pub(crate) const fn bits(self) -> u32 {
        self.0.get()
    }

    /// The name that has these [`bits`](Self::bits).
    #[inline]
    pub(crate) fn from_bits(bits: u32) -> Self {
        Self(NonZeroU32::new(bits).expect("they come from a name"))
    }

    pub(crate) fn is_method_descriptor(self) -> bool {
        self.0.get() & METHOD_DESCRIPTOR != 0
    }

    /// Whether a method of this name is `<init>` or `<clinit>`.
    pub(crate) fn is_initialiser(self) -> bool {
        self.0.get() & INITIALISER != 0
    }
}

const fn traits(text: &[u8]) -> u32 {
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
    fn the_constants_are_the_names_of_their_texts() {
        assert_eq!(
            [Name::OBJECT, Name::CONSTRUCTOR, Name::FINALIZE],
            ["java/lang/Object", "<init>", "finalize"].map(Name::new)
        );
    }

    #[test]
    fn any_text_comes_back_as_it_was() {
        for text in ["", "é\0😀", &"long".repeat(20_000)] {
            assert_eq!(Name::new(text).as_str(), text);
        }
        assert_eq!(Name::from_modified_utf8(b"a\xc0\x80"), Name::new("a\0"));
        let (texts, mut together) = ([&b""[..], b"together", b"a\xc0\x80", b"together"], Vec::new());
        Name::for_each(&texts, |text| text, |_, name| together.push(name));
        assert_eq!(together, ["", "together", "a\0", "together"].map(Name::new));
        assert!(Name::new("[I").is_array() && !Name::new("(I)V").is_array());
    }
}
