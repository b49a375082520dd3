//! Container images, with no engine and no network.
//!
//! [`Image::unpack`] applies an image's layers in a temporary folder, and [`Image::launch`] reads what it would start.
//! Nothing in an image is run, and [`loader::image_root`] keeps its paths from leading out of that folder.

mod archive;
mod command;
mod layers;
mod limits;
mod scratch;
mod tree;

use std::path::{Path, PathBuf};

use deployment::InputError;
use loader::image_root;

pub use self::archive::is_image;
use self::archive::{Blobs, Configuration, Manifest};
pub use self::command::{Launch, Program};
use self::scratch::Scratch;
pub use self::scratch::remove_all_unpacked;

/// An image whose files are on disk until it is dropped.
#[derive(Debug)]
pub struct Image {
    file: PathBuf,
    root: PathBuf,
    configuration: Configuration,
    /// Such as `shop:1.0 for linux/amd64, in 7 layers`.
    pub description: String,
    _scratch: Scratch,
}

impl Image {
    /// Reads the output of `docker save`, an OCI archive, or a folder with the contents of either.
    pub fn unpack(file: &Path) -> Result<Self, InputError> {
        Self::try_unpack(file).map_err(|error| InputError::in_file(file, error.to_string()))
    }

    fn try_unpack(file: &Path) -> std::io::Result<Self> {
        let scratch = Scratch::new()?;
        let blobs = Blobs::open(file, scratch.path())?;
        let Manifest { name, configuration, layers } = Manifest::read(&blobs)?;
        let root = scratch.path().join(image_root::FOLDER_NAME);
        layers::apply(&blobs, &layers, &scratch.path().join("contents"))?.write_to(&root)?;

        let Configuration { os, architecture, .. } = &configuration;
        let plural = if layers.len() == 1 { "" } else { "s" };
        let name = name.unwrap_or_else(|| "without a name".to_owned());
        let description = format!("{name} for {os}/{architecture}, in {} layer{plural}", layers.len());
        Ok(Self { file: file.to_owned(), root, configuration, description, _scratch: scratch })
    }

    /// What its entry point and command start.
    pub fn launch(&self) -> Result<Launch, InputError> {
        command::find(&self.root, &self.configuration.process)
            .map_err(|problem| InputError::in_file(&self.file, problem))
    }
}
