//! Names with `*`, which stands for any text.

use std::collections::BTreeSet;

use deployment::InputError;
use loader::World;
use wildmatch::WildMatch;

/// Each match gets an answer and a route.
const MOST_MATCHES: usize = 5000;

pub(crate) fn is_pattern(typed: &str) -> bool {
    typed.contains('*')
}

/// The classes, or else the resources, of any loader that `typed` matches, sorted.
pub(crate) fn matches_of(world: &World, typed: &str, are_resources: bool) -> Result<Vec<String>, InputError> {
    let sources = world.loaders().flat_map(|(_, loader)| loader.sources());
    let names: BTreeSet<_> = if are_resources {
        let pattern = WildMatch::new(&super::resource_named(typed));
        let paths = sources.flat_map(|source| source.entries()).filter(|path| !path.ends_with('/'));
        paths.filter(|path| pattern.matches(path)).map(str::to_owned).collect()
    } else {
        let pattern = WildMatch::new(&typed.strip_suffix(".class").unwrap_or(typed).replace('.', "/"));
        let classes = sources.flat_map(|source| source.class_names());
        classes.filter(|class| pattern.matches(class)).map(|class| class.dotted()).collect()
    };
    if names.len() > MOST_MATCHES {
        return Err(InputError::new(format!(
            "`{typed}` matches {} names, and the limit is {MOST_MATCHES}",
            names.len()
        ))
        .with_help("narrow the pattern, or give a list with --names-from"));
    }
    Ok(names.into_iter().collect())
}
