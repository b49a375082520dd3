//! How a lock knows a jar or class folder: by a name that is the same on every machine, and by its version.

use deployment::Deployment;
use loader::{LoaderId, Source, SourceKind};

/// The shortest ends of the paths that tell a loader's sources apart. They are the same for a WAR and its folder, and
/// wherever the deployment lies.
pub(super) fn portable_names(deployment: &Deployment, loader: LoaderId, sources: &[&Source]) -> Vec<String> {
    let application = deployment.application_with_loader(loader);
    let home = application.map(|application| application.location.relative_to(&deployment.root));
    let paths: Vec<_> = sources.iter().map(|source| SourcePath::of(source, home.as_deref(), deployment)).collect();
    paths.iter().map(|path| path.shortest_end_among(&paths).join("/")).collect()
}

struct SourcePath {
    /// From the webapp's root if the source is in it, and else from the deployment's.
    parts: Vec<String>,
    /// A webapp's own folder is named in full, as `WEB-INF/classes`.
    is_kept_whole: bool,
}

impl SourcePath {
    fn of(source: &Source, home: Option<&str>, deployment: &Deployment) -> Self {
        let path = source.location().relative_to(&deployment.root);
        let in_webapp = match home {
            // The deployment is one exploded webapp.
            Some(".") => Some(&*path).filter(|_| source.location().path.starts_with(&deployment.root)),
            // `shop.war!/WEB-INF/classes`, or `shop/WEB-INF/classes`.
            Some(home) => path.strip_prefix(home).and_then(|rest| rest.trim_start_matches('!').strip_prefix('/')),
            None => None,
        };
        let parts = in_webapp.unwrap_or(&path).split('/').filter(|part| !part.is_empty());
        Self {
            parts: parts.map(str::to_owned).collect(),
            is_kept_whole: in_webapp.is_some() && source.kind() == SourceKind::Folder,
        }
    }

    fn shortest_end_among(&self, all: &[Self]) -> &[String] {
        if self.is_kept_whole {
            return &self.parts;
        }
        let is_unique = |&count: &usize| {
            let mut others = all.iter().filter(|other| other.parts != self.parts);
            others.all(|other| other.end(count) != self.end(count))
        };
        let count = (1..self.parts.len()).find(is_unique).unwrap_or(self.parts.len());
        self.end(count)
    }

    fn end(&self, count: usize) -> &[String] {
        &self.parts[self.parts.len().saturating_sub(count)..]
    }
}

/// The version that a jar states, if its name does not, so that a replacement under the same name is seen.
pub(super) fn hidden_version(source: &Source, name: &str) -> Option<String> {
    let stated = stated_version(source)?;
    let in_name = name.trim_end_matches(".jar").strip_prefix(artifact(name)).unwrap_or_default();
    // A classifier may follow, as in `netty-epoll-4.1.0-linux.jar`.
    let rest = in_name.get(1..).and_then(|version| version.strip_prefix(stated));
    let is_in_name = rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('-'));
    if is_in_name { None } else { Some(stated.to_owned()) }
}

fn stated_version(source: &Source) -> Option<&str> {
    if source.kind() != SourceKind::Jar {
        return None;
    }
    let name = source.location().file_name();
    let all = source.coordinates();
    // A shaded jar has the coordinates of all that went into it, and one without a version in its name takes the first.
    let own = all.iter().find(|it| it.artifact == artifact(name) && has_version(name)).or(all.first());
    own.map(|it| it.version.as_str()).or_else(|| source.manifest()?.get("Implementation-Version"))
}

/// For a jar that states no version, and that is not expected to change with every build. Repacking keeps it.
pub(super) fn checksum_of_classes(source: &Source) -> Option<String> {
    let is_snapshot = source.location().file_name().contains("SNAPSHOT");
    if source.kind() != SourceKind::Jar || is_snapshot || stated_version(source).is_some() {
        return None;
    }
    let mut paths: Vec<_> = source.entries().filter(|path| path.ends_with(".class")).collect();
    paths.sort_unstable();
    let mut digest = xxhash_rust::xxh3::Xxh3::new();
    for path in paths {
        let (crc, size) = source.fingerprint(path).unwrap_or_default();
        digest.update(format!("{path} {crc} {size}\n").as_bytes());
    }
    Some(format!("{:016x}", digest.digest()))
}

pub(super) fn has_version(name: &str) -> bool {
    artifact(name) != name.trim_end_matches(".jar")
}

/// A jar's name without its version: `log4j-1.2-api` for `log4j-1.2-api-2.24.3.jar`.
pub(super) fn artifact(name: &str) -> &str {
    let stem = name.trim_end_matches(".jar");
    let starts: Vec<_> = stem.match_indices(['-', '_']).map(|(at, _)| at).collect();
    let word = |at: usize| stem[at + 1..].split(['-', '_']).next().unwrap_or_default();
    let is_number = |&at: &usize| word(at).starts_with(|first: char| first.is_ascii_digit());
    // The version starts at the last number with a dot or, as in `javax.inject-1`, at the first number.
    let numbers = starts.iter().copied().filter(is_number);
    let last_dotted = numbers.clone().rfind(|&at| word(at).contains('.'));
    let end = last_dotted.or(numbers.min()).unwrap_or(stem.len());
    &stem[..end]
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_version_is_cut_from_a_jars_name() {
        for (name, artifact) in [
            ("model.jar", "model"),
            ("guava-33.4.0-jre.jar", "guava"),
            ("log4j-1.2-api-2.24.3.jar", "log4j-1.2-api"),
            ("spark-core_2.13-4.0.1.jar", "spark-core_2.13"),
            ("zstd-jni-1.5.6-9.jar", "zstd-jni"),
            ("javax.inject-1.jar", "javax.inject"),
            ("org.eclipse.osgi_3.18.0.jar", "org.eclipse.osgi"),
        ] {
            assert_eq!(super::artifact(name), artifact);
        }
    }
}
