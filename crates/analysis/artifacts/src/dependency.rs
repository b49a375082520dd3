//! What one artifact declares of another.

use loader::Source;

use crate::pom::Pom;
use crate::{Identity, Repository};

/// Parts of an artifact's name that its packages do not have.
const FILLERS: [&str; 7] = ["api", "core", "impl", "java", "lib", "repackaged", "runtime"];

/// A `<dependency>`.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Dependency {
    /// It has no version if that is a range, or comes from a pom that is not at hand.
    pub identity: Identity,
    pub need: Need,
    /// The names of the artifacts that it must not bring in; `*` is all.
    pub exclusions: Vec<String>,
}

/// Whether a build packages a dependency.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Need {
    Required,
    /// It is optional or provided.
    Optional,
    /// It is in a profile, which may be active or not.
    InProfile,
}

impl Dependency {
    /// What the pom inside the jar declares by itself, which is the same on every machine.
    pub fn all_inside(jar: &Source) -> Vec<Self> {
        Pom::inside(jar, &Repository::default()).map(|pom| pom.dependencies).unwrap_or_default()
    }

    /// A pom does not list packages. A dependency is taken to have those that repeat its name, or else its group.
    pub fn likely_with<'a>(package: &str, all: &'a [Self]) -> Vec<&'a Self> {
        let words: Vec<_> = package.split('.').map(stem).collect();
        let repeats_name = |dependency: &&Self| {
            let parts = dependency.identity.name.split(['-', '.', '_']);
            let mut parts = parts.filter(|part| !FILLERS.contains(part)).peekable();
            parts.peek().is_some() && parts.all(|part| words.contains(&stem(part)))
        };
        let by_name: Vec<_> = all.iter().filter(repeats_name).collect();
        if !by_name.is_empty() {
            return by_name;
        }
        let is_in_group = |dependency: &&Self| {
            let rest = dependency.identity.group.as_ref().and_then(|group| package.strip_prefix(group));
            rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        all.iter().filter(is_in_group).collect()
    }
}

/// `collections4` and `collection` are one word.
fn stem(word: &str) -> &str {
    word.trim_end_matches(|letter: char| letter == 's' || letter.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn packages_are_matched_to_dependencies() {
        let dependency = |group, artifact, more| {
            format!("<dependency><groupId>{group}</groupId><artifactId>{artifact}</artifactId>{more}</dependency>")
        };
        let listed = [
            dependency("org.slf4j", "slf4j-api", ""),
            dependency("commons-lang", "commons-lang", "<optional>true</optional>"),
            dependency("org.acme", "base", ""),
            dependency("org.acme", "extras", "<scope>provided</scope>"),
            dependency("junit", "junit", "<scope>test</scope>"),
        ];
        let pom = format!("<project><dependencies>{}</dependencies></project>", listed.concat());
        let files = [("pom.xml", pom.as_str()), ("pom.properties", "version=1")];
        let files = files.map(|(name, text)| (format!("META-INF/maven/g/a/{name}"), text.into()));
        let all = Dependency::all_inside(&Source::in_memory("a.jar", files.into()));
        for (package, expected) in [
            ("org.slf4j.spi", &[("slf4j-api", Need::Required)][..]),
            ("org.apache.commons.lang", &[("commons-lang", Need::Optional)]),
            ("org.acme.extra", &[("extras", Need::Optional)]),
            ("org.acme.other", &[("base", Need::Required), ("extras", Need::Optional)]),
            ("junit.framework", &[]),
        ] {
            let likely = Dependency::likely_with(package, &all);
            let found: Vec<_> = likely.iter().map(|it| (it.identity.name.as_str(), it.need)).collect();
            assert_eq!(found, expected, "{package}");
        }
    }
}
