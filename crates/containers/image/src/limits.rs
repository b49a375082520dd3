//! What an image may have. Sizes are checked as they are stated, before anything is written.

use std::cell::Cell;
use std::io::{self, Read};

pub(crate) struct Limit {
    pub(crate) most: u64,
    /// Completes "it has more than".
    words: &'static str,
}

pub(crate) const LAYERS: Limit = Limit { most: 256, words: "256 layers" };
pub(crate) const ENTRIES: Limit = Limit { most: 1_000_000, words: "1,000,000 files and folders" };
pub(crate) const BYTES: Limit = Limit { most: 8 << 30, words: "8 GiB of files" };
pub(crate) const NAME_BYTES: Limit = Limit { most: 256 << 20, words: "256 MiB of paths" };
pub(crate) const SEARCHED_BYTES: Limit = Limit { most: 2 << 30, words: "2 GiB of paths to follow through its links" };
pub(crate) const PATH_BYTES: Limit = Limit { most: 3072, words: "3,072 bytes in one path" };
pub(crate) const DEPTH: Limit = Limit { most: 256, words: "256 folders inside each other" };
pub(crate) const DOCUMENT_BYTES: Limit = Limit { most: 4 << 20, words: "4 MiB in one manifest or configuration" };
const HEADER_BYTES: Limit = Limit { most: 1 << 20, words: "1 MiB in the header of one file" };

impl Limit {
    pub(crate) fn admit(&self, amount: u64) -> io::Result<()> {
        if amount > self.most { Err(self.refusal()) } else { Ok(()) }
    }

    fn refusal(&self) -> io::Error {
        io::Error::other(format!("it has more than {}, the limit for an image", self.words))
    }
}

/// What has been read of all the archives of one image.
#[derive(Default)]
pub(crate) struct Spent {
    entries: u64,
    bytes: u64,
}

/// Hands each entry of a tar stream to `visit`, within the limits.
pub(crate) fn each_entry(
    stream: impl Read,
    spent: &mut Spent,
    mut visit: impl FnMut(&mut tar::Entry<'_, &mut dyn Read>) -> io::Result<()>,
) -> io::Result<()> {
    let allowance = Cell::new(HEADER_BYTES.most);
    let mut stream = Metered { stream, allowance: &allowance };
    let mut archive = tar::Archive::new(&mut stream as &mut dyn Read);
    for entry in archive.entries()? {
        let mut entry = entry?;
        spent.entries += 1;
        // Long headers count too, since a million of them would take an hour.
        let header = HEADER_BYTES.most - allowance.get().min(HEADER_BYTES.most);
        spent.bytes = spent.bytes.saturating_add(entry.size()).saturating_add(header);
        ENTRIES.admit(spent.entries)?;
        BYTES.admit(spent.bytes)?;
        allowance.set(entry.size() + HEADER_BYTES.most);
        visit(&mut entry)?;
        io::copy(&mut entry, &mut io::sink())?;
        allowance.set(HEADER_BYTES.most);
    }
    Ok(())
}

/// `tar` reads a long name or an extended header whole into memory, whatever size it states.
struct Metered<'a, R> {
    stream: R,
    allowance: &'a Cell<u64>,
}

impl<R: Read> Read for Metered<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.stream.read(buffer)?;
        let left = self.allowance.get().checked_sub(count as u64).ok_or_else(|| HEADER_BYTES.refusal())?;
        self.allowance.set(left);
        Ok(count)
    }
}
