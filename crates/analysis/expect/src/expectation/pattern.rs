//! Names with wildcards.

use globset::{GlobBuilder, GlobSet};

// In a glob, `**` crosses slashes only as a whole part of a path. Here it does anywhere, as in `org/**Test`.
const ANY_TEXT: &str = "{*,*/**/*}";
const ANY_FOLDERS: &str = "{,*/**/}";

/// `*` stands for anything but a slash, and `**` for anything. `**/` also stands for no folder at all.
pub(super) struct Pattern(GlobSet);

impl Pattern {
    /// A pattern for whole names.
    pub(super) fn new(text: &str) -> Result<Self, String> {
        // Only `*` is a wildcard: `?`, brackets and braces stand for themselves.
        let escaped = text.split('*').map(globset::escape).collect::<Vec<_>>().join("*");
        let parts: Vec<_> = escaped.split("**/").map(|part| part.replace("**", ANY_TEXT)).collect();
        let glob = GlobBuilder::new(&parts.join(ANY_FOLDERS))
            .literal_separator(true)
            .backslash_escape(false)
            .empty_alternates(true)
            .build();
        // A set of one, since `Glob::compile_matcher` panics where this returns an error.
        glob.and_then(|glob| GlobSet::new([glob])).map(Self).map_err(|_| "this pattern is too long".to_owned())
    }

    /// A pattern for the last parts of a path.
    pub(super) fn for_end(text: &str) -> Result<Self, String> {
        Self::new(&format!("**/{text}"))
    }

    pub(super) fn matches(&self, name: &str) -> bool {
        self.0.is_match(name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_star_stays_in_its_package() {
        let names = ["a/B", "a/B$C", "a/b/C", "ab/C", "x/a/B"];
        let matching =
            |text| names.into_iter().filter(|it| Pattern::new(text).unwrap().matches(it)).collect::<Vec<_>>();
        assert_eq!(matching("a/*"), ["a/B", "a/B$C"]);
        assert_eq!(matching("a/**"), ["a/B", "a/B$C", "a/b/C"]);
        assert_eq!(matching("**/a/B"), ["a/B", "x/a/B"]);
        assert_eq!(matching("a/B$*"), ["a/B$C"]);
    }

    #[test]
    fn two_stars_cross_slashes_anywhere() {
        let pattern = Pattern::new("META-INF/**.xml").unwrap();
        assert!(pattern.matches("META-INF/a.xml") && pattern.matches("META-INF/a/b/c.xml"));
        assert!(!pattern.matches("META-INF/a.xml/b") && !pattern.matches("a.xml"));
    }

    #[test]
    fn only_the_star_is_a_wildcard() {
        let pattern = Pattern::new("a?[b]{c,d}-é*").unwrap();
        assert!(pattern.matches("a?[b]{c,d}-é1") && !pattern.matches("axbc-é1"));
    }

    #[test]
    fn a_huge_pattern_is_an_error() {
        assert!(Pattern::new(&"a**".repeat(30_000)).is_err());
    }

    #[test]
    fn the_end_of_a_path_starts_at_a_slash() {
        let jar = Pattern::for_end("model-*.jar").unwrap();
        assert!(jar.matches("shop.war!/WEB-INF/lib/model-1.4.jar") && jar.matches("model-2.jar"));
        assert!(!jar.matches("lib/old-model-1.jar") && !jar.matches("model-1xjar"));
    }
}
