//! The table of well-known artifacts, `known.toml`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use loader::Name;
use serde::Deserialize;

use crate::{Artifact, Family, Identity, version};

pub(crate) static TABLE: LazyLock<Table> =
    LazyLock::new(|| toml::from_str(include_str!("known.toml")).expect("known.toml is valid"));

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Table {
    pub(crate) family: Vec<Family>,
    group: Vec<Group>,
    /// By how the names of their classes start.
    replacements: BTreeMap<String, Vec<String>>,
    /// By how their URLs start.
    drivers: BTreeMap<String, String>,
    /// By the name of an artifact or a family.
    jakarta: BTreeMap<String, String>,
}

/// The members of a family that are in one Maven group.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Group {
    id: String,
    pub(crate) family: String,
    /// The first major version in this group, and the first that is no longer.
    #[serde(default)]
    since: u64,
    before: Option<u64>,
    /// The packages of each artifact. A name may end in `*`.
    artifacts: BTreeMap<String, Vec<String>>,
}

impl Group {
    fn has_name(&self, name: &str) -> bool {
        let mut starts = self.artifacts.keys().filter_map(|pattern| pattern.strip_suffix('*'));
        self.artifacts.contains_key(name) || starts.any(|start| name.starts_with(start))
    }

    fn has_version(&self, version: &str) -> bool {
        let major = version::line(version, 1)[0];
        major >= self.since && self.before.is_none_or(|before| major < before)
    }
}

/// The group of the table that has the artifact.
pub(crate) fn group_with(identity: &Identity) -> Option<&'static Group> {
    let version = identity.version.as_ref()?;
    TABLE.group.iter().find(|group| {
        identity.group.as_ref().is_none_or(|id| *id == group.id)
            && group.has_name(&identity.name)
            && group.has_version(version)
    })
}

pub(crate) fn group_of(identity: &Identity) -> Option<String> {
    group_with(identity).map(|group| group.id.clone())
}

/// Where a class usually comes from.
#[derive(Clone, PartialEq, Debug)]
pub enum Hint {
    /// An artifact whose version is that of its family.
    Member { family: &'static Family, name: &'static str },
    /// Artifacts that go together. The first has the class.
    Artifacts(Vec<Artifact>),
}

/// What the table says of the class, the likeliest first.
pub fn hint_for(class: Name) -> Vec<Hint> {
    let dotted = class.dotted();
    let mut hints = Vec::new();
    for group in &TABLE.group {
        let Some(family) = Family::named(&group.family) else { continue };
        for (name, packages) in &group.artifacts {
            let around = packages.iter().filter(|package| dotted.starts_with(&format!("{package}.")));
            hints.extend(around.map(|package| (package.len(), Hint::Member { family, name })));
        }
    }
    for (start, artifacts) in TABLE.replacements.iter().filter(|(start, _)| dotted.starts_with(*start)) {
        let artifacts = artifacts.iter().filter_map(|artifact| artifact.parse().ok());
        hints.push((start.trim_end_matches('.').len(), Hint::Artifacts(artifacts.collect())));
    }
    // spring-webmvc has org.springframework.web.servlet, although spring-web has org.springframework.web.
    let longest = hints.iter().map(|(length, _)| *length).max();
    hints.retain(|(length, _)| Some(*length) == longest);
    hints.dedup();
    hints.into_iter().map(|(_, hint)| hint).collect()
}

/// The JDBC driver that takes the URL.
pub fn driver_for(url: &str) -> Option<Artifact> {
    let (_, artifact) = TABLE.drivers.iter().find(|(start, _)| url.starts_with(*start))?;
    artifact.parse().ok()
}

/// The first release of the library, or of what replaces it, that is built for `jakarta.*`.
pub fn jakarta_successor(library: &Identity) -> Option<&'static str> {
    let of_family = || TABLE.jakarta.get(&Family::of(library)?.name);
    TABLE.jakarta.get(&library.name).or_else(of_family).map(String::as_str)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_names_only_its_own_families_and_whole_coordinates() {
        assert!(TABLE.group.iter().all(|group| Family::named(&group.family).is_some()));
        let mut artifacts = TABLE.replacements.values().flatten().chain(TABLE.drivers.values());
        assert!(artifacts.all(|artifact| artifact.parse::<Artifact>().is_ok_and(|it| it.is_plain())));
    }

    #[test]
    fn the_narrowest_package_names_the_artifact() {
        let names = |class: &str| -> Vec<String> {
            let name = |hint| match hint {
                Hint::Member { name, .. } => name.to_owned(),
                Hint::Artifacts(artifacts) => artifacts[0].artifact.clone(),
            };
            hint_for(Name::new(class)).into_iter().map(name).collect()
        };
        assert_eq!(names("org/springframework/web/servlet/View"), ["spring-webmvc"]);
        assert_eq!(names("org/springframework/web/filter/CorsFilter"), ["spring-web"]);
        assert_eq!(names("javax/xml/bind/JAXBContext"), ["jaxb-api"]);
        assert_eq!(names("javax/annotation/PostConstruct"), ["javax.annotation-api"]);
        assert!(names("javax/annotation/Nonnull").is_empty());
    }
}
