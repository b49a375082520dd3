//! What every kind of source provides: a list of paths, and the bytes behind each.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock};

use hashbrown::HashTable;
use rustc_hash::FxHashMap;

use super::classes::Layout;
use super::limits::{self, Limit};
use super::objections::Objections;
use super::{Bytes, Fault, hash_of};
use crate::summary::Depth;
use crate::{ClassSummary, Exception, Malformed, Name};

pub(crate) type Summary = Result<Arc<ClassSummary>, Arc<Malformed>>;

/// Where an archive that is an entry of a store can be read.
pub(crate) enum Nested {
    File(PathBuf),
    Bytes(Bytes),
}

/// The entries of a folder, archive, JDK module or index, numbered as in its catalogue.
pub(crate) trait Store: Send + Sync {
    fn catalogue(&self) -> &Catalogue;

    fn read(&self, entry: usize, limit: &Limit) -> Result<Vec<u8>, Fault>;

    fn fingerprint(&self, entry: usize) -> Option<(u32, u64)> {
        self.read(entry, &limits::FILE).ok().map(|bytes| (libdeflater::crc32(&bytes), bytes.len() as u64))
    }

    /// Equal for equal contents, if the store knows that without reading them.
    fn content_id(&self) -> Option<u64> {
        None
    }

    /// `module-info.class`, if the store can give it without listing its entries.
    fn module_info(&self) -> Option<Vec<u8>> {
        None
    }

    /// The packages that hold a class, in any order, if the store can give them without listing its entries.
    fn packages(&self) -> Option<Vec<Name>> {
        None
    }

    /// The length of the file, if it is an archive.
    fn archive_size(&self) -> Option<u64> {
        None
    }

    /// What a JDK may refuse the store for, if it is an archive.
    fn objections(&self) -> Option<&Objections> {
        None
    }

    fn is_compressed(&self, _entry: usize) -> bool {
        false
    }

    fn has_code(&self) -> bool {
        true
    }

    /// Whether [`read`](Self::read) can give the entry.
    fn has_contents(&self, _entry: usize) -> bool {
        true
    }

    fn summarise(&self, entry: usize, name: Name, depth: Depth) -> Summary {
        summarise(self.read(entry, &limits::CLASS), name, depth)
    }

    fn nested(self: Arc<Self>, entry: usize) -> Result<Nested, Fault> {
        Ok(Nested::Bytes(Bytes::in_memory(self.read(entry, &limits::NESTED_ARCHIVE)?)))
    }
}

pub(crate) fn summarise(bytes: Result<impl AsRef<[u8]>, Fault>, name: Name, depth: Depth) -> Summary {
    let bytes = bytes.map_err(|_| unreadable(name))?;
    ClassSummary::read(bytes.as_ref(), name, depth).map(Arc::new).map_err(Arc::new)
}

/// A loader that cannot read a class file reports the class as not found.
pub(crate) fn unreadable(name: Name) -> Arc<Malformed> {
    let exception = Exception::CLASS_NOT_FOUND;
    let message = name.dotted();
    Arc::new(Malformed { version: None, name: None, interfaces: Box::default(), exception, message })
}

/// A folder, the versions of a multi-release jar, and whether the classes are the JDK's.
type LayoutKey = (String, Option<(u16, u16)>, bool);

/// The paths of a store, and what has been worked out from them.
pub(crate) struct Catalogue {
    pub(crate) paths: Paths,
    pub(super) layouts: Mutex<FxHashMap<LayoutKey, Arc<Layout>>>,
}

impl Catalogue {
    pub(crate) fn new(paths: Paths) -> Self {
        Self { paths, layouts: Mutex::default() }
    }
}

/// A list of paths in one allocation.
#[derive(Default)]
pub(crate) struct Paths {
    text: String,
    ends: Vec<u32>,
    by_path: OnceLock<HashTable<u32>>,
}

impl Paths {
    pub(crate) fn push(&mut self, path: &str) {
        self.text.push_str(path);
        self.ends.push(self.text.len() as u32);
    }

    #[inline]
    pub(crate) fn get(&self, index: usize) -> &str {
        let start = index.checked_sub(1).map_or(0, |previous| self.ends[previous]);
        &self.text[start as usize..self.ends[index] as usize]
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &str> {
        let mut start = 0;
        self.ends.iter().map(move |&end| &self.text[std::mem::replace(&mut start, end as usize)..end as usize])
    }

    pub(crate) fn find(&self, path: &str) -> Option<usize> {
        self.by_path().find(hash_of(path), |&index| self.get(index as usize) == path).map(|&index| index as usize)
    }

    pub(super) fn are_distinct(&self) -> bool {
        self.by_path().len() == self.ends.len()
    }

    fn by_path(&self) -> &HashTable<u32> {
        self.by_path.get_or_init(|| {
            let mut table = HashTable::with_capacity(self.ends.len());
            let path_at = |&index: &u32| self.get(index as usize);
            for (index, path) in (0..).zip(self.iter()) {
                table.entry(hash_of(path), |it| path_at(it) == path, |it| hash_of(path_at(it))).or_insert(index);
            }
            table
        })
    }
}

impl<S: AsRef<str>> FromIterator<S> for Paths {
    fn from_iter<I: IntoIterator<Item = S>>(paths: I) -> Self {
        let mut all = Self::default();
        paths.into_iter().for_each(|path| all.push(path.as_ref()));
        all
    }
}

/// Files that exist only in memory.
pub(super) struct Memory {
    catalogue: Catalogue,
    contents: Vec<Vec<u8>>,
}

impl Memory {
    pub(super) fn new(entries: Vec<(String, Vec<u8>)>) -> Self {
        let (paths, contents): (Vec<_>, Vec<_>) = entries.into_iter().unzip();
        Self { catalogue: Catalogue::new(paths.into_iter().collect()), contents }
    }
}

impl Store for Memory {
    fn catalogue(&self) -> &Catalogue {
        &self.catalogue
    }

    fn read(&self, entry: usize, _limit: &Limit) -> Result<Vec<u8>, Fault> {
        Ok(self.contents[entry].clone())
    }
}
