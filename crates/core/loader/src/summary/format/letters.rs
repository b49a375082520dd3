//! Which bytes a text (JVMS 4.4.7) and a name (JVMS 4.2) may hold.

use std::hint::black_box;

/// JVMS 4.4.7. Unlike a decoder, the JVM accepts half a surrogate pair.
pub(super) fn is_modified_utf8(bytes: &[u8], allow_overlong: bool) -> bool {
    let mut rest = bytes;
    loop {
        rest = match *rest {
            [] => return true,
            _ if rest.first_chunk::<16>().is_some_and(|word| is_plain(word)) => &rest[16..],
            [0x01..=0x7f, ..] => &rest[1..],
            [0xc0, 0x80, ..] | [0xc2..=0xdf, 0x80..=0xbf, ..] => &rest[2..],
            [0xc0..=0xc1, 0x80..=0xbf, ..] if allow_overlong => &rest[2..],
            [0xe0, 0x80..=0x9f, ..] if !allow_overlong => return false,
            [0xe0..=0xef, 0x80..=0xbf, 0x80..=0xbf, ..] => &rest[3..],
            _ => return false,
        };
    }
}

/// Whether every byte is between 1 and 127.
#[inline]
pub(super) fn is_plain(bytes: &[u8]) -> bool {
    !any_pair(bytes, bytes, |byte, _| byte as i8 <= 0)
}

/// Whether `name` can be a field's, or else a method's.
#[inline]
pub(super) fn is_unqualified(name: &[u8], of_method: bool) -> bool {
    let is_illegal = |byte, _| is_separator(byte) | (byte == b'/') | (of_method & ((byte == b'<') | (byte == b'>')));
    !name.is_empty() && !any_pair(name, name, is_illegal)
}

/// Whether `name` is unqualified names joined by slashes.
pub(super) fn is_binary_name(name: &[u8]) -> bool {
    let is_illegal = |byte, next| is_separator(byte) | ((byte == b'/') & (next == b'/'));
    let (Some((&first, tail)), Some((&last, head))) = (name.split_first(), name.split_last()) else { return false };
    first != b'/' && !is_illegal(last, b'/') && !any_pair(head, tail, is_illegal)
}

#[inline(always)]
fn is_separator(byte: u8) -> bool {
    (byte == b'.') | (byte == b';') | (byte == b'[')
}

/// Whether `test` holds for the bytes at some position of two texts of one length. It takes them in blocks, of which
/// the last overlaps the others, so that it compiles to vector instructions without a loop over the rest.
#[inline(always)]
fn any_pair(left: &[u8], right: &[u8], test: impl Fn(u8, u8) -> bool + Copy) -> bool {
    #[inline(always)]
    fn in_block(left: &[u8; 16], right: &[u8; 16], test: impl Fn(u8, u8) -> bool) -> bool {
        let mut found = 0;
        for at in 0..16 {
            found |= u8::from(test(left[at], right[at]));
        }
        found != 0
    }
    match (left.last_chunk(), right.last_chunk()) {
        (Some(last_left), Some(last_right)) => {
            let mut blocks = left.as_chunks().0.iter().zip(right.as_chunks().0);
            blocks.any(|(left, right)| in_block(left, right, test)) || in_block(last_left, last_right, test)
        }
        // The compiler tests the bytes one by one if it sees where they come from.
        _ => !left.is_empty() && in_block(black_box(&spread(left)), black_box(&spread(right)), test),
    }
}

/// A block that holds each of 1 to 15 bytes at least once, at places that depend only on their number.
#[inline(always)]
fn spread(bytes: &[u8]) -> [u8; 16] {
    if let (Some(&first), Some(&last)) = (bytes.first_chunk(), bytes.last_chunk()) {
        return (u128::from(u64::from_le_bytes(first)) | u128::from(u64::from_le_bytes(last)) << 64).to_le_bytes();
    }
    let (first, last) = match (bytes.first_chunk(), bytes.last_chunk()) {
        (Some(&first), Some(&last)) => (first, last),
        _ => ([bytes[0], bytes[0], bytes[bytes.len() / 2], bytes[bytes.len() - 1]], [bytes[0]; 4]),
    };
    let half = u128::from(u32::from_le_bytes(first)) | u128::from(u32::from_le_bytes(last)) << 32;
    (half | half << 64).to_le_bytes()
}

/// The rule before Java 5: names are Java identifiers. Every character outside ASCII is taken for a letter.
pub(super) fn is_identifier(name: &[u8], allow_slashes: bool) -> bool {
    let is_part = |&byte: &u8| {
        byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..) || (allow_slashes && byte == b'/')
    };
    name.first().is_some_and(|first| !first.is_ascii_digit())
        && name.iter().all(is_part)
        && !name.windows(2).any(|pair| pair == b"//")
}

#[test]
fn a_wrong_byte_is_found_at_any_place_in_a_text_of_any_length() {
    for length in 1..50 {
        let good = vec![b'a'; length];
        assert!(is_plain(&good) && is_unqualified(&good, true) && is_binary_name(&good));
        for place in 0..length {
            let with = |bytes: &[u8]| [&good[..place], bytes, &good[place + 1..]].concat();
            assert!(!is_plain(&with(&[0])) && !is_plain(&with(&[0x80])));
            assert!(is_unqualified(&with(b"<"), false) && !is_unqualified(&with(b"<"), true));
            assert!(!is_binary_name(&with(b"[")) && !is_binary_name(&with(b"//")));
            assert_eq!(is_binary_name(&with(b"/")), (1..length - 1).contains(&place));
        }
    }
}
