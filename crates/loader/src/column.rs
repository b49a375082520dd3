//! A list that all threads fill and read without a lock, and whose items never move.

use std::sync::OnceLock;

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
