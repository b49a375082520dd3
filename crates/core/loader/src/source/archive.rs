//! The entries of a zip file, inflated on demand.

use std::cell::{Cell, RefCell};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock, Weak};

use libdeflater::{DecompressionError, Decompressor};
use rustc_hash::FxHashMap;

use super::bytes::front;
use super::directory::{Entry, LOCAL_HEADER, RawDirectory, number};
use super::limits::{self, Limit};
use super::objections::Objections;
use super::store::summarise;
use super::window::Window;
use super::{Bytes, Catalogue, Fault, Nested, Store, Summary, hash_of, lock};
use crate::Name;
use crate::summary::Depth;

const LOCAL_HEADER_SIZE: usize = 30;
/// libdeflate leaves its fast loop this far before the end of the room that it is given.
const FAST_LOOP_MARGIN: usize = 320;

/// What archives with the same bytes share.
struct Contents {
    id: u64,
    catalogue: Catalogue,
    entries: Vec<Entry>,
    objections: Objections,
    /// The archive that was opened first, and its checksum once a second needs comparing with it.
    original: Bytes,
    checksum: OnceLock<Option<u32>>,
    /// The room that entries have needed beyond their stated sizes.
    understated: AtomicU64,
}

/// Buffers that one entry after another can use, so that they stay in the processor's cache.
#[derive(Default)]
struct Buffers {
    packed: Window,
    unpacked: Vec<u8>,
}

type SameDirectory = Arc<Mutex<Vec<Weak<Contents>>>>;

/// The contents of the open archives, by the hash of their directories.
#[derive(Default)]
pub(super) struct ContentsCache(Mutex<FxHashMap<u64, SameDirectory>>);

pub(super) struct Archive {
    bytes: Bytes,
    contents: Arc<Contents>,
}

impl Archive {
    pub(super) fn open(bytes: Bytes, cache: &ContentsCache) -> Result<Self, Fault> {
        let directory = RawDirectory::read(&bytes)?;
        let mut id = hash_of((bytes.len(), &directory.records));
        let candidates = lock(&cache.0).entry(id).or_default().clone();
        let mut candidates = lock(&candidates);
        candidates.retain(|candidate| candidate.strong_count() > 0);
        let checksum = OnceLock::new();
        if !candidates.is_empty() {
            // An equal directory does not prove equal data: one copy may be damaged.
            let own = *checksum.get_or_init(|| bytes.checksum());
            let has_same_bytes =
                |other: &Arc<Contents>| *other.checksum.get_or_init(|| other.original.checksum()) == own;
            if let Some(contents) =
                candidates.iter().filter_map(Weak::upgrade).find(|it| own.is_some() && has_same_bytes(it))
            {
                return Ok(Self { bytes, contents });
            }
            id = hash_of((id, own));
        }
        let (paths, entries, objections) = directory.decode()?;
        let catalogue = Catalogue::new(paths);
        let contents = Arc::new(Contents {
            id,
            catalogue,
            entries,
            objections,
            original: bytes.clone(),
            checksum,
            understated: AtomicU64::new(0),
        });
        candidates.push(Arc::downgrade(&contents));
        Ok(Self { bytes, contents })
    }

    /// Leaves the entry at the start of `buffers.unpacked`, and returns its size.
    fn unpack(&self, index: usize, limit: &Limit, buffers: &mut Buffers) -> Result<usize, Fault> {
        let entry = &self.contents.entries[index];
        let size = limit.admit(entry.size)?;
        let compressed_size = limit.admit(entry.compressed_size)?;
        // One read nearly always covers the local header, whose length is not known yet, and the data.
        let guess = LOCAL_HEADER_SIZE + self.catalogue().paths.get(index).len() + 64 + compressed_size;
        let available = self.bytes.len().saturating_sub(entry.header);
        let mut raw = buffers.packed.read(&self.bytes, entry.header, available.min(guess as u64) as usize)?;
        let mut start = data_offset(raw)?;
        if raw.len() < start + compressed_size {
            // The local header has more extra fields than were guessed.
            (raw, start) = (buffers.packed.read(&self.bytes, entry.header + start as u64, compressed_size)?, 0);
        }
        let data = &raw[start..start + compressed_size];
        if !entry.is_stored {
            return inflate_growing(data, size, &mut buffers.unpacked, |wanted| {
                // The entry inflates to more than its stated size.
                let size = limit.admit(wanted)?;
                limits::UNDERSTATED.admit(self.contents.understated.fetch_add(wanted, Ordering::Relaxed) + wanted)?;
                Ok(size)
            });
        }
        // The JDK accepts a wrong checksum, so it only hints that the file was overwritten.
        if libdeflater::crc32(data) != entry.crc && self.bytes.has_changed() {
            return Err(Fault::changed());
        }
        front(&mut buffers.unpacked, data.len()).copy_from_slice(data);
        Ok(data.len())
    }
}

fn data_offset(header: &[u8]) -> Result<usize, Fault> {
    if !header.starts_with(LOCAL_HEADER) {
        return Err(Fault::zip("the entry is damaged", "ZipFile invalid LOC header (bad signature)"));
    }
    Ok(LOCAL_HEADER_SIZE + (number(header, 26, 2) + number(header, 28, 2)) as usize)
}

/// Inflates raw deflate data. Like the JDK, it takes `size` as a hint only.
pub(crate) fn inflate(data: &[u8], size: usize, limit: &Limit) -> Result<Vec<u8>, Fault> {
    let mut inflated = Vec::new();
    let size = inflate_growing(data, size, &mut inflated, |wanted| limit.admit(wanted))?;
    inflated.truncate(size);
    Ok(inflated)
}

fn inflate_growing(
    data: &[u8],
    mut size: usize,
    buffer: &mut Vec<u8>,
    admit: impl Fn(u64) -> Result<usize, Fault>,
) -> Result<usize, Fault> {
    thread_local!(static INFLATER: RefCell<Decompressor> = RefCell::new(Decompressor::new()));
    loop {
        let inflated = front(buffer, size + FAST_LOOP_MARGIN);
        match INFLATER.with_borrow_mut(|inflater| inflater.deflate_decompress(data, inflated)) {
            Ok(size) => return Ok(size),
            Err(DecompressionError::InsufficientSpace) => size = admit((size as u64 + 256) * 4)?,
            Err(DecompressionError::BadData) => return Err(Fault::new("the compressed data is damaged")),
        }
    }
}

impl Store for Archive {
    fn archive_size(&self) -> Option<u64> {
        Some(self.bytes.len())
    }

    fn catalogue(&self) -> &Catalogue {
        &self.contents.catalogue
    }

    fn read(&self, entry: usize, limit: &Limit) -> Result<Vec<u8>, Fault> {
        let mut buffers = Buffers::default();
        let size = self.unpack(entry, limit, &mut buffers).map_err(|fault| self.bytes.explain(fault))?;
        buffers.unpacked.truncate(size);
        Ok(buffers.unpacked)
    }

    fn summarise(&self, entry: usize, name: Name, depth: Depth) -> Summary {
        thread_local!(static BUFFERS: Cell<Buffers> = Cell::default());
        let mut buffers = BUFFERS.take();
        let size = self.unpack(entry, &limits::CLASS, &mut buffers);
        let summary = summarise(size.map(|size| &buffers.unpacked[..size]), name, depth);
        BUFFERS.set(buffers);
        summary
    }

    fn fingerprint(&self, entry: usize) -> Option<(u32, u64)> {
        let entry = &self.contents.entries[entry];
        Some((entry.crc, entry.size))
    }

    fn is_compressed(&self, entry: usize) -> bool {
        !self.contents.entries[entry].is_stored
    }

    fn objections(&self) -> Option<&Objections> {
        Some(&self.contents.objections)
    }

    fn content_id(&self) -> Option<u64> {
        Some(self.contents.id)
    }

    fn nested(self: Arc<Self>, index: usize) -> Result<Nested, Fault> {
        let entry = &self.contents.entries[index];
        if entry.is_stored {
            let offset = data_offset(&self.bytes.read(entry.header, LOCAL_HEADER_SIZE)?)?;
            return self.bytes.part(entry.header + offset as u64, entry.compressed_size).map(Nested::Bytes);
        }
        let size = limits::NESTED_ARCHIVE.admit(entry.size)? as u64;
        Ok(Nested::Bytes(Bytes::of_compressed(self, index, size)))
    }
}
