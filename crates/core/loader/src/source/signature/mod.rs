//! Signed jars, as `JarVerifier` judges them.
//!
//! A block signs a signature file, which has digests of the manifest, which has digests of the entries. Repacking a jar
//! breaks the last two links, and those are checked. The first is taken to hold.

mod block;
mod digests;

use std::collections::BTreeSet;
use std::sync::Mutex;

use rustc_hash::FxHashMap;

use self::block::Block;
use self::digests::{Digest, Section};
use super::{Manifest, Source, SourceKind, hash_of, lock, manifest};
use crate::{Name, hash_map_bucket};

/// The signatures of one jar.
#[derive(Default)]
pub(super) struct Signing {
    signatures: Vec<Signature>,
    /// Why no entry can be read.
    mismatch: Option<String>,
    /// For each class that has been compared with its digest, what is wrong with it.
    compared: Mutex<FxHashMap<Name, Option<String>>>,
}

struct Signature {
    file: Manifest,
    block: Block,
}

impl Source {
    /// Who signed the class: equal for equal sets of certificates, and `None` if it is unsigned.
    pub fn signers(&self, class: Name) -> Option<u64> {
        let (signing, path) = self.signed_path(class)?;
        let certificates: BTreeSet<_> = signing.covering(path).flat_map(|it| &it.block.certificates).collect();
        if certificates.is_empty() { None } else { Some(hash_of(certificates)) }
    }

    /// Whether the jar has a signature that the JDK verifies.
    pub fn is_signed(&self) -> bool {
        !self.signing().signatures.is_empty()
    }

    /// The message of the `SecurityException` that reading any entry throws, if a signature is not of this manifest.
    pub fn signature_mismatch(&self) -> Option<&str> {
        self.signing().mismatch.as_deref()
    }

    /// The message of the `SecurityException` that reading this class throws, if it does.
    pub fn signature_mismatch_of(&self, class: Name) -> Option<String> {
        let (signing, path) = self.signed_path(class)?;
        if signing.mismatch.is_some() {
            return signing.mismatch.clone();
        }
        if let Some(known) = lock(&signing.compared).get(&class) {
            return known.clone();
        }
        let mismatch = signing.covering(path).next().and_then(|it| self.entry_mismatch(class, path, &it.block));
        lock(&signing.compared).insert(class, mismatch.clone());
        mismatch
    }

    fn entry_mismatch(&self, class: Name, path: &str, block: &Block) -> Option<String> {
        let digests = Digest::all(self.manifest()?.section(path)?, "-Digest", block.may_use_sha_1);
        let bytes = self.class_bytes(class)?;
        let wrong = digests.iter().find(|digest| !digest.matches(&bytes))?;
        Some(format!("{} digest error for {path}", wrong.algorithm))
    }

    /// The entry of a class, if the jar is signed.
    fn signed_path(&self, class: Name) -> Option<(&Signing, &str)> {
        if !self.is_signed() {
            return None;
        }
        Some((self.signing(), self.0.store.catalogue().paths.get(self.class_entry(class)?)))
    }

    fn signing(&self) -> &Signing {
        let read = || if self.kind() == SourceKind::Jar { Signing::read(self) } else { Signing::default() };
        self.layout().signing.get_or_init(read)
    }
}

impl Signing {
    fn read(jar: &Source) -> Self {
        let mut signing = Self::default();
        let files: Vec<_> = jar.entries().filter_map(|path| Some((path, stem_and_kind(path)?))).collect();
        let read = |stem: &str, kinds: &[&str]| {
            let is_kind = |kind: &str| kinds.iter().any(|wanted| wanted.eq_ignore_ascii_case(kind));
            let (path, _) =
                files.iter().find(|(_, (other, kind))| other.eq_ignore_ascii_case(stem) && is_kind(kind))?;
            jar.read(path).ok()?
        };
        for (_, (stem, _)) in files.iter().filter(|(_, (_, kind))| kind.eq_ignore_ascii_case("SF")) {
            let block = read(stem, &["RSA", "DSA", "EC"]).and_then(|bytes| Block::parse(&bytes));
            // A signature of which a part is missing or unreadable does not count.
            let Some(block) = block else { continue };
            let Some(text) = read(stem, &["SF"]) else { continue };
            let Ok(file) = Manifest::parse(&text) else { continue };
            let Some(manifest) = manifest::bytes_in(jar) else { continue };
            if file.get("Signature-Version") == Some("1.0") {
                let signature = Signature { file, block };
                signing.mismatch = signing.mismatch.or_else(|| signature.mismatch(&text, &manifest));
                signing.signatures.push(signature);
            }
        }
        signing
    }

    fn covering(&self, path: &str) -> impl Iterator<Item = &Signature> {
        self.signatures.iter().filter(move |signature| signature.file.section(path).is_some())
    }
}

fn stem_and_kind(path: &str) -> Option<(&str, &str)> {
    path.strip_prefix("META-INF/").filter(|name| !name.contains('/'))?.rsplit_once('.')
}

impl Signature {
    /// `SignatureFileVerifier.processImpl`, where `text` is the signature file as it is written.
    fn mismatch(&self, text: &[u8], manifest: &[u8]) -> Option<String> {
        let digests = |attributes, suffix| Digest::all(attributes, suffix, self.block.may_use_sha_1);
        if digests(self.file.main(), "-Digest-Manifest").iter().any(|digest| digest.matches(manifest)) {
            return None;
        }
        // A manifest may have gained sections since it was signed, so each part is compared by itself.
        let sections = Section::all(manifest);
        let main = sections.first()?.whole;
        if !digests(self.file.main(), "-Digest-Manifest-Main-Attributes").iter().all(|digest| digest.matches(main)) {
            return Some("Invalid signature file digest for Manifest main attributes".to_owned());
        }
        let by_name: FxHashMap<_, _> = sections.iter().filter_map(|section| Some((section.name()?, section))).collect();
        let mut names: Vec<String> = Section::all(text).iter().filter_map(Section::name).collect();
        let count = names.len();
        names.sort_by_cached_key(|name| hash_map_bucket(name, count));
        names.iter().find_map(|name| {
            let Some(section) = by_name.get(name) else {
                return Some(format!("no manifest section for signature file entry {name}"));
            };
            // Some old signers left the blank line out.
            let is_wrong = |digest: &Digest<'_>| !digest.matches(section.whole) && !digest.matches(section.lines);
            let wrong = digests(self.file.section(name)?, "-Digest").into_iter().find(is_wrong)?;
            Some(format!("invalid {} signature file digest for {name}", wrong.algorithm))
        })
    }
}
