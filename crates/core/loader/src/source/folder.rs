//! A folder on disk, listed once.

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::bytes::Stamp;
use super::limits::{self, Limit};
use super::{Catalogue, Fault, Location, Nested, Paths, ReadError, Store, Summary, image_root, summarise};
use crate::Name;
use crate::summary::Depth;

struct File {
    /// `None` for a folder.
    stamp: Option<Stamp>,
    /// Handed on to the next listing while the file stays the same.
    summary: OnceLock<(Name, Depth, Summary)>,
}

pub(super) struct Folder {
    root: PathBuf,
    catalogue: Catalogue,
    files: Vec<File>,
}

struct Walk {
    follow_links: bool,
    paths: Paths,
    files: Vec<File>,
    /// The real paths of the folders being listed, by which a link loop is seen.
    open: Vec<PathBuf>,
}

impl Walk {
    fn list(&mut self, listing: fs::ReadDir, real: PathBuf, prefix: &str) -> Result<(), Fault> {
        limits::FOLDER_DEPTH.admit(self.open.len() as u64)?;
        self.open.push(real.clone());
        // Closing each listing before the next is opened keeps deep trees under the limit on open files.
        let mut children: Vec<_> = listing.flatten().map(|child| (child.file_name(), child.metadata())).collect();
        // This disk's order says nothing about the disk that an image will run on.
        if image_root::contains(&real) {
            children.sort_by(|one, other| one.0.cmp(&other.0));
        }
        for (name, metadata) in children {
            let (Some(name), Ok(mut metadata)) = (name.to_str(), metadata) else { continue };
            let mut target = real.join(name);
            if metadata.is_symlink() {
                if !self.follow_links {
                    continue;
                }
                let resolved = target.canonicalize().and_then(|target| Ok((target.metadata()?, target)));
                // The link leads nowhere, or in a circle.
                let Ok(resolved) = resolved else { continue };
                (metadata, target) = resolved;
            }
            limits::ENTRIES.admit(self.files.len() as u64)?;
            if metadata.is_file() {
                self.add(&format!("{prefix}{name}"), Some(Stamp::of(&metadata)));
            } else if metadata.is_dir() && !self.open.iter().any(|open| open.starts_with(&target)) {
                let prefix = format!("{prefix}{name}/");
                self.add(&prefix, None);
                match fs::read_dir(&target) {
                    Ok(listing) => self.list(listing, target, &prefix)?,
                    Err(error) => tracing::warn!("{}: {error}", target.display()),
                }
            }
        }
        self.open.pop();
        Ok(())
    }

    fn add(&mut self, path: &str, stamp: Option<Stamp>) {
        self.paths.push(path);
        self.files.push(File { stamp, summary: OnceLock::new() });
    }
}

impl Folder {
    pub(super) fn open(root: &Path, follow_links: bool) -> Result<Self, ReadError> {
        let mut walk = Walk { follow_links, paths: Paths::default(), files: Vec::new(), open: Vec::new() };
        let mut list = || walk.list(fs::read_dir(root)?, root.canonicalize()?, "");
        list().map_err(|fault| fault.at(Location::new(root)))?;
        Ok(Self { root: root.to_owned(), catalogue: Catalogue::new(walk.paths), files: walk.files })
    }

    fn listing(&self) -> impl Iterator<Item = (&str, Option<Stamp>)> {
        self.catalogue.paths.iter().zip(self.files.iter().map(|file| file.stamp))
    }

    pub(super) fn is_same_as(&self, earlier: &Self) -> bool {
        self.listing().eq(earlier.listing())
    }

    /// Takes over the summaries of the files that have not changed.
    pub(super) fn inherit(&mut self, earlier: &Self) {
        for (path, file) in self.catalogue.paths.iter().zip(&mut self.files) {
            let before = earlier.catalogue.paths.find(path).map(|index| &earlier.files[index]);
            if let Some(before) = before.filter(|before| before.stamp == file.stamp) {
                file.summary = before.summary.clone();
            }
        }
    }

    fn path_of(&self, entry: usize) -> PathBuf {
        self.root.join(self.catalogue.paths.get(entry))
    }
}

impl Store for Folder {
    fn catalogue(&self) -> &Catalogue {
        &self.catalogue
    }

    fn read(&self, entry: usize, limit: &Limit) -> Result<Vec<u8>, Fault> {
        let path = self.path_of(entry);
        let stamp = Stamp::of_file(&path).ok().filter(|&stamp| Some(stamp) == self.files[entry].stamp);
        let mut bytes = vec![0; limit.admit(stamp.ok_or_else(Fault::changed)?.size)?];
        fs::File::open(path)?.read_exact(&mut bytes)?;
        Ok(bytes)
    }

    fn summarise(&self, entry: usize, name: Name, depth: Depth) -> Summary {
        let read = || summarise(self.read(entry, &limits::CLASS), name, depth);
        match self.files[entry].summary.get_or_init(|| (name, depth, read())) {
            (known, known_depth, summary) if (*known, *known_depth) == (name, depth) => summary.clone(),
            _ => read(),
        }
    }

    fn nested(self: Arc<Self>, entry: usize) -> Result<Nested, Fault> {
        Ok(Nested::File(self.path_of(entry)))
    }
}
