//! Which values of a server's settings a snapshot may hold. A value is withheld unless it is seen to choose code.

use std::borrow::Cow;
use std::collections::HashSet;

use classfile::{ClassFile, Constant};
use loader::{Source, WITHHELD};

/// Parts of a key that mark its value as nobody else's business.
const SECRET_WORDS: [&str; 9] = ["credential", "key", "login", "pass", "pw", "salt", "secret", "token", "user"];
/// Parts of a key whose value is a class or package, even if it does not look like one.
const CLASS_WORDS: [&str; 6] = ["class", "driver", "factory", "impl", "package", "provider"];

pub(super) struct Redactor {
    /// The strings in the server's own code. A setting that equals one is probably compared with it.
    constants: HashSet<String>,
}

impl Redactor {
    pub(super) fn new<'a>(own_code: impl IntoIterator<Item = &'a Source>) -> Self {
        let mut constants = HashSet::new();
        for source in own_code {
            for bytes in source.class_names().iter().filter_map(|&class| source.class_bytes(class)) {
                constants.extend(strings_in(&bytes).unwrap_or_default());
            }
        }
        Self { constants }
    }

    /// What stands in a snapshot for the `value` of `key`.
    pub(super) fn value<'a>(&self, key: &str, value: &'a str) -> Cow<'a, str> {
        let key = key.to_lowercase();
        let is_secret = |part: &str| SECRET_WORDS.iter().any(|word| part.contains(word));
        let trimmed = value.trim();
        if trimmed.is_empty() || ["true", "false"].iter().any(|flag| trimmed.eq_ignore_ascii_case(flag)) {
            return value.into();
        }
        // `password.encoder` names a class, and `encoder.password` does not.
        let last_word = key.rsplit(['.', '-', '_']).next().unwrap_or_default();
        let names_class = CLASS_WORDS.iter().any(|word| last_word.contains(word));
        if is_secret(last_word) && !(names_class && is_class_name(trimmed)) {
            return WITHHELD.into();
        }
        if let Some(scheme) = jdbc_scheme(trimmed) {
            return format!("{scheme}withheld").into();
        }
        let all = |test: fn(&str) -> bool| items(trimmed).all(test);
        let is_plain = !is_secret(&key) && ((names_class && all(is_name)) || self.constants.contains(trimmed));
        if is_plain || all(is_class_name) || all(is_configuration_file) { value.into() } else { WITHHELD.into() }
    }
}

fn items(list: &str) -> impl Iterator<Item = &str> {
    list.split(|c: char| c == ',' || c.is_whitespace()).filter(|item| !item.is_empty())
}

/// Whether `text` is written as Java's conventions have it: `com.acme.Mailer`.
pub(super) fn is_class_name(text: &str) -> bool {
    let Some((package, class)) = text.rsplit_once('.') else { return false };
    let is_package =
        |part: &str| part.starts_with(|c: char| c.is_ascii_lowercase()) && !part.contains(char::is_uppercase);
    is_name(text) && package.split('.').all(is_package) && class.starts_with(char::is_uppercase)
}

/// Whether `text` has only what the name of a class, a bean or a property has.
pub(super) fn is_name(text: &str) -> bool {
    text.chars().all(|c| c.is_alphanumeric() || "._-$*".contains(c))
}

/// A line of a pasted certificate, or a password by itself, reads as a key with no value.
pub(super) fn is_setting(key: &str, value: &str) -> bool {
    key.split('/').all(is_name) && (key.contains('.') || !value.trim_matches('=').is_empty())
}

fn is_configuration_file(location: &str) -> bool {
    let path =
        ["classpath:", "classpath*:"].iter().find_map(|scheme| location.strip_prefix(scheme)).unwrap_or(location);
    path.split('/').all(is_name) && (path.ends_with(".xml") || path.ends_with(".properties"))
}

/// `jdbc:mysql://`, which is all that chooses a driver.
fn jdbc_scheme(url: &str) -> Option<&str> {
    let (kind, rest) = url.strip_prefix("jdbc:")?.split_once(':')?;
    let rest = rest.strip_prefix("//").unwrap_or(rest);
    is_name(kind).then(|| &url[..url.len() - rest.len()])
}

fn strings_in(class: &[u8]) -> Option<Vec<String>> {
    let file = ClassFile::parse(class).ok()?;
    let string = |(_, constant)| match constant {
        Constant::String(index) => file.pool.text(index).ok().map(String::from),
        _ => None,
    };
    Some(file.pool.iter().filter_map(string).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_what_chooses_code_and_nothing_else() {
        let redactor = Redactor { constants: ["legacy", "admin"].map(String::from).into() };
        for (key, value, kept) in [
            ("mailer", "com.acme.Smtp, com.acme.Fax", "com.acme.Smtp, com.acme.Fax"),
            ("password.encoder", "com.acme.Bcrypt", "com.acme.Bcrypt"),
            ("mailer.impl", "Smtp", "Smtp"),
            ("mode", "legacy", "legacy"),
            ("config", "classpath:a/beans.xml", "classpath:a/beans.xml"),
            ("url", "jdbc:mysql://bob:hunter2@db/shop", "jdbc:mysql://withheld"),
            ("url", "jdbc:oracle:thin:bob/hunter2@db", "jdbc:oracle:withheld"),
            ("url", "https://bob:hunter2@host/a.xml", WITHHELD),
            ("db.password", "very.Secret", WITHHELD),
            ("db.user", "admin", WITHHELD),
            ("anything", "hunter2", WITHHELD),
            ("bearer", "eyJhb.eyJzd.SflKx", WITHHELD),
        ] {
            assert_eq!(redactor.value(key, value), kept, "{key}");
        }
    }
}
