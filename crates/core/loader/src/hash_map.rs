//! The order of a `java.util.HashMap`, which shows wherever Java code iterates over one.

/// The bucket of `key` in a `java.util.HashMap` that has grown to hold `entries`. Such a map iterates by bucket, and
/// within one in the order of insertion.
pub fn hash_map_bucket(key: &str, entries: usize) -> usize {
    let buckets = (entries * 4).div_ceil(3).next_power_of_two().max(16);
    let hash = key.encode_utf16().fold(0u32, |hash, unit| hash.wrapping_mul(31).wrapping_add(unit.into()));
    (hash ^ (hash >> 16)) as usize % buckets
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_map_grows_past_three_quarters() {
        // The hash code of "a" is 97, and that of "q" is 113.
        assert_eq!(["a", "q"].map(|key| hash_map_bucket(key, 12)), [1, 1]);
        assert_eq!(["a", "q"].map(|key| hash_map_bucket(key, 13)), [1, 17]);
    }
}
