//! An image as it is stored: a tar file or a folder, with manifests and layers in it.

mod blobs;
mod compression;
mod manifest;

use std::path::Path;

use deployment::files::{name_of, start_of};

pub(crate) use self::blobs::{Blobs, explained};
pub(crate) use self::compression::decompressed;
pub(crate) use self::manifest::{Configuration, Manifest, Process};

const SUFFIXES: [&str; 5] = [".tar", ".tar.gz", ".tgz", ".tar.zst", ".oci"];

/// Whether `path` is meant as an image, going by its name or its first bytes.
pub fn is_image(path: &Path) -> bool {
    if path.is_dir() {
        let has = |name: &str| path.join(name).is_file();
        return has("oci-layout") || (has("manifest.json") && (has("repositories") || has("config.json")));
    }
    let name = name_of(path).to_ascii_lowercase();
    path.is_file()
        && (SUFFIXES.iter().any(|suffix| name.ends_with(suffix)) || start_of(path).get(257..262) == Some(b"ustar"))
}
