//! Tells a released library from an application's own code.

use loader::Source;

const IDENTITIES: [&str; 4] =
    ["Implementation-Title", "Bundle-SymbolicName", "Automatic-Module-Name", "Specification-Title"];
/// No glue code of an application comes near this size without a name.
const MANY_CLASSES: usize = 40;

/// Whether the source is a library that someone released, going by what it says of itself.
pub fn is_published(source: &Source) -> bool {
    source.class_names().len() >= MANY_CLASSES
        || !source.coordinates().is_empty()
        || source.manifest().is_some_and(|manifest| IDENTITIES.iter().any(|name| manifest.get(name).is_some()))
}
