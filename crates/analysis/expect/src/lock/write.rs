//! Writes the lock file: sorted TOML, with one line for each package or class.

use std::fmt;
use std::path::Path;

use deployment::{InputError, files};

use super::read::check_header;
use super::{FORMAT, Lock, LockedLoader, MAX_BYTES, Package, Provenance, qualified};

impl Lock {
    /// Writes the file atomically. It replaces only a lock file, and none of a newer format.
    pub fn save(&self, file: &Path) -> Result<(), InputError> {
        if files::is_occupied(file) {
            if !Self::is_in(file) {
                let error = InputError::in_file(file, "this is no lock file, so it is not replaced");
                return Err(error.with_help("name another file"));
            }
            check_header(&files::read_toml(file, MAX_BYTES)?, file)?;
        }
        let text = self.to_string();
        if text.len() as u64 > MAX_BYTES {
            let message = format!("the lock file would be larger than {} MiB, the limit", MAX_BYTES >> 20);
            return Err(InputError::in_file(file, message));
        }
        files::replace(file, text.as_bytes())
    }
}

impl fmt::Display for Lock {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "# Who loads what. `wholoads lock` writes this file, and `wholoads diff` compares it.")?;
        writeln!(f, "# A package that a loader does not list is as its parent has it.")?;
        writeln!(f, "format = \"{FORMAT}\"\nversion = {}", self.version)?;
        writeln!(f, "java = {}\ncontainer = {}", self.java, quoted(&self.container))?;
        write_list(f, "rejected", self.rejected.iter())?;
        self.loaders.iter().try_for_each(|(name, loader)| write_loader(f, &quoted(name), loader))
    }
}

fn write_loader(f: &mut fmt::Formatter<'_>, name: &str, loader: &LockedLoader) -> fmt::Result {
    writeln!(f, "\n[loader.{name}]")?;
    if let Some(parent) = &loader.parent {
        writeln!(f, "parent = {}", quoted(parent))?;
    }
    if let Some(policy) = &loader.policy {
        writeln!(f, "policy = {}", quoted(policy))?;
    }
    if let Some(delegate) = loader.delegate {
        writeln!(f, "delegate = {delegate}")?;
    }
    write_list(f, "sources", loader.sources.keys())?;
    for (source, version) in &loader.sources {
        if let Some(version) = version {
            writeln!(f, "versions.{} = {}", quoted(source), quoted(version))?;
        }
    }
    for (source, checksum) in &loader.checksums {
        writeln!(f, "checksums.{} = {}", quoted(source), quoted(checksum))?;
    }
    if !loader.packages.is_empty() {
        writeln!(f, "\n[loader.{name}.classes]")?;
    }
    for (name, package) in &loader.packages {
        match package {
            Package::Whole(provenance) => write_class(f, &qualified(name, "*"), provenance.as_ref())?,
            Package::Split(classes) => {
                for (class, provenance) in classes {
                    write_class(f, &qualified(name, class), provenance.as_ref())?;
                }
            }
        }
    }
    Ok(())
}

fn write_class(f: &mut fmt::Formatter<'_>, class: &str, provenance: Option<&Provenance>) -> fmt::Result {
    let class = quoted(class);
    let Some(Provenance { loader, sources }) = provenance else {
        return writeln!(f, "{class} = {{ visible = false }}");
    };
    let loader = quoted(loader);
    let sources: Vec<_> = sources.iter().map(|source| quoted(source)).collect();
    match &sources[..] {
        [only] => writeln!(f, "{class} = {{ loader = {loader}, source = {only} }}"),
        _ => writeln!(f, "{class} = {{ loader = {loader}, one_of = [{}] }}", sources.join(", ")),
    }
}

/// One item on each line, or nothing if there are none.
fn write_list<'a>(
    f: &mut fmt::Formatter<'_>,
    key: &str,
    items: impl ExactSizeIterator<Item = &'a String>,
) -> fmt::Result {
    if items.len() == 0 {
        return Ok(());
    }
    writeln!(f, "{key} = [")?;
    for item in items {
        writeln!(f, "    {},", quoted(item))?;
    }
    writeln!(f, "]")
}

/// A string on one line, as a key must be.
fn quoted(text: &str) -> String {
    toml_writer::ToTomlKey::to_toml_key(&toml_writer::TomlKeyBuilder::new(text).as_basic())
}
