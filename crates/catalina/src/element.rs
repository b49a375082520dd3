//! An element of server.xml or of a context descriptor, as Tomcat's digester sees it.

use std::sync::Arc;

use deployment::{InputError, Place};
use loader::Location;
use servlet::xml;

use crate::properties::Properties;

/// An element whose attributes have their `${name}` references expanded.
#[derive(Clone, Debug)]
pub(crate) struct Element {
    pub(crate) name: String,
    pub(crate) attributes: Vec<(String, String)>,
    pub(crate) text: String,
    pub(crate) children: Vec<Element>,
    pub(crate) line: u32,
    pub(crate) file: Arc<Location>,
}

impl Element {
    pub(crate) fn parse(bytes: &[u8], file: Location, properties: &Properties) -> Result<Self, InputError> {
        Ok(Self::expand(&xml::parse(bytes, &file)?, &Arc::new(file), properties))
    }

    fn expand(element: &xml::Element, file: &Arc<Location>, properties: &Properties) -> Self {
        Self {
            name: element.name().to_owned(),
            attributes: element.attributes().map(|(name, value)| (name.to_owned(), properties.expand(value))).collect(),
            text: properties.expand(element.text()),
            children: element.children().iter().map(|child| Self::expand(child, file, properties)).collect(),
            line: element.line(),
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
        Some(Place::new(Location::clone(&self.file), Some(self.line)))
    }
}

/// An attribute finds its setter with the first letter in capitals, so that letter's case does not count.
pub(crate) fn same_attribute(written: &str, known: &str) -> bool {
    written.eq_ignore_ascii_case(known) && written.get(1..) == known.get(1..)
}

/// Whether a value refers to a property that no file sets, such as one from the environment.
pub(crate) fn is_unexpanded(value: &str) -> bool {
    value.contains("${")
}
