//! A list whose items can be found by name, so that a huge descriptor takes linear time.

use std::ops::Deref;

use rustc_hash::FxHashMap;

#[derive(Clone)]
pub(crate) struct Keyed<T> {
    items: Vec<T>,
    positions: FxHashMap<String, usize>,
}

impl<T> Keyed<T> {
    pub(super) fn position(&self, key: &str) -> Option<usize> {
        self.positions.get(key).copied()
    }

    pub(super) fn find(&self, key: &str) -> Option<&T> {
        Some(&self.items[self.position(key)?])
    }

    pub(super) fn find_mut(&mut self, key: &str) -> Option<&mut T> {
        self.position(key).map(|position| &mut self.items[position])
    }

    /// Adds `item` at the end, or in the place of the one with this key.
    pub(super) fn put(&mut self, key: String, item: T) {
        if let Some(earlier) = self.find_mut(&key) {
            *earlier = item;
        } else {
            self.positions.insert(key, self.items.len());
            self.items.push(item);
        }
    }

    pub(super) fn into_items(self) -> Vec<T> {
        self.items
    }
}

impl<T> Default for Keyed<T> {
    fn default() -> Self {
        Self { items: Vec::new(), positions: FxHashMap::default() }
    }
}

impl<T> Deref for Keyed<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.items
    }
}

impl<'a, T> IntoIterator for &'a Keyed<T> {
    type Item = &'a T;
    type IntoIter = std::slice::Iter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.items.iter()
    }
}
