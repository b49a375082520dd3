//! Vectors that each thread uses for one class file after another, so that they stay in the processor's cache.

use std::cell::Cell;
use std::ops::{Deref, DerefMut};
use std::thread::LocalKey;

/// The room that a rare, huge class file has needed is given back.
const MOST_KEPT: usize = 1 << 16;

/// A vector that starts empty, with the room that it had when it was last dropped.
pub(crate) struct Scratch<T: 'static> {
    items: Vec<T>,
    home: &'static LocalKey<Cell<Vec<T>>>,
}

/// A [`Scratch`] of this type of item, which has a home for this place in the code.
macro_rules! scratch {
    ($item:ty) => {{
        thread_local!(static HOME: std::cell::Cell<Vec<$item>> = const { std::cell::Cell::new(Vec::new()) });
        $crate::scratch::Scratch::from_home(&HOME)
    }};
}
pub(crate) use scratch;

impl<T> Scratch<T> {
    #[inline]
    pub(crate) fn from_home(home: &'static LocalKey<Cell<Vec<T>>>) -> Self {
        Self { items: home.try_with(Cell::take).unwrap_or_default(), home }
    }

    #[inline]
    pub(crate) fn filled(mut self, length: usize, item: T) -> Self
    where
        T: Clone,
    {
        self.resize(length, item);
        self
    }
}

impl<T> Drop for Scratch<T> {
    #[inline]
    fn drop(&mut self) {
        if self.items.capacity() <= MOST_KEPT {
            self.items.clear();
            _ = self.home.try_with(|home| home.set(std::mem::take(&mut self.items)));
        }
    }
}

impl<T> Deref for Scratch<T> {
    type Target = Vec<T>;

    #[inline]
    fn deref(&self) -> &Vec<T> {
        &self.items
    }
}

impl<T> DerefMut for Scratch<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Vec<T> {
        &mut self.items
    }
}

#[test]
fn a_scratch_starts_empty_and_is_never_shared() {
    let take = || scratch!(u8);
    let outer = take().filled(3, 7);
    assert!(take().is_empty());
    drop(outer);
    assert!(take().is_empty() && take().capacity() >= 3);
}
