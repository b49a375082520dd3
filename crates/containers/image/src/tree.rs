//! An image's file system in memory. Links are followed here and never on disk, so none can lead a write elsewhere.

use std::cell::Cell;
use std::collections::{BTreeMap, HashSet};
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use crate::limits;

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

#[derive(Clone)]
pub(crate) enum Kind {
    Folder,
    /// With where its contents are.
    File(PathBuf),
    Link(String),
}

struct Node {
    kind: Kind,
    /// The last layer that has put it, or anything below it, there.
    layer: usize,
}

#[derive(Default)]
pub(crate) struct Tree {
    /// By paths that start with a slash and pass through no link. The root is the empty path, and has no node.
    nodes: BTreeMap<String, Node>,
    layer: usize,
    /// The paths below which this layer has hidden all that is lower.
    cleared: HashSet<String>,
    name_bytes: u64,
    /// The bytes of all the paths that have been looked up.
    searched_bytes: Cell<u64>,
}

impl Tree {
    pub(crate) fn begin_layer(&mut self) {
        self.layer += 1;
        self.cleared.clear();
    }

    /// Where `path` leads, whether or not anything is there. `None` for a loop of links.
    fn resolve(&self, path: &str) -> io::Result<Option<String>> {
        let mut pending: Vec<&str> = path.rsplit('/').collect();
        let mut real = String::new();
        let mut links = 0;
        while let Some(name) = pending.pop() {
            let parent_length = real.len();
            match name {
                "" | "." => continue,
                ".." => real.truncate(real.rfind('/').unwrap_or(0)),
                name => real.extend(["/", name]),
            }
            self.searched_bytes.set(self.searched_bytes.get() + real.len() as u64 + 16);
            limits::SEARCHED_BYTES.admit(self.searched_bytes.get())?;
            if let Some(Node { kind: Kind::Link(target), .. }) = self.nodes.get(&real) {
                links += 1;
                if links > MOST_LINKS {
                    return Ok(None);
                }
                real.truncate(if target.starts_with('/') { 0 } else { parent_length });
                pending.extend(target.rsplit('/'));
            }
        }
        Ok(Some(real))
    }

    /// The path of `name` in `folder`, without following `name` itself.
    fn path_in(&self, folder: &str, name: &str) -> io::Result<Option<String>> {
        if matches!(name, "" | "." | "..") {
            return Ok(None);
        }
        Ok(self.resolve(folder)?.map(|folder| format!("{folder}/{name}")))
    }

    /// What a hard link to `path` is.
    pub(crate) fn kind_at(&self, path: &str) -> io::Result<Option<Kind>> {
        let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
        Ok(self.path_in(folder, name)?.and_then(|path| self.nodes.get(&path)).map(|node| node.kind.clone()))
    }

    pub(crate) fn insert(&mut self, folder: &str, name: &str, kind: Kind) -> io::Result<()> {
        let Some(path) = self.path_in(folder, name)? else { return Ok(()) };
        limits::PATH_BYTES.admit(path.len() as u64)?;
        limits::DEPTH.admit(path.matches('/').count() as u64)?;
        self.make_folders_above(&path)?;
        // Only a folder over a folder keeps what is in it.
        if !matches!(kind, Kind::Folder) {
            self.remove_below(&path, usize::MAX);
        }
        self.put(path, kind)
    }

    fn make_folders_above(&mut self, path: &str) -> io::Result<()> {
        for (end, _) in path.rmatch_indices('/').filter(|&(end, _)| end > 0) {
            match self.nodes.get(&path[..end]) {
                Some(Node { kind: Kind::Folder, layer }) if *layer == self.layer => break,
                _ => self.put(path[..end].to_owned(), Kind::Folder)?,
            }
        }
        Ok(())
    }

    fn put(&mut self, path: String, kind: Kind) -> io::Result<()> {
        self.name_bytes += (path.len() + if let Kind::Link(target) = &kind { target.len() } else { 0 }) as u64;
        limits::NAME_BYTES.admit(self.name_bytes)?;
        self.nodes.insert(path, Node { kind, layer: self.layer });
        limits::ENTRIES.admit(self.nodes.len() as u64)
    }

    /// A whiteout never hides what its own layer has, whichever comes first in the archive.
    pub(crate) fn hide_lower(&mut self, folder: &str, name: &str) -> io::Result<()> {
        let Some(path) = self.path_in(folder, name)? else { return Ok(()) };
        if self.nodes.get(&path).is_some_and(|node| node.layer < self.layer) {
            self.nodes.remove(&path);
        }
        self.clear(path);
        Ok(())
    }

    pub(crate) fn hide_lower_in(&mut self, folder: &str) -> io::Result<()> {
        if let Some(path) = self.resolve(folder)? {
            self.clear(path);
        }
        Ok(())
    }

    fn clear(&mut self, path: String) {
        if !self.cleared.contains(&path) {
            self.remove_below(&path, self.layer);
            self.cleared.insert(path);
        }
    }

    fn remove_below(&mut self, path: &str, lower_than: usize) {
        // `0` is the character after `/`.
        let below = format!("{path}/")..format!("{path}0");
        self.nodes.extract_if(below, |_, node| node.layer < lower_than).for_each(drop);
    }

    /// Links come last and lead straight to a path below `root`, so nothing is ever written through one.
    pub(crate) fn write_to(&self, root: &Path) -> io::Result<()> {
        fs::create_dir(root)?;
        let mut links = Vec::new();
        for (path, node) in &self.nodes {
            let Some(on_disk) = below(root, path) else { continue };
            match &node.kind {
                Kind::Folder => tolerating_name(fs::create_dir(on_disk))?,
                Kind::File(contents) => tolerating_name(hard_link_or_move(contents, &on_disk))?,
                Kind::Link(_) => links.extend(self.resolve(path)?.and_then(|it| below(root, &it)).zip(Some(on_disk))),
            }
        }
        links.iter().try_for_each(|(target, link)| tolerating_name(symbolic_link(target, link)))
    }
}

/// `None` for a name that means something else on this system, as `C:` and `a\..` do on Windows.
fn below(root: &Path, path: &str) -> Option<PathBuf> {
    let mut on_disk = root.to_owned();
    for name in path.split('/').skip(1) {
        let is_plain = Path::new(name).components().eq([Component::Normal(name.as_ref())]);
        on_disk.push(Some(name).filter(|_| is_plain)?);
    }
    Some(on_disk)
}

/// This disk may not tell `a` from `A`, or may refuse a name. Such files are a terminal's or a manual's, not Java's.
fn tolerating_name(written: io::Result<()>) -> io::Result<()> {
    use io::ErrorKind::{AlreadyExists, InvalidFilename, InvalidInput, NotADirectory, NotFound};
    match written {
        Err(error)
            if matches!(error.kind(), AlreadyExists | InvalidFilename | InvalidInput | NotADirectory | NotFound) =>
        {
            tracing::warn!("a file of the image is left out: {error}");
            Ok(())
        }
        other => other,
    }
}

fn hard_link_or_move(contents: &Path, file: &Path) -> io::Result<()> {
    match fs::hard_link(contents, file) {
        // Some disks have no hard links. Moving takes no more room, whatever the number of names for one file.
        Err(error) if error.kind() != io::ErrorKind::AlreadyExists => fs::rename(contents, file),
        linked => linked,
    }
}

#[cfg(unix)]
fn symbolic_link(target: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

/// Windows lets only some users make links.
#[cfg(windows)]
fn symbolic_link(target: &Path, link: &Path) -> io::Result<()> {
    if target.is_dir() {
        return std::os::windows::fs::symlink_dir(target, link);
    }
    fs::hard_link(target, link)
}
