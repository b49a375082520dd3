//! The order in which Tomcat lists a WAR that it does not unpack: that of a `java.util.HashMap` of all its entries.

/// Sorts `names`, which are in the order of the archive and lie in `folder`, as a map of `entries` names iterates.
pub(crate) fn sort_as_hash_map(names: &mut [String], folder: &str, entries: usize) {
    let mut capacity = 16_usize;
    while entries * 4 > capacity * 3 {
        capacity *= 2;
    }
    names.sort_by_cached_key(|name| {
        let units = folder.encode_utf16().chain(name.encode_utf16());
        let hash = units.fold(0_u32, |hash, unit| hash.wrapping_mul(31).wrapping_add(unit.into()));
        (hash ^ (hash >> 16)) as usize & (capacity - 1)
    });
}
