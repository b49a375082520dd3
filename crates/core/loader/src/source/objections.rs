//! Flaws in a zip file's directory that only some releases of the JDK mind, or only some ways of reading.

use std::ops::RangeInclusive;

use super::directory::{RECORD_SIZE, ZIP_64_FIELD, lengths, number};
use super::{Fault, ReadError, Source, SourceKind};
use crate::JvmOptions;

const ANY_LATER: u16 = u16::MAX;
const BAD_ZIP_64_SIZE: &str = "Invalid CEN header (invalid zip64 extra data field size)";

/// A way in which Java code reads an archive.
#[derive(Clone, Copy, PartialEq, Eq, Default, Debug)]
pub enum Reading {
    /// `new JarFile`.
    #[default]
    Opening,
    /// The same, under `-Djdk.util.zip.disableZip64ExtraFieldValidation`.
    OpeningLeniently,
    /// `JarFile.entries`.
    Listing,
    /// `JarInputStream`, which never sees the directory.
    Streaming,
}

impl Reading {
    /// The property that has the JDK accept any extra field.
    pub const LENIENCY: &str = "jdk.util.zip.disableZip64ExtraFieldValidation";

    /// How a JVM with these options opens an archive.
    pub fn opening_with(options: &JvmOptions) -> Self {
        match options.property(Self::LENIENCY) {
            Some(value) if value.is_empty() || value.eq_ignore_ascii_case("true") => Self::OpeningLeniently,
            _ => Self::Opening,
        }
    }
}

const ANY_OPENING: &[Reading] = &[Reading::Opening, Reading::OpeningLeniently];

struct Objection {
    readings: &'static [Reading],
    releases: RangeInclusive<u16>,
    fault: Fault,
}

/// The first objection that each reading by each release meets.
#[derive(Default)]
pub(crate) struct Objections(Vec<Objection>);

impl Source {
    /// Why Java `release` cannot read this archive in that way, although this library can.
    pub fn refusal(&self, reading: Reading, release: u16) -> Option<ReadError> {
        let objections = self.0.store.objections().filter(|_| self.kind() == SourceKind::Jar)?;
        let applies = |it: &&Objection| it.readings.contains(&reading) && it.releases.contains(&release);
        Some(objections.0.iter().find(applies)?.fault.clone().at(self.location().clone()))
    }
}

impl Objections {
    fn add(&mut self, readings: &'static [Reading], releases: RangeInclusive<u16>, fault: impl FnOnce() -> Fault) {
        if !self.0.iter().any(|earlier| earlier.readings == readings && earlier.releases == releases) {
            self.0.push(Objection { readings, releases, fault: fault() });
        }
    }

    /// `stated` is the count of entries in the END record.
    pub(super) fn examine_count(&mut self, stated: u64, directory_size: usize) {
        if stated > (directory_size / RECORD_SIZE) as u64 {
            let message = "invalid END header (total entries count too large)";
            self.add(ANY_OPENING, 25..=ANY_LATER, || Fault::zip("the archive overstates its entries", message));
        }
    }

    /// `record` is one whole record, which starts at `position` in the directory.
    pub(super) fn examine(&mut self, record: &[u8], position: usize) {
        let [name_length, extra_length, _] = lengths(record);
        let (name, rest) = record[RECORD_SIZE..].split_at(name_length);
        let (extra, comment) = rest.split_at(extra_length);
        if record.len() > usize::from(u16::MAX) {
            let message = "invalid CEN header (bad header size)";
            self.add(ANY_OPENING, 25..=ANY_LATER, || Fault::zip("an entry's header is too long", message));
        }
        if !name.is_ascii() {
            self.examine_name(name);
        }
        self.examine_extra_fields(record, extra, position);
        if !comment.is_ascii() {
            self.examine_comment(comment, position + record.len() - comment.len());
        }
    }

    fn examine_name(&mut self, name: &[u8]) {
        let Some(malformed) = malformed_input(name, 0) else { return };
        let problem = format!("the name of the entry {} is not UTF-8", name.escape_ascii());
        let zip = |message| Fault::zip(&problem, message);
        self.add(ANY_OPENING, 11..=20, || zip("invalid CEN header (bad entry name)"));
        self.add(ANY_OPENING, 21..=ANY_LATER, || zip("invalid CEN header (bad entry name or comment)"));
        self.add(&[Reading::Listing, Reading::Streaming], 0..=8, || Fault::illegal(&problem, "MALFORMED".into()));
        self.add(&[Reading::Streaming], 9..=24, || Fault::illegal(&problem, malformed));
        self.add(&[Reading::Streaming], 25..=ANY_LATER, || zip("invalid LOC header (bad entry name)"));
    }

    fn examine_comment(&mut self, comment: &[u8], position: usize) {
        let Some(malformed) = malformed_input(comment, position) else { return };
        let problem = "the comment of an entry is not UTF-8";
        self.add(&[Reading::Listing], 0..=8, || Fault::illegal(problem, "MALFORMED".into()));
        self.add(&[Reading::Listing], 9..=20, || Fault::illegal(problem, malformed));
        self.add(ANY_OPENING, 21..=ANY_LATER, || Fault::zip(problem, "invalid CEN header (bad entry name or comment)"));
    }

    /// The updates of July 2023 brought these checks to Java 11 and later.
    fn examine_extra_fields(&mut self, record: &[u8], mut fields: &[u8], position: usize) {
        let deferred = Deferred::of(record);
        if fields.is_empty() && deferred.bytes() > 0 {
            let message = "Invalid CEN header (invalid zip64 extra len size)";
            self.add(ANY_OPENING, 22..=ANY_LATER, || Fault::zip("an entry lacks its zip64 field", message));
        }
        while fields.len() >= 4 {
            let tag = number(fields, 0, 2);
            let Some((data, rest)) = fields[4..].split_at_checked(number(fields, 2, 2) as usize) else {
                return self.add(&[Reading::Opening], 11..=ANY_LATER, || {
                    let message = format!("invalid extra data field size for tag: {tag:#06x} at {position}");
                    Fault::zip("an entry's extra field is cut short", format!("Invalid CEN header ({message})"))
                });
            };
            if tag == ZIP_64_FIELD {
                for (releases, flaw) in [(11..=21, deferred.flaw(data)), (22..=ANY_LATER, deferred.strict_flaw(data))] {
                    let Some(message) = flaw else { continue };
                    self.add(&[Reading::Opening], releases, || {
                        Fault::zip("an entry's zip64 field is invalid", message)
                    });
                }
            }
            fields = rest;
        }
    }
}

/// The numbers that a record leaves to its zip64 field.
pub(super) struct Deferred {
    size: bool,
    compressed_size: bool,
    offset: bool,
    disk: bool,
}

impl Deferred {
    pub(super) fn of(record: &[u8]) -> Self {
        let is_full = |at: usize, width: usize| record[at..at + width].iter().all(|&byte| byte == 0xFF);
        Self { size: is_full(24, 4), compressed_size: is_full(20, 4), offset: is_full(42, 4), disk: is_full(34, 2) }
    }

    /// How long the field must be to hold them.
    pub(super) fn bytes(&self) -> usize {
        let longs = usize::from(self.size) + usize::from(self.compressed_size) + usize::from(self.offset);
        8 * longs + 4 * usize::from(self.disk)
    }

    /// Up to Java 21 a field may have any length that some record could need.
    fn flaw(&self, data: &[u8]) -> Option<&'static str> {
        match data.len() {
            0 if !self.size && !self.compressed_size => None,
            8 | 16 | 24 | 28 if self.size && is_negative(data, 0) => Some("Invalid zip64 extra block size value"),
            16 | 24 | 28 if self.compressed_size && is_negative(data, 1) => {
                Some("Invalid zip64 extra block compressed size value")
            }
            8 | 16 | 24 | 28 => None,
            _ => Some(BAD_ZIP_64_SIZE),
        }
    }

    /// From Java 22 it must have the length that this record needs.
    fn strict_flaw(&self, data: &[u8]) -> Option<&'static str> {
        if data.len() != self.bytes() {
            return Some(BAD_ZIP_64_SIZE);
        }
        let numbers = [
            (self.size, "Invalid zip64 extra block size value"),
            (self.compressed_size, "Invalid zip64 extra block compressed size value"),
            (self.offset, "Invalid zip64 extra block LOC OFFSET value"),
        ];
        let mut present = numbers.into_iter().filter(|&(is_present, _)| is_present).enumerate();
        present.find(|&(index, _)| is_negative(data, index)).map(|(_, (_, message))| message)
    }
}

fn is_negative(longs: &[u8], index: usize) -> bool {
    number(longs, 8 * index, 8).cast_signed() < 0
}

/// What Java 9 and later say of bytes that are not UTF-8, and that lie at `position` in their array.
fn malformed_input(bytes: &[u8], position: usize) -> Option<String> {
    let at = str::from_utf8(bytes).err()?.valid_up_to();
    // Java blames the whole sequence that the first byte announces.
    let length = match bytes[at].leading_ones() {
        length @ (3 | 4) => length,
        _ => 1,
    };
    Some(format!("malformed input off : {}, length : {length}", position + at))
}
