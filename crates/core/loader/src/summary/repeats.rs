//! Finding what a list holds twice. The lists of a class file are short, but for a few.

use std::hash::{BuildHasher, Hash};

use rustc_hash::{FxBuildHasher, FxHashSet};

/// Up to this many items, the rare search of the list costs less than a hash table.
const FEW: usize = 128;

/// Tells which items have surely not come before.
#[derive(Default)]
struct BloomFilter([u64; 8]);

impl BloomFilter {
    #[inline]
    fn may_have_seen(&mut self, item: &impl Hash) -> bool {
        let hash = FxBuildHasher.hash_one(item) as usize;
        let (word, bit) = (&mut self.0[(hash >> 20) % 8], 1 << ((hash >> 14) % 64));
        std::mem::replace(word, *word | bit) & bit != 0
    }
}

/// The first item that equals an earlier one.
#[inline]
pub(super) fn first_repeated<T: Eq + Hash>(items: &[T]) -> Option<&T> {
    if items.len() > FEW {
        let mut seen = FxHashSet::with_capacity_and_hasher(items.len(), FxBuildHasher);
        return items.iter().find(|&item| !seen.insert(item));
    }
    let mut filter = BloomFilter::default();
    let mut numbered = items.iter().enumerate();
    numbered
        .find(|&(position, item)| filter.may_have_seen(item) && items[..position].contains(item))
        .map(|found| found.1)
}

/// Keeps the first of equal items.
pub(super) fn drop_repeated<T: Copy + Eq + Hash>(items: &mut Vec<T>) {
    if items.len() > FEW {
        let mut seen = FxHashSet::default();
        return items.retain(|&item| seen.insert(item));
    }
    let (mut filter, mut kept) = (BloomFilter::default(), 0);
    for position in 0..items.len() {
        let item = items[position];
        if !filter.may_have_seen(&item) || !items[..kept].contains(&item) {
            items[kept] = item;
            kept += 1;
        }
    }
    items.truncate(kept);
}

#[test]
fn repeats_are_found_in_lists_of_any_length() {
    for length in [3, FEW - 2, 5 * FEW] {
        let distinct: Vec<_> = (0..length).collect();
        let mut repeating = [&distinct[..], &[2, 0]].concat();
        assert_eq!((first_repeated(&distinct), first_repeated(&repeating)), (None, Some(&2)));
        drop_repeated(&mut repeating);
        assert_eq!(repeating, distinct);
    }
}
