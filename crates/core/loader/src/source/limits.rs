//! The sizes past which input is refused. `docs/limits.md` states them.

use super::Fault;

/// An upper bound on something that input controls.
pub(crate) struct Limit {
    most: u64,
    what: &'static str,
}

const MIB: u64 = 1 << 20;

pub(crate) const ENTRIES: Limit = Limit { most: 1_000_000, what: "entries in one archive or folder" };
pub(crate) const DIRECTORY: Limit = Limit { most: 256 * MIB, what: "bytes in the directory of an archive" };
pub(crate) const CLASS: Limit = Limit { most: 64 * MIB, what: "bytes in one class file" };
pub(crate) const FILE: Limit = Limit { most: 128 * MIB, what: "bytes in one file" };
pub(crate) const NESTED_ARCHIVE: Limit = Limit { most: 512 * MIB, what: "bytes in a compressed archive in an archive" };
pub(crate) const INFLATED: Limit = Limit { most: 4096 * MIB, what: "bytes of classes and jars in one archive" };
pub(crate) const UNDERSTATED: Limit = Limit { most: 1024 * MIB, what: "bytes for entries that understate their sizes" };
pub(crate) const NESTING: Limit = Limit { most: 4, what: "archives inside each other" };
pub(crate) const FOLDER_DEPTH: Limit = Limit { most: 256, what: "folders inside each other" };

/// Files whose every line costs far more memory than its bytes.
const SERVICE_FILE: Limit = Limit { most: MIB / 4, what: "bytes in one service file" };
const MANIFEST: Limit = Limit { most: 16 * MIB, what: "bytes in one manifest" };
const PAGE: Limit = Limit { most: 8 * MIB, what: "bytes in one JSP or tag file" };

/// The limit for the file at `path` in an archive or folder.
pub(crate) fn of_file(path: &str) -> &'static Limit {
    match path.rsplit_once('.') {
        _ if path.starts_with("META-INF/services/") => &SERVICE_FILE,
        _ if path.eq_ignore_ascii_case("META-INF/MANIFEST.MF") => &MANIFEST,
        Some((_, "jsp" | "jspf" | "tag" | "tagf")) => &PAGE,
        _ => &FILE,
    }
}

impl Limit {
    /// `amount` as a size in memory, if it is within the limit.
    pub(crate) fn admit(&self, amount: u64) -> Result<usize, Fault> {
        match usize::try_from(amount) {
            Ok(size) if amount <= self.most => Ok(size),
            _ => Err(Fault::new(format!("past the limit of {} {}", self.most, self.what))),
        }
    }
}
