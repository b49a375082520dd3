//! Lists of packages, as people write them in a loader's filter.

/// Each item is `a.b` or `a.b.*`: that package and all below it, or the class `a.b` and those nested in it.
#[derive(Clone, Default, Debug)]
pub struct Packages(Vec<String>);

impl Packages {
    pub fn new<'a>(patterns: impl IntoIterator<Item = &'a str>) -> Self {
        let stem = |pattern: &str| pattern.trim().replace('.', "/").trim_end_matches(['*', '/']).to_owned();
        Self(patterns.into_iter().filter(|pattern| !pattern.trim().is_empty()).map(stem).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether the list covers a class in internal form, or the path of a resource.
    pub fn contains(&self, name: &str) -> bool {
        let name = name.strip_suffix(".class").unwrap_or(name);
        let ends_here = |rest: &str| rest.is_empty() || rest.starts_with(['/', '$']);
        self.0.iter().any(|stem| stem.is_empty() || name.strip_prefix(stem).is_some_and(ends_here))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_item_ends_at_a_whole_name() {
        let packages = Packages::new([" a.b.* ", "c.D", ""]);
        for name in ["a/b/C", "a/b/c/D", "a/b/file.txt", "c/D", "c/D$1", "c/D.class"] {
            assert!(packages.contains(name), "{name}");
        }
        for name in ["a/bc/D", "a/B", "c/DE"] {
            assert!(!packages.contains(name), "{name}");
        }
        assert!(Packages::new(["*"]).contains("Any"));
    }
}
