//! What a page or tag file says about classes, in either JSP syntax.

use std::sync::LazyLock;

use regex::Regex;

use deployment::xml::{Element, Lines};

const JSP_NAMESPACE: &str = "http://java.sun.com/JSP/Page";

/// A directive or an element, in the order of the page.
#[derive(PartialEq, Eq, Debug)]
pub(super) struct Item {
    pub(super) kind: Kind,
    pub(super) attributes: Vec<(String, String)>,
    pub(super) line: u32,
}

#[derive(PartialEq, Eq, Debug)]
pub(super) enum Kind {
    /// `<%@ name %>`
    Directive(String),
    /// `<prefix:name>`
    Tag { prefix: String, name: String },
    /// `${prefix:name()}`
    Function { prefix: String, name: String },
    /// A scriptlet, expression or declaration.
    Code(String),
}

impl Item {
    fn new(kind: Kind, line: u32) -> Self {
        Self { kind, attributes: Vec::new(), line }
    }

    pub(super) fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }
}

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r#"(?sx)
          <%--.*?(?:--%>|\z)
        | <%@\s*(?<directive>[a-z]+)(?<settings>.*?)(?:%>|\z)
        | <%(?<code>.*?)(?:%>|\z)
        | \\[$\#]
        | [$\#]\{(?<expression>[^}]*)
        | <(?<prefix>[A-Za-z0-9_-]+):(?<name>[A-Za-z0-9_.-]+)"#,
    )
});
static ATTRIBUTE: LazyLock<Regex> =
    LazyLock::new(|| regex(r#"(?s)\A\s*([A-Za-z0-9_:.-]+)\s*=\s*(?:"((?:\\.|[^"\\])*)"|'((?:\\.|[^'\\])*)')"#));
static FUNCTION: LazyLock<Regex> = LazyLock::new(|| regex(r"([A-Za-z_][A-Za-z0-9_]*):([A-Za-z_][A-Za-z0-9_]*)\s*\("));

/// The standard syntax.
pub(super) fn parse(text: &str) -> Vec<Item> {
    let lines = Lines::of(text);
    let mut items = Vec::new();
    for token in TOKEN.captures_iter(text) {
        let (line, part) = (lines.line_of(token.get_match().start()), |name| token.name(name).map(|it| it.as_str()));
        if let (Some(directive), Some(settings)) = (part("directive"), part("settings")) {
            items.push(Item { kind: Kind::Directive(directive.to_owned()), attributes: attributes(settings), line });
        } else if let (Some(prefix), Some(name)) = (part("prefix"), part("name")) {
            items.push(Item {
                kind: tag(prefix, name),
                attributes: attributes(&text[token.get_match().end()..]),
                line,
            });
        } else if let Some(code) = part("code") {
            items.push(Item::new(Kind::Code(code.to_owned()), line));
        } else if let Some(expression) = part("expression") {
            items.extend(functions(expression, line));
        }
    }
    items
}

/// The XML syntax, in which a namespace declares a tag library.
pub(super) fn parse_document(root: &Element) -> Vec<Item> {
    let mut items = Vec::new();
    let mut declared = Vec::new();
    for element in root.descendants() {
        let line = element.line();
        for (prefix, namespace) in element.declared_namespaces().filter(|&(_, it)| it != JSP_NAMESPACE) {
            let (key, value) = match namespace.strip_prefix("urn:jsptagdir:") {
                Some(folder) => ("tagdir", folder),
                None => ("xmlns", namespace.trim_start_matches("urn:jsptld:")),
            };
            let attributes = [("prefix", prefix), (key, value)].map(|(key, value)| (key.to_owned(), value.to_owned()));
            items.push(Item { kind: Kind::Directive("taglib".to_owned()), attributes: attributes.into(), line });
            declared.push((prefix, namespace));
        }
        let prefix = match element.namespace() {
            JSP_NAMESPACE => "jsp",
            namespace => declared.iter().rfind(|&&(_, it)| it == namespace).map_or("", |&(prefix, _)| prefix),
        };
        let attributes = element.attributes().map(|(name, value)| (name.to_owned(), value.to_owned())).collect();
        items.push(Item { kind: tag(prefix, element.name()), attributes, line });
        for text in element.attributes().map(|(_, value)| value).chain([element.text()]) {
            items.extend(text.split("${").skip(1).flat_map(|expression| functions(expression, line)));
        }
        if prefix == "jsp" && ["scriptlet", "expression", "declaration"].contains(&element.name()) {
            items.push(Item::new(Kind::Code(element.text().to_owned()), line));
        }
    }
    items
}

fn tag(prefix: &str, name: &str) -> Kind {
    match name.strip_prefix("directive.") {
        Some(directive) if prefix == "jsp" => Kind::Directive(directive.to_owned()),
        _ => Kind::Tag { prefix: prefix.to_owned(), name: name.to_owned() },
    }
}

/// The attributes with which `text` starts.
fn attributes(mut text: &str) -> Vec<(String, String)> {
    let mut attributes = Vec::new();
    while let Some(found) = ATTRIBUTE.captures(text) {
        let value = found.get(2).or(found.get(3)).map_or("", |value| value.as_str());
        attributes.push((found[1].to_owned(), value.to_owned()));
        text = &text[found.get_match().end()..];
    }
    attributes
}

fn functions(expression: &str, line: u32) -> impl Iterator<Item = Item> {
    let function =
        |found: regex::Captures<'_>| Kind::Function { prefix: found[1].to_owned(), name: found[2].to_owned() };
    FUNCTION.captures_iter(expression).map(function).map(move |kind| Item::new(kind, line))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn skips_comments_code_and_escapes() {
        let items = parse("<%-- <a:b/> --%>\\${f:g()}<% x = \"<a:c>\"; %>\r\n<a:d v='${f:h(1)}'>");
        let kinds: Vec<_> = items.iter().skip(1).map(|item| (&item.kind, item.line)).collect();
        let function = Kind::Function { prefix: "f".into(), name: "h".into() };
        assert_eq!(kinds, [(&tag("a", "d"), 2), (&function, 2)]);
    }

    #[test]
    fn reads_directives_in_both_forms() {
        for text in ["<%@page\n import = \"a.B\"%>", "<jsp:directive.page import='a.B'/>"] {
            let items = parse(text);
            assert_eq!((&items[0].kind, items[0].attribute("import")), (&Kind::Directive("page".into()), Some("a.B")));
        }
    }
}
