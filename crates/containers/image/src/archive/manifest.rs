//! Which layers an image has, and how it is configured: Docker's `manifest.json`, or the OCI image specification.

use std::collections::BTreeMap;
use std::io;

use serde::Deserialize;

use super::Blobs;
use crate::limits;

const NAME_ANNOTATIONS: [&str; 2] = ["io.containerd.image.name", "org.opencontainers.image.ref.name"];
/// A name leads to a list of platforms, which leads to a manifest.
const DEEPEST_INDEX: usize = 4;

pub(crate) struct Manifest {
    pub(crate) name: Option<String>,
    pub(crate) configuration: Configuration,
    /// The names of their blobs, the lowest first.
    pub(crate) layers: Vec<String>,
}

#[derive(Debug, Deserialize)]
pub(crate) struct Configuration {
    #[serde(default)]
    pub(crate) os: String,
    #[serde(default)]
    pub(crate) architecture: String,
    #[serde(default, rename = "config", deserialize_with = "null_as_default")]
    pub(crate) process: Process,
}

#[derive(Default, Debug, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
pub(crate) struct Process {
    pub(crate) env: Option<Vec<String>>,
    pub(crate) entrypoint: Option<Vec<String>>,
    pub(crate) cmd: Option<Vec<String>>,
    pub(crate) working_dir: Option<String>,
}

fn null_as_default<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Process, D::Error> {
    Ok(Option::deserialize(deserializer)?.unwrap_or_default())
}

/// An item of Docker's `manifest.json`.
#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Saved {
    config: String,
    repo_tags: Option<Vec<String>>,
    layers: Option<Vec<String>>,
}

/// An OCI index or manifest.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Document {
    manifests: Vec<Descriptor>,
    config: Option<Descriptor>,
    layers: Vec<Descriptor>,
}

#[derive(Deserialize)]
struct Descriptor {
    digest: String,
    platform: Option<Platform>,
    #[serde(default)]
    annotations: BTreeMap<String, String>,
}

#[derive(Deserialize)]
struct Platform {
    os: String,
    architecture: String,
}

impl Descriptor {
    fn blob(&self) -> String {
        format!("blobs/{}", self.digest.replacen(':', "/", 1))
    }

    fn name(&self) -> Option<String> {
        NAME_ANNOTATIONS.iter().find_map(|key| self.annotations.get(*key)).cloned()
    }

    /// An attestation has the platform `unknown/unknown`.
    fn is_for_linux(&self) -> bool {
        self.platform.as_ref().is_none_or(|platform| platform.os == "linux")
            && !self.annotations.contains_key("io.containerd.manifest.subject")
    }

    fn is_for_amd64(&self) -> bool {
        self.platform.as_ref().is_some_and(|platform| platform.architecture == "amd64")
    }
}

impl Manifest {
    pub(crate) fn read(blobs: &Blobs) -> io::Result<Self> {
        let (name, configuration, layers) = if blobs.has("manifest.json") {
            of_docker(blobs)?
        } else if blobs.has("index.json") {
            of_oci(blobs)?
        } else {
            let hint = "write one with `docker save`, and not `docker export`";
            return Err(io::Error::other(format!(
                "this is not an image, since it has no manifest.json or index.json: {hint}"
            )));
        };
        limits::LAYERS.admit(layers.len() as u64)?;
        let configuration: Configuration = blobs.json(&configuration)?;
        if configuration.os == "windows" {
            return Err(io::Error::other("this is an image for Windows, and only those for Linux are read"));
        }
        Ok(Self { name, configuration, layers })
    }
}

/// The image's name, and those of the blobs of its configuration and its layers.
type Names = (Option<String>, String, Vec<String>);

fn of_docker(blobs: &Blobs) -> io::Result<Names> {
    let mut saved: Vec<Saved> = blobs.json("manifest.json")?;
    let name_of = |saved: &Saved| saved.repo_tags.iter().flatten().next().cloned();
    saved.dedup_by(|one, other| one.config == other.config);
    if saved.len() > 1 {
        return Err(several(saved.iter().map(name_of)));
    }
    let only = saved.pop().ok_or_else(|| io::Error::other("its manifest.json lists no image"))?;
    Ok((name_of(&only), only.config, only.layers.unwrap_or_default()))
}

fn of_oci(blobs: &Blobs) -> io::Result<Names> {
    let mut document: Document = blobs.json("index.json")?;
    let mut name = None;
    for _ in 0..DEEPEST_INDEX {
        if let Some(configuration) = document.config {
            return Ok((name, configuration.blob(), document.layers.iter().map(Descriptor::blob).collect()));
        }
        // An archive often has the blobs of only one of the platforms that it lists.
        let mut candidates = document.manifests;
        candidates.retain(|it| it.is_for_linux() && blobs.has(&it.blob()));
        if candidates.iter().any(Descriptor::is_for_amd64) {
            candidates.retain(|it| it.platform.is_none() || it.is_for_amd64());
        }
        let Some(first) = candidates.first() else { break };
        let is_another = |other: &Descriptor| {
            other.digest != first.digest && (other.platform.is_none() || other.name() != first.name())
        };
        if candidates.iter().any(is_another) {
            return Err(several(candidates.iter().map(Descriptor::name)));
        }
        name = name.or(first.name());
        document = blobs.json(&first.blob())?;
    }
    Err(io::Error::other("its index.json leads to no image for Linux"))
}

fn several(names: impl Iterator<Item = Option<String>>) -> io::Error {
    let names: Vec<_> = names.take(8).map(|name| name.unwrap_or_else(|| "one without a name".to_owned())).collect();
    io::Error::other(format!("it holds several images ({}): save one of them alone", names.join(", ")))
}
