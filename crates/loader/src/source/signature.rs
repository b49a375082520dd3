//! Who signed the entries of a jar. Signatures and digests are not checked.

use std::collections::BTreeSet;

use super::{Manifest, Source, hash_of};

/// A signature file, and the certificates of its block.
pub(super) struct Signature {
    signed: Manifest,
    certificates: Vec<u64>,
}

pub(super) fn signatures(source: &Source) -> Vec<Signature> {
    fn stem_and_kind(path: &str) -> Option<(&str, &str)> {
        path.strip_prefix("META-INF/").filter(|name| !name.contains('/'))?.rsplit_once('.')
    }
    let files: Vec<_> = source.entries().filter_map(|path| Some((path, stem_and_kind(path)?))).collect();
    let read = |stem: &str, kinds: &[&str]| {
        let is_kind = |kind: &str| kinds.iter().any(|wanted| wanted.eq_ignore_ascii_case(kind));
        let (path, _) = files.iter().find(|(_, (other, kind))| other.eq_ignore_ascii_case(stem) && is_kind(kind))?;
        source.read(path).ok()?
    };
    let signature = |stem| {
        let certificates = certificates(&read(stem, &["RSA", "DSA", "EC"])?)?;
        Some(Signature { signed: Manifest::parse(&read(stem, &["SF"])?).ok()?, certificates })
    };
    let stems = files.iter().filter(|(_, (_, kind))| kind.eq_ignore_ascii_case("SF")).map(|(_, (stem, _))| *stem);
    stems.filter_map(signature).collect()
}

pub(super) fn signers(signatures: &[Signature], path: &str) -> Option<u64> {
    let covering = signatures.iter().filter(|signature| signature.signed.has_section(path));
    let certificates: BTreeSet<_> = covering.flat_map(|signature| &signature.certificates).collect();
    (!certificates.is_empty()).then(|| hash_of(certificates))
}

/// Hashes of the certificates in a PKCS #7 `SignedData` (RFC 2315, 9.1).
fn certificates(block: &[u8]) -> Option<Vec<u64>> {
    const CERTIFICATES: u8 = 0xA0;
    let content_info = values(block).next()?.1;
    let signed_data = values(values(content_info).nth(1)?.1).next()?.1;
    let (_, certificates) = values(signed_data).find(|&(tag, _)| tag == CERTIFICATES)?;
    Some(values(certificates).map(|(_, certificate)| hash_of(certificate)).collect())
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
