//! The order of a `java.util.HashMap`, which decides how Felix words a filter and which conflict it meets first.

/// Sorts `entries`, which are in the order of insertion, as a map of their keys iterates.
pub(crate) fn sort<T>(entries: &mut [T], key: impl Fn(&T) -> &str) {
    let buckets = (entries.len() * 4).div_ceil(3).next_power_of_two().max(16);
    entries.sort_by_cached_key(|entry| {
        let hash = key(entry).encode_utf16().fold(0u32, |hash, unit| hash.wrapping_mul(31).wrapping_add(unit.into()));
        (hash ^ (hash >> 16)) as usize % buckets
    });
}
