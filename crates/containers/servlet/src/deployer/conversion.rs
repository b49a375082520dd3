//! A webapp as Tomcat's migration tool leaves it, with the EE profile: `javax.*` is `jakarta.*` in its classes, in its
//! text files and in the names of both.

use std::borrow::Cow;
use std::sync::{Mutex, PoisonError};

use classfile::{ClassFile, Constant};
use loader::{Source, SourceKind};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

/// How the names that moved start, after `javax.`.
const MOVED: [&str; 35] = [
    "activation",
    "annotation.Generated",
    "annotation.ManagedBean",
    "annotation.PostConstruct",
    "annotation.PreDestroy",
    "annotation.Priority",
    "annotation.Resource",
    "annotation.security",
    "annotation.sql",
    "batch",
    "decorator",
    "ejb",
    "el",
    "enterprise",
    "faces",
    "inject",
    "interceptor",
    "jms",
    "json",
    "jws",
    "mail",
    "management.j2ee",
    "persistence",
    "resource",
    "security.auth.message",
    "security.enterprise",
    "security.jacc",
    "servlet",
    "transaction",
    "validation",
    "websocket",
    "ws.rs",
    "xml.bind",
    "xml.soap",
    "xml.ws",
];
/// This is still the JDK's.
const STAYED: &str = "transaction.xa";

const TEXT_FILES: [&str; 13] =
    ["groovy", "java", "json", "jsp", "jspf", "jspx", "properties", "tag", "tagf", "tagx", "tld", "txt", "xml"];

/// Converts each jar once, however many copies and what-ifs have it.
#[derive(Default, Debug)]
pub(super) struct Conversions(Mutex<FxHashMap<Original, Option<Source>>>);

#[derive(PartialEq, Eq, Hash, Debug)]
enum Original {
    Jar(u64),
    Tree(Source),
}

impl Conversions {
    /// `source` after the conversion, in the same place.
    pub(super) fn of(&self, source: &Source, release: u16) -> Source {
        let is_jar = source.kind() == SourceKind::Jar;
        let original = if is_jar { Original::Jar(source.content_id()) } else { Original::Tree(source.clone()) };
        let known = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let earlier = known().get(&original).cloned();
        let converted = earlier.unwrap_or_else(|| {
            let converted = convert(source).map(|converted| converted.for_release(release));
            known().entry(original).or_insert(converted).clone()
        });
        match converted {
            Some(converted) if converted.location() == source.location() => converted,
            Some(converted) => converted.relocated(source.location().clone()),
            None => source.clone(),
        }
    }
}

/// `None` if nothing in it changes.
fn convert(source: &Source) -> Option<Source> {
    let convert_entry = |path: &&str| {
        let extension = path.rsplit('.').next().unwrap_or_default().to_ascii_lowercase();
        let is_text = TEXT_FILES.contains(&&*extension);
        // The jars of a webapp are converted as its loader has them, and nothing reads its pictures.
        let is_read = extension != "jar" && (is_text || !source.has_entry("WEB-INF") || path.starts_with("WEB-INF/"));
        let bytes = is_read.then(|| source.read(path).ok().flatten()).flatten().unwrap_or_default();
        let converted = match &*extension {
            "class" => convert_class(&bytes),
            _ if is_text => Some(renamed(&bytes)).filter(|it| matches!(it, Cow::Owned(_))).map(Cow::into_owned),
            _ => None,
        };
        let new_path = String::from_utf8_lossy(&renamed(path.as_bytes())).into_owned();
        (converted.is_some() || new_path != *path, (new_path, converted.unwrap_or(bytes)))
    };
    // A signature would no longer hold.
    let is_signature = |path: &str| {
        path.starts_with("META-INF/") && [".SF", ".RSA", ".DSA", ".EC"].iter().any(|it| path.ends_with(it))
    };
    let paths: Vec<_> = source.entries().filter(|path| !is_signature(path)).collect();
    let (changes, entries): (Vec<bool>, Vec<_>) = paths.par_iter().map(convert_entry).unzip();
    changes.contains(&true).then(|| {
        let location = source.location();
        let is_jar = source.kind() == SourceKind::Jar;
        let converted =
            if is_jar { Source::in_memory("", entries) } else { Source::folder_in_memory(&location.path, entries) };
        converted.relocated(location.clone())
    })
}

fn convert_class(bytes: &[u8]) -> Option<Vec<u8>> {
    let file = ClassFile::parse(bytes).ok()?;
    let (mut converted, mut copied) = (Vec::new(), 0);
    for (_, constant) in file.pool.iter() {
        let Constant::Utf8(text) = constant else { continue };
        let Cow::Owned(new) = renamed(text.0) else { continue };
        // The constant is a part of `bytes`, and its length comes just before it.
        let start = text.0.as_ptr().addr() - bytes.as_ptr().addr();
        converted.extend(&bytes[copied..start - 2]);
        converted.extend(u16::try_from(new.len()).ok()?.to_be_bytes());
        converted.extend(new);
        copied = start + text.0.len();
    }
    (copied > 0).then(|| [&converted, &bytes[copied..]].concat())
}

fn renamed(text: &[u8]) -> Cow<'_, [u8]> {
    const OLD: &[u8] = b"javax";
    let starts = |rest: &[u8], name: &str| {
        let is_same = |(&have, want): (&u8, u8)| have == want || (have, want) == (b'/', b'.');
        rest.len() > name.len() && rest.iter().zip([b'.'].into_iter().chain(name.bytes())).all(is_same)
    };
    let has_moved = |rest: &[u8]| MOVED.iter().any(|name| starts(rest, name)) && !starts(rest, STAYED);
    let (mut converted, mut copied) = (Vec::new(), 0);
    for at in memchr::memmem::find_iter(text, OLD).filter(|at| has_moved(&text[at + OLD.len()..])) {
        converted.extend(&text[copied..at]);
        converted.extend(b"jakarta");
        copied = at + OLD.len();
    }
    if copied == 0 { Cow::Borrowed(text) } else { Cow::Owned([&converted, &text[copied..]].concat()) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_left_for_jakarta_is_renamed() {
        let old = "(Ljavax/servlet/Filter;Ljavax/sql/DataSource;) javax.annotation.Nonnull javax.annotation.Resource \
                   javax.transaction.xa.Xid javax.transaction.Status javax";
        let new = "(Ljakarta/servlet/Filter;Ljavax/sql/DataSource;) javax.annotation.Nonnull jakarta.annotation.Resource \
                   javax.transaction.xa.Xid jakarta.transaction.Status javax";
        assert_eq!(renamed(old.as_bytes()), new.as_bytes());
    }
}
