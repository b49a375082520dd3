//! The dependencies in the `pom.xml` that Maven puts into a jar.

use loader::Source;

use super::{Need, is_below};

/// Parts of an artifact's name that its packages do not have.
const FILLERS: [&str; 7] = ["api", "core", "impl", "java", "lib", "repackaged", "runtime"];

pub(super) struct Dependency {
    group: String,
    artifact: String,
    need: Need,
}

pub(super) fn read(source: &Source) -> Vec<Dependency> {
    let path = source.coordinates().first().map(|it| format!("META-INF/maven/{}/{}/pom.xml", it.group, it.artifact));
    let bytes = path.and_then(|path| source.read(&path).ok()?);
    bytes.map(|bytes| parse(&String::from_utf8_lossy(&bytes))).unwrap_or_default()
}

fn parse(pom: &str) -> Vec<Dependency> {
    let Ok(document) = roxmltree::Document::parse(pom) else { return Vec::new() };
    let lists = document.root_element().children().filter(|node| node.has_tag_name("dependencies"));
    let dependency = |node: roxmltree::Node| {
        let text = |name| node.children().find(|child| child.has_tag_name(name))?.text().map(str::trim);
        let need = match (text("scope"), text("optional")) {
            (Some("test"), _) => return None,
            (Some("provided" | "system"), _) | (_, Some("true")) => Need::Optional,
            _ => Need::Required,
        };
        Some(Dependency { group: text("groupId")?.to_owned(), artifact: text("artifactId")?.to_owned(), need })
    };
    lists.flat_map(|list| list.children()).filter_map(dependency).collect()
}

/// A pom does not list packages. A dependency is taken to have those that repeat its name, or else its group.
pub(super) fn need_for(dependencies: &[Dependency], package: &str) -> Option<Need> {
    let stem = |word: &str| word.trim_end_matches(|letter: char| letter == 's' || letter.is_ascii_digit()).to_owned();
    let words: Vec<_> = package.split('.').map(stem).collect();
    let repeats_name = |dependency: &&Dependency| {
        let mut parts = dependency.artifact.split(['-', '.', '_']).filter(|part| !FILLERS.contains(part)).peekable();
        parts.peek().is_some() && parts.all(|part| words.contains(&stem(part)))
    };
    let mut matching: Vec<_> = dependencies.iter().filter(repeats_name).collect();
    if matching.is_empty() {
        matching = dependencies.iter().filter(|dependency| is_below(package, &dependency.group)).collect();
    }
    let first = matching.first()?.need;
    matching.iter().all(|dependency| dependency.need == first).then_some(first)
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
        let dependencies = parse(&format!("<project><dependencies>{}</dependencies></project>", listed.concat()));
        for (package, expected) in [
            ("org.slf4j.spi", Some(Need::Required)),
            ("org.apache.commons.lang", Some(Need::Optional)),
            ("org.acme.extra", Some(Need::Optional)),
            ("org.acme.other", None),
            ("junit.framework", None),
        ] {
            assert_eq!(need_for(&dependencies, package), expected, "{package}");
        }
    }
}
