//! Opens sources, each once.

use std::fmt;
use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, Weak};

use rustc_hash::FxHashMap;

use super::archive::{Archive, ContentsCache};
use super::bytes::Stamp;
use super::folder::Folder;
use super::{Bytes, Fault, Location, Nested, Place, ReadError, Reading, Source, SourceKind, limits, lock};
use crate::{JvmOptions, Memo};

/// Opens sources, and remembers them, so that a what-if or a second webapp parses nothing twice. Opening a path
/// again reads only what has changed on disk since. Cheap to clone.
#[derive(Clone, Default)]
pub struct Library {
    caches: Arc<Caches>,
    /// How the JVM opens the jars of a class path.
    pub(super) opening: Reading,
}

#[derive(Default)]
pub(super) struct Caches {
    folders: Cache<(PathBuf, bool), Arc<Folder>>,
    archives: Cache<PathBuf, Stamp>,
    /// Each with the source that it is in.
    nested: Cache<Location, Source>,
    contents: ContentsCache,
    memo: Memo,
}

/// A source, and what tells whether it is still current.
type Slot<V> = Arc<Mutex<Option<(V, Source)>>>;

/// Each key has a lock of its own, so that different files open in parallel.
struct Cache<K, V>(Mutex<FxHashMap<K, Slot<V>>>);

impl<K, V> Default for Cache<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Hash + Eq, V> Cache<K, V> {
    fn slot(&self, key: K) -> Slot<V> {
        lock(&self.0).entry(key).or_default().clone()
    }

    fn get_or_open(
        &self,
        key: K,
        version: V,
        memo: &Memo,
        open: impl FnOnce() -> Result<Source, Fault>,
    ) -> Result<Source, Fault>
    where
        V: PartialEq,
    {
        let slot = self.slot(key);
        let mut slot = lock(&slot);
        match &*slot {
            Some((known, source)) if *known == version => return Ok(source.clone()),
            Some(_) => memo.clear(),
            None => {}
        }
        Ok(slot.insert((version, open()?)).1.clone())
    }
}

impl Library {
    /// A library that has opened nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// The same library, whose class paths are those of a JVM with these options.
    pub fn for_options(&self, options: &JvmOptions) -> Self {
        Self { caches: self.caches.clone(), opening: Reading::opening_with(options) }
    }

    /// For what is worked out from its sources. It is emptied when one of them is seen to have changed on disk.
    pub fn memo(&self) -> &Memo {
        &self.caches.memo
    }

    /// A folder; with `follow_links` false, symbolic links below it are invisible.
    pub fn folder(&self, path: &Path, follow_links: bool) -> Result<Source, ReadError> {
        let mut folder = Folder::open(path, follow_links)?;
        let slot = self.caches.folders.slot((path.to_owned(), follow_links));
        let mut slot = lock(&slot);
        match &*slot {
            Some((earlier, source)) if folder.is_same_as(earlier) => return Ok(source.clone()),
            Some((earlier, _)) => {
                self.caches.memo.clear();
                folder.inherit(earlier);
            }
            None => {}
        }
        let folder = Arc::new(folder);
        let source = Source::new(self.place(Location::new(path), SourceKind::Folder, 0), folder.clone());
        Ok(slot.insert((folder, source)).1.clone())
    }

    /// A jar or WAR on disk, as it is stored: see [`Source::for_release`].
    pub fn archive(&self, path: &Path) -> Result<Source, ReadError> {
        let open = || self.open_archive(Bytes::of_file(path)?, Location::new(path), 1);
        let source = Stamp::of_file(path)
            .and_then(|stamp| self.caches.archives.get_or_open(path.to_owned(), stamp, self.memo(), open));
        source.map_err(|fault| fault.at(Location::new(path)))
    }

    /// The library that opened a source, or a new one if that is gone.
    pub(super) fn of(place: &Place) -> Self {
        Self { caches: Weak::upgrade(&place.library).unwrap_or_default(), opening: Reading::default() }
    }

    pub(super) fn nested(&self, outer: &Source, entry: usize, location: Location) -> Result<Source, ReadError> {
        let nesting = outer.0.place.nesting + 1;
        let source = match outer.0.store.clone().nested(entry) {
            Ok(Nested::File(path)) => return self.archive(&path),
            Ok(Nested::Bytes(bytes)) => {
                self.caches.nested.get_or_open(location.clone(), outer.clone(), self.memo(), || {
                    limits::NESTING.admit(nesting.into())?;
                    self.open_archive(bytes, location.clone(), nesting)
                })
            }
            Err(fault) => Err(fault),
        };
        source.map_err(|fault| fault.at(location))
    }

    fn open_archive(&self, bytes: Bytes, location: Location, nesting: u8) -> Result<Source, Fault> {
        let archive = Archive::open(bytes, &self.caches.contents)?;
        Ok(Source::new(self.place(location, SourceKind::Jar, nesting), Arc::new(archive)))
    }

    fn place(&self, location: Location, kind: SourceKind, nesting: u8) -> Place {
        Place { library: Arc::downgrade(&self.caches), nesting, ..Place::new(location, kind) }
    }
}

impl fmt::Debug for Library {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Library").finish_non_exhaustive()
    }
}
