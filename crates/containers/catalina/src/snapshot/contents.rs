//! What a snapshot holds of the files in shared jars and folders: their structure, and the values that choose code.

use std::fmt::Write;

use deployment::xml::{self, Element};
use loader::Source;

use super::redact::{escape, names_classes};
use super::values::{Redactor, is_class_name, is_name, is_setting};

/// A larger file is data, and no configuration.
const MAX_BYTES: usize = 4 << 20;

/// Attributes and elements that tie the parts of a file together, as Spring's beans refer to each other.
const STRUCTURE: &[&str] = &[
    "alias",
    "artifactId",
    "autowire",
    "base-package",
    "bean",
    "depends-on",
    "extends",
    "factory-bean",
    "groupId",
    "id",
    "index",
    "key",
    "lazy-init",
    "level",
    "name",
    "parent",
    "profile",
    "ref",
    "scope",
    "type",
    "version",
];

/// What stands for the file at `path`, unless it is known only by name.
pub(super) fn kept(source: &Source, path: &str, redactor: &Redactor) -> Option<Vec<u8>> {
    let bytes = source.read(path).ok()??;
    if names_classes(path) {
        return Some(bytes);
    }
    if bytes.len() > MAX_BYTES {
        return None;
    }
    let text = match path.rsplit_once('.') {
        _ if path.ends_with("/pom.properties") => coordinates(&bytes)?,
        Some((_, "properties")) => properties(&bytes, redactor)?,
        Some((_, "xml")) => match xml::parse(&bytes, &source.location_of(path)) {
            Ok(root) => document(&root, xml::has_doctype(&bytes), redactor),
            // It stays malformed.
            Err(_) => "<".to_owned(),
        },
        Some((_, "yml" | "yaml")) => yaml(str::from_utf8(&bytes).ok()?, redactor),
        _ => list_of_classes(str::from_utf8(&bytes).ok()?)?,
    };
    Some(text.into_bytes())
}

/// Text in which each part is on the line that it had, so that reports can point at it.
struct Lines {
    text: String,
    line: u32,
}

impl Lines {
    fn new() -> Self {
        Self { text: String::new(), line: 1 }
    }

    fn at(&mut self, line: u32) -> &mut String {
        self.text.extend((self.line..line).map(|_| '\n'));
        self.line = self.line.max(line);
        &mut self.text
    }
}

fn properties(bytes: &[u8], redactor: &Redactor) -> Option<String> {
    let mut lines = Lines::new();
    for (key, value, line) in loader::parse_properties(bytes).ok()? {
        if is_setting(&key, &value) {
            let _ = write!(lines.at(line), "{}={}", in_ascii(&key), in_ascii(&redactor.value(&key, &value)));
        }
    }
    Some(lines.text)
}

/// Which artifact a jar is.
fn coordinates(bytes: &[u8]) -> Option<String> {
    let all = loader::parse_properties(bytes).ok()?.into_iter();
    let kept = all.filter(|(key, value, _)| ["groupId", "artifactId", "version"].contains(&&**key) && is_name(value));
    Some(kept.map(|(key, value, _)| format!("{key}={}\n", in_ascii(&value))).collect())
}

fn in_ascii(text: &str) -> String {
    let escaped = |unit: u16| match u8::try_from(unit) {
        Ok(byte) if byte.is_ascii_graphic() && byte != b'\\' => char::from(byte).to_string(),
        _ => format!("\\u{unit:04x}"),
    };
    text.encode_utf16().map(escaped).collect()
}

/// The keys and list items of block style, in which settings are written. Every other line is left empty.
fn yaml(text: &str, redactor: &Redactor) -> String {
    let mut last_key = "";
    let mut kept = String::new();
    for line in text.lines() {
        let line = line.split(" #").next().unwrap_or_default().trim_end();
        let rest = line.trim_start().trim_start_matches("- ");
        let start = &line[..line.len() - rest.len()];
        let pair =
            rest.split_once(": ").or_else(|| Some((rest.strip_suffix(':')?, ""))).filter(|(key, _)| is_name(key));
        last_key = pair.map_or(last_key, |(key, _)| key);
        let quoted = |value: &str| redactor.value(last_key, value.trim().trim_matches(['"', '\''])).replace('\'', "''");
        let _ = match pair {
            Some((key, "")) => writeln!(kept, "{start}{key}:"),
            Some((key, value)) => writeln!(kept, "{start}{key}: '{}'", quoted(value)),
            None if start.contains('-') => writeln!(kept, "{start}'{}'", quoted(rest)),
            None => writeln!(kept, "{}", if line == "---" { line } else { "" }),
        };
    }
    kept
}

fn list_of_classes(text: &str) -> Option<String> {
    let names: Vec<_> = text.lines().map(|line| line.split('#').next().unwrap_or_default().trim()).collect();
    let is_list = names.iter().all(|name| name.is_empty() || is_class_name(name));
    is_list.then(|| names.join("\n"))
}

fn document(root: &Element, has_doctype: bool, redactor: &Redactor) -> String {
    let mut lines = Lines::new();
    if has_doctype {
        let _ = write!(lines.text, "<!DOCTYPE {}>", root.name());
    }
    write_element(root, None, redactor, &mut lines);
    lines.text
}

fn write_element(element: &Element, parent: Option<&Element>, redactor: &Redactor, lines: &mut Lines) {
    let name = element.name();
    let kept = |label: &str, value: &str| {
        let is_structure =
            STRUCTURE.contains(&label) || ["-method", "-name", "-ref"].iter().any(|it| label.ends_with(it));
        let is_account = [name, label].iter().any(|it| it.to_lowercase().contains("user"));
        // An attribute `key` names an entry, and an element `key` holds one.
        if is_structure && !is_account && name != "key" && value.split([',', ' ']).all(is_name) {
            return escape(value);
        }
        let key = match label {
            _ if label == "value" || label == name => key_of(element, parent),
            "name" if is_account => name,
            _ => label,
        };
        escape(&redactor.value(key, value))
    };
    let xml = lines.at(element.line());
    let _ = write!(xml, "<{name}");
    if element.namespace() != parent.map_or("", Element::namespace) {
        let _ = write!(xml, " xmlns='{}'", escape(element.namespace()));
    }
    // Without their prefixes two attributes may have one name, and the first is the one that is read.
    let mut seen = std::collections::HashSet::new();
    for (attribute, value) in element.attributes().filter(|(attribute, _)| seen.insert(*attribute)) {
        let _ = write!(xml, " {attribute}='{}'", kept(attribute, value));
    }
    let _ = write!(xml, ">{}", kept(name, element.text()));
    element.children().iter().for_each(|child| write_element(child, Some(element), redactor, lines));
    let _ = write!(lines.text, "</{name}>");
}

/// What an element's value is called: `<property name="a" value="b"/>`, or `<param-name>` beside `<param-value>`.
fn key_of<'a>(element: &'a Element, parent: Option<&'a Element>) -> &'a str {
    let label = |element: &'a Element| element.attribute("name").or(element.attribute("key"));
    let around = parent.filter(|_| element.name().ends_with("value"));
    let beside = || around?.children().iter().find(|sibling| sibling.name().ends_with("name")).map(Element::text);
    label(element).or_else(|| label(around?)).or_else(beside).unwrap_or(element.name())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn redacted(path: &str, text: &str) -> Option<String> {
        let source = Source::in_memory("lib", vec![(path.to_owned(), text.into())]);
        kept(&source, path, &Redactor::new([])).map(|bytes| String::from_utf8(bytes).unwrap())
    }

    #[test]
    fn properties_keep_their_lines_and_lose_their_secrets() {
        let text = "# hunter2\r\nimpl = a.B, \\\r\n  a.C\r\nhunter2\r\ndb.password: hunter2";
        assert_eq!(redacted("a.properties", text).unwrap(), "\nimpl=a.B,\\u0020a.C\n\n\ndb.password=${withheld}");
    }

    #[test]
    fn beans_keep_their_classes_and_references() {
        let beans = |secret: &str| {
            format!(
                "<beans xmlns='urn:b'>\n<bean id='db' class='a.Pool'><property name='log' ref='logger'></property>\
                 <property name='password' value='{secret}'></property><user name='{secret}'></user>\
                 <property name='pw'><value>{secret}</value></property></bean></beans>"
            )
        };
        assert_eq!(redacted("a.xml", &beans("very.Secret")).unwrap(), beans("${withheld}"));
    }

    #[test]
    fn a_jar_keeps_its_coordinates_and_what_it_depends_on() {
        let stated = "#hunter2\ngroupId=org.acme\nartifactId=model\nversion=1.4\nm2e.projectLocation=/home/me";
        let kept = redacted("META-INF/maven/org.acme/model/pom.properties", stated);
        assert_eq!(kept.unwrap(), "groupId=org.acme\nartifactId=model\nversion=1.4\n");
        let pom = "<dependency><groupId>org.apache.ant</groupId><artifactId>ant</artifactId>\
                   <scope>provided</scope><optional>true</optional></dependency>";
        assert_eq!(redacted("META-INF/maven/org.acme/model/pom.xml", pom).unwrap(), pom);
    }

    #[test]
    fn yaml_keeps_its_keys() {
        let text = "db:\n  driver: \"a.B\" # hunter2\n  cert: |\n    hunter2\n  tokens:\n    - hunter2\n";
        let expected = "db:\n  driver: 'a.B'\n  cert: '${withheld}'\n\n  tokens:\n    - '${withheld}'\n";
        assert_eq!(redacted("a.yml", text).unwrap(), expected);
    }

    #[test]
    fn another_file_is_kept_only_if_it_lists_classes() {
        assert_eq!(redacted("plugins.txt", "a.B # hunter2\na.C").unwrap(), "a.B\na.C");
        assert_eq!(redacted("plugins.txt", "a.B\nhunter2"), None);
    }
}
