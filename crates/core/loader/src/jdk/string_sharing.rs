//! Class files whose text constants `jlink --compress=1` has moved to the image's table of strings.

const UTF_8: u8 = 1;
const SHARED_STRING: u8 = 23;
const SHARED_DESCRIPTOR: u8 = 25;

/// The original class file, given the string at each offset of the table.
pub(super) fn expand<'a>(mut rest: &[u8], string: impl Fn(u64) -> &'a [u8]) -> Option<Vec<u8>> {
    let mut class = rest.split_off(..10)?.to_vec();
    let mut constants = u16::from_be_bytes([class[8], class[9]]);
    while constants > 1 {
        constants -= 1;
        let tag = *rest.split_off_first()?;
        if tag == SHARED_STRING || tag == SHARED_DESCRIPTOR {
            let shared = string(integer(&mut rest)?);
            let text = if tag == SHARED_STRING { shared.to_vec() } else { descriptor(shared, &mut rest, &string)? };
            class.push(UTF_8);
            class.extend(u16::try_from(text.len()).ok()?.to_be_bytes());
            class.extend(text);
            continue;
        }
        // JVMS 4.4; a long or double takes two places in the pool.
        let size = match tag {
            UTF_8 => 2 + usize::from(u16::from_be_bytes(*rest.first_chunk()?)),
            7 | 8 | 16 | 19 | 20 => 2,
            15 => 3,
            3 | 4 | 9..=12 | 17 | 18 => 4,
            5 | 6 => 8,
            _ => return None,
        };
        constants -= u16::from(matches!(tag, 5 | 6));
        class.push(tag);
        class.extend(rest.split_off(..size)?);
    }
    class.extend(rest);
    Some(class)
}

/// Puts a package and a simple name back after each `L` of `outline`.
fn descriptor<'a>(outline: &[u8], rest: &mut &[u8], string: impl Fn(u64) -> &'a [u8]) -> Option<Vec<u8>> {
    let size = integer(rest)? as usize;
    let (mut names, mut text) = (rest.split_off(..size)?, Vec::new());
    for &byte in outline {
        text.push(byte);
        if byte == b'L' && size > 0 {
            let package = string(integer(&mut names)?);
            text.extend(package.iter().chain(package.first().map(|_| &b'/')));
            text.extend(string(integer(&mut names)?));
            u16::try_from(text.len()).ok()?;
        }
    }
    Some(text)
}

/// Four bytes, unless the top bit is set: then the next two bits give the length.
fn integer(rest: &mut &[u8]) -> Option<u64> {
    let head = *rest.split_off_first()?;
    let (first, more) = if head & 0x80 == 0 { (head, 3) } else { (head & 0x1F, (head >> 5 & 3).checked_sub(1)?) };
    Some(rest.split_off(..usize::from(more))?.iter().fold(first.into(), |sum, &digit| sum << 8 | u64::from(digit)))
}
