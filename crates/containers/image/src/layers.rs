//! Applies an image's layers, each a tar file of changes to those below it.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read};
use std::path::Path;
use std::time::{Duration, UNIX_EPOCH};

use tar::EntryType;

use crate::archive::{Blobs, decompressed, explained};
use crate::limits::{self, Spent};
use crate::tree::{Kind, Tree};

/// An empty file with this before a name removes what the lower layers have of that name.
const WHITEOUT: &str = ".wh.";
/// An empty file of this name removes all that the lower layers have in its folder.
const OPAQUE_WHITEOUT: &str = ".wh..wh..opq";

/// The contents of each file go into `contents` under a number, so no name in the image decides where they are written.
pub(crate) fn apply(blobs: &Blobs, layers: &[String], contents: &Path) -> io::Result<Tree> {
    fs::create_dir(contents)?;
    let mut tree = Tree::default();
    let mut spent = Spent::default();
    let mut files = 0_u64;
    for (name, number) in layers.iter().zip(1..) {
        tree.begin_layer();
        let mut apply_layer = || {
            limits::each_entry(decompressed(blobs.open_blob(name)?)?, &mut spent, |entry| {
                files += 1;
                apply_entry(entry, &mut tree, &contents.join(files.to_string()))
            })
        };
        apply_layer().map_err(|error| explained(error, &format!("layer {number} cannot be applied")))?;
    }
    Ok(tree)
}

fn apply_entry(entry: &mut tar::Entry<'_, impl Read>, tree: &mut Tree, contents: &Path) -> io::Result<()> {
    let path = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
    let target = String::from_utf8_lossy(&entry.link_name_bytes().unwrap_or_default()).into_owned();
    limits::PATH_BYTES.admit(path.len().max(target.len()) as u64)?;
    let trimmed = path.trim_end_matches('/');
    let (folder, name) = trimmed.rsplit_once('/').unwrap_or(("", trimmed));
    if name == OPAQUE_WHITEOUT {
        return tree.hide_lower_in(folder);
    }
    if let Some(hidden) = name.strip_prefix(WHITEOUT) {
        return tree.hide_lower(folder, hidden);
    }
    let kind = match entry.header().entry_type() {
        EntryType::Directory => Kind::Folder,
        EntryType::Regular if path.ends_with('/') => Kind::Folder,
        EntryType::Regular | EntryType::Continuous | EntryType::GNUSparse => {
            write_contents(entry, contents)?;
            Kind::File(contents.to_owned())
        }
        EntryType::Symlink => Kind::Link(target),
        EntryType::Link => match tree.kind_at(&target)? {
            Some(kind) => kind,
            None => return Ok(()),
        },
        // Devices and pipes hold no classes.
        _ => return Ok(()),
    };
    tree.insert(folder, name, kind)
}

fn write_contents(entry: &mut tar::Entry<'_, impl Read>, path: &Path) -> io::Result<()> {
    let mut file = BufWriter::with_capacity(entry.size().min(256 << 10) as usize, File::create(path)?);
    if io::copy(entry, &mut file)? < entry.size() {
        return Err(io::Error::other("it is cut short"));
    }
    let file = file.into_inner()?;
    // Tomcat compares the time of a WAR with that of the folder it was unpacked to.
    if let Some(time) = entry.header().mtime().ok().and_then(|it| UNIX_EPOCH.checked_add(Duration::from_secs(it))) {
        _ = file.set_modified(time);
    }
    Ok(())
}
