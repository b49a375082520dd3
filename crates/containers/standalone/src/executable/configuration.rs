//! The settings that Spring Boot takes from outside a program's archive.

use std::collections::BTreeMap;
use std::path::Path;

use deployment::files::{MAX_CONFIGURATION_BYTES, list_in_disk_order, read_limited};
use loader::Source;

/// The arguments of the form `--name=value`.
pub(super) fn of_arguments(arguments: &[String]) -> BTreeMap<String, String> {
    let options = arguments.iter().filter_map(|argument| argument.strip_prefix("--"));
    let pairs = options.map(|option| option.split_once('=').unwrap_or((option, "")));
    pairs.map(|(name, value)| (name.to_owned(), value.to_owned())).collect()
}

/// `SPRING_PROFILES_ACTIVE` stands for `spring.profiles.active`.
pub(super) fn of_variables(variables: &BTreeMap<String, String>) -> BTreeMap<String, String> {
    let mut properties = BTreeMap::new();
    for (name, value) in variables {
        let dotted = name.to_lowercase().replace('_', ".");
        // Boot also takes an underscore for the dash in a key's last words, as in `driver-class-name`.
        for (position, _) in dotted.rmatch_indices('.').take(3) {
            let (prefix, words) = dotted.split_at(position + 1);
            properties.insert(format!("{prefix}{}", words.replace('.', "-")), value.clone());
        }
        properties.insert(dotted, value.clone());
    }
    properties
}

/// The `application` files in `directory` and its `config`. The rest of a working directory may be anything.
pub(super) fn files_in(directory: &Path) -> Option<Source> {
    let mut files = Vec::new();
    for folder in ["", "config/"] {
        for name in list_in_disk_order(&directory.join(folder)) {
            if name.starts_with("application") && [".properties", ".yml", ".yaml"].iter().any(|it| name.ends_with(it)) {
                let path = format!("{folder}{name}");
                let bytes = read_limited(&directory.join(&path), MAX_CONFIGURATION_BYTES);
                files.extend(bytes.map(|bytes| (path, bytes)));
            }
        }
    }
    (!files.is_empty()).then(|| Source::folder_in_memory(directory, files))
}
