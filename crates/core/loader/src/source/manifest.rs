//! Jar manifests, parsed as `java.util.jar.Manifest` does.

use rustc_hash::FxHashMap;

use super::{Fault, ReadError, Source};

const PATH: &str = "META-INF/MANIFEST.MF";
/// With its line break.
const LONGEST_LINE: usize = 512;
const LONGEST_NAME: usize = 70;

type Attributes = Vec<(String, String)>;

/// A jar's `META-INF/MANIFEST.MF`.
#[derive(Clone, Default, Debug)]
pub struct Manifest {
    main: Attributes,
    sections: FxHashMap<String, Attributes>,
}

/// Of a repeated attribute the last wins.
fn find<'a>(attributes: &'a Attributes, name: &str) -> Option<&'a str> {
    attributes.iter().rev().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
}

impl Manifest {
    /// A main attribute; names ignore case.
    pub fn get(&self, attribute: &str) -> Option<&str> {
        find(&self.main, attribute)
    }

    /// Whether the package, in internal form, is sealed.
    pub fn seals(&self, package: &str) -> bool {
        let section = if self.sections.is_empty() { None } else { self.sections.get(&format!("{package}/")) };
        let sealed = section.and_then(|section| find(section, "Sealed")).or_else(|| self.get("Sealed"));
        sealed.is_some_and(|value| value.eq_ignore_ascii_case("true"))
    }

    pub(super) fn main(&self) -> &[(String, String)] {
        &self.main
    }

    pub(super) fn section(&self, name: &str) -> Option<&[(String, String)]> {
        self.sections.get(name).map(Vec::as_slice)
    }

    pub(super) fn of(source: &Source) -> Result<Option<Self>, ReadError> {
        let Some(path) = path_in(source) else { return Ok(None) };
        let parse = |bytes: Vec<u8>| Self::parse(&bytes).map_err(|fault| fault.at(source.location_of(path)));
        source.read(path)?.map(parse).transpose()
    }

    pub(super) fn parse(bytes: &[u8]) -> Result<Self, Fault> {
        let mut manifest = Self::default();
        let mut attributes = &mut manifest.main;
        let mut between_sections = false;
        for (number, line) in logical_lines(bytes)? {
            let line = String::from_utf8_lossy(&line);
            if line.is_empty() {
                between_sections = true;
            } else if between_sections {
                let name = line.split_once(": ").filter(|(key, _)| key.eq_ignore_ascii_case("Name"));
                let (_, name) = name.ok_or_else(|| Fault::manifest(number, "invalid manifest format"))?;
                // A repeated section adds to the earlier one.
                (attributes, between_sections) = (manifest.sections.entry(name.to_owned()).or_default(), false);
            } else {
                let field = line.split_once(':').and_then(|(name, value)| Some((name, value.strip_prefix(' ')?)));
                let (name, value) = field.ok_or_else(|| Fault::manifest(number, "invalid header field"))?;
                let is_legal = |byte: u8| byte.is_ascii_alphanumeric() || b"-_".contains(&byte);
                if name.is_empty() || name.len() > LONGEST_NAME || !name.bytes().all(is_legal) {
                    return Err(Fault::manifest(number, "invalid header field name"));
                }
                attributes.push((name.to_owned(), value.to_owned()));
            }
        }
        Ok(manifest)
    }
}

/// The numbered lines with their continuations joined on. The JDK drops a last line that has no line break.
pub(super) fn logical_lines(mut rest: &[u8]) -> Result<Vec<(usize, Vec<u8>)>, Fault> {
    let mut lines: Vec<(usize, Vec<u8>)> = Vec::new();
    for number in 1.. {
        let end = rest.iter().position(|byte| matches!(byte, b'\r' | b'\n'));
        if end.unwrap_or(rest.len()) >= LONGEST_LINE {
            return Err(Fault::manifest(number, "line too long"));
        }
        let Some(end) = end else {
            if rest.starts_with(b" ") {
                lines.pop();
            }
            break;
        };
        match (rest[..end].strip_prefix(b" "), lines.last_mut()) {
            (Some(more), Some((_, line))) if !line.is_empty() => line.extend(more),
            _ => lines.push((number, rest[..end].to_vec())),
        }
        rest = &rest[end + if rest[end..].starts_with(b"\r\n") { 2 } else { 1 }..];
    }
    Ok(lines)
}

fn path_in(source: &Source) -> Option<&str> {
    source.entries().filter(|path| path.eq_ignore_ascii_case(PATH)).last()
}

pub(super) fn bytes_in(source: &Source) -> Option<Vec<u8>> {
    source.read(path_in(source)?).ok()?
}

pub(super) fn mentions_class_path(source: &Source) -> bool {
    let bytes = bytes_in(source).unwrap_or_default();
    String::from_utf8_lossy(&bytes).to_ascii_lowercase().contains("class-path: ")
}
