//! The order of a `java.util.HashMap`, which decides how Felix words a filter and which conflict it meets first.

/// Sorts `entries`, which are in the order of insertion, as a map of their keys iterates.
pub(crate) fn sort<T>(entries: &mut [T], key: impl Fn(&T) -> &str) {
    let size = entries.len();
    entries.sort_by_cached_key(|entry| deployment::java::hash_map_bucket(key(entry), size));
}
