//! The system and server classes: `ClasspathPattern`.

/// Packages (`a.b.`) and classes (`a.b.C`), less those written after a `-`. Their order does not count.
#[derive(Clone, Default, Debug)]
pub(super) struct Patterns {
    included: Vec<String>,
    excluded: Vec<String>,
}

impl Patterns {
    pub(super) fn of(all: &[&str]) -> Self {
        let mut patterns = Self::default();
        all.iter().for_each(|pattern| patterns.add(pattern));
        patterns
    }

    /// Whether `pattern` goes by where a class lies, and not by its name.
    pub(super) fn is_location(pattern: &str) -> bool {
        ["file:", "jrt:"].iter().any(|scheme| pattern.trim_start_matches('-').starts_with(scheme))
    }

    pub(super) fn add(&mut self, pattern: &str) {
        match pattern.strip_prefix('-') {
            Some(excluded) => self.excluded.push(excluded.to_owned()),
            None => self.included.push(pattern.to_owned()),
        }
    }

    /// Whether a class in internal form, or the path of a resource, is one of these.
    pub(super) fn contains(&self, name: &str) -> bool {
        let name = name.strip_suffix(".class").unwrap_or(name).replace('/', ".");
        let matches = |pattern: &String| {
            let is_whole = |rest: &str| pattern.ends_with('.') || rest.is_empty() || rest.starts_with('$');
            pattern == "." || name.strip_prefix(pattern).is_some_and(is_whole)
        };
        (self.included.is_empty() || self.included.iter().any(matches)) && !self.excluded.iter().any(matches)
    }
}
