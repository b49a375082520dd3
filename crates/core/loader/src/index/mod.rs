//! Indexes: compact files that stand in for jars and JDKs, and are decoded only as far as they are used.

mod format;
mod write;

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use self::format::{ClassRecord, Contents, Entry, Kind, MAGIC, SourceRecord, Table, VERSION};
pub use self::write::{IndexWriter, Keep, WITHHELD};
use crate::source::limits::{self, Limit};
use crate::source::{Catalogue, Fault, Place, Store, Summary, hash_of, inflate, number, summarise, unreadable};
use crate::summary::Depth;
use crate::{Jdk, Location, Name, ReadError, Source, SourceKind};

/// A file that an [`IndexWriter`] made. Cheap to clone.
///
/// ```
/// use loader::{Index, IndexWriter, Keep, Source};
///
/// let jar = Source::in_memory("x.jar", vec![("ServerInfo.properties".into(), b"server.number=9".to_vec())]);
/// let mut writer = IndexWriter::new();
/// writer.add("lib/catalina.jar", &jar, Keep::Signatures(&|path| path.ends_with(".properties")))?;
///
/// // An index that is compiled in is read from `&include_bytes!("tomcat-9.idx")[..]`.
/// let index = Index::read(writer.finish(), "tomcat-9")?;
/// let (name, catalina) = &index.sources()[0];
/// assert_eq!(name, "lib/catalina.jar");
/// assert_eq!(catalina.location().relative_to("".as_ref()), "tomcat-9/lib/catalina.jar");
/// assert_eq!(catalina.read("ServerInfo.properties")?.unwrap(), b"server.number=9");
/// # Ok::<(), loader::ReadError>(())
/// ```
#[derive(Clone)]
pub struct Index {
    file: Arc<File>,
    sources: Arc<[(String, Source)]>,
}

struct File {
    label: String,
    bytes: Cow<'static, [u8]>,
    checksum: u64,
    table: Table,
    first_block: usize,
    items: Vec<OnceLock<Option<Items>>>,
}

/// An inflated block, and where each item is in it.
struct Items(Vec<u8>, Vec<Range<usize>>);

fn damaged() -> Fault {
    Fault::new("the index is damaged")
}

impl Index {
    /// Reads the table of contents. Errors, and the locations of the sources, start with `label`.
    pub fn read(bytes: impl Into<Cow<'static, [u8]>>, label: &str) -> Result<Self, ReadError> {
        let file = Arc::new(File::read(bytes.into(), label).map_err(|fault| fault.at(Location::new(label)))?);
        let sources = file.table.sources.iter().map(|record| file.source(record, label)).collect();
        Ok(Self { file, sources })
    }

    /// The sources with the names that they were given, in the order in which they were added. A multi-release jar is
    /// as it is stored: see [`Source::for_release`].
    pub fn sources(&self) -> &[(String, Source)] {
        &self.sources
    }

    /// The full versions of the JDKs, in the order in which they were added.
    pub fn jdk_versions(&self) -> impl Iterator<Item = &str> {
        self.file.table.jdks.iter().map(|jdk| jdk.version.as_str())
    }

    /// The JDK of this full version, if there is one.
    pub fn jdk(&self, version: &str) -> Result<Option<Jdk>, ReadError> {
        let Some(jdk) = self.file.table.jdks.iter().find(|jdk| jdk.version == version) else { return Ok(None) };
        let label = format!("jdk-{version}");
        Jdk::of_named_sources(version, jdk.sources.iter().map(|record| self.file.source(record, &label)).collect())
    }
}

impl fmt::Debug for Index {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Index({})", self.file.label)
    }
}

impl File {
    fn read(bytes: Cow<'static, [u8]>, label: &str) -> Result<Self, Fault> {
        let header = bytes.strip_prefix(MAGIC).ok_or_else(|| Fault::new("not an index of wholoads"))?;
        let (version, checksum, table_size) = (number(header, 0, 2), number(header, 2, 4), number(header, 6, 4));
        if version != u64::from(VERSION) {
            return Err(Fault::new(format!(
                "the index has format {version}, and this wholoads reads format {VERSION}"
            )));
        }
        let table = header.get(10..).and_then(|rest| rest.get(..table_size as usize)).ok_or_else(damaged)?;
        // Checking what is compiled in would only page all of it in.
        if matches!(bytes, Cow::Owned(_)) && u64::from(libdeflater::crc32(&header[6..])) != checksum {
            return Err(damaged());
        }
        let first_block = MAGIC.len() + 10 + table.len();
        let table: Table = postcard::from_bytes(table).map_err(|_| damaged())?;
        let items = table.blocks.iter().map(|_| OnceLock::new()).collect();
        Ok(Self { label: label.to_owned(), bytes, checksum, table, first_block, items })
    }

    fn source(self: &Arc<Self>, record: &SourceRecord, label: &str) -> (String, Source) {
        let name = &record.name;
        let (kind, path) = match record.kind {
            Kind::Folder => (SourceKind::Folder, format!("{label}/{name}")),
            Kind::Jar => (SourceKind::Jar, format!("{label}/{name}")),
            Kind::JdkModule => (SourceKind::JdkModule, format!("jrt:/{name}")),
        };
        let store = Indexed { file: self.clone(), record: record.clone(), listing: OnceLock::new() };
        let source = Source::new(Place::new(Location::new(path), kind), Arc::new(store));
        (name.clone(), if record.is_jdk { source.in_jdk() } else { source })
    }

    fn block(&self, index: usize) -> Option<Vec<u8>> {
        let block = self.table.blocks.get(index)?;
        let from_block = self.bytes[self.first_block..].get(usize::try_from(block.offset).ok()?..)?;
        let size = limits::DIRECTORY.admit(block.size.into()).ok()?;
        inflate(from_block.get(..block.compressed_size as usize)?, size, &limits::DIRECTORY).ok()
    }

    fn item(&self, number: u32) -> Option<&[u8]> {
        let index = self.table.blocks.partition_point(|block| block.first_item <= number).checked_sub(1)?;
        let split = || {
            let bytes = self.block(index)?;
            let range = |item: &[u8]| {
                let start = item.as_ptr().addr() - bytes.as_ptr().addr();
                start..start + item.len()
            };
            let ranges = postcard::from_bytes::<Vec<&[u8]>>(&bytes).ok()?.into_iter().map(range).collect();
            Some(Items(bytes, ranges))
        };
        let Items(bytes, ranges) = self.items[index].get_or_init(split).as_ref()?;
        bytes.get(ranges.get(number.checked_sub(self.table.blocks[index].first_item)? as usize)?.clone())
    }
}

/// One source of an index.
struct Indexed {
    file: Arc<File>,
    record: SourceRecord,
    listing: OnceLock<Listing>,
}

struct Listing {
    catalogue: Catalogue,
    contents: Vec<Contents<u32>>,
    fingerprints: Vec<Option<(u32, u64)>>,
}

impl Indexed {
    fn listing(&self) -> &Listing {
        self.listing.get_or_init(|| {
            let block = self.file.block(self.record.listing as usize).unwrap_or_default();
            let entries: Vec<Entry<'_>> = postcard::from_bytes(&block).unwrap_or_else(|_| {
                tracing::error!("{}: the index is damaged at {}", self.file.label, self.record.name);
                Vec::new()
            });
            let mut item = 0_i64;
            let mut advance = |difference| {
                item = item.wrapping_add(difference);
                item as u32
            };
            Listing {
                catalogue: Catalogue::new(entries.iter().map(|entry| entry.path).collect()),
                contents: entries.iter().map(|entry| entry.contents.map(&mut advance)).collect(),
                fingerprints: entries.iter().map(|entry| entry.fingerprint).collect(),
            }
        })
    }
}

impl Store for Indexed {
    fn catalogue(&self) -> &Catalogue {
        &self.listing().catalogue
    }

    fn read(&self, entry: usize, _limit: &Limit) -> Result<Vec<u8>, Fault> {
        match self.listing().contents[entry] {
            Contents::Bytes(item) => self.file.item(item).map(<[u8]>::to_vec).ok_or_else(damaged),
            Contents::Nothing | Contents::Signatures(_) => Err(Fault::new("the index knows the file only by name")),
        }
    }

    fn fingerprint(&self, entry: usize) -> Option<(u32, u64)> {
        self.listing().fingerprints[entry]
    }

    fn content_id(&self) -> Option<u64> {
        Some(hash_of((self.file.checksum, self.record.listing)))
    }

    fn module_info(&self) -> Option<Vec<u8>> {
        self.file.item(self.record.module_info?).map(<[u8]>::to_vec)
    }

    fn has_code(&self) -> bool {
        self.record.has_code
    }

    fn has_contents(&self, entry: usize) -> bool {
        matches!(self.listing().contents[entry], Contents::Bytes(_))
    }

    fn summarise(&self, entry: usize, name: Name, depth: Depth) -> Summary {
        let Contents::Signatures(item) = self.listing().contents[entry] else {
            return summarise(self.read(entry, &limits::CLASS), name, depth);
        };
        let record = self.file.item(item).and_then(|item| postcard::from_bytes::<ClassRecord<'_>>(item).ok());
        record.map(|record| Arc::new(record.into_summary())).ok_or_else(|| unreadable(name))
    }
}
