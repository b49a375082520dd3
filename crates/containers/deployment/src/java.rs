//! What containers get from Java's own library, and so do alike.

use crate::{InputError, Place};
use loader::Location;
pub use loader::hash_map_bucket;

/// The keys, values and lines of `bytes`, the contents of a `file` in the format of `java.util.Properties`.
pub fn read_properties(bytes: &[u8], file: &Location) -> Result<Vec<(String, String, u32)>, InputError> {
    loader::parse_properties(bytes)
        .map_err(|error| InputError::new(error.message).at(Place::new(file.clone(), error.line)))
}

/// `text` with each `${reference}` replaced once. One for which `value_of` has nothing stays as it is.
pub fn replace_references<'a>(mut text: &'a str, value_of: impl Fn(&'a str) -> Option<&'a str>) -> String {
    let mut replaced = String::new();
    while let Some((before, rest)) = text.split_once("${")
        && let Some((reference, after)) = rest.split_once('}')
    {
        replaced += before;
        match value_of(reference) {
            Some(value) => replaced += value,
            None => replaced.extend(["${", reference, "}"]),
        }
        text = after;
    }
    replaced + text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_byte_order_mark_is_part_of_the_first_key() {
        for (bytes, key) in [(&b"\xff\xfea\0=\0b"[..], "ÿþa\0"), (b"\xef\xbb\xbfa=\xc3", "ï»¿a")] {
            assert_eq!(read_properties(bytes, &Location::new("a.properties")).unwrap()[0].0, key);
        }
    }
}
