//! The one table of all names. Reading it takes no lock, since most texts that are looked up are there already.
//!
//! A text is recognised by 96 bits of a hash with a random seed, which spares a look-up the wait for the stored text.
//! Among ten million names, the chance that any two are confused is below one in 10^15.

use std::cell::Cell;
use std::hash::{BuildHasher, RandomState};
use std::num::NonZeroU32;
use std::sync::atomic::{AtomicU32, AtomicU64, AtomicUsize, Ordering};
use std::sync::{LazyLock, Mutex, OnceLock, PoisonError};

use prefetch_index::prefetch_index;
use xxhash_rust::xxh3::xxh3_128_with_seed;

use crate::column::{Column, Indexes};

/// An id is a number in these low bits, and above them whatever the caller wants to know without the text.
pub(super) const NUMBER_BITS: u32 = 28;
const CHUNK: usize = 1 << 15;
const SHARDS: usize = 16;
const FEWEST_SLOTS: usize = 1 << 9;
const TEXT_BLOCK: usize = 16 << 10;

/// Something for each name.
pub(super) type ByNumber<T> = Column<T, CHUNK, { (1 << NUMBER_BITS) / CHUNK }>;

static SEED: LazyLock<u64> = LazyLock::new(|| RandomState::new().hash_one(0));
static TEXTS: ByNumber<OnceLock<&'static str>> = Column::new();
static NUMBERS: Indexes = Indexes::new(&RESERVED_NUMBERS);
static IDS: [Shard; SHARDS] = [const { Shard::new() }; _];

thread_local! {
    static RESERVED_NUMBERS: Cell<(usize, usize)> = const { Cell::new((0, 0)) };
    static ROOM_FOR_TEXTS: Cell<Option<&'static mut [u8]>> = const { Cell::new(None) };
}

/// A hash table with linear probing.
struct Shard {
    /// Each is four times the size of the last. A reader may still be in an old one, so they stay.
    tables: [OnceLock<Box<[Slot]>>; 10],
    current: AtomicUsize,
    writer: Writer,
}

#[derive(Default)]
struct Slot {
    hash: AtomicU64,
    more_hash: AtomicU32,
    /// Zero while the slot is free, and written last.
    id: AtomicU32,
}

/// On a cache line of its own, so that writing does not slow down readers.
#[repr(align(64))]
struct Writer {
    count: Mutex<usize>,
}

#[inline]
pub(super) fn text(id: NonZeroU32) -> &'static str {
    TEXTS.get(number(id)).get().expect("a text is stored before its id is handed out")
}

#[inline]
pub(super) fn number(id: NonZeroU32) -> usize {
    (id.get() % (1 << NUMBER_BITS)) as usize
}

/// What the table knows a text by.
#[derive(Clone, Copy)]
pub(super) struct Key {
    hash: u64,
    more_hash: u32,
}

impl Key {
    #[inline]
    pub(super) fn new(bytes: &[u8]) -> Self {
        let hash = xxh3_128_with_seed(bytes, *SEED);
        Self { hash: hash as u64, more_hash: (hash >> 64) as u32 }
    }

    #[inline]
    pub(super) fn find(self) -> Option<NonZeroU32> {
        self.find_in(IDS[self.shard()].table())
    }

    #[inline]
    fn shard(self) -> usize {
        self.more_hash as usize % SHARDS
    }

    /// The slot that is tried after `step` others.
    #[inline]
    fn slot(self, table: &[Slot], step: usize) -> Option<&Slot> {
        table.get((self.hash as usize).wrapping_add(step) & table.len().wrapping_sub(1))
    }

    #[inline]
    fn find_in(self, table: &[Slot]) -> Option<NonZeroU32> {
        for step in 0.. {
            let (key, id) = self.slot(table, step)?.read()?;
            if key.hash == self.hash && key.more_hash == self.more_hash {
                return Some(id);
            }
        }
        None
    }

    /// Adds the text of this key, unless another thread just has. `None` if the bytes are not UTF-8.
    pub(super) fn insert(self, bytes: &[u8], traits: u32) -> Option<NonZeroU32> {
        let shard = &IDS[self.shard()];
        let mut count = shard.writer.count.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(id) = self.find() {
            return Some(id);
        }
        let (text, next) = (keep(bytes)?, NUMBERS.take(1));
        let id = NonZeroU32::new(traits | next as u32).filter(|_| next < 1 << NUMBER_BITS);
        let id = id.expect("memory runs out first");
        TEXTS.get(number(id)).get_or_init(|| text);
        *count += 1;
        self.place(shard.table_for(*count), id);
        Some(id)
    }

    fn place(self, table: &[Slot], id: NonZeroU32) {
        if let Some(free) = (0..).map_while(|step| self.slot(table, step)).find(|slot| slot.read().is_none()) {
            free.hash.store(self.hash, Ordering::Relaxed);
            free.more_hash.store(self.more_hash, Ordering::Relaxed);
            free.id.store(id.get(), Ordering::Release);
        }
    }
}

impl Slot {
    #[inline]
    fn read(&self) -> Option<(Key, NonZeroU32)> {
        let id = NonZeroU32::new(self.id.load(Ordering::Acquire))?;
        Some((Key { hash: self.hash.load(Ordering::Relaxed), more_hash: self.more_hash.load(Ordering::Relaxed) }, id))
    }
}

/// For many look-ups in a row, whose waits for memory can overlap. It may lack the names that are newer than itself.
pub(super) struct View([&'static [Slot]; SHARDS]);

impl View {
    #[inline]
    pub(super) fn new() -> Self {
        Self(IDS.each_ref().map(Shard::table))
    }

    #[inline]
    pub(super) fn prefetch(&self, key: Key) {
        let table = self.0[key.shard()];
        prefetch_index(table, key.hash as usize & table.len().wrapping_sub(1));
    }

    #[inline]
    pub(super) fn find(&self, key: Key) -> Option<NonZeroU32> {
        key.find_in(self.0[key.shard()])
    }
}

impl Shard {
    const fn new() -> Self {
        let writer = Writer { count: Mutex::new(0) };
        Self { tables: [const { OnceLock::new() }; _], current: AtomicUsize::new(0), writer }
    }

    #[inline]
    fn table(&self) -> &[Slot] {
        self.tables[self.current.load(Ordering::Acquire)].get().map_or(&[], |table| table)
    }

    /// The current table, once it has room for `count` names. Only for the holder of the lock.
    fn table_for(&self, count: usize) -> &[Slot] {
        let table = |level: usize| {
            self.tables[level].get_or_init(|| (0..FEWEST_SLOTS << (2 * level)).map(|_| Slot::default()).collect())
        };
        let level = self.current.load(Ordering::Relaxed);
        if count * 4 <= table(level).len() * 3 {
            return table(level);
        }
        let larger = table(level + 1);
        table(level).iter().filter_map(Slot::read).for_each(|(key, id)| key.place(larger, id));
        self.current.store(level + 1, Ordering::Release);
        larger
    }
}

fn keep(bytes: &[u8]) -> Option<&'static str> {
    let room = ROOM_FOR_TEXTS.take().filter(|room| room.len() >= bytes.len());
    let room = room.unwrap_or_else(|| vec![0; TEXT_BLOCK.max(bytes.len())].leak());
    let (copy, rest) = room.split_at_mut(bytes.len());
    copy.copy_from_slice(bytes);
    ROOM_FOR_TEXTS.set(Some(rest));
    str::from_utf8(copy).ok()
}
