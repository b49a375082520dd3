//! The order of versions.

use std::cmp::Ordering;

/// Qualifiers that come before the release, the earliest first.
const PRERELEASES: [&str; 9] = ["alpha", "a", "beta", "b", "milestone", "m", "rc", "cr", "snapshot"];

/// The numbers that a version starts with: 5, 2 and 8 for `5.2.8.RELEASE`.
pub fn numbers(version: &str) -> Vec<u64> {
    version.split(['.', '-', '_']).map_while(|part| part.parse().ok()).collect()
}

/// The first `length` numbers, with zeros for those that are left out.
pub fn line(version: &str, length: usize) -> Vec<u64> {
    let mut numbers = numbers(version);
    numbers.resize(length, 0);
    numbers
}

/// `1.9` comes before `1.10`, and `2.0-beta9` before `2.0`.
pub fn compare(first: &str, second: &str) -> Ordering {
    let key = |version: &str| (line(version, 6), maturity(version));
    key(first).cmp(&key(second)).then_with(|| first.cmp(second))
}

fn maturity(version: &str) -> usize {
    let lower = version.to_ascii_lowercase();
    let mut words = lower.split(|letter: char| !letter.is_ascii_alphabetic());
    words.find_map(|word| PRERELEASES.iter().position(|known| *known == word)).unwrap_or(PRERELEASES.len())
}

/// Orders `versions` by how well each stands in for `wanted`: itself, the rest of its line, the newer ones from the
/// nearest on, and then the older ones.
pub fn closeness(wanted: &str, first: &str, second: &str) -> Ordering {
    let class = |version: &str| {
        (
            version != wanted,
            line(version, 2) != line(wanted, 2),
            line(version, 1) != line(wanted, 1),
            compare(version, wanted).is_lt(),
        )
    };
    let are_older = compare(first, wanted).is_lt();
    let by_distance = if are_older { compare(second, first) } else { compare(first, second) };
    class(first).cmp(&class(second)).then(by_distance)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_are_ordered_by_number_and_maturity() {
        let ordered = ["1.2", "1.9.13", "1.10", "2.0-beta9", "2.0.0-RC1", "2.0-SNAPSHOT", "2.0.Final", "2.0.1"];
        let mut shuffled = ordered;
        shuffled.reverse();
        shuffled.sort_by(|first, second| compare(first, second));
        assert_eq!(shuffled, ordered);
    }

    #[test]
    fn the_closest_version_comes_first() {
        let ordered = ["2.11.2", "2.11.4", "2.11.0", "2.12.0", "2.15.1", "2.10.5", "2.6.0", "3.0.0", "1.9.13"];
        let mut shuffled = ordered;
        shuffled.sort();
        shuffled.sort_by(|first, second| closeness("2.11.2", first, second));
        assert_eq!(shuffled, ordered);
    }
}
