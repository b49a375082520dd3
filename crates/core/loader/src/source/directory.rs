//! The central directory of a zip file, found and judged by the rules of the JDK's `ZipFile`.
//!
//! Plain records are read in place, since decoding them in full takes most of the time of a short run. The `zip`
//! crate decodes a directory with anything more: zip64 fields, repeated names, or names that are not UTF-8. It is
//! shown only a directory that the JDK would accept, without the parts that the JDK ignores, because each of the two
//! rejects archives that the other reads.

use std::io::{self, Read, Seek, SeekFrom};

use zip::read::{ArchiveOffset, Config};
use zip::{CompressionMethod, ZipArchive};

use super::error::{BAD_METHOD, NO_END};
use super::objections::{Deferred, Objections};
use super::{Bytes, Fault, Paths, limits};

pub(super) const LOCAL_HEADER: &[u8] = b"PK\x03\x04";
const RECORD: &[u8] = b"PK\x01\x02";
const END: &[u8] = b"PK\x05\x06";
const END_64: &[u8] = b"PK\x06\x06";
const LOCATOR_64: &[u8] = b"PK\x06\x07";
pub(super) const RECORD_SIZE: usize = 46;
const END_SIZE: usize = 22;
pub(super) const ZIP_64_FIELD: u64 = 1;

/// Where the data of one entry is.
pub(super) struct Entry {
    pub(super) header: u64,
    pub(super) compressed_size: u64,
    pub(super) size: u64,
    pub(super) crc: u32,
    pub(super) is_stored: bool,
}

/// The undecoded records.
pub(super) struct RawDirectory {
    pub(super) records: Vec<u8>,
    /// Where the archive says that the records are.
    offset: u64,
    /// How many bytes, such as a launch script, come before the archive.
    prefix: u64,
    /// How many records the archive says that there are.
    stated_count: u64,
}

/// The little-endian number of `width` bytes at `at`; zero past the end.
#[inline]
pub(crate) fn number(bytes: &[u8], at: usize, width: usize) -> u64 {
    bytes.get(at..at + width).map_or(0, |field| field.iter().rev().fold(0, |sum, &byte| sum << 8 | u64::from(byte)))
}

/// The lengths of the name, the extra fields and the comment that follow a record.
#[inline]
pub(super) fn lengths(record: &[u8]) -> [usize; 3] {
    [28, 30, 32].map(|at| number(record, at, 2) as usize)
}

fn damaged(message: &'static str) -> Fault {
    Fault::zip("the archive is damaged", message)
}

impl RawDirectory {
    pub(super) fn read(bytes: &Bytes) -> Result<Self, Fault> {
        if bytes.len() == 0 {
            return Err(Fault::zip("the file has no contents", "zip file is empty"));
        }
        let (mut position, end) = find_end(bytes)?;
        let mut size = number(&end, 12, 4);
        let mut offset = number(&end, 16, 4);
        let mut stated_count = number(&end, 10, 2);
        if let Some((position_64, end_64)) = find_end_64(bytes, position) {
            let size_64 = number(&end_64, 40, 8);
            let offset_64 = number(&end_64, 48, 8);
            let agrees = |short, long| short == long || short == u64::from(u32::MAX);
            if agrees(size, size_64) && agrees(offset, offset_64) {
                position = position_64;
                size = size_64;
                offset = offset_64;
                stated_count = number(&end_64, 32, 8);
            }
        }
        let start =
            position.checked_sub(size).ok_or_else(|| damaged("invalid END header (bad central directory size)"))?;
        let prefix =
            start.checked_sub(offset).ok_or_else(|| damaged("invalid END header (bad central directory offset)"))?;
        Ok(Self { records: bytes.read(start, limits::DIRECTORY.admit(size)?)?, offset, prefix, stated_count })
    }

    /// Of entries with one name the last wins, as in the JDK.
    pub(super) fn decode(mut self) -> Result<(Paths, Vec<Entry>, Objections), Fault> {
        let mut objections = Objections::default();
        objections.examine_count(self.stated_count, self.records.len());
        let (count, has_zip_64) = self.check_records(&mut objections)?;
        let count = limits::ENTRIES.admit(count)?;
        let plain = if has_zip_64 { None } else { self.decode_plain(count) };
        let (paths, entries) = plain.map_or_else(|| self.decode_in_full(count), Ok)?;
        let code = paths.iter().zip(&entries).filter(|(path, _)| path.ends_with(".class") || path.ends_with(".jar"));
        limits::INFLATED.admit(code.fold(0, |sum, (_, entry)| entry.size.saturating_add(sum)))?;
        Ok((paths, entries, objections))
    }

    fn decode_plain(&self, count: usize) -> Option<(Paths, Vec<Entry>)> {
        let mut paths = Paths::default();
        let mut entries = Vec::with_capacity(count);
        let mut rest = &self.records[..];
        while let Some((record, after)) = rest.split_first_chunk::<RECORD_SIZE>() {
            let [name, extra, comment] = lengths(record);
            let [crc, compressed_size, size, header] = [16, 20, 24, 42].map(|at| number(record, at, 4));
            // The entry would start behind the directory, as one whose offset is in a zip64 field does.
            if header >= self.offset {
                return None;
            }
            paths.push(str::from_utf8(&after[..name]).ok()?);
            let is_stored = number(record, 10, 2) == 0;
            entries.push(Entry { header: header + self.prefix, compressed_size, size, crc: crc as u32, is_stored });
            rest = &after[name + extra + comment..];
        }
        if paths.are_distinct() { Some((paths, entries)) } else { None }
    }

    fn decode_in_full(self, count: usize) -> Result<(Paths, Vec<Entry>), Fault> {
        let mut paths = Paths::default();
        let mut entries = Vec::with_capacity(count);
        let undecodable = |error| Fault::new(format!("the archive is damaged ({error})"));
        let config = Config { archive_offset: ArchiveOffset::Known(0) };
        let prefix = self.prefix;
        let mut archive = ZipArchive::with_config(config, self.into_image(count as u64)).map_err(undecodable)?;
        for index in 0..archive.len() {
            let file = archive.by_index_raw(index).map_err(undecodable)?;
            paths.push(file.name());
            entries.push(Entry {
                header: file.header_start().saturating_add(prefix),
                compressed_size: file.compressed_size(),
                size: file.size(),
                crc: file.crc32(),
                is_stored: file.compression() == CompressionMethod::STORE,
            });
        }
        Ok((paths, entries))
    }

    /// Makes the checks of every JDK, and counts the records: the JDK does not trust the stated count, which wraps
    /// round. Also says whether any needs its zip64 field.
    fn check_records(&mut self, objections: &mut Objections) -> Result<(u64, bool), Fault> {
        const UTF_8_FLAG: u8 = 0x08;
        let total = self.records.len();
        let mut rest = &mut self.records[..];
        let mut count = 0;
        let mut has_zip_64 = false;
        while rest.len() >= RECORD_SIZE {
            let [name, extra, comment] = lengths(rest);
            let position = total - rest.len();
            let method = number(rest, 10, 2);
            if !rest.starts_with(RECORD) {
                return Err(damaged("invalid CEN header (bad signature)"));
            } else if rest[8] & 1 != 0 {
                return Err(Fault::zip("the archive is encrypted", "invalid CEN header (encrypted entry)"));
            } else if !matches!(method, 0 | 8) {
                return Err(Fault::zip("an entry is not deflated", format!("{BAD_METHOD}: {method})")));
            }
            let Some((record, next)) = rest.split_at_mut_checked(RECORD_SIZE + name + extra + comment) else {
                return Err(damaged("invalid CEN header (bad header size)"));
            };
            objections.examine(record, position);
            // `JarFile` reads every name as UTF-8, and the `zip` crate only one with this flag.
            record[9] |= UTF_8_FLAG;
            has_zip_64 |= tidy_extra_fields(record);
            rest = next;
            count += 1;
        }
        if rest.is_empty() { Ok((count, has_zip_64)) } else { Err(damaged("invalid CEN header (bad header size)")) }
    }

    /// The records where the archive has them, closed by zip64 end records with the true count.
    fn into_image(self, count: u64) -> Image {
        let size = self.records.len() as u64;
        let mut tail = self.records;
        tail.extend([END_64, &44_u64.to_le_bytes(), &[45, 0, 45, 0], &[0; 8]].concat());
        tail.extend([count, count, size, self.offset].into_iter().flat_map(u64::to_le_bytes));
        tail.extend([LOCATOR_64, &[0; 4], &(self.offset + size).to_le_bytes(), &1_u32.to_le_bytes()].concat());
        tail.extend([END, &[0; 4], &[0xFF; 12], &[0; 2]].concat());
        Image { start: self.offset, tail, position: 0 }
    }
}

/// Hides from the `zip` crate every extra field but a zip64 one that the record needs, and says whether there is one.
fn tidy_extra_fields(record: &mut [u8]) -> bool {
    const IGNORED_FIELD: u16 = 0xCAFE;
    let [name, extra, _] = lengths(record);
    let needed = if extra == 0 { 0 } else { Deferred::of(record).bytes() };
    let mut fields = &mut record[RECORD_SIZE + name..][..extra];
    let mut has_zip_64 = false;
    while fields.len() >= 4 {
        let size = (fields.len() - 4).min(number(fields, 2, 2) as usize);
        if number(fields, 0, 2) == ZIP_64_FIELD && needed > 0 && size >= needed {
            has_zip_64 = true;
        } else {
            fields[..2].copy_from_slice(&IGNORED_FIELD.to_le_bytes());
        }
        fields[2..4].copy_from_slice(&(size as u16).to_le_bytes());
        fields = &mut fields[4 + size..];
    }
    has_zip_64
}

/// The position and bytes of the last END record that is one, and not text in a comment or an entry.
fn find_end(bytes: &Bytes) -> Result<(u64, Vec<u8>), Fault> {
    let has = |at: Option<u64>, magic| at.is_some_and(|at| bytes.read(at, 4).is_ok_and(|found| found == magic));
    // Few archives have a comment, so the last bytes alone are tried first.
    for reach in [END_SIZE, END_SIZE + usize::from(u16::MAX)] {
        let start = bytes.len().saturating_sub(reach as u64);
        let tail = bytes.read(start, (bytes.len() - start) as usize)?;
        for (at, end) in tail.windows(END_SIZE).enumerate().rev().filter(|(_, end)| end.starts_with(END)) {
            let position = start + at as u64;
            let records = position.checked_sub(number(end, 12, 4));
            let first_entry = records.and_then(|records| records.checked_sub(number(end, 16, 4)));
            let ends_file = at + END_SIZE + number(end, 20, 2) as usize == tail.len();
            if ends_file || (has(records, RECORD) && has(first_entry, LOCAL_HEADER)) {
                return Ok((position, end.to_vec()));
            }
        }
    }
    Err(Fault::zip("not a zip archive, or cut short", NO_END))
}

fn find_end_64(bytes: &Bytes, end: u64) -> Option<(u64, Vec<u8>)> {
    let locator = bytes.read(end.checked_sub(20)?, 20).ok().filter(|locator| locator.starts_with(LOCATOR_64))?;
    let position = number(&locator, 8, 8);
    bytes.read(position, 56).ok().filter(|record| record.starts_with(END_64)).map(|record| (position, record))
}

/// An archive of which only the end is in memory. The `zip` crate reads an entry's local header before it tells
/// anything of the entry; a blank one spares a read from the disk for each.
struct Image {
    start: u64,
    tail: Vec<u8>,
    position: u64,
}

impl Read for Image {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = match self.position.checked_sub(self.start) {
            Some(at) => self.tail.get(at as usize..).unwrap_or_default().read(buffer)?,
            None => {
                let count = (buffer.len() as u64).min(self.start - self.position) as usize;
                buffer[..count].fill(0);
                let magic = count.min(LOCAL_HEADER.len());
                buffer[..magic].copy_from_slice(&LOCAL_HEADER[..magic]);
                count
            }
        };
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for Image {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::Current(by) => self.position.checked_add_signed(by),
            SeekFrom::End(by) => (self.start + self.tail.len() as u64).checked_add_signed(by),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}
