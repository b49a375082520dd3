//! Random access to the bytes of an archive, without holding every file open or in memory.

use std::collections::VecDeque;
use std::fs::{File, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, Weak};
use std::time::SystemTime;

use super::archive::Archive;
use super::{Fault, Store, limits, lock};

/// Well under the 256 descriptors that macOS gives a process.
static OPEN_FILES: Pool<File> = Pool::new(128);
static INFLATED_ARCHIVES: Pool<Vec<u8>> = Pool::new(512 << 20);

/// Keeps the newest values alive, up to a total weight. Their owners hold them weakly, and make them again.
struct Pool<T> {
    budget: usize,
    kept: Mutex<VecDeque<(Arc<T>, usize)>>,
}

impl<T> Pool<T> {
    const fn new(budget: usize) -> Self {
        Self { budget, kept: Mutex::new(VecDeque::new()) }
    }

    fn get(&self, slot: &Mutex<Weak<T>>, make: impl FnOnce() -> Result<(T, usize), Fault>) -> Result<Arc<T>, Fault> {
        let mut slot = lock(slot);
        if let Some(value) = slot.upgrade() {
            return Ok(value);
        }
        let (value, weight) = make()?;
        let value = Arc::new(value);
        *slot = Arc::downgrade(&value);
        let mut kept = lock(&self.kept);
        let mut total = weight + kept.iter().map(|(_, weight)| weight).sum::<usize>();
        while total > self.budget
            && let Some((_, freed)) = kept.pop_front()
        {
            total -= freed;
        }
        kept.push_back((value.clone(), weight));
        Ok(value)
    }
}

/// What tells one state of a file from the next.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) struct Stamp {
    pub(super) size: u64,
    modified: Option<SystemTime>,
    /// Tells apart files that were swapped with their times kept, where the system says which file it is.
    inode: u64,
}

impl Stamp {
    pub(super) fn of(metadata: &Metadata) -> Self {
        #[cfg(unix)]
        let inode = std::os::unix::fs::MetadataExt::ino(metadata);
        #[cfg(not(unix))]
        let inode = 0;
        Self { size: metadata.len(), modified: metadata.modified().ok(), inode }
    }

    /// Refuses what is no plain file, since opening a pipe would wait for ever.
    pub(super) fn of_file(path: &Path) -> Result<Self, Fault> {
        let metadata = path.metadata()?;
        if metadata.is_file() { Ok(Self::of(&metadata)) } else { Err(Fault::new("not a file")) }
    }
}

enum Backing {
    File { path: PathBuf, stamp: Stamp, open: Mutex<Weak<File>> },
    Compressed { outer: Arc<Archive>, entry: usize, inflated: Mutex<Weak<Vec<u8>>> },
    Memory(Vec<u8>),
}

/// A run of bytes in a file or an archive. Cheap to clone.
#[derive(Clone)]
pub(crate) struct Bytes {
    backing: Arc<Backing>,
    start: u64,
    len: u64,
}

/// Recognises a [`Bytes`] and its clones, without keeping them alive.
pub(super) struct Identity(Weak<Backing>, u64, u64);

impl Identity {
    pub(super) fn is(&self, bytes: &Bytes) -> bool {
        (self.0.as_ptr(), self.1, self.2) == (Arc::as_ptr(&bytes.backing), bytes.start, bytes.len)
    }
}

impl Bytes {
    pub(crate) fn of_file(path: &Path) -> Result<Self, Fault> {
        let stamp = Stamp::of_file(path)?;
        Ok(Self::new(Backing::File { path: path.to_owned(), stamp, open: Mutex::default() }, stamp.size))
    }

    pub(super) fn of_compressed(outer: Arc<Archive>, entry: usize, len: u64) -> Self {
        Self::new(Backing::Compressed { outer, entry, inflated: Mutex::default() }, len)
    }

    pub(super) fn in_memory(bytes: Vec<u8>) -> Self {
        let len = bytes.len() as u64;
        Self::new(Backing::Memory(bytes), len)
    }

    fn new(backing: Backing, len: u64) -> Self {
        Self { backing: Arc::new(backing), start: 0, len }
    }

    pub(crate) fn len(&self) -> u64 {
        self.len
    }

    pub(super) fn identity(&self) -> Identity {
        Identity(Arc::downgrade(&self.backing), self.start, self.len)
    }

    pub(crate) fn part(&self, offset: u64, len: u64) -> Result<Self, Fault> {
        if offset.checked_add(len).is_none_or(|end| end > self.len) {
            return Err(Fault::new("the file ends too early"));
        }
        Ok(Self { backing: self.backing.clone(), start: self.start + offset, len })
    }

    pub(crate) fn read(&self, offset: u64, len: usize) -> Result<Vec<u8>, Fault> {
        let mut buffer = Vec::new();
        self.read_into(offset, len, &mut buffer)?;
        Ok(buffer)
    }

    pub(super) fn read_into<'b>(&self, offset: u64, len: usize, buffer: &'b mut Vec<u8>) -> Result<&'b [u8], Fault> {
        self.part(offset, len as u64)?.fill(0, front(buffer, len))?;
        Ok(&buffer[..len])
    }

    fn fill(&self, offset: u64, buffer: &mut [u8]) -> Result<(), Fault> {
        let start = self.start + offset;
        let mut copy = |all: &[u8]| {
            let part = all.get(start as usize..).and_then(|rest| rest.get(..buffer.len()));
            part.map(|part| buffer.copy_from_slice(part)).ok_or_else(|| Fault::new("the file ends too early"))
        };
        match &*self.backing {
            Backing::Memory(all) => copy(all),
            Backing::Compressed { outer, entry, inflated } => {
                let inflate = || outer.read(*entry, &limits::NESTED_ARCHIVE).map(|all| (all.len(), all));
                copy(&INFLATED_ARCHIVES.get(inflated, || inflate().map(|(weight, all)| (all, weight)))?)
            }
            Backing::File { path, open, .. } => {
                let reopen = || if self.has_changed() { Err(Fault::changed()) } else { Ok((File::open(path)?, 1)) };
                let file = OPEN_FILES.get(open, reopen)?;
                read_exact_at(&file, buffer, start).map_err(|error| self.explain(error.into()))
            }
        }
    }

    pub(super) fn has_changed(&self) -> bool {
        match &*self.backing {
            Backing::File { path, stamp, .. } => Stamp::of_file(path).ok() != Some(*stamp),
            Backing::Compressed { .. } | Backing::Memory(_) => false,
        }
    }

    /// `fault`, unless the true cause is that the file has been written to.
    pub(super) fn explain(&self, fault: Fault) -> Fault {
        if self.has_changed() { Fault::changed() } else { fault }
    }

    /// The CRC-32 of all the bytes.
    pub(super) fn checksum(&self) -> Option<u32> {
        const CHUNK: usize = 128 << 10;
        let mut crc = libdeflater::Crc::new();
        let mut buffer = vec![0; CHUNK];
        for offset in (0..self.len).step_by(CHUNK) {
            let chunk = &mut buffer[..(self.len - offset).min(CHUNK as u64) as usize];
            self.fill(offset, chunk).ok()?;
            crc.update(chunk);
        }
        if self.has_changed() { None } else { Some(crc.sum()) }
    }
}

/// The first `len` bytes of `buffer`, to be overwritten. A buffer that is too short is replaced.
pub(super) fn front(buffer: &mut Vec<u8>, len: usize) -> &mut [u8] {
    if buffer.len() < len {
        *buffer = vec![0; len];
    }
    &mut buffer[..len]
}

#[cfg(unix)]
fn read_exact_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<()> {
    std::os::unix::fs::FileExt::read_exact_at(file, buffer, offset)
}

#[cfg(windows)]
fn read_exact_at(file: &File, mut buffer: &mut [u8], mut offset: u64) -> io::Result<()> {
    while !buffer.is_empty() {
        let count = std::os::windows::fs::FileExt::seek_read(file, buffer, offset)?;
        if count == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        buffer = &mut buffer[count..];
        offset += count as u64;
    }
    Ok(())
}
