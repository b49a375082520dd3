//! Which artifact a jar is, going by the jar alone.

use std::fmt;

use loader::Source;

use crate::{Artifact, known};

const VERSION_HEADERS: [&str; 2] = ["Implementation-Version", "Bundle-Version"];

/// As much of an artifact's coordinates as is known.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct Identity {
    pub group: Option<String>,
    pub name: String,
    pub version: Option<String>,
}

impl Identity {
    /// From `pom.properties`, or else from the file's name and the manifest.
    pub fn of(jar: &Source) -> Self {
        let file_name = jar.location().file_name();
        // A shaded jar has the pom.properties of what was merged into it, perhaps without one of its own.
        let all = jar.coordinates();
        let is_own = |artifact: &str| file_name.starts_with(artifact) || (all.len() == 1 && !has_version(file_name));
        if let Some(own) = all.first().filter(|first| is_own(&first.artifact)) {
            return Artifact::new(&own.group, &own.artifact, &own.version).into();
        }

        let mut identity = Self::of_file_name(file_name);
        let header = |name: &str| Some(jar.manifest()?.get(name)?.trim().to_owned());
        if identity.version.is_none() {
            let stated = VERSION_HEADERS.into_iter().find_map(header);
            identity.version = stated.filter(|version| version.starts_with(|first: char| first.is_ascii_digit()));
        }
        identity.group = known::group_of(&identity);
        if identity.group.is_some() {
            return identity;
        }
        // A renamed jar of a known library still has its title.
        let titled = header("Implementation-Title").map(|name| Self { name, ..identity.clone() });
        let titled = titled.map(|titled| Self { group: known::group_of(&titled), ..titled });
        titled.filter(|titled| titled.group.is_some()).unwrap_or(identity)
    }

    pub(crate) fn of_file_name(file_name: &str) -> Self {
        let name = without_version(file_name);
        let version = file_name[name.len()..].strip_prefix('-').map(|rest| rest.trim_end_matches(".jar"));
        let mut identity = Self { group: None, name: name.to_owned(), version: version.map(str::to_owned) };
        identity.group = known::group_of(&identity);
        identity
    }

    pub fn artifact(&self) -> Option<Artifact> {
        Some(Artifact::new(self.group.as_ref()?, &self.name, self.version.as_ref()?))
    }

    /// Whether the two may be versions of one artifact.
    pub fn is_same_library(&self, other: &Self) -> bool {
        self.name == other.name && (self.group.is_none() || other.group.is_none() || self.group == other.group)
    }

    pub fn with_version(&self, version: &str) -> Self {
        Self { version: Some(version.to_owned()), ..self.clone() }
    }
}

impl From<Artifact> for Identity {
    fn from(Artifact { group, artifact, version }: Artifact) -> Self {
        Self { group: Some(group), name: artifact, version: Some(version) }
    }
}

/// The parts that are known, with colons between them.
impl fmt::Display for Identity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts: Vec<&str> = self.group.iter().chain([&self.name]).chain(&self.version).map(|it| &**it).collect();
        f.write_str(&parts.join(":"))
    }
}

fn has_version(file_name: &str) -> bool {
    file_name[without_version(file_name).len()..].starts_with('-')
}

/// `guava-33.0-jre.jar` is a version of `guava`.
pub fn without_version(file_name: &str) -> &str {
    let stem = file_name.strip_suffix(".jar").unwrap_or(file_name);
    let is_version = |rest: &str| {
        let part = rest.split('-').next().unwrap_or(rest);
        // `log4j-1.2-api-2.24.jar` has a number in its name.
        part.starts_with(|c: char| c.is_ascii_digit()) && !rest[part.len()..].starts_with("-api-")
    };
    let start = stem.match_indices('-').map(|(at, _)| at).find(|&at| at > 0 && is_version(&stem[at + 1..]));
    &stem[..start.unwrap_or(stem.len())]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_are_cut_from_file_names() {
        for (file, library) in [
            ("guava-33.0.0-jre.jar", "guava"),
            ("model.jar", "model"),
            ("spark-core_2.13-4.0.1.jar", "spark-core_2.13"),
            ("log4j-1.2-api-2.24.3.jar", "log4j-1.2-api"),
            ("log4j-1.2.17.jar", "log4j"),
            ("shop-1.0-SNAPSHOT.jar", "shop"),
        ] {
            assert_eq!(without_version(file), library);
        }
    }

    #[test]
    fn a_jar_is_known_by_its_pom_its_name_or_its_manifest() {
        let pom = ("META-INF/maven/org.acme/model/pom.properties", "version=1.4");
        let manifest = "Implementation-Title: spring-core\r\nImplementation-Version: 5.3.9\r\n";
        let manifest = ("META-INF/MANIFEST.MF", manifest);
        for (file, entry, expected) in [
            ("model-1.4.jar", pom, "org.acme:model:1.4"),
            ("renamed.jar", pom, "org.acme:model:1.4"),
            ("shaded-2.0.jar", pom, "shaded:2.0"),
            ("spring-core-5.2.8.RELEASE.jar", ("a", ""), "org.springframework:spring-core:5.2.8.RELEASE"),
            ("hibernate-core-6.1.7.Final.jar", ("a", ""), "org.hibernate.orm:hibernate-core:6.1.7.Final"),
            ("hibernate-core-5.6.15.Final.jar", ("a", ""), "org.hibernate:hibernate-core:5.6.15.Final"),
            ("core.jar", manifest, "org.springframework:spring-core:5.3.9"),
            ("check.jar", ("a", ""), "check"),
        ] {
            let jar = Source::in_memory(file, vec![(entry.0.to_owned(), entry.1.into())]);
            assert_eq!(Identity::of(&jar).to_string(), expected);
        }
    }
}
