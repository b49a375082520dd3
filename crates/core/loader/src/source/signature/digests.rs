//! The digests in manifests and signature files, and the parts of a manifest that they are taken of.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use sha2::Digest as _;

use crate::source::manifest::logical_lines;

/// An attribute such as `SHA-256-Digest`.
pub(super) struct Digest<'a> {
    /// As it is written, which is how the JDK's messages have it.
    pub(super) algorithm: &'a str,
    hash: fn(&[u8]) -> Vec<u8>,
    expected: &'a str,
}

impl<'a> Digest<'a> {
    /// The digests whose names end in `suffix`, but for those whose algorithm the JDK does not have or trust.
    pub(super) fn all(attributes: &'a [(String, String)], suffix: &str, may_use_sha_1: bool) -> Vec<Self> {
        let digest = |(name, value): &'a (String, String)| {
            let (algorithm, end) = name.split_at_checked(name.len().checked_sub(suffix.len())?)?;
            if !end.eq_ignore_ascii_case(suffix) {
                return None;
            }
            let hash: fn(&[u8]) -> Vec<u8> = match algorithm.to_ascii_uppercase().replace('-', "").as_str() {
                "SHA" | "SHA1" if may_use_sha_1 => |bytes| sha1::Sha1::digest(bytes).to_vec(),
                "SHA224" => |bytes| sha2::Sha224::digest(bytes).to_vec(),
                "SHA256" => |bytes| sha2::Sha256::digest(bytes).to_vec(),
                "SHA384" => |bytes| sha2::Sha384::digest(bytes).to_vec(),
                "SHA512" => |bytes| sha2::Sha512::digest(bytes).to_vec(),
                _ => return None,
            };
            Some(Self { algorithm, hash, expected: value.trim() })
        };
        attributes.iter().filter_map(digest).collect()
    }

    pub(super) fn matches(&self, bytes: &[u8]) -> bool {
        BASE64_STANDARD.encode((self.hash)(bytes)) == self.expected
    }
}

/// The main attributes of a manifest, or those of one entry, as they are written.
pub(super) struct Section<'a> {
    /// With the blank line that ends it.
    pub(super) whole: &'a [u8],
    pub(super) lines: &'a [u8],
}

impl<'a> Section<'a> {
    /// The main section comes first.
    pub(super) fn all(manifest: &'a [u8]) -> Vec<Self> {
        let mut sections = Vec::new();
        let mut start = 0;
        let mut line = 0;
        while let Some(length) = memchr::memchr2(b'\r', b'\n', &manifest[line..]) {
            let line_break = if manifest[line + length..].starts_with(b"\r\n") { 2 } else { 1 };
            let next = line + length + line_break;
            if length == 0 || next == manifest.len() {
                let end_of_lines = if length == 0 { line } else { next };
                sections.push(Self { whole: &manifest[start..next], lines: &manifest[start..end_of_lines] });
                start = next;
            }
            line = next;
        }
        sections
    }

    /// The entry that it is about.
    pub(super) fn name(&self) -> Option<String> {
        let (_, line) = logical_lines(self.lines).ok()?.into_iter().next()?;
        let (key, name) = str::from_utf8(&line).ok()?.split_once(": ")?;
        if key.eq_ignore_ascii_case("Name") { Some(name.to_owned()) } else { None }
    }
}
