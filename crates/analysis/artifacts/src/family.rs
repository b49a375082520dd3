//! Artifacts that are released together, and which of a set of jars are out of step.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::known::{TABLE, group_with};
use crate::{Identity, version};

/// Artifacts that are released together, under one version.
#[derive(Deserialize, PartialEq, Debug)]
#[serde(deny_unknown_fields)]
pub struct Family {
    pub name: String,
    /// In how many numbers the members' versions agree.
    numbers: usize,
    /// For an artifact outside the family and how its version starts, the family's version that goes with it.
    #[serde(default)]
    needed_by: BTreeMap<String, BTreeMap<String, String>>,
    /// The members that are released only once for each line, with the version from which that holds.
    #[serde(default)]
    without_patches: BTreeMap<String, String>,
}

/// A family whose jars do not go together.
#[derive(Debug)]
pub struct Mix<'a> {
    pub family: &'static Family,
    /// The version that they should have.
    pub version: &'a str,
    /// The members that have another.
    pub odd: Vec<&'a Identity>,
    /// The members that have it, or else the jar outside the family that needs it.
    pub in_step: Vec<&'a Identity>,
}

impl Family {
    pub fn all() -> &'static [Self] {
        &TABLE.family
    }

    pub(crate) fn named(name: &str) -> Option<&'static Self> {
        Self::all().iter().find(|family| family.name == name)
    }

    pub fn of(jar: &Identity) -> Option<&'static Self> {
        Self::named(&group_with(jar)?.family)
    }

    /// The member `name` at `version`.
    pub fn member(&self, name: &str, version: &str) -> Identity {
        let has_patches = self.without_patches.get(name).is_none_or(|since| version::compare(version, since).is_lt());
        let parts = version.splitn(self.numbers + 1, '.').take(self.numbers + usize::from(has_patches));
        let identity =
            Identity { group: None, name: name.to_owned(), version: Some(parts.collect::<Vec<_>>().join(".")) };
        Identity { group: crate::known::group_of(&identity), ..identity }
    }

    pub fn are_in_step(&self, first: &str, second: &str) -> bool {
        version::line(first, self.numbers) == version::line(second, self.numbers)
    }

    /// The versions that the family could have among `jars`, the likeliest first: one that another jar needs, then the
    /// one that most members have, then the newest.
    pub fn versions_among<'a>(&'static self, jars: &'a [Identity]) -> Vec<&'a str> {
        let present: Vec<&str> = self.members(jars).map(|(_, version)| version).collect();
        let needed = self.needed_among(jars).map(|(_, version)| version);
        let is_needed = |version: &str| needed.is_some_and(|it| version::line(it, 2) == version::line(version, 2));
        let votes = |version: &str| present.iter().filter(|other| self.are_in_step(other, version)).count();

        let mut versions = present.clone();
        versions.extend(needed.filter(|_| !present.iter().any(|version| is_needed(version))));
        versions.sort_by(|first, second| {
            let support = |version| (is_needed(version), votes(version));
            support(second).cmp(&support(first)).then_with(|| version::compare(second, first))
        });
        versions.dedup_by(|later, earlier| self.are_in_step(later, earlier));
        versions
    }

    /// How the family is mixed among `jars`, if it is.
    pub fn mix_among<'a>(&'static self, jars: &'a [Identity]) -> Option<Mix<'a>> {
        self.mix_around(self.versions_among(jars).first()?, jars)
    }

    /// The same, if `version` is the right one.
    pub fn mix_around<'a>(&'static self, version: &'a str, jars: &'a [Identity]) -> Option<Mix<'a>> {
        let mut mix = Mix { family: self, version, odd: Vec::new(), in_step: Vec::new() };
        for (member, own) in self.members(jars) {
            if self.are_in_step(own, version) { mix.in_step.push(member) } else { mix.odd.push(member) }
        }
        if mix.in_step.is_empty() {
            mix.in_step.extend(self.needed_among(jars).map(|(jar, _)| jar));
        }
        Some(mix).filter(|mix| !mix.odd.is_empty())
    }

    fn members<'a>(&'static self, jars: &'a [Identity]) -> impl Iterator<Item = (&'a Identity, &'a str)> {
        let members = jars.iter().filter(move |jar| Self::of(jar) == Some(self));
        members.filter_map(|jar| Some((jar, jar.version.as_deref()?)))
    }

    /// A jar outside the family that needs one of its versions, and that version.
    fn needed_among<'a>(&'static self, jars: &'a [Identity]) -> Option<(&'a Identity, &'static str)> {
        jars.iter().find_map(|jar| {
            let own = version::numbers(jar.version.as_ref()?);
            let mut pairs = self.needed_by.get(&jar.name)?.iter();
            let (_, needed) = pairs.find(|(start, _)| own.starts_with(&version::numbers(start)))?;
            Some((jar, needed.as_str()))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each mixed family among the jars, as `FAMILY VERSION: ODD JARS`.
    fn mixes(files: &str) -> Vec<String> {
        let jars: Vec<_> = files.split(' ').map(|stem| Identity::of_file_name(&format!("{stem}.jar"))).collect();
        let in_words = |mix: Mix| {
            let odd: Vec<_> = mix.odd.iter().map(|jar| jar.name.as_str()).collect();
            format!("{} {}: {}", mix.family.name, mix.version, odd.join(" "))
        };
        Family::all().iter().filter_map(|family| family.mix_among(&jars)).map(in_words).collect()
    }

    #[test]
    fn a_member_gets_a_version_that_was_released() {
        let version = |name, version| Family::named("Jackson").unwrap().member(name, version).version.unwrap();
        assert_eq!(version("jackson-annotations", "2.21.4"), "2.21");
        assert_eq!(version("jackson-annotations", "2.19.2"), "2.19.2");
        assert_eq!(version("jackson-core", "2.21.4.1"), "2.21.4.1");
    }

    #[test]
    fn the_minority_is_odd() {
        assert_eq!(mixes("spring-core-5.1.7 spring-beans-5.1.7 spring-jdbc-5.3.22"), ["Spring 5.1.7: spring-jdbc"]);
        assert_eq!(mixes("jackson-core-2.9.8 jackson-databind-2.11.2"), ["Jackson 2.11.2: jackson-core"]);
    }

    #[test]
    fn what_another_jar_needs_outweighs_the_majority() {
        let under_boot = mixes("spring-boot-2.3.3 spring-core-5.1.7 spring-jcl-5.1.7 spring-web-5.2.8");
        assert_eq!(under_boot, ["Spring 5.2.8: spring-core spring-jcl"]);
        assert_eq!(mixes("logback-classic-1.2.3 slf4j-api-2.0.9"), ["SLF4J 1.7.36: slf4j-api"]);
    }

    #[test]
    fn jars_that_go_together_are_no_mix() {
        for files in [
            "jackson-annotations-2.9.0 jackson-core-2.9.8",
            "jackson-annotations-2.20 jackson-core-3.0.2 jackson-databind-3.0.2",
            "jackson-core-asl-1.9.13 jackson-core-2.9.8",
            "jersey-core-1.19 jersey-common-2.34",
            "spring-core-5.3.22 spring-boot-2.7.2 spring-data-jpa-2.7.2 spring-security-core-5.7.2",
            "netty-common-4.1.100.Final netty-tcnative-classes-2.0.61.Final",
            "log4j-1.2.17 log4j-api-2.17.1",
            "hibernate-core-5.4.2.Final hibernate-validator-6.1.2.Final",
        ] {
            assert_eq!(mixes(files), [""; 0], "{files}");
        }
    }
}
