//! Java's properties files, references to system properties, and the order of a `HashMap`.

use std::sync::LazyLock;

use crate::{InputError, Place};
use loader::Location;
pub use loader::hash_map_bucket;
use regex::{Captures, Regex};

/// The keys, values and lines of `bytes`, the contents of a `file` in the format of `java.util.Properties`.
pub fn read_properties(bytes: &[u8], file: &Location) -> Result<Vec<(String, String, u32)>, InputError> {
    loader::parse_properties(bytes)
        .map_err(|error| InputError::new(error.message).at(Place::new(file.clone(), error.line)))
}

/// A `${reference}`, with what is between the braces as its group.
static REFERENCE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\$\{([^}]*)\}").expect("the pattern is valid"));
/// What follows it in a reference is the default: `${name:-default}`.
const DEFAULT_MARK: &str = ":-";

/// `text` with each `${name}` replaced once, as Tomcat's `Bootstrap.replace` does it. One for which `value_of` has
/// nothing stays as it is.
pub fn expand_once<'v>(text: &str, value_of: impl Fn(&str) -> Option<&'v str>) -> String {
    replace_references(text, |name| value_of(name).map(str::to_owned))
}

/// `text` with each `${name}` and `${name:-default}` replaced, also those in the values, as Tomcat's
/// `IntrospectionUtils.replaceProperties` does it for XML files.
pub fn expand<'v>(text: &str, value_of: impl Fn(&str) -> Option<&'v str>) -> String {
    const MAX_ROUNDS: usize = 20;
    const MAX_BYTES: usize = 1 << 12;
    let value_or_default = |reference: &str| {
        let with_default =
            || reference.split_once(DEFAULT_MARK).map(|(name, default)| value_of(name).unwrap_or(default));
        value_of(reference).or_else(with_default).map(str::to_owned)
    };
    let mut text = text.to_owned();
    for _ in 0..MAX_ROUNDS {
        let expanded = replace_references(&text, value_or_default);
        if expanded == text || expanded.len() > MAX_BYTES {
            return expanded;
        }
        text = expanded;
    }
    text
}

/// The names of the properties that [`expand`] looks up first in `text`.
pub fn referenced_properties(text: &str) -> impl Iterator<Item = &str> {
    REFERENCE.captures_iter(text).filter_map(|found| found.get(1)?.as_str().split(DEFAULT_MARK).next())
}

fn replace_references(text: &str, value_of: impl Fn(&str) -> Option<String>) -> String {
    let replacement = |found: &Captures<'_>| value_of(&found[1]).unwrap_or_else(|| found[0].to_owned());
    REFERENCE.replace_all(text, replacement).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_may_refer_to_another_property() {
        let value_of = |name: &str| [("a", "${b}"), ("b", "x")].into_iter().find(|it| it.0 == name).map(|it| it.1);
        assert_eq!(expand("${a}.${c:-d}", value_of), "x.d");
        assert_eq!(referenced_properties("${a}.${c:-d}.${e").collect::<Vec<_>>(), ["a", "c"]);
    }

    #[test]
    fn a_byte_order_mark_is_part_of_the_first_key() {
        for (bytes, key) in [(&b"\xff\xfea\0=\0b"[..], "ÿþa\0"), (b"\xef\xbb\xbfa=\xc3", "ï»¿a")] {
            assert_eq!(read_properties(bytes, &Location::new("a.properties")).unwrap()[0].0, key);
        }
    }
}
