//! The one table of all names. Reading it takes no lock, since most texts that are looked up are there already.

use std::hash::BuildHasher;
use std::hint::black_box;
use std::num::NonZeroU32;
use std::sync::atomic::{AtomicU32, AtomicU64, AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};

use rustc_hash::FxBuildHasher;

/// An id is a number in these low bits, and above them whatever the caller wants to know without the text.
pub(super) const NUMBER_BITS: u32 = 28;
const CHUNK: usize = 1 << 15;
const SHARDS: usize = 16;
const FEWEST_SLOTS: usize = 1 << 11;
const TEXT_BLOCK: usize = 32 << 10;

type Chunk = Box<[Entry; CHUNK]>;

#[derive(Default)]
struct Entry {
    text: OnceLock<&'static str>,
    /// Beside the text, which a look-up has just brought into the cache.
    notes: AtomicU32,
}

impl Entry {
    #[inline]
    fn text(&self) -> &'static str {
        self.text.get().expect("a text is stored before its id is handed out")
    }
}

/// By number.
static TEXTS: [OnceLock<Chunk>; (1 << NUMBER_BITS) / CHUNK] = [const { OnceLock::new() }; _];
static NEXT_NUMBER: AtomicU32 = AtomicU32::new(1);
static IDS: [Shard; SHARDS] = [const { Shard::new() }; _];

/// A hash table with linear probing. A slot is zero, or a hash above an id.
struct Shard {
    /// Each is twice the size of the last. A reader may still be in an old one, so they stay.
    tables: [OnceLock<Box<[AtomicU64]>>; 20],
    current: AtomicUsize,
    writer: Mutex<Writer>,
}

/// On a cache line of its own, so that writing does not slow down readers.
#[repr(align(64))]
struct Writer {
    count: usize,
    room: Option<&'static mut [u8]>,
}

#[inline]
fn entry(id: NonZeroU32) -> &'static Entry {
    let number = number(id);
    &TEXTS[number / CHUNK].get().expect("an entry is made before its id is handed out")[number % CHUNK]
}

#[inline]
pub(super) fn text(id: NonZeroU32) -> &'static str {
    entry(id).text()
}

#[inline]
pub(super) fn notes(id: NonZeroU32) -> &'static AtomicU32 {
    &entry(id).notes
}

#[inline]
fn number(id: NonZeroU32) -> usize {
    (id.get() % (1 << NUMBER_BITS)) as usize
}

/// A text that is being looked up.
#[derive(Clone, Copy)]
pub(super) struct Key<'a> {
    pub(super) bytes: &'a [u8],
    shard: usize,
    hash: u32,
}

impl<'a> Key<'a> {
    #[inline]
    pub(super) fn new(bytes: &'a [u8]) -> Self {
        let hash = FxBuildHasher.hash_one(bytes);
        Self { bytes, shard: (hash >> 32) as usize % SHARDS, hash: hash as u32 }
    }

    #[inline]
    pub(super) fn find(self) -> Option<NonZeroU32> {
        self.candidates(IDS[self.shard].table()).find(|&id| text(id).as_bytes() == self.bytes)
    }

    /// The ids of the texts that have this hash.
    #[inline]
    fn candidates(self, table: &[AtomicU64]) -> impl Iterator<Item = NonZeroU32> {
        let slots = probes(table, self.hash).map(|slot| slot.load(Ordering::Acquire));
        let same_hash = slots.take_while(|&slot| slot != 0).filter(move |slot| (slot >> 32) as u32 == self.hash);
        same_hash.filter_map(|slot| NonZeroU32::new(slot as u32))
    }

    /// Adds the text, which must be UTF-8, unless another thread just has.
    pub(super) fn insert(self, traits: u32) -> NonZeroU32 {
        let shard = &IDS[self.shard];
        let mut writer = shard.writer.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(id) = self.find() {
            return id;
        }
        let next = NEXT_NUMBER.fetch_add(1, Ordering::Relaxed);
        let id = NonZeroU32::new(traits | next).filter(|_| next < 1 << NUMBER_BITS).expect("memory runs out first");
        let chunk = TEXTS[number(id) / CHUNK].get_or_init(new_chunk);
        chunk[number(id) % CHUNK].text.get_or_init(|| writer.keep(self.bytes));
        writer.count += 1;
        place(shard.table_for(writer.count), u64::from(self.hash) << 32 | u64::from(id.get()));
        id
    }
}

/// Tells `found` the position, the id and the notes of each key; a key that is not there gets the id that `missing`
/// makes of it. A look-up waits for memory three times in a row; taking each of those steps for all the keys together
/// lets the waits overlap.
#[inline]
pub(super) fn find_all(
    keys: &[Key],
    missing: impl Fn(Key) -> NonZeroU32,
    mut found: impl FnMut(usize, NonZeroU32, u32),
) {
    let tables: [_; SHARDS] = std::array::from_fn(|shard| IDS[shard].table());
    let first_slot = |key: &Key| probes(tables[key.shard], key.hash).next().map_or(0, |it| it.load(Ordering::Relaxed));
    black_box(keys.iter().fold(0, |all, key| all | first_slot(key)));
    let mut candidates: Vec<_> = keys.iter().map(|key| (key.candidates(tables[key.shard]).next(), 0, "")).collect();
    for (id, notes, text) in &mut candidates {
        if let Some(entry) = id.map(entry) {
            (*notes, *text) = (entry.notes.load(Ordering::Relaxed), entry.text());
        }
    }
    let ends = |text: &[u8]| text.first().unwrap_or(&0) | text.last().unwrap_or(&0);
    black_box(candidates.iter().fold(0, |all, (.., text)| all | ends(text.as_bytes())));
    for (position, (&(id, notes, text), &key)) in candidates.iter().zip(keys).enumerate() {
        match id.filter(|_| text.as_bytes() == key.bytes) {
            Some(id) => found(position, id, notes),
            None => found(position, missing(key), 0),
        }
    }
}

impl Shard {
    const fn new() -> Self {
        let writer = Mutex::new(Writer { count: 0, room: None });
        Self { tables: [const { OnceLock::new() }; _], current: AtomicUsize::new(0), writer }
    }

    #[inline]
    fn table(&self) -> &[AtomicU64] {
        self.tables[self.current.load(Ordering::Acquire)].get().map_or(&[], |table| table)
    }

    /// The current table, once it has room for `count` names. Only for the holder of the lock.
    fn table_for(&self, count: usize) -> &[AtomicU64] {
        let table = |level: usize| {
            self.tables[level].get_or_init(|| (0..FEWEST_SLOTS << level).map(|_| AtomicU64::new(0)).collect())
        };
        let level = self.current.load(Ordering::Relaxed);
        if count * 4 <= table(level).len() * 3 {
            return table(level);
        }
        let (slots, larger) = (table(level).iter().map(|slot| slot.load(Ordering::Relaxed)), table(level + 1));
        slots.filter(|&slot| slot != 0).for_each(|slot| place(larger, slot));
        self.current.store(level + 1, Ordering::Release);
        larger
    }
}

impl Writer {
    fn keep(&mut self, bytes: &[u8]) -> &'static str {
        let room = self.room.take().filter(|room| room.len() >= bytes.len());
        let room = room.unwrap_or_else(|| vec![0; TEXT_BLOCK.max(bytes.len())].leak());
        let (copy, rest) = room.split_at_mut(bytes.len());
        copy.copy_from_slice(bytes);
        self.room = Some(rest);
        str::from_utf8(copy).expect("only text is interned")
    }
}

fn new_chunk() -> Chunk {
    let entries: Box<[Entry]> = (0..CHUNK).map(|_| Entry::default()).collect();
    entries.try_into().ok().expect("it has that length")
}

#[inline]
fn probes(table: &[AtomicU64], hash: u32) -> impl Iterator<Item = &AtomicU64> {
    (0..table.len()).map(move |step| &table[(hash as usize).wrapping_add(step) & (table.len() - 1)])
}

fn place(table: &[AtomicU64], value: u64) {
    if let Some(free) = probes(table, (value >> 32) as u32).find(|slot| slot.load(Ordering::Relaxed) == 0) {
        free.store(value, Ordering::Release);
    }
}
