//! The files of an application: below its document root, and on its class path.

use std::cell::LazyCell;

use deployment::{InputError, Place};
use loader::{Location, Source};
use regex::Regex;

use crate::scanner::Scanner;
use deployment::java::read_properties;
use deployment::xml::{self, Element};

/// Real lists of providers have a few hundred lines at most, and each name costs far more memory than its bytes.
const MOST_LISTED_NAMES: usize = 100_000;

/// A file that exists.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct File {
    pub(crate) source: Source,
    pub(crate) path: String,
}

impl File {
    pub(crate) fn find(source: &Source, path: &str) -> Option<Self> {
        source.has_entry(path).then(|| Self { source: source.clone(), path: path.to_owned() })
    }

    /// The files of `source` whose path is wanted, sorted.
    pub(crate) fn all(source: &Source, wanted: impl Fn(&str) -> bool) -> Vec<Self> {
        let mut paths: Vec<_> = source.entries().filter(|path| !path.ends_with('/') && wanted(path)).collect();
        paths.sort_unstable();
        paths.into_iter().map(|path| Self { source: source.clone(), path: path.to_owned() }).collect()
    }

    pub(crate) fn location(&self) -> Location {
        self.source.location().join(&self.path)
    }

    pub(crate) fn place(&self, line: u32) -> Place {
        Place::new(self.location(), Some(line))
    }

    pub(crate) fn bytes(&self) -> Result<Vec<u8>, InputError> {
        let missing = || match self.source.fingerprint(&self.path).filter(|_| !self.path.ends_with('/')) {
            Some(_) => xml::past_limit("the snapshot knows it only by name".to_owned(), &self.location()),
            None => InputError::new("this is not a file").at(Place::new(self.location(), None)),
        };
        self.source.read(&self.path)?.ok_or_else(missing)
    }

    pub(crate) fn mentions(&self, text: &str) -> bool {
        self.bytes().is_ok_and(|bytes| String::from_utf8_lossy(&bytes).contains(text))
    }

    pub(crate) fn xml(&self) -> Result<Element, InputError> {
        xml::parse(&self.bytes()?, &self.location())
    }

    /// The names in a file of the `META-INF/services` kind, with their lines. As in Java, a byte order mark is part of
    /// the first name.
    pub(crate) fn names(&self) -> Result<Vec<(String, u32)>, InputError> {
        let text = String::from_utf8_lossy(&self.bytes()?).replace("\r\n", "\n");
        let names = text.split(['\n', '\r']).map(|line| line.split('#').next().unwrap_or_default());
        let names = names.map(|name| name.trim_matches(|c| c <= ' ')).zip(1..).filter(|(name, _)| !name.is_empty());
        let names: Vec<_> = names.take(MOST_LISTED_NAMES + 1).map(|(name, line)| (name.to_owned(), line)).collect();
        if names.len() > MOST_LISTED_NAMES {
            let message = format!("it lists more than {MOST_LISTED_NAMES} names, the limit");
            return Err(InputError::new(message).at(Place::new(self.location(), None)));
        }
        Ok(names)
    }

    /// The keys and values of a properties file, with their lines.
    pub(crate) fn properties(&self) -> Result<Vec<(String, String, u32)>, InputError> {
        read_properties(&self.bytes()?, &self.location())
    }

    /// The path that `relative` stands for when this file names it.
    pub(crate) fn sibling(&self, relative: &str) -> String {
        normalise(&format!("{}/../{relative}", self.path))
    }
}

/// A path without `.`, `..` and empty parts.
pub(crate) fn normalise(path: &str) -> String {
    let mut parts = Vec::new();
    for part in path.split('/') {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

pub(crate) fn is_pattern(text: &str) -> bool {
    text.contains(['*', '?'])
}

/// A pattern of Spring's `AntPathMatcher`: `*` and `?` match within a part, and `**` matches any number of parts.
///
/// It is a regular expression and no glob of `globset`, whose `?` matches one byte of a name such as `é.xml`, and whose
/// `a/**` does not match `a`.
pub(crate) struct Pattern {
    /// Of a text with a separator before each part. `None` for a pattern that is too large, which matches nothing.
    regex: Option<Regex>,
    separator: char,
}

impl Pattern {
    pub(crate) fn new(pattern: &str, separator: char) -> Self {
        let escaped = regex::escape(&separator.to_string());
        let in_part = format!("[^{escaped}]");
        let translate = |part: &str| {
            if part == "**" {
                return format!("(?:{escaped}{in_part}*)*");
            }
            let part = regex::escape(part).replace(r"\*", &format!("{in_part}*")).replace(r"\?", &in_part);
            format!("{escaped}{part}")
        };
        let parts: String = pattern.split(separator).map(translate).collect();
        Self { regex: Regex::new(&format!("^{parts}$")).ok(), separator }
    }

    pub(crate) fn matches(&self, text: &str) -> bool {
        self.regex.as_ref().is_some_and(|regex| regex.is_match(&format!("{}{text}", self.separator)))
    }
}

impl Scanner<'_> {
    /// The file at `path` below the document root.
    pub(crate) fn web_file(&self, path: &str) -> Option<File> {
        let path = normalise(path);
        let in_classes = || {
            let path = path.strip_prefix("WEB-INF/classes/")?;
            self.app.classes.iter().find_map(|source| File::find(source, path))
        };
        let in_jars = || {
            let is_served = self.app.rules.scans_shared_as_own && self.app.scans_class_path;
            let mut shared = if is_served { self.classes.shared_sources() } else { Vec::new() };
            shared.retain(|source| self.app.pluggability_filter.accepts(source.location().file_name()));
            let path = format!("META-INF/resources/{path}");
            self.app.jars.iter().chain(&shared).find_map(|jar| File::find(jar, &path))
        };
        self.app.roots.iter().find_map(|root| File::find(root, &path)).or_else(in_classes).or_else(in_jars)
    }

    /// The files below the document root whose path is wanted, without those that an earlier root hides.
    pub(crate) fn web_files(&self, wanted: impl Fn(&str) -> bool) -> Vec<File> {
        let mut files: Vec<_> = self.app.roots.iter().flat_map(|root| File::all(root, &wanted)).collect();
        files.sort_by(|a, b| a.path.cmp(&b.path));
        files.dedup_by(|a, b| a.path == b.path);
        files
    }

    /// The files at a location as Spring writes it: `/WEB-INF/*.xml`, `classpath:a.xml` or `classpath*:a.xml`.
    pub(crate) fn files_at(&self, location: &str) -> Vec<File> {
        let (scheme, path) = location.split_once(':').unwrap_or(("", location));
        let path = normalise(path);
        let pattern = LazyCell::new(|| Pattern::new(&path, '/'));
        let fixed = path.split(['*', '?']).next().unwrap_or_default();
        let wanted = |entry: &str| entry.starts_with(fixed) && pattern.matches(entry);
        let copies = |path: &str| self.world.resources(self.app.loader, path).into_iter().map(|found| found.source);
        match (scheme, is_pattern(&path)) {
            ("", false) => self.web_file(&path).into_iter().collect(),
            ("", true) => self.web_files(wanted),
            ("classpath", false) => copies(&path).take(1).filter_map(|source| File::find(&source, &path)).collect(),
            ("classpath*", false) => copies(&path).filter_map(|source| File::find(&source, &path)).collect(),
            // Only the first source that has the pattern's folder is searched.
            ("classpath", true) => {
                let folder = fixed.rfind('/').map_or("", |slash| &fixed[..=slash]);
                let has_folder = |source: &Source| source.entries().any(|entry| entry.starts_with(folder));
                let first = self.classes.visible_sources().into_iter().find(has_folder);
                first.map(|source| File::all(&source, wanted)).unwrap_or_default()
            }
            ("classpath*", true) => {
                self.classes.visible_sources().iter().flat_map(|it| File::all(it, wanted)).collect()
            }
            _ => Vec::new(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_match_by_part() {
        let matches = |pattern, text| Pattern::new(pattern, '/').matches(text);
        assert!(matches("a/**/*.xml", "a/x.xml") && matches("a/**/*.xml", "a/b/c/x.xml"));
        assert!(!matches("a/*.xml", "a/b/x.xml") && !matches("a/**/*.xml", "b/x.xml"));
        assert!(matches("a/**", "a") && matches("a/**", "a/b/c") && !matches("a/**", "ab"));
        assert!(matches("?.xml", "é.xml") && !matches("a?b", "a/b"));
        assert!(matches(r"[a]{b}\*", r"[a]{b}\c") && !matches("a.xml", "a-xml"));
        let key = Pattern::new("**.appender.*", '.');
        assert!(key.matches("log4j.appender.a/b") && !key.matches("log4j.appender.a.layout"));
    }

    #[test]
    fn paths_never_leave_the_root() {
        assert_eq!(normalise("/a/./b/../../../c//d"), "c/d");
    }
}
