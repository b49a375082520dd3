//! Class and resource names as people type them.

use loader::{Name, World};

/// The most names that are suggested for one that nothing has.
const SUGGESTED: usize = 3;

/// The class that `typed` means: the first way to read it that some loader has, or else the plainest.
pub(crate) fn class_named(world: &World, typed: &str) -> Name {
    let exists = |name: &Name| world.loaders().any(|(_, loader)| loader.sources_with_class(*name).next().is_some());
    let literal = Name::from_dotted(typed);
    if literal.is_array() || exists(&literal) {
        return literal;
    }
    let plain = plain_name(typed);
    // `a.Outer.Inner` may be `a/Outer$Inner`.
    let nested = |name: &String| name.rsplit_once('/').map(|(outer, inner)| format!("{outer}${inner}"));
    let mut readings = std::iter::successors(Some(plain.clone()), nested).take(16).map(|name| Name::new(&name));
    readings.find(exists).unwrap_or_else(|| Name::new(&plain))
}

/// The internal name in a file's path or a descriptor.
fn plain_name(typed: &str) -> String {
    let path = typed.trim().replace('\\', "/");
    let container_and_entry = path.rsplit_once("WEB-INF/classes/").or_else(|| path.rsplit_once("!/"));
    let name = container_and_entry.map_or(&*path, |(_, entry)| entry);
    let name = name.strip_prefix('L').and_then(|name| name.strip_suffix(';')).unwrap_or(name);
    let name = name.strip_suffix(".class").or_else(|| name.strip_suffix(".java")).unwrap_or(name);
    name.trim_start_matches('/').replace('.', "/")
}

/// The path that is passed to `getResource`. A leading slash stays, since loaders differ on it.
pub(crate) fn resource_named(typed: &str) -> String {
    typed.strip_prefix("classpath:").map_or(typed, |path| path.trim_start_matches('/')).replace('\\', "/")
}

/// The classes that may have been meant: those of the same simple name, or else a few typing errors away.
pub(super) fn similar_classes(world: &World, wanted: Name) -> Vec<String> {
    let sources = world.loaders().flat_map(|(_, loader)| loader.sources());
    let names = sources.flat_map(|source| source.class_names()).map(|name| name.as_str());
    closest(&wanted, names).into_iter().map(|name| name.replace('/', ".")).collect()
}

/// As [`similar_classes`], for resources.
pub(super) fn similar_resources(world: &World, wanted: &str) -> Vec<String> {
    let sources = world.loaders().flat_map(|(_, loader)| loader.sources()).filter(|source| !source.is_jdk());
    closest(wanted, sources.flat_map(|source| source.entries())).into_iter().map(str::to_owned).collect()
}

fn closest<'a>(wanted: &str, known: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let (folder, last) = wanted.rsplit_once('/').unwrap_or(("", wanted));
    let most_typos = last.len().div_ceil(4);
    let is_similar = |name: &str| {
        let (its_folder, its_last) = name.rsplit_once('/').unwrap_or(("", name));
        let is_near = its_folder == folder && last.len().abs_diff(its_last.len()) <= most_typos;
        its_last.eq_ignore_ascii_case(last) || (is_near && strsim::osa_distance(last, its_last) <= most_typos)
    };
    let similar = known.filter(|&name| name != wanted && is_similar(name));
    let mut ranked: Vec<_> = similar.map(|name| (strsim::osa_distance(wanted, name), name)).collect();
    ranked.sort_unstable();
    ranked.dedup();
    ranked.into_iter().take(SUGGESTED).map(|(_, name)| name).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_and_descriptors_name_a_class() {
        for typed in ["a.B", "a/B", "a/B.class", r"a\B.java", "La/B;", "x/WEB-INF/classes/a/B.class", "x.jar!/a/B"] {
            assert_eq!(plain_name(typed), "a/B", "{typed}");
        }
    }

    #[test]
    fn suggestions_are_misspellings_and_other_packages() {
        let known = ["jakarta/servlet/Filter", "java/util/logging/Filter", "javax/servlet/Servlet", "model/User"];
        assert_eq!(closest("javax/servlet/Filter", known.into_iter()), &known[..2]);
        assert_eq!(closest("model/Usre", known.into_iter()), ["model/User"]);
        assert_eq!(closest("user", known.into_iter()), ["model/User"]);
        assert!(closest("model/Order", known.into_iter()).is_empty());
    }
}
