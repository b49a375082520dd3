//! The declarations of a `DOCTYPE` (XML 2.8 and 4.2), as far as they name other files.

use std::ops::Range;
use std::sync::LazyLock;

use regex::{Captures, Regex};

const COMMENT: &str = r"<!--(?:[^-]|-[^-])*-->";
const INSTRUCTION: &str = r"<\?[^>]*>";
const QUOTED: &str = r#"(?:"[^"]*"|'[^']*')"#;

/// How a DTD or an entity names its file.
#[derive(Clone, Debug)]
pub struct ExternalId {
    pub public: Option<String>,
    /// A URL, which may be relative.
    pub system: String,
}

pub(super) struct Doctype<'a> {
    /// Where it is in the document.
    pub(super) span: Range<usize>,
    pub(super) dtd: Option<ExternalId>,
    /// What stands between its brackets.
    pub(super) subset: &'a str,
}

pub(super) enum Declaration<'a> {
    /// `<!ENTITY port "8080">`, with the value in its quotes.
    Internal { name: &'a str, quoted: &'a str },
    /// `<!ENTITY hosts SYSTEM "hosts.xml">`
    External { name: &'a str, id: ExternalId },
    /// `<!ENTITY % ports SYSTEM "ports.ent">`
    ExternalParameter { name: &'a str, id: ExternalId },
    /// `%ports;`, which stands for more declarations.
    ParameterReference { name: &'a str },
}

fn external_id_pattern() -> String {
    format!(r"(?:SYSTEM|PUBLIC\s+(?<public>{QUOTED}))\s+(?<system>{QUOTED})")
}

fn external_id(found: &Captures<'_>) -> Option<ExternalId> {
    let unquoted = |group: &str| found.name(group).map(|it| it.as_str()[1..it.len() - 1].to_owned());
    Some(ExternalId { public: unquoted("public"), system: unquoted("system")? })
}

impl<'a> Doctype<'a> {
    /// The `DOCTYPE` of a document, if it has one that is well-formed.
    pub(super) fn of(text: &'a str) -> Option<Self> {
        static PROLOG: LazyLock<Regex> = LazyLock::new(|| {
            let subset = format!(r#"(?:{COMMENT}|{QUOTED}|[^\]"'])*"#);
            let id = external_id_pattern();
            let doctype = format!(r"<!DOCTYPE\s+[^\s\[>]+\s*(?:{id})?\s*(?:\[(?<subset>{subset})\]\s*)?>");
            Regex::new(&format!(r"\A(?:\s|{INSTRUCTION}|{COMMENT})*(?<doctype>{doctype})")).expect("it is valid")
        });
        // Most documents have none, and then the pattern need not be compiled.
        if !text.contains("<!DOCTYPE") {
            return None;
        }
        let found = PROLOG.captures(text)?;
        let subset = found.name("subset").map_or("", |subset| subset.as_str());
        Some(Self { span: found.name("doctype")?.range(), dtd: external_id(&found), subset })
    }
}

/// The entities that a DTD or a subset declares, in order.
pub(super) fn declarations(text: &str) -> impl Iterator<Item = Declaration<'_>> {
    static MARKUP: LazyLock<Regex> = LazyLock::new(|| {
        let id = external_id_pattern();
        let entity = format!(r"<!ENTITY\s+(?<parameter>%\s+)?(?<name>\S+)\s+(?:(?<value>{QUOTED})|{id})");
        Regex::new(&format!(r"{COMMENT}|{entity}|%(?<reference>[^\s;%]+);|{QUOTED}")).expect("it is valid")
    });
    MARKUP.captures_iter(text).filter_map(|found| {
        if let Some(reference) = found.name("reference") {
            return Some(Declaration::ParameterReference { name: reference.as_str() });
        }
        let name = found.name("name")?.as_str();
        match (found.name("parameter"), external_id(&found)) {
            (None, None) => Some(Declaration::Internal { name, quoted: found.name("value")?.as_str() }),
            (None, Some(id)) => Some(Declaration::External { name, id }),
            (Some(_), Some(id)) => Some(Declaration::ExternalParameter { name, id }),
            (Some(_), None) => None,
        }
    })
}
