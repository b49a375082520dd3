//! Which classes, packages and files of a deployment each of its jars names, in code or in text.

use std::collections::BTreeMap;
use std::sync::Arc;

use classfile::{ClassFile, Constant};
use loader::{Name, Source, SourceKind};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::offers::is_inert;
use crate::survey::Survey;

/// No configuration is this long.
const LONGEST_TEXT: u64 = 4 << 20;
/// These name no Java class.
const FOR_BROWSERS: [&str; 12] =
    [".js", ".css", ".map", ".svg", ".png", ".gif", ".jpg", ".ico", ".woff", ".woff2", ".ttf", ".eot"];

/// What one jar or folder names outside itself. Each name has the first file that does.
#[derive(Default)]
pub(super) struct Mentions {
    pub(super) classes: BTreeMap<Name, Name>,
    /// Packages of at least two parts, and those around them.
    pub(super) packages: BTreeMap<&'static str, Name>,
    pub(super) files: BTreeMap<Name, Name>,
}

/// All that the user deploys, by name.
pub(super) struct Vocabulary {
    classes: FxHashMap<&'static str, Name>,
    packages: FxHashSet<&'static str>,
    files: FxHashSet<Name>,
    by_source: FxHashMap<Source, Arc<Mentions>>,
}

impl Vocabulary {
    /// Reads every file of the user's jars and class folders, and of copies only one.
    pub(super) fn of(survey: &Survey) -> Self {
        let sources: Vec<_> = survey.world.loaders().flat_map(|(id, _)| survey.user_sources(id)).collect();
        let mut copies = FxHashMap::<_, Vec<&Source>>::default();
        for (position, &source) in sources.iter().enumerate() {
            let identity = if source.kind() == SourceKind::Jar { Ok(source.content_id()) } else { Err(position) };
            copies.entry(identity).or_default().push(source);
        }
        let distinct = || copies.values().map(|copies| copies[0]);
        let around = |package: &'static str| {
            let ends = package.match_indices('/').map(|(at, _)| at).chain([package.len()]);
            ends.skip(1).map(move |end| &package[..end])
        };
        let is_named_file = |path: &&str| !path.ends_with(".class") && !is_inert(path);
        let mut vocabulary = Self {
            classes: distinct().flat_map(Source::class_names).map(|&class| (class.as_str(), class)).collect(),
            packages: distinct().flat_map(Source::packages).flat_map(|package| around(package.as_str())).collect(),
            files: distinct().flat_map(Source::entries).filter(is_named_file).map(Name::new).collect(),
            by_source: FxHashMap::default(),
        };
        let read = |(_, copies): (_, &Vec<&Source>)| {
            let mentions = Arc::new(vocabulary.mentions_in(copies[0], |_| true));
            copies.iter().map(|&copy| (copy.clone(), mentions.clone())).collect::<Vec<_>>()
        };
        vocabulary.by_source = copies.par_iter().flat_map_iter(read).collect();
        vocabulary
    }

    /// `source` must be one of the user's.
    pub(super) fn mentioned_by(&self, source: &Source) -> &Mentions {
        &self.by_source[source]
    }

    /// What the files of `tree` name, as far as they are `wanted`.
    pub(super) fn mentions_in(&self, tree: &Source, wanted: impl Fn(&str) -> bool) -> Mentions {
        let is_read =
            |path: &&str| wanted(path) && !is_inert(path) && !FOR_BROWSERS.iter().any(|it| path.ends_with(it));
        let files: FxHashSet<&str> = self.files.iter().map(|file| file.as_str()).collect();
        let mut paths: Vec<_> = tree.entries().filter(is_read).filter(|path| !path.ends_with(".jar")).collect();
        // A disk's order must not choose the example.
        paths.sort_unstable();
        let mut mentions = Mentions::default();
        for path in paths {
            let Ok(Some(bytes)) = tree.read(path) else { continue };
            let mut note = |text: &str| self.note(text, path, &files, &mut mentions);
            match ClassFile::parse(&bytes) {
                Ok(file) => file.pool.iter().for_each(|(_, constant)| {
                    if let Constant::Utf8(text) = constant {
                        note(&text.to_str());
                    }
                }),
                Err(_) if bytes.len() as u64 <= LONGEST_TEXT => {
                    note(&String::from_utf8_lossy(&bytes).replace('\0', ""))
                }
                Err(_) => {}
            }
        }
        mentions.classes.retain(|&class, _| !tree.has_class(class));
        mentions
    }

    /// What `text` names, which is said to be in `file`.
    pub(super) fn mentions_in_text(&self, text: &str, file: &str) -> Mentions {
        let mut mentions = Mentions::default();
        self.note(text, file, &FxHashSet::default(), &mut mentions);
        mentions
    }

    fn note(&self, text: &str, file: &str, files: &FxHashSet<&str>, mentions: &mut Mentions) {
        let here = || Name::new(file);
        let words = text.split(|it: char| !(it.is_alphanumeric() || "_$./-".contains(it)));
        for word in words.filter(|word| word.contains(['.', '/'])).map(|word| word.trim_matches(['.', '/'])) {
            if files.contains(word) {
                mentions.files.entry(Name::new(word)).or_insert_with(here);
            }
            let path = word.strip_suffix(".class").unwrap_or(word).replace('.', "/");
            if let Some(&package) = self.packages.get(&*path) {
                mentions.packages.entry(package).or_insert_with(here);
            }
            // In a descriptor, as in `(ILa/B;)V`, a name follows an L. In source, a member or an inner class follows it.
            let readings = [Some(&*path), path.split_once('L').map(|it| it.1), path.rsplit_once('/').map(|it| it.0)];
            if let Some(&class) = readings.into_iter().flatten().find_map(|name| self.classes.get(name)) {
                mentions.classes.entry(class).or_insert_with(here);
            }
        }
    }
}

/// A file as people call it: `a.B` for a class, or else its path.
pub(super) fn file_label(path: Name) -> String {
    path.strip_suffix(".class").map_or_else(|| path.to_string(), |class| class.replace('/', "."))
}
