//! An element of server.xml or of a context descriptor, as Tomcat's digester sees it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use deployment::xml;
use deployment::{InputError, Place};
use loader::{Location, image_root};
use percent_encoding::percent_decode_str;

use crate::files::ConfigFiles;
use crate::properties::Properties;

/// What stands before and after the path in the message about an included file that is missing.
const MISSING: [&str; 2] = ["the included file ", " does not exist"];

/// How Tomcat hands a file to its parser.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Parsed {
    WithItsUrl,
    /// `HostConfig` first parses a webapp's descriptor without its URL, so a relative path starts at the working
    /// directory.
    FirstAsStream,
}

/// An element whose attributes have their `${name}` references expanded.
#[derive(Clone, Debug)]
pub(crate) struct Element {
    pub(crate) name: String,
    pub(crate) attributes: Vec<(String, String)>,
    pub(crate) text: String,
    pub(crate) children: Vec<Element>,
    /// In `file`. An element from another file has the line of its parent.
    pub(crate) line: u32,
    pub(crate) file: Arc<Location>,
    /// Where it is written, if an entity has brought it into `file`.
    included_at: Option<Place>,
}

impl Element {
    /// Parses a file whose entities may not stand for other files.
    pub(crate) fn parse(bytes: &[u8], file: Location, properties: &Properties) -> Result<Self, InputError> {
        Ok(Self::of_root(xml::parse(bytes, &file)?, file, properties))
    }

    /// Parses a file of the server's own, with the local files that its entities stand for.
    pub(crate) fn parse_including(
        bytes: &[u8],
        file: Location,
        properties: &Properties,
        files: &ConfigFiles,
        base: &Path,
        parsed: Parsed,
    ) -> Result<Self, InputError> {
        let read = |path: &Path| {
            let missing = || InputError::new(format!("{}{}{}", MISSING[0], path.display(), MISSING[1]));
            files.read(path)?.ok_or_else(missing)
        };
        let includer = |id: &str, from: &Location| {
            let id = properties.expand(id);
            let Some(path) = local_file(&id, &from.path, base) else { return Ok(None) };
            if parsed == Parsed::FirstAsStream && *from == file {
                local_file(&id, &base.join(file.file_name()), base).map(|path| read(&path)).transpose()?;
            }
            let bytes = read(&path)?;
            Ok(Some((Location::new(path), bytes)))
        };
        let root = xml::parse_including(bytes, &file, &includer)?;
        Ok(Self::of_root(root, file, properties))
    }

    fn of_root(mut root: xml::Element, file: Location, properties: &Properties) -> Self {
        root.forget_namespaces();
        Self::expand(&root, &Arc::new(file), root.line(), properties)
    }

    fn expand(element: &xml::Element, file: &Arc<Location>, parent_line: u32, properties: &Properties) -> Self {
        let (line, included_at) =
            if element.is_included() { (parent_line, Some(element.place(file))) } else { (element.line(), None) };
        Self {
            name: element.name().to_owned(),
            attributes: element.attributes().map(|(name, value)| (name.to_owned(), properties.expand(value))).collect(),
            text: properties.expand(element.text()),
            children: element.children().iter().map(|child| Self::expand(child, file, line, properties)).collect(),
            line,
            included_at,
            file: file.clone(),
        }
    }

    pub(crate) fn get(&self, attribute: &str) -> Option<&str> {
        let found = self.attributes.iter().rfind(|(name, _)| same_attribute(name, attribute));
        found.map(|(_, value)| value.as_str())
    }

    /// As `Boolean.valueOf` reads it.
    pub(crate) fn flag(&self, attribute: &str) -> Option<bool> {
        self.get(attribute).map(|value| value.eq_ignore_ascii_case("true"))
    }

    pub(crate) fn children_named<'a>(&'a self, name: &'a str) -> impl DoubleEndedIterator<Item = &'a Self> {
        self.children.iter().filter(move |child| child.name == name)
    }

    pub(crate) fn place(&self) -> Option<Place> {
        self.included_at.clone().or_else(|| Some(Place::new(Location::clone(&self.file), Some(self.line))))
    }
}

/// The path of the included file, if the message of an error says that it is missing.
pub(crate) fn missing_inclusion(message: &str) -> Option<&str> {
    message.strip_prefix(MISSING[0])?.strip_suffix(MISSING[1])
}

/// The file on this machine that a system identifier in the file `from` names, if it names one.
fn local_file(id: &str, from: &Path, base: &Path) -> Option<PathBuf> {
    let (folder, path) = match id.split_once(':') {
        // `file:hosts.xml` starts at Tomcat's working directory.
        Some((scheme, path)) if scheme.eq_ignore_ascii_case("file") => (base, path),
        // One letter is a drive.
        Some((scheme, _)) if scheme.len() > 1 && !scheme.contains('/') => return None,
        _ => (from.parent()?, id),
    };
    let path = percent_decode_str(path).decode_utf8().ok()?.replace('\\', "/");
    let path = match path.strip_prefix("//") {
        Some(rest) => rest.strip_prefix("localhost").unwrap_or(rest),
        None => return Some(image_root::join(folder, path)),
    };
    // What is left names another host unless it starts with exactly one slash.
    (path.starts_with('/') && !path.starts_with("//")).then(|| image_root::join(base, path))
}

/// An attribute finds its setter with the first letter in capitals, so that letter's case does not count.
pub(crate) fn same_attribute(written: &str, known: &str) -> bool {
    written.eq_ignore_ascii_case(known) && written.get(1..) == known.get(1..)
}

/// Whether a value refers to a property that no file sets, such as one from the environment.
pub(crate) fn is_unexpanded(value: &str) -> bool {
    value.contains("${")
}
