//! Reads XML into a small tree with line numbers. It honours byte order marks and declared encodings, accepts DTDs,
//! and opens no file by itself.

mod doctype;
mod inclusion;

use std::sync::Arc;

use crate::{InputError, Place};
use loader::Location;

use doctype::Doctype;
pub use doctype::ExternalId;
pub use inclusion::Includer;
use inclusion::Inclusion;

const MAX_BYTES: usize = 64 << 20;
const MAX_DEPTH: usize = 256;
const MAX_NODES: u32 = 2_000_000;
const MAX_ATTRIBUTES: usize = 2_000_000;
const MAX_UNDECLARED_PREFIXES: usize = 16;
/// How many references the parser lets one reference expand to.
const MAX_NESTED_REFERENCES: usize = 256;

const PAST_LIMIT: &str = "this is a limit of wholoads";
/// How the message about an entity ends whose file was not read.
const NOT_READ: &str = "is not read: wholoads reads no URL, and other files only for the server's own configuration";

/// An element, with its text and the elements in it.
#[derive(Clone, Debug)]
pub struct Element {
    name: String,
    /// Empty if the name has none.
    prefix: String,
    namespace: String,
    declared_namespaces: Vec<(String, String)>,
    attributes: Vec<(String, String)>,
    text: String,
    children: Vec<Element>,
    /// For each child, how many bytes of `text` come before it.
    child_offsets: Vec<usize>,
    line: u32,
    /// The file that `line` is in, if an entity has brought the element into the document.
    included_from: Option<Arc<Location>>,
    dtd: Option<Box<ExternalId>>,
}

impl Element {
    /// The name, without its prefix.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The namespace's URI; empty if there is none.
    pub fn namespace(&self) -> &str {
        &self.namespace
    }

    /// The prefixes that this element binds, and their URIs. The default namespace has the empty prefix.
    pub fn declared_namespaces(&self) -> impl Iterator<Item = (&str, &str)> {
        self.declared_namespaces.iter().map(|(prefix, uri)| (prefix.as_str(), uri.as_str()))
    }

    /// The line on which the element opens, counted from 1.
    pub fn line(&self) -> u32 {
        self.line
    }

    /// The value of the attribute with this name, whatever its prefix.
    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes().find(|&(key, _)| key == name).map(|(_, value)| value)
    }

    /// Names and values, in the order of the file.
    pub fn attributes(&self) -> impl Iterator<Item = (&str, &str)> {
        self.attributes.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }

    /// The text directly in the element, without comments and without the white space around it.
    pub fn text(&self) -> &str {
        self.text.trim_ascii()
    }

    /// The text as it is written, with what `value_of` gives for each child in that child's place.
    pub fn text_with<E>(&self, mut value_of: impl FnMut(&Element) -> Result<String, E>) -> Result<String, E> {
        let (mut text, mut start) = (String::new(), 0);
        for (child, &offset) in self.children.iter().zip(&self.child_offsets) {
            text += &self.text[start..offset];
            text += &value_of(child)?;
            start = offset;
        }
        Ok(text + &self.text[start..])
    }

    /// The elements directly in this one.
    pub fn children(&self) -> &[Element] {
        &self.children
    }

    /// The children that have this name.
    pub fn children_named<'a>(&'a self, name: &str) -> impl DoubleEndedIterator<Item = &'a Element> {
        self.children.iter().filter(move |child| child.name == name)
    }

    /// The last child of this name, which is the one that counts in a container's files.
    pub fn child(&self, name: &str) -> Option<&Element> {
        self.children_named(name).next_back()
    }

    /// The text of [`child`](Self::child).
    pub fn child_text(&self, name: &str) -> Option<&str> {
        self.child(name).map(Element::text)
    }

    /// This element and all below it, in the order of the file.
    pub fn descendants(&self) -> impl Iterator<Item = &Element> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let next = pending.pop()?;
            pending.extend(next.children.iter().rev());
            Some(next)
        })
    }

    /// Where the element opens, if its document was read from `file`.
    pub fn place(&self, file: &Location) -> Place {
        Place::new(self.included_from.as_deref().unwrap_or(file).clone(), Some(self.line))
    }

    /// Whether an entity has brought the element in from another file.
    pub fn is_included(&self) -> bool {
        self.included_from.is_some()
    }

    /// On the root element, the DTD that the document names.
    pub fn dtd(&self) -> Option<&ExternalId> {
        self.dtd.as_deref()
    }

    /// Makes each prefix a part of its name, as it is for a parser that knows no namespaces.
    pub fn forget_namespaces(&mut self) {
        if !self.prefix.is_empty() {
            self.name = format!("{}:{}", std::mem::take(&mut self.prefix), self.name);
        }
        self.children.iter_mut().for_each(Self::forget_namespaces);
    }
}

/// Whether the document has a `DOCTYPE`, without which a validating parser may refuse it.
pub fn has_doctype(bytes: &[u8]) -> bool {
    xmldecl::parse(bytes).unwrap_or(encoding_rs::UTF_8).decode(bytes).0.contains("<!DOCTYPE")
}

/// The root element of `bytes`, the contents of `file`. It is an error if an entity stands for another file.
pub fn parse(bytes: &[u8], file: &Location) -> Result<Element, InputError> {
    parse_including(bytes, file, &|_, _| Ok(None))
}

/// As [`parse`], with the contents of the files that `includer` gives in place of their entities.
pub fn parse_including(bytes: &[u8], file: &Location, includer: Includer<'_>) -> Result<Element, InputError> {
    let text = decode(bytes, file)?;
    let Some(doctype) = Doctype::of(&text) else { return parse_text(text, file) };
    let root = Inclusion::parse(&text, &doctype, file, includer)?;
    Ok(Element { dtd: doctype.dtd.map(Box::new), ..root })
}

pub fn past_limit(message: String, file: &Location) -> InputError {
    InputError::new(message).at(Place::new(file.clone(), None)).with_help(PAST_LIMIT)
}

fn decode(bytes: &[u8], file: &Location) -> Result<String, InputError> {
    if bytes.len() > MAX_BYTES {
        return Err(past_limit(format!("the file is larger than {} MiB", MAX_BYTES >> 20), file));
    }
    let (text, encoding, malformed) = xmldecl::parse(bytes).unwrap_or(encoding_rs::UTF_8).decode(bytes);
    // XML 2.11. The parser does this to the text that it gives, but counts only LF in its positions.
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    if malformed {
        let at = text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
        return Err(error_at(format!("the file is not valid {}", encoding.name()), file, &text, at)
            .with_help("save it in that encoding, or name its real one in the XML declaration"));
    }
    Ok(text)
}

fn parse_text(mut text: String, file: &Location) -> Result<Element, InputError> {
    if worst_expansion(&text) > MAX_BYTES {
        return Err(past_limit(format!("the file's entities may expand past {} MiB", MAX_BYTES >> 20), file));
    }

    // The parser reserves room for an attribute at each `=`, and has no limit of its own for them.
    if text.matches('=').count() > MAX_ATTRIBUTES {
        return Err(past_limit(format!("the file may have more than {MAX_ATTRIBUTES} attributes"), file));
    }
    let mut undeclared = 0;
    loop {
        let options = roxmltree::ParsingOptions { allow_dtd: true, nodes_limit: MAX_NODES, ..Default::default() };
        match roxmltree::Document::parse_with_options(&text, options) {
            Ok(document) => {
                return convert(document.root_element(), &Lines::of(&text), 1).map_err(|at| {
                    error_at(format!("elements are nested deeper than {MAX_DEPTH}"), file, &text, at)
                        .with_help(PAST_LIMIT)
                });
            }
            // Containers parse without namespaces, so they accept `xsi:schemaLocation` with no `xmlns:xsi`.
            Err(roxmltree::Error::UnknownNamespace(prefix, _)) if undeclared < MAX_UNDECLARED_PREFIXES => {
                undeclared += 1;
                text = text.replace(&format!("{prefix}:"), &format!("{prefix}-"));
            }
            Err(error) => return Err(syntax_error(&error, file, &text)),
        }
    }
}

/// Whether [`parse`] refused a file that may be well-formed.
pub fn may_be_well_formed(error: &InputError) -> bool {
    error.help.as_deref() == Some(PAST_LIMIT) || needs_other_file(error)
}

/// Whether [`parse`] refused a file because it uses an entity whose file was not read.
pub fn needs_other_file(error: &InputError) -> bool {
    error.message.ends_with(NOT_READ)
}

/// An upper bound of the text that entity references add.
fn worst_expansion(text: &str) -> usize {
    let (mut longest, mut nested, mut rest) = (0, false, text);
    while let Some((_, declaration)) = rest.split_once("<!ENTITY") {
        let Some(quote) = declaration.find(['"', '\'']) else { break };
        let (mark, quoted) = declaration[quote..].split_at(1);
        let value = quoted.split(mark).next().unwrap_or_default();
        longest = longest.max(value.len());
        nested |= value.contains('&');
        rest = quoted;
    }
    let each = longest * if nested { MAX_NESTED_REFERENCES } else { 1 };
    each.saturating_mul(text.matches('&').count())
}

fn syntax_error(error: &roxmltree::Error, file: &Location, text: &str) -> InputError {
    use roxmltree::Error::{NodesLimitReached, UnclosedRootNode, UnexpectedEndOfStream};
    let at = match error {
        UnclosedRootNode | UnexpectedEndOfStream => text.trim_end().len(),
        _ => {
            let start = Lines::of(text).start(error.pos().row);
            let column = text[start..].char_indices().nth(error.pos().col.saturating_sub(1) as usize);
            column.map_or(text.len(), |(offset, _)| start + offset)
        }
    };
    let reported = error_at(format!("the XML is not well-formed: {}", without_quotations(error)), file, text, at);
    match error {
        NodesLimitReached => reported.with_help(PAST_LIMIT),
        _ => reported,
    }
}

/// The parser's words, but for those that quote the file. A stray `&`, `<` or `"` is most often inside a password.
fn without_quotations(error: &roxmltree::Error) -> String {
    use roxmltree::Error::*;
    let mistake = match error {
        UnknownEntityReference(..) => "an unknown entity, or an `&` that should be `&amp;`,".to_owned(),
        UnexpectedCloseTag(_, closing, _) => format!("</{closing}> does not close the element that is open"),
        DuplicatedAttribute(..) | DuplicatedNamespace(..) => "an attribute is repeated".to_owned(),
        UnknownNamespace(..) => "a prefix is not declared".to_owned(),
        NonXmlChar(..) => "a character that XML forbids".to_owned(),
        InvalidChar(expected, ..) => format!("expected `{}`", char::from(*expected)),
        InvalidChar2(expected, ..) => format!("expected {expected}"),
        _ => return error.to_string(),
    };
    format!("{mistake} at {}", error.pos())
}

fn error_at(message: String, file: &Location, text: &str, at: usize) -> InputError {
    let width = text[at..].chars().next().map_or(0, char::len_utf8);
    InputError::new(message).in_text(file.clone(), text, at..at + width).without_text()
}

/// Fails with the offset of an element that lies too deep.
fn convert(node: roxmltree::Node<'_, '_>, lines: &Lines, depth: usize) -> Result<Element, usize> {
    if depth > MAX_DEPTH {
        return Err(node.range().start);
    }
    let children = node.children().filter(roxmltree::Node::is_element);
    let inherited = node.parent_element().map_or(0, |parent| parent.namespaces().len());
    let declared = node.namespaces().take(node.namespaces().len().saturating_sub(inherited));
    let (mut text, mut child_offsets) = (String::new(), Vec::new());
    for child in node.children() {
        child_offsets.extend(child.is_element().then_some(text.len()));
        text.extend(child.text().filter(|_| child.is_text()));
    }
    // The parser gives only the namespace that a prefix stands for.
    let tag = node.document().input_text()[node.range().start + 1..].split([' ', '\t', '\n', '/', '>']).next();
    let prefix = tag.and_then(|tag| tag.split_once(':')).map_or("", |(prefix, _)| prefix);
    Ok(Element {
        prefix: prefix.to_owned(),
        included_from: None,
        dtd: None,
        declared_namespaces: declared
            .map(|it| (it.name().unwrap_or_default().to_owned(), it.uri().to_owned()))
            .collect(),
        name: node.tag_name().name().to_owned(),
        namespace: node.tag_name().namespace().unwrap_or_default().to_owned(),
        attributes: node.attributes().map(|it| (it.name().to_owned(), it.value().to_owned())).collect(),
        text,
        child_offsets,
        children: children.map(|child| convert(child, lines, depth + 1)).collect::<Result<_, _>>()?,
        line: lines.line_of(node.range().start),
    })
}

/// The offsets at which the lines of a text start.
pub struct Lines(Vec<usize>);

impl Lines {
    pub fn of(text: &str) -> Self {
        Self(std::iter::once(0).chain(text.match_indices('\n').map(|(offset, _)| offset + 1)).collect())
    }

    pub fn line_of(&self, offset: usize) -> u32 {
        self.0.partition_point(|&start| start <= offset) as u32
    }

    fn start(&self, line: u32) -> usize {
        self.0.get(line.saturating_sub(1) as usize).copied().unwrap_or(0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(bytes: impl AsRef<[u8]>) -> Result<Element, InputError> {
        parse(bytes.as_ref(), &Location::new("a.xml"))
    }

    #[test]
    fn keeps_text_attributes_and_lines() {
        let root = read("<a x='1'>\r\n<b> one<!-- c -->two </b>\r\n<b><![CDATA[<3]]></b></a>").unwrap();
        let children: Vec<_> = root.children_named("b").map(|child| (child.text(), child.line())).collect();
        assert_eq!(children, [("onetwo", 2), ("<3", 3)]);
        assert_eq!(root.attribute("x"), Some("1"));
    }

    #[test]
    fn honours_marks_and_declared_encodings() {
        let utf16: Vec<u8> = "\u{feff}<a>é</a>".encode_utf16().flat_map(u16::to_le_bytes).collect();
        let latin1 = b"<?xml version='1.0' encoding='ISO-8859-1'?><a>\xe9</a>".to_vec();
        for bytes in [utf16, latin1, "\u{feff}<a>é</a>".into()] {
            assert_eq!(read(bytes).unwrap().text(), "é");
        }
        assert_eq!(read(b"<a>\n\xe9</a>").unwrap_err().place.unwrap().line, Some(2));
    }

    #[test]
    fn accepts_a_dtd_and_an_undeclared_prefix() {
        let root = read("<!DOCTYPE a PUBLIC 'p' 'a.dtd' [<!ENTITY e 'x'>]><a xsi:schemaLocation='y'>&e;</a>");
        assert_eq!(root.unwrap().text(), "x");
    }

    #[test]
    fn does_not_read_external_entities() {
        let error = read("<!DOCTYPE a [<!ENTITY e SYSTEM 'other.xml'>]><a>&e;</a>").unwrap_err();
        assert!(needs_other_file(&error), "{error}");
        assert!(read("<!DOCTYPE a [<!ENTITY unused SYSTEM 'other.xml'>]><a/>").is_ok());
    }

    #[test]
    fn refuses_input_past_the_limits() {
        let deep = "<a>".repeat(100_000) + &"</a>".repeat(100_000);
        assert!(read(deep).unwrap_err().message.contains("nested deeper"));
        let wide = format!("<!DOCTYPE a [<!ENTITY e '{}'>]><a>{}</a>", "x".repeat(50_000), "&e;".repeat(50_000));
        assert!(read(wide).unwrap_err().message.contains("expand"));
    }

    #[test]
    fn names_the_line_of_a_mistake() {
        assert_eq!(read("<a>\n<b>\n</a>").unwrap_err().place.unwrap().line, Some(3));
    }

    #[test]
    fn counts_lines_however_they_end() {
        for end in ["\n", "\r\n", "\r"] {
            let root = read(["<a>", "", "<b>x", "y</b></a>"].join(end)).unwrap();
            assert_eq!((root.children()[0].line(), root.children()[0].text()), (3, "x\ny"), "{end:?}");
            let error = read(["<a>", "<b>", "</a>"].join(end)).unwrap_err();
            assert_eq!(error.place.unwrap().line, Some(3), "{end:?}");
            assert!(error.message.contains(" 3:1"), "{}", error.message);
        }
    }
}
