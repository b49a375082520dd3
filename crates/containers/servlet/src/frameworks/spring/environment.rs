//! The properties that a context has, as far as the application's files and the JVM's options show them.

use std::collections::BTreeMap;

use deployment::Place;

use super::Context;
use crate::files::File;
use crate::scanner::Scanner;

/// Placeholders may refer to one another, also in a circle.
const MOST_REPLACEMENTS: usize = 32;
const LONGEST_VALUE: usize = 1 << 12;

/// A property's value, and where a file sets it.
#[derive(Clone)]
pub(super) struct Setting {
    /// `None` if it cannot be known.
    pub(super) value: Option<String>,
    pub(super) place: Option<Place>,
}

#[derive(Default)]
pub(super) struct Environment {
    /// By [`canonical`] key.
    settings: BTreeMap<String, Setting>,
    /// Whether the application also reads properties from somewhere that is not deployed.
    pub(super) is_open: bool,
}

/// Spring Boot takes `driver-class-name`, `driverClassName` and `driver_class_name` for one key.
pub(super) fn canonical(key: &str) -> String {
    key.trim().chars().filter(|letter| !"-_".contains(*letter)).flat_map(char::to_lowercase).collect()
}

impl Environment {
    /// Sets a property, unless a source of higher precedence has.
    pub(super) fn offer(&mut self, key: &str, value: Option<String>, place: Option<Place>) {
        self.settings.entry(canonical(key)).or_insert(Setting { value, place });
    }

    /// Sets a property from a source whose precedence is not known.
    pub(super) fn offer_rival(&mut self, key: &str, value: Option<String>, place: Option<Place>) {
        let known = self.settings.entry(canonical(key)).or_insert(Setting { value: value.clone(), place });
        if known.value != value {
            known.value = None;
        }
    }

    /// Says that a source that may not be read sets this property.
    pub(super) fn doubt(&mut self, key: &str, value: Option<&str>) {
        let known = self.settings.entry(canonical(key)).or_insert(Setting { value: None, place: None });
        if known.value.as_deref() != value {
            known.value = None;
        }
    }

    pub(super) fn get(&self, key: &str) -> Option<&Setting> {
        self.settings.get(&canonical(key))
    }

    /// The value of a property that is set, with its placeholders replaced.
    pub(super) fn value(&self, key: &str) -> Option<String> {
        self.resolve(self.get(key)?.value.as_ref()?)
    }

    /// Whether the property, or any below it, is set.
    pub(super) fn mentions(&self, key: &str) -> bool {
        self.get(key).is_some() || !self.keys_below(key).is_empty()
    }

    /// A list with commas, whether a file has it so or item by item. It is empty if unset, and `None` if not known.
    pub(super) fn list(&self, key: &str) -> Option<String> {
        if self.get(key).is_some() {
            return self.value(key);
        }
        let keys = (0..).map(|index| format!("{key}[{index}]")).take_while(|key| self.get(key).is_some());
        let items = keys.map(|key| self.value(&key)).collect::<Option<Vec<_>>>()?;
        (!items.is_empty() || !self.is_open).then(|| items.join(","))
    }

    /// The rest of each key that continues `prefix` after a dot.
    pub(super) fn keys_below(&self, prefix: &str) -> Vec<String> {
        let start = if prefix.is_empty() { String::new() } else { canonical(prefix) + "." };
        let keys = self.settings.range(start.clone()..).map(|(key, _)| key.strip_prefix(&start));
        keys.map_while(|rest| rest.map(str::to_owned)).collect()
    }

    /// `text` without `${name}` and `${name:default}`; `None` if what they stand for is not known.
    pub(super) fn resolve(&self, text: &str) -> Option<String> {
        let mut text = text.to_owned();
        for _ in 0..MOST_REPLACEMENTS {
            let Some(start) = text.rfind("${") else { return Some(text).filter(|text| !text.contains("#{")) };
            let end = start + text[start..].find('}').filter(|_| !self.is_open && text.len() <= LONGEST_VALUE)?;
            let reference = &text[start + 2..end];
            let (name, default) = reference.split_once(':').map_or((reference, None), |it| (it.0, Some(it.1)));
            // Such a name is that of an environment variable, which the server is meant to set.
            let is_variable = !name.contains(char::is_lowercase);
            let value = match self.get(name) {
                Some(setting) => setting.value.clone()?,
                None => default.filter(|_| !is_variable)?.to_owned(),
            };
            text.replace_range(start..=end, &value);
        }
        None
    }
}

impl<'a> Scanner<'a> {
    /// The properties from outside the application's files, in the order of their precedence.
    pub(super) fn outer_properties(&self) -> impl Iterator<Item = (&'a str, &'a str)> + use<'a> {
        let as_text = |(key, value): (&'a String, &'a String)| (key.as_str(), value.as_str());
        let program = self.app.program.as_ref();
        let arguments = program.into_iter().flat_map(|program| &program.arguments);
        let variables = program.into_iter().flat_map(|program| &program.environment);
        let of_system = self.world.options().properties();
        arguments.chain(&self.app.properties).map(as_text).chain(of_system).chain(variables.map(as_text))
    }
}

impl Context<'_, '_> {
    /// Takes the system properties and the context parameters, which come before any file.
    pub(super) fn read_outer_properties(&mut self) {
        let scanner = &*self.scanner;
        let of_context = scanner.context_parameters.iter().map(|(key, value)| (key.as_str(), value.as_str()));
        for (key, value) in of_context.chain(scanner.outer_properties()) {
            self.environment.offer(key, Some(value.to_owned()), None);
        }
    }

    /// Reads the properties files at a location that a placeholder configurer or `@PropertySource` names.
    pub(super) fn read_property_source(&mut self, location: &str) {
        let location = self.environment.resolve(location.trim());
        let is_deployed = |location: &String| !location.contains(':') || location.starts_with("classpath");
        let Some(location) = location.filter(is_deployed) else {
            self.environment.is_open = true;
            return;
        };
        for file in self.scanner.files_at(&location) {
            for (key, value, place) in properties_of(&file) {
                self.environment.offer_rival(&key, Some(value), Some(place));
            }
        }
    }
}

/// The last value of each key.
pub(super) fn properties_of(file: &File) -> Vec<(String, String, Place)> {
    let lines = file.properties().unwrap_or_default().into_iter();
    let last: BTreeMap<_, _> = lines.map(|(key, value, line)| (key, (value, line))).collect();
    last.into_iter().map(|(key, (value, line))| (key, value.trim().to_owned(), file.place(line))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_is_written_with_commas_or_item_by_item() {
        let mut environment = Environment::default();
        for (key, value) in [("commas", "a,b"), ("items[0]", "a"), ("items[1]", "b"), ("unknown[0]", "${HOME}")] {
            environment.offer(key, Some(value.to_owned()), None);
        }
        let lists = ["commas", "items", "unset", "unknown"].map(|key| environment.list(key));
        assert_eq!(lists.each_ref().map(Option::as_deref), [Some("a,b"), Some("a,b"), Some(""), None]);
        environment.is_open = true;
        assert_eq!(environment.list("unset"), None);
    }

    #[test]
    fn placeholders_resolve_as_far_as_files_tell() {
        let mut environment = Environment::default();
        for (key, value) in [("db.driver-class", "org.${db.kind}.Driver"), ("db.kind", "h2"), ("loop", "${loop}")] {
            environment.offer(key, Some(value.to_owned()), None);
        }
        for (text, expected) in [
            ("${db.driverClass}", Some("org.h2.Driver")),
            ("${db.user:sa}", Some("sa")),
            ("${db.user}", None),
            ("${DB_USER:sa}", None),
            ("#{1 + 1}", None),
            ("${loop}", None),
            ("${unclosed", None),
        ] {
            assert_eq!(environment.resolve(text).as_deref(), expected, "{text}");
        }
    }
}
