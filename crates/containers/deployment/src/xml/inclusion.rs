//! Entities that stand for other files.
//!
//! The parser is shown a `DOCTYPE` in which each of them stands for a placeholder element. Each included file is then
//! parsed by itself under the same `DOCTYPE`, so that its elements keep their own lines.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::InputError;
use loader::Location;

use super::doctype::{Declaration, Doctype, ExternalId, declarations};
use super::{Element, MAX_BYTES, NOT_READ, PAST_LIMIT, decode, error_at, parse_text, worst_expansion};

const PLACEHOLDER: &str = "wholoads-entity";
const MAX_NESTING: usize = 10;
/// What a file counts as at least, which bounds the number of inclusions.
const LEAST_BYTES: usize = 4 << 10;

/// Gives the place and contents of the file that a system identifier names in the given file, or `None` if that file
/// is not to be read.
pub type Includer<'a> = &'a dyn Fn(&str, &Location) -> Result<Option<(Location, Arc<[u8]>)>, InputError>;

/// An entity that stands for a file.
#[derive(Clone)]
struct External {
    name: String,
    id: ExternalId,
    declared_in: Location,
}

pub(super) struct Inclusion<'a> {
    includer: Includer<'a>,
    /// The declarations that the parser is shown, on one line.
    subset: String,
    names: BTreeSet<String>,
    /// By the numbers in their placeholders.
    externals: Vec<External>,
    parameters: BTreeMap<String, External>,
    /// Whether the parser needs `subset` in place of the document's own.
    names_files: bool,
    bytes_left: usize,
}

impl<'a> Inclusion<'a> {
    /// Parses `text`, the contents of `file`, with the files that its entities stand for.
    pub(super) fn parse(
        text: &str,
        doctype: &Doctype<'_>,
        file: &Location,
        includer: Includer<'a>,
    ) -> Result<Element, InputError> {
        let mut inclusion = Self {
            includer,
            subset: String::new(),
            names: BTreeSet::new(),
            externals: Vec::new(),
            parameters: BTreeMap::new(),
            names_files: false,
            bytes_left: MAX_BYTES,
        };
        // A fault in an included file is a fault of this document, which is what the container fails to read.
        let at_doctype = |error: InputError| {
            let message = match error.place {
                Some(place) => format!("in {place}: {}", error.message),
                None => error.message,
            };
            error.help.into_iter().fold(error_at(message, file, text, doctype.span.start), InputError::with_help)
        };
        inclusion.declare_all(doctype, file).map_err(at_doctype)?;
        if !inclusion.names_files {
            return parse_text(text.to_owned(), file);
        }
        let line_breaks = "\n".repeat(text[doctype.span.clone()].matches('\n').count());
        let shown = [&text[..doctype.span.start], &inclusion.doctype(), &line_breaks, &text[doctype.span.end..]];
        let mut root = parse_text(shown.concat(), file)?;
        inclusion.fill(&mut root, 0).map_err(at_doctype)?;
        Ok(root)
    }

    fn doctype(&self) -> String {
        format!("<!DOCTYPE root [{}]>", self.subset)
    }

    fn declare_all(&mut self, doctype: &Doctype<'_>, file: &Location) -> Result<(), InputError> {
        if !doctype.subset.is_empty() {
            self.declare(doctype.subset, file, 0)?;
        }
        // A DTD that is not read rarely matters: an entity that only it declares is reported where it is used.
        if let Some(dtd) = &doctype.dtd
            && let Some((location, text)) = self.read(&dtd.system, file, 0)?
        {
            self.names_files = true;
            self.declare(&text, &location, 1)?;
        }
        Ok(())
    }

    /// The first declaration of a name stands.
    fn declare(&mut self, text: &str, file: &Location, nesting: usize) -> Result<(), InputError> {
        let external = |name: &str, id| External { name: name.to_owned(), id, declared_in: file.clone() };
        for declaration in declarations(text) {
            match declaration {
                Declaration::Internal { name, quoted } => self.show(name, &quoted.replace('\n', " ")),
                Declaration::External { name, id } => {
                    self.show(name, &format!("\"<{PLACEHOLDER} number='{}'/>\"", self.externals.len()));
                    self.externals.push(external(name, id));
                    self.names_files = true;
                }
                Declaration::ExternalParameter { name, id } => {
                    self.parameters.entry(name.to_owned()).or_insert_with(|| external(name, id));
                    self.names_files = true;
                }
                Declaration::ParameterReference { name } => {
                    if let Some(entity) = self.parameters.get(name).cloned() {
                        let (location, text) = self.read_entity(&entity, nesting)?;
                        self.declare(&text, &location, nesting + 1)?;
                    }
                }
            }
        }
        Ok(())
    }

    fn show(&mut self, name: &str, quoted: &str) {
        if self.names.insert(name.to_owned()) {
            self.subset += &format!("<!ENTITY {name} {quoted}>");
        }
    }

    /// Replaces each placeholder below `element` with the contents of its file.
    fn fill(&mut self, element: &mut Element, nesting: usize) -> Result<(), InputError> {
        let own_text = std::mem::take(&mut element.text);
        let offsets = std::mem::take(&mut element.child_offsets);
        let mut copied = 0;
        for (mut child, offset) in std::mem::take(&mut element.children).into_iter().zip(offsets) {
            element.text += &own_text[copied..offset];
            copied = offset;
            if let Some(entity) = self.entity_of(&child) {
                let contents = self.contents_of(&entity, nesting)?;
                let start = element.text.len();
                element.child_offsets.extend(contents.child_offsets.iter().map(|offset| start + offset));
                element.children.extend(contents.children);
                element.text += &contents.text;
            } else {
                self.fill(&mut child, nesting)?;
                element.child_offsets.push(element.text.len());
                element.children.push(child);
            }
        }
        element.text += &own_text[copied..];
        Ok(())
    }

    fn entity_of(&self, element: &Element) -> Option<External> {
        let number = element.attribute("number").filter(|_| element.name == PLACEHOLDER)?;
        self.externals.get(number.parse::<usize>().ok()?).cloned()
    }

    /// An element that holds what the entity's file does.
    fn contents_of(&mut self, entity: &External, nesting: usize) -> Result<Element, InputError> {
        let (location, text) = self.read_entity(entity, nesting)?;
        let (declaration, contents) = match text.strip_prefix("<?xml ") {
            Some(rest) => rest.split_once("?>").unwrap_or(("", &text)),
            None => ("", text.as_str()),
        };
        let line_breaks = "\n".repeat(declaration.matches('\n').count());
        let document = format!("{}<root>{line_breaks}{contents}</root>", self.doctype());
        self.spend(self.subset.len().saturating_add(worst_expansion(&document)))?;
        let mut root = parse_text(document, &location)?;
        mark(&mut root, &Arc::new(location));
        self.fill(&mut root, nesting + 1)?;
        Ok(root)
    }

    fn read_entity(&mut self, entity: &External, nesting: usize) -> Result<(Location, String), InputError> {
        // The identifier is left out of the message, since a URL may hold a password.
        let not_read = || InputError::new(format!("the entity `{}` {NOT_READ}", entity.name));
        self.read(&entity.id.system, &entity.declared_in, nesting)?.ok_or_else(not_read)
    }

    fn read(&mut self, id: &str, from: &Location, nesting: usize) -> Result<Option<(Location, String)>, InputError> {
        if nesting >= MAX_NESTING {
            return Err(InputError::new(format!("a file includes itself, or files nest deeper than {MAX_NESTING}")));
        }
        let Some((location, bytes)) = (self.includer)(id, from)? else { return Ok(None) };
        self.spend(bytes.len().max(LEAST_BYTES))?;
        let text = decode(&bytes, &location)?;
        Ok(Some((location, text)))
    }

    fn spend(&mut self, bytes: usize) -> Result<(), InputError> {
        let message = || format!("the included files add up to more than {} MiB", MAX_BYTES >> 20);
        let left = self.bytes_left.checked_sub(bytes);
        self.bytes_left = left.ok_or_else(|| InputError::new(message()).with_help(PAST_LIMIT))?;
        Ok(())
    }
}

fn mark(element: &mut Element, file: &Arc<Location>) {
    element.included_from = Some(file.clone());
    element.children.iter_mut().for_each(|child| mark(child, file));
}

#[cfg(test)]
mod tests {
    use super::super::parse_including;
    use super::*;

    /// Parses the first of `files`, which may include the others.
    fn read(files: &[(&str, &str)]) -> Result<Element, InputError> {
        let includer = |id: &str, _: &Location| {
            let found = files.iter().find(|(name, _)| *name == id);
            Ok(found.map(|(name, text)| (Location::new(name), text.as_bytes().into())))
        };
        parse_including(files[0].1.as_bytes(), &Location::new(files[0].0), &includer)
    }

    #[test]
    fn included_elements_keep_their_files_and_lines() {
        let main = "<!DOCTYPE a [\n<!-- it's > here -->\n<!ENTITY % p SYSTEM 'p.ent'>%p;\n]>\n<a>1&b;4\n<d/></a>";
        let declarations = "<!ENTITY b SYSTEM \"b.xml\"><!ENTITY c PUBLIC 'c' 'c.xml'><!ENTITY n '7'><!ENTITY n '8'>";
        let included = "\u{feff}<?xml version='1.0' encoding='UTF-8'?>\r\n<b n='&n;'>&c;</b>2";
        let root = read(&[("a.xml", main), ("p.ent", declarations), ("b.xml", included), ("c.xml", "\n\n<c/>")]);
        let root = root.unwrap();
        let places: Vec<_> = root.descendants().map(|it| it.place(&Location::new("a.xml")).to_string()).collect();
        assert_eq!(places, ["a.xml:5", "b.xml:2", "c.xml:3", "a.xml:6"]);
        assert_eq!(root.children()[0].attribute("n"), Some("7"));
        assert_eq!(root.text_with(|it| Ok::<_, ()>(it.name().to_owned())).unwrap(), "1\nb24\nd");
    }

    #[test]
    fn a_fault_in_an_included_file_names_both_files() {
        let main = "\n<!DOCTYPE a [<!ENTITY b SYSTEM 'b.xml'>]><a>&b;</a>";
        let error = read(&[("a.xml", main), ("b.xml", "\n\n<b x></b>")]).unwrap_err();
        assert!(error.to_string().starts_with("a.xml:2: in b.xml:3: the XML is not well-formed"), "{error}");
    }

    #[test]
    fn endless_inclusion_is_refused() {
        let main = "<!DOCTYPE a [<!ENTITY b SYSTEM 'b.xml'><!ENTITY c SYSTEM 'c.xml'>]><a>&b;</a>";
        assert!(read(&[("a.xml", main), ("b.xml", "&b;")]).unwrap_err().message.contains("includes itself"));
        let (many, large) = ("&c;".repeat(100), " ".repeat(1 << 20));
        assert!(read(&[("a.xml", main), ("b.xml", &many), ("c.xml", &large)]).unwrap_err().message.contains("add up"));
    }
}
