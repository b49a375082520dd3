//! The lines of `-verbose:class` and `-Xlog:class+load`.

use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashMap;

use crate::pattern;

/// A line in which the JVM says that it has defined a class.
pub(crate) struct Definition<'a> {
    pub(crate) class: &'a str,
    /// A URL, a path, the class that generated it, or a set phrase.
    pub(crate) source: &'a str,
}

impl<'a> Definition<'a> {
    pub(crate) fn in_line(line: &'a str) -> Option<Self> {
        static LOADED: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"\[Loaded (\S+) from (.*)\]|(?:^|[\s\]])([^\s\[\]]+) source: (.*)"));
        let is_of_java_8 = line.contains("[Loaded ");
        if !is_of_java_8 && !line.contains(" source: ") {
            return None;
        }
        let (_, [class, source]) = LOADED.captures(line)?.extract();
        let source = source.trim().split(" klass: ").next().unwrap_or_default();
        let definition = Self { class, source };
        // Any logger may write "source:". The JVM's sources are URLs, classes or a few set phrases.
        let is_phrase = ["shared objects file", "instance of "].iter().any(|words| source.starts_with(words));
        let is_like_the_jvms = definition.is_from_file() || is_phrase || !source.contains(' ');
        let is_class = class.contains(['.', '/']) || line.contains("class,load");
        (is_of_java_8 || (is_like_the_jvms && is_class)).then_some(definition)
    }

    pub(crate) fn is_from_file(&self) -> bool {
        ["file:", "jar:", "war:"].iter().any(|scheme| self.source.starts_with(scheme))
    }
}

/// The definitions in a log.
#[derive(Default)]
pub struct Loads {
    pub definitions: u64,
    /// How often each class came from each jar or folder.
    pub from_files: FxHashMap<String, FxHashMap<String, u64>>,
}

impl Loads {
    /// Says whether the line is a definition.
    pub(crate) fn take(&mut self, line: &str) -> bool {
        let Some(definition) = Definition::in_line(line) else { return false };
        let Definition { class, source } = definition;
        self.definitions += 1;
        // Proxies and lambdas give the jar of the class that they were made for.
        if definition.is_from_file() && !class.contains('/') && !class.contains("$$Lambda") {
            *self.from_files.entry(source.to_owned()).or_default().entry(class.to_owned()).or_default() += 1;
        }
        true
    }
}
