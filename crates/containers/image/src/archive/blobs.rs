//! The files of a stored image, by their names.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Component, Path, PathBuf};

use deployment::files::start_of;
use serde::de::DeserializeOwned;

use super::compression::{decompressed, is_compressed};
use crate::limits::{self, Spent};

const MOST_LINKS: usize = 8;

pub(crate) enum Blobs {
    Folder(PathBuf),
    Archive(HashMap<String, Member>),
}

pub(crate) enum Member {
    Bytes {
        file: PathBuf,
        start: u64,
        size: u64,
    },
    /// `docker save` writes a layer that an image has twice as a link to the first.
    Link(String),
}

impl Blobs {
    /// A compressed archive cannot be read out of order, so its members are written to `scratch`.
    pub(crate) fn open(path: &Path, scratch: &Path) -> io::Result<Self> {
        if path.is_dir() {
            return Ok(Self::Folder(path.to_owned()));
        }
        let members = if is_compressed(&start_of(path)) { spill(path, scratch) } else { index(path) };
        members.map(Self::Archive).map_err(|error| explained(error, "this cannot be read as a tar file"))
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.open_blob(name).is_ok()
    }

    pub(crate) fn open_blob(&self, name: &str) -> io::Result<io::Take<File>> {
        let missing = || io::Error::other(format!("{name} is not in it, and nothing is fetched"));
        let mut plain = normalised(Path::new(name)).ok_or_else(missing)?;
        let members = match self {
            Self::Archive(members) => members,
            Self::Folder(folder) => {
                let file = folder.join(plain);
                // Opening a pipe would wait for ever.
                let metadata = fs::metadata(&file).ok().filter(fs::Metadata::is_file).ok_or_else(missing)?;
                return Ok(File::open(file)?.take(metadata.len()));
            }
        };
        for _ in 0..MOST_LINKS {
            match members.get(&plain).ok_or_else(missing)? {
                Member::Link(target) => plain.clone_from(target),
                Member::Bytes { file, start, size } => {
                    let mut file = File::open(file)?;
                    file.seek(SeekFrom::Start(*start))?;
                    return Ok(file.take(*size));
                }
            }
        }
        Err(missing())
    }

    pub(crate) fn json<T: DeserializeOwned>(&self, name: &str) -> io::Result<T> {
        let mut blob = self.open_blob(name)?;
        limits::DOCUMENT_BYTES.admit(blob.limit())?;
        let mut bytes = Vec::new();
        blob.read_to_end(&mut bytes)?;
        // serde's message may quote a value, and a configuration has secrets.
        serde_json::from_slice(&bytes).map_err(|error| {
            io::Error::other(format!("{name} is malformed at line {}, column {}", error.line(), error.column()))
        })
    }
}

/// `tar` quotes the bytes that it cannot read, which may be anything.
pub(crate) fn explained(error: io::Error, what: &str) -> io::Error {
    let text = error.to_string();
    let reason = if text.starts_with("numeric field") { "a header is damaged" } else { &text };
    io::Error::other(format!("{what}: {reason}"))
}

fn index(path: &Path) -> io::Result<HashMap<String, Member>> {
    let length = fs::metadata(path)?.len();
    let mut members = HashMap::new();
    let mut archive = tar::Archive::new(File::open(path)?);
    for (entry, count) in archive.entries_with_seek()?.zip(1..) {
        limits::ENTRIES.admit(count)?;
        let entry = entry?;
        let (start, size) = (entry.raw_file_position(), entry.size());
        if start.saturating_add(size) > length {
            return Err(io::Error::other("it is cut short"));
        }
        members.extend(member(&entry, Member::Bytes { file: path.to_owned(), start, size })?);
    }
    Ok(members)
}

fn spill(path: &Path, scratch: &Path) -> io::Result<HashMap<String, Member>> {
    let file = scratch.join("members");
    let mut spilled = File::create(&file)?;
    let mut members = HashMap::new();
    limits::each_entry(decompressed(File::open(path)?)?, &mut Spent::default(), |entry| {
        let start = spilled.stream_position()?;
        let size = io::copy(entry, &mut spilled)?;
        members.extend(member(entry, Member::Bytes { file: file.clone(), start, size })?);
        Ok(())
    })?;
    Ok(members)
}

/// The name of an entry, and its `bytes` unless it is a link.
fn member(entry: &tar::Entry<'_, impl Read>, bytes: Member) -> io::Result<Option<(String, Member)>> {
    let path = entry.path()?;
    let member = match entry.link_name()? {
        Some(target) if entry.header().entry_type().is_symlink() => {
            normalised(&path.parent().unwrap_or(&path).join(target)).map(Member::Link)
        }
        Some(target) => normalised(&target).map(Member::Link),
        None => Some(bytes),
    };
    // The names of an image's own files are digests.
    Ok(normalised(&path).filter(|name| name.len() < 256).zip(member))
}

/// `None` if the path leads out of the archive.
fn normalised(path: &Path) -> Option<String> {
    let mut parts = Vec::new();
    for part in path.components() {
        match part {
            Component::Normal(name) => parts.push(name.to_str()?),
            Component::ParentDir => _ = parts.pop()?,
            Component::CurDir => {}
            Component::RootDir | Component::Prefix(_) => return None,
        }
    }
    Some(parts.join("/"))
}
