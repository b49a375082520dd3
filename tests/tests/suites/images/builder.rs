//! Writes images as the tools do.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use flate2::write::GzEncoder;
use ruzstd::encoding::{CompressionLevel, compress_to_vec};
use serde_json::{Value, json};
use tar::{EntryType, Header};
use wholoads_tests::product::Answer;
use wholoads_tests::{cache, files, wholoads};

pub(super) struct Layer(tar::Builder<Vec<u8>>);

impl Layer {
    pub(super) fn new() -> Self {
        Self(tar::Builder::new(Vec::new()))
    }

    pub(super) fn file(mut self, path: &str, contents: impl AsRef<[u8]>) -> Self {
        let contents = contents.as_ref();
        self.0.append_data(&mut header(EntryType::Regular, contents.len() as u64), path, contents).unwrap();
        self
    }

    /// A file or folder of this machine, with its links followed.
    pub(super) fn copy(mut self, from: &Path, path: &str) -> Self {
        if from.is_dir() { self.0.append_dir_all(path, from) } else { self.0.append_path_with_name(from, path) }
            .unwrap();
        self
    }

    pub(super) fn link(self, path: &str, target: impl AsRef<Path>) -> Self {
        self.link_of_kind(EntryType::Symlink, path, target.as_ref())
    }

    pub(super) fn hard_link(self, path: &str, target: impl AsRef<Path>) -> Self {
        self.link_of_kind(EntryType::Link, path, target.as_ref())
    }

    fn link_of_kind(mut self, kind: EntryType, path: &str, target: &Path) -> Self {
        self.0.append_link(&mut header(kind, 0), path, target).unwrap();
        self
    }

    /// An entry that `tar` would not write: with any name, and a stated size that no contents follow.
    pub(super) fn raw(mut self, kind: EntryType, name: &str, size: u64) -> Self {
        let mut header = header(kind, size);
        header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
        header.set_cksum();
        self.0.append(&header, std::io::empty()).unwrap();
        self
    }

    pub(super) fn plain(self) -> Vec<u8> {
        self.0.into_inner().unwrap()
    }

    pub(super) fn gzip(self) -> Vec<u8> {
        gzip(&self.plain())
    }

    /// In two frames and one that is to be skipped, as `zstd:chunked` has them.
    pub(super) fn zstd(self) -> Vec<u8> {
        let plain = self.plain();
        let (start, end) = plain.split_at(plain.len() / 3);
        let frame = |bytes| compress_to_vec(bytes, CompressionLevel::Fastest);
        [frame(start), b"\x50\x2a\x4d\x18\x02\0\0\0hi".to_vec(), frame(end)].concat()
    }
}

fn header(kind: EntryType, size: u64) -> Header {
    let mut header = Header::new_gnu();
    header.set_entry_type(kind);
    header.set_mode(0o644);
    header.set_size(size);
    header
}

pub(super) fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

pub(super) struct Image {
    /// The `config` object of its configuration.
    pub(super) process: Value,
    pub(super) layers: Vec<Vec<u8>>,
}

impl Image {
    fn configuration(&self) -> String {
        json!({ "os": "linux", "architecture": "amd64", "config": self.process }).to_string()
    }

    /// As `docker save` writes it.
    pub(super) fn saved(&self) -> Vec<u8> {
        let names: Vec<_> = (0..self.layers.len()).map(|number| format!("{number}/layer.tar")).collect();
        let manifest = json!([{ "Config": "c.json", "RepoTags": ["shop:1"], "Layers": names }]);
        let layers = names.iter().zip(&self.layers).fold(Layer::new(), |all, (name, layer)| all.file(name, layer));
        layers.file("c.json", self.configuration()).file("manifest.json", manifest.to_string()).plain()
    }

    pub(super) fn save(&self, file: PathBuf) -> Result<PathBuf> {
        files::write(&file, self.saved())?;
        Ok(file)
    }

    /// An OCI folder whose index also lists an attestation, and a platform whose blobs were not pulled.
    pub(super) fn write_oci(&self, folder: &Path) -> Result<()> {
        let mut count = 0;
        let mut blob = |bytes: &[u8]| {
            count += 1;
            files::write(&folder.join(format!("blobs/sha256/{count:064x}")), bytes).unwrap();
            format!("sha256:{count:064x}")
        };
        let layers: Vec<_> = self.layers.iter().map(|layer| json!({ "digest": blob(layer) })).collect();
        let manifest = json!({ "config": { "digest": blob(self.configuration().as_bytes()) }, "layers": layers });
        let platforms = json!({ "manifests": [
            { "digest": "sha256:absent", "platform": { "os": "linux", "architecture": "arm64" } },
            { "digest": blob(b"{}"), "platform": { "os": "unknown", "architecture": "unknown" } },
            { "digest": blob(manifest.to_string().as_bytes()), "platform": { "os": "linux", "architecture": "amd64" } },
        ] });
        let name = json!({ "org.opencontainers.image.ref.name": "shop:1" });
        let index = json!({ "manifests": [{ "digest": blob(platforms.to_string().as_bytes()), "annotations": name }] });
        files::write(&folder.join("index.json"), index.to_string())?;
        files::write(&folder.join("oci-layout"), r#"{"imageLayoutVersion":"1.0.0"}"#)
    }

    pub(super) fn check(&self) -> Result<Answer> {
        let folder = cache::scratch()?;
        ask(&["check", &files::text(&self.save(folder.path().join("image.tar"))?)])
    }
}

/// Runs the product, which must leave nothing in the temporary folder and never name that.
pub(super) fn ask(arguments: &[&str]) -> Result<Answer> {
    let temporary = cache::scratch()?;
    let answer = Answer::of(wholoads()?.env("TMPDIR", temporary.path()).args(arguments).args(["--format", "json"]))?;
    assert_eq!(std::fs::read_dir(temporary.path())?.count(), 0, "files are left behind");
    assert!(!answer.json.to_string().contains(&files::text(temporary.path())), "{}", answer.json);
    Ok(answer)
}
