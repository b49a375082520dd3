//! What matters of a signature block, which is a PKCS #7 `SignedData` (RFC 2315, 9.1).

use memchr::memmem;

use crate::source::hash_of;

const OBJECT_IDENTIFIER: u8 = 0x06;
const GENERALIZED_TIME: u8 = 0x18;
const CERTIFICATES: u8 = 0xA0;

const MD2: &[u8] = b"\x2A\x86\x48\x86\xF7\x0D\x02\x02";
const MD5: &[u8] = b"\x2A\x86\x48\x86\xF7\x0D\x02\x05";
const SHA_1: &[u8] = b"\x2B\x0E\x03\x02\x1A";
/// The content type of a time stamp (RFC 3161, 2.4.2).
const TIME_STAMP: &[u8] = b"\x2A\x86\x48\x86\xF7\x0D\x01\x09\x10\x01\x04";

/// `jdk.jar.disabledAlgorithms` denies SHA-1 to a signature that has no time stamp from before this year.
const FIRST_YEAR_WITHOUT_SHA_1: &[u8] = b"2019";

pub(super) struct Block {
    /// Their hashes.
    pub(super) certificates: Vec<u64>,
    pub(super) may_use_sha_1: bool,
}

impl Block {
    /// `None` for a block that the JDK passes over: it is malformed, or uses a disabled algorithm.
    pub(super) fn parse(bytes: &[u8]) -> Option<Self> {
        let content_info = first(bytes)?;
        let signed_data = first(values(content_info).nth(1)?.1)?;
        let (_, certificates) = values(signed_data).find(|&(tag, _)| tag == CERTIFICATES)?;
        let may_use_sha_1 = time_stamp(bytes).is_some_and(|time| time < FIRST_YEAR_WITHOUT_SHA_1);

        let algorithm = first(values(signed_data).nth(1)?.1)?;
        let (_, algorithm) = values(algorithm).find(|&(tag, _)| tag == OBJECT_IDENTIFIER)?;
        if [MD2, MD5].contains(&algorithm) || algorithm == SHA_1 && !may_use_sha_1 {
            return None;
        }
        let certificates = values(certificates).map(|(_, certificate)| hash_of(certificate)).collect();
        Some(Self { certificates, may_use_sha_1 })
    }
}

/// When the block was stamped, as in `20180321120000Z`.
fn time_stamp(block: &[u8]) -> Option<&[u8]> {
    let content = &block[memmem::find(block, TIME_STAMP)? + TIME_STAMP.len()..];
    // An explicit tag around an octet string around a sequence.
    let fields = first(first(first(content)?)?)?;
    values(fields).find(|&(tag, _)| tag == GENERALIZED_TIME).map(|(_, time)| time)
}

fn first(bytes: &[u8]) -> Option<&[u8]> {
    values(bytes).next().map(|(_, contents)| contents)
}

/// The tags and contents of consecutive ASN.1 values.
fn values(mut rest: &[u8]) -> impl Iterator<Item = (u8, &[u8])> {
    std::iter::from_fn(move || value(&mut rest, 0))
}

fn value<'a>(rest: &mut &'a [u8], depth: u8) -> Option<(u8, &'a [u8])> {
    const INDEFINITE: u8 = 0x80;
    let &[tag, length] = rest.split_off(..2)? else { return None };
    let contents = match length {
        0..INDEFINITE => rest.split_off(..usize::from(length))?,
        INDEFINITE if depth < 16 => {
            let start = *rest;
            while value(rest, depth + 1)?.0 != 0 {}
            &start[..start.len() - rest.len()]
        }
        0x81..=0x84 => {
            let digits = rest.split_off(..usize::from(length - INDEFINITE))?;
            rest.split_off(..digits.iter().fold(0, |sum, &digit| sum << 8 | usize::from(digit)))?
        }
        _ => return None,
    };
    Some((tag, contents))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tagged(tag: u8, parts: &[&[u8]]) -> Vec<u8> {
        [&[tag, parts.concat().len() as u8][..], &parts.concat()].concat()
    }

    fn block(algorithm: &[u8], stamped: Option<&str>) -> Option<Block> {
        let algorithms = tagged(0x31, &[&tagged(0x30, &[&tagged(OBJECT_IDENTIFIER, &[algorithm])])]);
        let stamp = stamped.map_or(Vec::new(), |time| {
            let fields = tagged(0x30, &[&tagged(2, &[&[1]]), &tagged(GENERALIZED_TIME, &[time.as_bytes()])]);
            tagged(0x31, &[&tagged(OBJECT_IDENTIFIER, &[TIME_STAMP]), &tagged(0xA0, &[&tagged(4, &[&fields])])])
        });
        let signed_data = tagged(0x30, &[&tagged(2, &[&[1]]), &algorithms, &tagged(CERTIFICATES, &[]), &stamp]);
        Block::parse(&tagged(0x30, &[&tagged(OBJECT_IDENTIFIER, &[]), &tagged(0xA0, &[&signed_data])]))
    }

    #[test]
    fn sha_1_counts_only_with_an_old_time_stamp() {
        assert!(block(SHA_1, Some("20181231235959Z")).is_some());
        assert!(block(SHA_1, Some("20190101000001Z")).is_none());
        assert!(block(SHA_1, None).is_none());
        assert!(block(MD5, Some("20100101000000Z")).is_none());
    }
}
