//! The system and server classes: `ClasspathPattern`, and in Jetty 12 `ClassMatcher`.

use loader::Source;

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
        let name = dotted(name);
        let is_included = self.included.is_empty() || self.included.iter().any(|pattern| matches(pattern, &name));
        is_included && !self.excluded.iter().any(|pattern| matches(pattern, &name))
    }

    /// Whether an exception covers it.
    pub(super) fn excludes(&self, name: &str) -> bool {
        let name = dotted(name);
        self.excluded.iter().any(|pattern| matches(pattern, &name))
    }
}

fn dotted(name: &str) -> String {
    name.strip_suffix(".class").unwrap_or(name).replace('/', ".")
}

fn matches(pattern: &str, dotted: &str) -> bool {
    let is_whole = |rest: &str| pattern.ends_with('.') || rest.is_empty() || rest.starts_with('$');
    pattern == "." || dotted.strip_prefix(pattern).is_some_and(is_whole)
}

/// The sources above a webapp, divided by whether a `file:` pattern hides them, as one does Jetty's logging.
#[derive(Default, Debug)]
pub(super) struct HiddenJars {
    pub(super) hidden: Vec<Source>,
    pub(super) visible: Vec<Source>,
}

impl HiddenJars {
    pub(super) fn alone_have(&self, has: impl Fn(&Source) -> bool) -> bool {
        self.hidden.iter().any(&has) && !self.visible.iter().any(&has)
    }
}
