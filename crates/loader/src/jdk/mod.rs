//! A JDK, and the three loaders that a JVM starts with.
#![allow(unused, clippy::all)]

use std::path::{Path, PathBuf};

use crate::{Failure, Library, ReadError, Source, World};

/// A real installation or a built-in index. Cheap to clone.
#[derive(Clone, Debug)]
pub struct Jdk {}

impl Jdk {
    /// Reads the JDK or JRE at `home`.
    pub fn open(home: &Path, library: &Library) -> Result<Self, ReadError> {
        todo!()
    }
    /// The built-in index of this Java release, if there is one.
    pub fn built_in(release: u16) -> Option<Self> {
        todo!()
    }
    /// The releases that have a built-in index.
    pub fn built_in_releases() -> Vec<u16> {
        todo!()
    }
    /// The feature release: 8, 17, 21.
    pub fn release(&self) -> u16 {
        todo!()
    }
    /// The full version, such as `17.0.15`.
    pub fn version(&self) -> &str {
        todo!()
    }
    /// Where it is installed; `None` for an index.
    pub fn home(&self) -> Option<&Path> {
        todo!()
    }
}

/// The options of the `java` launcher that bear on class loading.
#[derive(Clone, Default, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct JvmOptions {}

impl JvmOptions {
    /// Takes in launcher options such as `-Dx=y` and `--add-opens`, with paths relative to `directory`. Options that do
    /// not bear on class loading are ignored; a malformed one is an error that names it.
    pub fn apply(&mut self, arguments: &[String], directory: &Path) -> Result<(), String> {
        todo!()
    }
    /// Whether `--enable-preview` is given.
    pub fn preview_enabled(&self) -> bool {
        todo!()
    }
    /// The system property that `-D` gives.
    pub fn property(&self, name: &str) -> Option<&str> {
        todo!()
    }
}

impl World {
    /// The bootstrap, platform and system loaders of a JVM that has just started, with `class_path` in the system loader.
    /// Fails where the JVM would refuse to start.
    pub fn launch(
        jdk: &Jdk,
        options: &JvmOptions,
        class_path: Vec<Source>,
        library: &Library,
    ) -> Result<Self, Failure> {
        todo!()
    }
}
