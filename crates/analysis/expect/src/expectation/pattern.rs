//! Names with wildcards.

use regex::Regex;

/// `*` stands for anything but a slash, and `**` for anything. `**/` also stands for no folder at all.
pub(super) struct Pattern(Regex);

impl Pattern {
    /// A pattern for whole names.
    pub(super) fn new(text: &str) -> Result<Self, String> {
        Self::after("^", text)
    }

    /// A pattern for the last parts of a path.
    pub(super) fn for_end(text: &str) -> Result<Self, String> {
        Self::after("(^|/)", text)
    }

    fn after(start: &str, text: &str) -> Result<Self, String> {
        let body = regex::escape(text).replace(r"\*\*/", "(.+/)?").replace(r"\*\*", ".*").replace(r"\*", "[^/]*");
        Regex::new(&format!("{start}{body}$")).map(Self).map_err(|_| "this pattern is too long".to_owned())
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
    fn the_end_of_a_path_starts_at_a_slash() {
        let jar = Pattern::for_end("model-*.jar").unwrap();
        assert!(jar.matches("shop.war!/WEB-INF/lib/model-1.4.jar") && jar.matches("model-2.jar"));
        assert!(!jar.matches("lib/old-model-1.jar") && !jar.matches("model-1xjar"));
    }
}
