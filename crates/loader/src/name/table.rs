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

type Chunk = Box<[OnceLock<&'static str>]>;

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
pub(super) fn text(id: NonZeroU32) -> &'static str {
    let number = number(id);
    let text = TEXTS[number / CHUNK].get().and_then(|chunk| chunk[number % CHUNK].get());
    text.expect("a text is stored before its id is handed out")
}

#[inline]
fn number(id: NonZeroU32) -> usize {
    (id.get() % (1 << NUMBER_BITS)) as usize
}

/// A text that is being looked up.
#[derive(Clone, Copy)]
pub(super) struct Key<'a> {
    pub(super) bytes: &'a [u8],
    shard: &'static Shard,
    hash: u32,
}

impl<'a> Key<'a> {
    #[inline]
    pub(super) fn new(bytes: &'a [u8]) -> Self {
        let hash = FxBuildHasher.hash_one(bytes);
        Self { bytes, shard: &IDS[(hash >> 32) as usize % SHARDS], hash: hash as u32 }
    }

    #[inline]
    pub(super) fn find(self) -> Option<NonZeroU32> {
        self.candidates().find(|&id| text(id).as_bytes() == self.bytes)
    }

    /// The slots in the order of search.
    #[inline]
    fn slots(self) -> impl Iterator<Item = u64> {
        let table = self.shard.tables[self.shard.current.load(Ordering::Acquire)].get().map_or(&[][..], |table| table);
        probes(table, self.hash).map(|slot| slot.load(Ordering::Acquire))
    }

    /// The ids of the texts that have this hash.
    #[inline]
    fn candidates(self) -> impl Iterator<Item = NonZeroU32> {
        let same_hash = self.slots().take_while(|&slot| slot != 0).filter(move |slot| (slot >> 32) as u32 == self.hash);
        same_hash.filter_map(|slot| NonZeroU32::new(slot as u32))
    }

    /// Adds the text, which must be UTF-8, unless another thread just has.
    pub(super) fn insert(self, traits: u32) -> NonZeroU32 {
        let mut writer = self.shard.writer.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(id) = self.find() {
            return id;
        }
        let next = NEXT_NUMBER.fetch_add(1, Ordering::Relaxed);
        let id = NonZeroU32::new(traits | next).filter(|_| next < 1 << NUMBER_BITS).expect("memory runs out first");
        let chunk = TEXTS[number(id) / CHUNK].get_or_init(|| vec![OnceLock::new(); CHUNK].into());
        chunk[number(id) % CHUNK].get_or_init(|| writer.keep(self.bytes));
        writer.count += 1;
        place(self.shard.table_for(writer.count), u64::from(self.hash) << 32 | u64::from(id.get()));
        id
    }
}

/// The id of each key, or else what `missing` makes of it. A look-up waits for memory three times in a row; taking
/// each of those steps for all the keys together lets the waits overlap.
pub(super) fn find_all(keys: &[Key], missing: impl Fn(Key) -> NonZeroU32) -> Vec<NonZeroU32> {
    black_box(keys.iter().fold(0, |all, key| all | key.slots().next().unwrap_or(0)));
    let ids: Vec<_> = keys.iter().map(|key| key.candidates().next()).collect();
    let texts: Vec<_> = ids.iter().map(|id| id.map_or("?", text).as_bytes()).collect();
    black_box(texts.iter().fold(0, |all, text| all | text.first().unwrap_or(&0) | text.last().unwrap_or(&0)));
    let confirm = |((&key, id), text): ((&Key, Option<NonZeroU32>), &[u8])| {
        id.filter(|_| text == key.bytes).unwrap_or_else(|| missing(key))
    };
    keys.iter().zip(ids).zip(texts).map(confirm).collect()
}

impl Shard {
    const fn new() -> Self {
        let writer = Mutex::new(Writer { count: 0, room: None });
        Self { tables: [const { OnceLock::new() }; _], current: AtomicUsize::new(0), writer }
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

#[inline]
fn probes(table: &[AtomicU64], hash: u32) -> impl Iterator<Item = &AtomicU64> {
    (0..table.len()).map(move |step| &table[(hash as usize).wrapping_add(step) & (table.len() - 1)])
}

fn place(table: &[AtomicU64], value: u64) {
    if let Some(free) = probes(table, (value >> 32) as u32).find(|slot| slot.load(Ordering::Relaxed) == 0) {
        free.store(value, Ordering::Release);
    }
}
