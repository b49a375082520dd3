//! Reads a lock file of any version up to the current one.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use deployment::{InputError, files};
use loader::Location;
use serde::Deserialize;
use settings::Located;

use super::{FORMAT, FORMAT_VERSION, Lock, LockedLoader, MAX_BYTES, Package, Provenance};

const KNOWN_VERSIONS: std::ops::RangeInclusive<u32> = 1..=FORMAT_VERSION;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    format: String,
    version: u32,
    java: u16,
    container: String,
    #[serde(default)]
    rejected: BTreeSet<String>,
    loader: BTreeMap<String, Section>,
}

#[derive(Deserialize, Default)]
#[serde(default, deny_unknown_fields)]
struct Section {
    parent: Option<String>,
    policy: Option<String>,
    delegate: Option<bool>,
    sources: Vec<String>,
    versions: BTreeMap<String, String>,
    checksums: BTreeMap<String, String>,
    classes: BTreeMap<String, Located<Line>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Line {
    loader: Option<String>,
    source: Option<String>,
    #[serde(default)]
    one_of: Vec<String>,
    visible: Option<bool>,
}

impl Lock {
    /// Whether `file` is meant as a lock file, though it may be damaged or of another version.
    pub fn is_in(file: &Path) -> bool {
        let says_so =
            |line: &str| line.split('#').next().is_some_and(|it| it.contains("format") && it.contains(FORMAT));
        let start = files::start_of(file);
        let is_archive = start.starts_with(b"PK");
        !is_archive && String::from_utf8_lossy(&start).lines().any(says_so)
    }

    /// Reads a lock file.
    pub fn load(file: &Path) -> Result<Self, InputError> {
        let text = files::read_toml(file, MAX_BYTES)?;
        // Any file may be named by mistake, and its text is not shown.
        if !Self::is_in(file) {
            return Err(no_lock_file(file));
        }
        Self::parse(&text, file)
    }

    /// Reads `text` as the contents of `file`.
    fn parse(text: &str, file: &Path) -> Result<Self, InputError> {
        let at = |message: String, span: Option<_>| match span {
            Some(span) => InputError::new(message).in_text(Location::new(file), text, span),
            None => InputError::in_file(file, message),
        };
        let damaged = |message: &str, span| {
            at(format!("this lock file is damaged: {message}"), span).with_help("`wholoads lock` writes it anew")
        };
        let parsed = toml::from_str::<File>(text);
        // A newer format may well not parse, and is not to be called damaged.
        if !parsed.as_ref().is_ok_and(|it| it.format == FORMAT && KNOWN_VERSIONS.contains(&it.version)) {
            check_header(text, file)?;
        }
        let parsed = parsed.map_err(|error| damaged(error.message(), error.span()))?;
        let mut loaders = BTreeMap::new();
        for (name, Section { parent, policy, delegate, sources, versions, checksums, classes }) in parsed.loader {
            let sources = sources.into_iter().map(|source| (source.clone(), versions.get(&source).cloned())).collect();
            let mut packages = BTreeMap::new();
            for (class, line) in &classes {
                add(&mut packages, class, line).map_err(|problem| damaged(problem, line.span()))?;
            }
            loaders.insert(name, LockedLoader { parent, policy, delegate, sources, packages, checksums });
        }
        let File { version, java, container, rejected, .. } = parsed;
        Ok(Self { version, java, container, loaders, rejected, live: BTreeMap::new() })
    }
}

/// Refuses another kind of file and another version. What is no TOML at all is left to the full reading.
pub(super) fn check_header(text: &str, file: &Path) -> Result<(), InputError> {
    #[derive(Deserialize)]
    struct Header {
        format: Option<String>,
        version: Option<Located<u32>>,
    }
    match toml::from_str(text) {
        Ok(Header { format, .. }) if format.as_deref() != Some(FORMAT) => Err(no_lock_file(file)),
        Ok(Header { version: Some(version), .. }) if !KNOWN_VERSIONS.contains(&*version) => {
            let message = format!("this wholoads reads lock files up to version {FORMAT_VERSION}, not {}", *version);
            let error = InputError::new(message).in_text(Location::new(file), text, version.span().unwrap_or(0..0));
            Err(error.with_help("a newer format needs a newer wholoads"))
        }
        _ => Ok(()),
    }
}

fn add(packages: &mut BTreeMap<String, Package>, class: &str, line: &Line) -> Result<(), &'static str> {
    let mut sources: Vec<_> = line.source.iter().chain(&line.one_of).cloned().collect();
    sources.sort();
    let provenance = match (&line.loader, sources.is_empty(), line.visible) {
        (Some(loader), false, None) => Some(Provenance { loader: loader.clone(), sources }),
        (None, true, Some(false)) => None,
        _ => return Err("a line has a `loader` with a `source` or `one_of`, or else `visible = false`"),
    };
    let (package, simple_name) = class.rsplit_once('.').unwrap_or(("", class));
    let package = packages.entry(package.to_owned()).or_insert(Package::Split(BTreeMap::new()));
    match package {
        Package::Split(classes) if simple_name != "*" => _ = classes.insert(simple_name.to_owned(), provenance),
        Package::Split(classes) if classes.is_empty() => *package = Package::Whole(provenance),
        _ => return Err("a package is recorded either as a whole or class by class"),
    }
    Ok(())
}

fn no_lock_file(file: &Path) -> InputError {
    InputError::in_file(file, "this is no lock file").with_help("`wholoads lock PATH --out FILE` writes one")
}
