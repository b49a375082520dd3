//! A list that all threads fill and read without a lock, and whose items never move.

use std::cell::Cell;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread::LocalKey;

/// How many indexes a thread reserves at once, so that threads do not write to the same cache lines.
const RESERVED: usize = 256;

/// Room for `CHUNKS` times `CHUNK` items, each of which starts as its default. A chunk is made when it is first used.
pub(crate) struct Column<T, const CHUNK: usize, const CHUNKS: usize>([OnceLock<Box<[T; CHUNK]>>; CHUNKS]);

impl<T: Default, const CHUNK: usize, const CHUNKS: usize> Column<T, CHUNK, CHUNKS> {
    pub(crate) const fn new() -> Self {
        Self([const { OnceLock::new() }; CHUNKS])
    }

    #[inline]
    pub(crate) fn get(&self, index: usize) -> &T {
        &self.chunk(index)[index % CHUNK]
    }

    /// Starts to bring the item into the processor's cache.
    #[inline]
    pub(crate) fn prefetch(&self, index: usize) {
        prefetch_index::prefetch_index(self.chunk(index), index % CHUNK);
    }

    /// The items from `index` to the end of its chunk.
    #[inline]
    pub(crate) fn rest_of_chunk(&self, index: usize) -> &[T] {
        &self.chunk(index)[index % CHUNK..]
    }

    #[inline]
    fn chunk(&self, index: usize) -> &[T; CHUNK] {
        self.0[index / CHUNK].get_or_init(|| {
            let items: Box<[T]> = (0..CHUNK).map(|_| T::default()).collect();
            items.try_into().ok().expect("it has that length")
        })
    }
}

/// Hands out the indexes of a column, each once, from 1 up.
pub(crate) struct Indexes {
    unreserved: AtomicUsize,
    /// The start and end of what is left of the thread's reserve.
    reserve: &'static LocalKey<Cell<(usize, usize)>>,
}

impl Indexes {
    pub(crate) const fn new(reserve: &'static LocalKey<Cell<(usize, usize)>>) -> Self {
        Self { unreserved: AtomicUsize::new(1), reserve }
    }

    /// The first of `count` indexes in a row.
    #[inline]
    pub(crate) fn take(&self, count: usize) -> usize {
        let (mut start, mut end) = self.reserve.get();
        if end - start < count {
            let wanted = count.max(RESERVED);
            start = self.unreserved.fetch_add(wanted, Ordering::Relaxed);
            end = start + wanted;
        }
        self.reserve.set((start + count, end));
        start
    }
}
