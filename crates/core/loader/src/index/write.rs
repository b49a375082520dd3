//! Makes an index.

use std::collections::BTreeMap;

use libdeflater::{CompressionLvl, Compressor};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::format::{Block, ClassRecord, Contents, Entry, JdkRecord, Kind, MAGIC, SourceRecord, Table, VERSION};
use crate::module::JAVA_8_PACKAGES;
use crate::summary::Depth;
use crate::{ClassSummary, Jdk, Name, ReadError, Source, SourceKind};

/// Larger blocks compress little better, and cost more for the one class that is wanted.
const BLOCK_SIZE: usize = 96 << 10;

/// What an index has in place of a value that may be a secret.
pub const WITHHELD: &str = "${withheld}";

/// How much of a source an index keeps. It always has every path, and the manifest, module descriptor, service files,
/// signature files and Maven properties.
#[derive(Clone, Copy)]
pub enum Keep<'a> {
    /// The names and signatures of the classes, and the other files whose paths pass the test.
    Signatures(&'a (dyn Fn(&str) -> bool + Sync)),
    /// Whole class files, and the other files whose paths pass the test.
    Code(&'a (dyn Fn(&str) -> bool + Sync)),
    /// Whole class files, and for the path of each other file what is to stand for its contents.
    CodeWith(&'a (dyn Fn(&str) -> Option<Vec<u8>> + Sync)),
}

/// Collects sources and JDKs for an [`Index`](crate::Index). The same input always gives the same bytes.
#[derive(Default)]
pub struct IndexWriter {
    table: Table,
    /// Each distinct item, with its provisional number and what it is sorted by.
    items: FxHashMap<Vec<u8>, (u32, String)>,
    listings: Vec<Vec<Draft<u32>>>,
}

struct Draft<Item> {
    path: String,
    contents: Contents<Item>,
    fingerprint: Option<(u32, u64)>,
}

impl IndexWriter {
    /// An index of nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds `source` under a relative path such as `lib/catalina.jar`.
    pub fn add(&mut self, name: &str, source: &Source, keep: Keep<'_>) -> Result<(), ReadError> {
        let record = self.record(name, source, keep)?;
        self.table.sources.push(record);
        Ok(())
    }

    /// Adds a JDK. Jars that a user has put into a Java 8 keep their code.
    pub fn add_jdk(&mut self, jdk: &Jdk) -> Result<(), ReadError> {
        let wanted = |path: &str| path == JAVA_8_PACKAGES;
        let record = |(name, source): (String, Source)| {
            self.record(&name, &source, if source.is_jdk() { Keep::Signatures(&wanted) } else { Keep::Code(&wanted) })
        };
        let sources = jdk.named_sources().into_iter().map(record).collect::<Result<_, _>>()?;
        self.table.jdks.push(JdkRecord { version: jdk.version().to_owned(), sources });
        Ok(())
    }

    fn record(&mut self, name: &str, source: &Source, keep: Keep<'_>) -> Result<SourceRecord, ReadError> {
        let source = source.for_release(0);
        let mut paths: Vec<_> = source.entries().collect();
        if source.kind() == SourceKind::Folder || source.is_jdk() {
            paths.sort_unstable();
        }
        let drafts = paths.par_iter().map(|path| draft(&source, path, keep)).collect::<Vec<_>>();
        let (mut listing, mut module_info) = (Vec::new(), None);
        for draft in drafts {
            let Draft { path, contents, fingerprint } = draft?;
            // A JDK's descriptors are all read at its start, so they go together. Versions of a class compress together.
            let is_descriptor = path == "module-info.class";
            let key = if is_descriptor { format!("/{}/{name}", self.table.jdks.len()) } else { path.clone() };
            let next = self.items.len() as u32;
            let contents = contents.map(|item| self.items.entry(item).or_insert((next, key)).0);
            if let (true, Contents::Bytes(item)) = (is_descriptor && source.kind() == SourceKind::JdkModule, contents) {
                module_info = Some(item);
            }
            listing.push(Draft { path, contents, fingerprint });
        }
        self.listings.push(listing);
        Ok(SourceRecord {
            name: name.to_owned(),
            kind: match source.kind() {
                SourceKind::Folder => Kind::Folder,
                SourceKind::Jar => Kind::Jar,
                SourceKind::JdkModule => Kind::JdkModule,
            },
            is_jdk: source.is_jdk(),
            has_code: source.has_code() && !matches!(keep, Keep::Signatures(_)),
            listing: self.listings.len() as u32 - 1,
            module_info,
        })
    }

    /// The bytes of the index file.
    pub fn finish(mut self) -> Vec<u8> {
        let sorted: BTreeMap<_, _> = self.items.iter().map(|(item, (draft, key))| ((key, *draft), &item[..])).collect();
        let mut numbers = vec![0; sorted.len()];
        let (mut groups, mut size) = (Vec::<(u32, Vec<&[u8]>)>::new(), 0);
        for (number, ((_, draft), item)) in (0..).zip(sorted) {
            numbers[draft as usize] = number;
            size += item.len();
            match groups.last_mut() {
                Some((_, items)) if size <= BLOCK_SIZE => items.push(item),
                _ => size = (item.len(), groups.push((number, vec![item]))).0,
            }
        }
        let jdk_sources = self.table.jdks.iter_mut().flat_map(|jdk| &mut jdk.sources);
        for source in self.table.sources.iter_mut().chain(jdk_sources) {
            source.listing += groups.len() as u32;
            source.module_info = source.module_info.map(|draft| numbers[draft as usize]);
        }
        let of_items = groups.par_iter().map(|(first_item, items)| (*first_item, encode(items)));
        let of_listings = self.listings.par_iter().map(|listing| (u32::MAX, encode_listing(listing, &numbers)));
        let blocks: Vec<_> =
            of_items.chain(of_listings).map(|(first, raw)| (first, raw.len(), deflate(&raw))).collect();

        let mut data = Vec::new();
        for (first_item, size, compressed) in blocks {
            let (offset, compressed_size) = (data.len() as u64, compressed.len() as u32);
            self.table.blocks.push(Block { first_item, offset, compressed_size, size: size as u32 });
            data.extend(compressed);
        }
        let table = encode(&self.table);
        let body = [&(table.len() as u32).to_le_bytes()[..], &table, &data].concat();
        [MAGIC, &VERSION.to_le_bytes(), &libdeflater::crc32(&body).to_le_bytes(), &body].concat()
    }
}

fn draft(source: &Source, path: &str, keep: Keep<'_>) -> Result<Draft<Vec<u8>>, ReadError> {
    let signatures = |class: &ClassSummary| Contents::Signatures(encode(&ClassRecord::of(class)));
    let class = path.strip_suffix(".class").filter(|name| !name.ends_with("module-info")).map(Name::new);
    let bytes = match keep {
        _ if path.ends_with(".class") || bears_on_loading(path) => source.read(path)?,
        Keep::Signatures(is_wanted) | Keep::Code(is_wanted) if is_wanted(path) => source.read(path)?,
        Keep::CodeWith(stand_in) => stand_in(path),
        _ => None,
    };
    let contents = match (bytes, class) {
        (Some(bytes), Some(class)) if matches!(keep, Keep::Signatures(_)) => {
            // A malformed class is kept whole, so that it fails in the same words.
            ClassSummary::read(&bytes, class, Depth::Signatures).map_or(Contents::Bytes(bytes), |it| signatures(&it))
        }
        (Some(bytes), _) => Contents::Bytes(bytes),
        // The source is an index itself.
        (None, Some(class)) => source.class(class).and_then(Result::ok).map_or(Contents::Nothing, |it| signatures(&it)),
        (None, None) => Contents::Nothing,
    };
    let fingerprint = if source.is_jdk() { None } else { source.fingerprint(path) };
    Ok(Draft { path: path.to_owned(), contents, fingerprint })
}

fn bears_on_loading(path: &str) -> bool {
    let path = path.to_ascii_uppercase();
    let is_known = |suffix: &&str| path.ends_with(suffix);
    path.starts_with("META-INF/SERVICES/")
        || path.starts_with("META-INF/")
            && ["/MANIFEST.MF", "/POM.PROPERTIES", ".SF", ".RSA", ".DSA", ".EC"].iter().any(is_known)
}

fn encode_listing(listing: &[Draft<u32>], numbers: &[u32]) -> Vec<u8> {
    let mut last = 0;
    let entries = listing.iter().map(|draft| {
        let contents = draft.contents.map(|item| {
            let number = i64::from(numbers[item as usize]);
            number - std::mem::replace(&mut last, number)
        });
        Entry { path: &draft.path, contents, fingerprint: draft.fingerprint }
    });
    encode(&entries.collect::<Vec<_>>())
}

fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(value).expect("plain data can be encoded")
}

fn deflate(raw: &[u8]) -> Vec<u8> {
    let mut compressor = Compressor::new(CompressionLvl::new(9).unwrap_or_default());
    let mut compressed = vec![0; compressor.deflate_compress_bound(raw.len())];
    let size = compressor.deflate_compress(raw, &mut compressed).expect("the buffer is as large as the bound");
    compressed.truncate(size);
    compressed
}
