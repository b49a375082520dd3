//! The `Import-Package` header, which many jars have whether or not they run in OSGi.

use loader::Source;
use rustc_hash::FxHashMap;

use super::Need;

/// By dotted package.
pub(super) fn read(source: &Source) -> FxHashMap<String, Need> {
    source.manifest().and_then(|manifest| manifest.get("Import-Package")).map(parse).unwrap_or_default()
}

fn parse(header: &str) -> FxHashMap<String, Need> {
    // Version ranges have commas, inside quotes.
    let unquoted: String =
        header.split('"').enumerate().map(|(at, part)| part.replace(',', [",", ""][at % 2])).collect();
    let mut imports = FxHashMap::default();
    for clause in unquoted.split(',') {
        let (attributes, packages): (Vec<_>, Vec<_>) =
            clause.split(';').map(str::trim).partition(|it| it.contains('='));
        let is_optional = attributes.iter().any(|it| it.starts_with("resolution") && it.ends_with("optional"));
        let need = if is_optional { Need::Optional } else { Need::Required };
        imports.extend(packages.into_iter().map(|package| (package.to_owned(), need)));
    }
    imports
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_clause_is_optional_as_a_whole() {
        let imports = parse(r#"a.b;version="[1,2)", c;d ;resolution:="optional",e"#);
        let needs = ["a.b", "c", "d", "e"].map(|package| imports[package]);
        assert_eq!(needs, [Need::Required, Need::Optional, Need::Optional, Need::Required]);
        assert_eq!(imports.len(), 4);
    }
}
