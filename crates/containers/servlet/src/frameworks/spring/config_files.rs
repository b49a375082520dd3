//! Spring Boot's `application.properties` and `application.yml`, with their profiles.

use std::collections::BTreeMap;

use deployment::Place;
use saphyr_parser::{Event, Parser};
use wildmatch::WildMatch;

use super::environment::{canonical, properties_of};
use super::{ACTIVE_PROFILES, Context};
use crate::files::File;
use crate::scanner::items;

/// Settings with which Boot reads other files than the usual ones.
const RELOCATIONS: [&str; 2] = ["spring.config.name", "spring.config.location"];
/// Settings and files that add properties from outside the application.
const ADDITIONS: [&str; 2] = ["spring.config.additional-location", "spring.config.import"];
const BOOTSTRAP_FILES: &str = "classpath:bootstrap.*";
const PROFILE_KEYS: [&str; 2] = ["spring.config.activate.on-profile", "spring.profiles"];

/// One properties file, or one document of a YAML file: by canonical key, the value if it is known, and its place.
type Document = BTreeMap<String, (Option<String>, Place)>;

impl Context<'_, '_> {
    /// Reads the files, unless Boot is told to look elsewhere. `strings` are the constants in the initializer's code.
    /// Gives the files that were read.
    pub(super) fn read_config_files(&mut self, strings: &[String]) -> Vec<File> {
        let is_set = |key: &&str| self.environment.get(key).is_some() || strings.iter().any(|text| text.contains(key));
        if RELOCATIONS.iter().any(is_set) {
            self.environment.is_open = true;
            return Vec::new();
        }
        let mut files = self.config_files("application");
        let documents: Vec<_> = files.iter().flat_map(documents_of).collect();
        let profile_of =
            |document: &Document| PROFILE_KEYS.iter().find_map(|key| document.get(&canonical(key))).cloned();
        if self.profiles.is_none() {
            let mut general = documents.iter().filter(|document| profile_of(document).is_none());
            let named = general.find_map(|document| document.get(&canonical(ACTIVE_PROFILES))?.0.as_ref());
            let named = named.and_then(|list| self.environment.resolve(list));
            self.profiles = named.map(|list| items(&list).map(str::to_owned).collect());
        }

        // The last active profile wins, and any wins over the general files.
        for profile in self.profiles.clone().unwrap_or_default().iter().rev() {
            let own_files = self.config_files(&format!("application-{profile}"));
            let is_for_it = |document: &&Document| {
                profile_of(document).and_then(|it| it.0).is_some_and(|list| items(&list).any(|name| name == profile))
            };
            own_files.iter().flat_map(documents_of).for_each(|document| self.offer_all(&document));
            documents.iter().filter(is_for_it).for_each(|document| self.offer_all(document));
            files.extend(own_files);
        }
        let (general, specific): (Vec<_>, Vec<_>) = documents.into_iter().partition(|it| profile_of(it).is_none());
        general.iter().for_each(|document| self.offer_all(document));
        if self.profiles.is_none() {
            let of_any_profile = self.config_files("application-*").iter().flat_map(documents_of).collect();
            for (key, (value, _)) in [specific, of_any_profile].iter().flatten().flatten() {
                self.environment.doubt(key, value.as_deref());
            }
        }
        self.environment.is_open |= ADDITIONS.iter().any(|key| self.environment.get(key).is_some())
            || !self.scanner.files_at(BOOTSTRAP_FILES).is_empty();
        files
    }

    /// In the order of their precedence.
    fn config_files(&self, name: &str) -> Vec<File> {
        let paths =
            ["config/", ""].map(|folder| ["properties", "yml", "yaml"].map(|kind| format!("{folder}{name}.{kind}")));
        let scheme = if name.contains('*') { "classpath*" } else { "classpath" };
        let paths = paths.as_flattened();
        let working_directory = self.scanner.app.program.iter().filter_map(|it| it.working_directory.as_ref());
        let outside = working_directory.flat_map(|folder| {
            paths.iter().flat_map(move |path| File::all(folder, |entry| WildMatch::new(path).matches(entry)))
        });
        let packaged = paths.iter().flat_map(|path| self.scanner.files_at(&format!("{scheme}:{path}")));
        outside.chain(packaged).collect()
    }

    fn offer_all(&mut self, document: &Document) {
        for (key, (value, place)) in document {
            self.environment.offer(key, value.clone(), Some(place.clone()));
        }
    }
}

/// A later document wins, so it comes first.
fn documents_of(file: &File) -> Vec<Document> {
    if file.path.ends_with(".properties") {
        let pairs = properties_of(file).into_iter();
        return vec![pairs.map(|(key, value, place)| (canonical(&key), (Some(value), place))).collect()];
    }
    let bytes = file.bytes().unwrap_or_default();
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    let placed = |document: Vec<(String, Option<String>, u32)>| {
        document.into_iter().map(|(key, value, line)| (canonical(&key), (value, file.place(line)))).collect()
    };
    flatten_yaml(&text).into_iter().rev().map(placed).collect()
}

/// A mapping or sequence that is being read.
enum Level {
    /// With the key whose value comes next, once that has been read.
    Mapping(Option<String>),
    Sequence,
}

/// Each document as dotted keys, with values and lines. The items of a list are joined by commas. What follows a syntax
/// error is left out: Boot refuses such a file, and no jar is the cause.
fn flatten_yaml(text: &str) -> Vec<Vec<(String, Option<String>, u32)>> {
    let mut documents = Vec::<Vec<(String, Option<String>, u32)>>::new();
    let mut levels = Vec::new();
    for (event, span) in Parser::new_from_str(text).map_while(Result::ok) {
        let value = match event {
            Event::DocumentStart(_) => {
                documents.push(Vec::new());
                continue;
            }
            Event::MappingStart(..) => {
                levels.push(Level::Mapping(None));
                continue;
            }
            Event::SequenceStart(..) => {
                levels.push(Level::Sequence);
                continue;
            }
            Event::MappingEnd | Event::SequenceEnd => {
                levels.pop();
                if let Some(Level::Mapping(key)) = levels.last_mut() {
                    *key = None;
                }
                continue;
            }
            Event::Scalar(text, ..) => Some(text.into_owned()),
            Event::Alias(_) => None,
            _ => continue,
        };
        if let Some(Level::Mapping(key @ None)) = levels.last_mut() {
            *key = Some(value.unwrap_or_default());
            continue;
        }
        let parts =
            levels.iter().filter_map(|level| if let Level::Mapping(key) = level { key.as_deref() } else { None });
        let key = parts.collect::<Vec<_>>().join(".");
        let Some(document) = documents.last_mut() else { continue };
        match (document.last_mut().filter(|last| last.0 == key), levels.last_mut()) {
            (Some((_, list, _)), Some(Level::Sequence)) => {
                *list = list.take().zip(value).map(|(list, item)| list + "," + &item);
            }
            (_, level) => {
                document.push((key, value, span.start.line() as u32));
                if let Some(Level::Mapping(key)) = level {
                    *key = None;
                }
            }
        }
    }
    documents
}

#[cfg(test)]
mod tests {
    use super::flatten_yaml;

    #[test]
    fn yaml_becomes_dotted_keys() {
        let text = "spring:\r\n  datasource:\r\n    url: &u 'jdbc:h2:mem' # comment\r\n  list: [a, b]\r\ncopy: *u\r\n---\r\nport: 80\r\n";
        let pair = |key: &str, value: Option<&str>, line| (key.to_owned(), value.map(str::to_owned), line);
        let first = vec![
            pair("spring.datasource.url", Some("jdbc:h2:mem"), 3),
            pair("spring.list", Some("a,b"), 4),
            pair("copy", None, 5),
        ];
        assert_eq!(flatten_yaml(text), [first, vec![pair("port", Some("80"), 7)]]);
    }
}
