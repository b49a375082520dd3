//! One class loader: its names, its sources and its policy.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::name::package_of;
use crate::source::class_name;
use crate::{Name, Policy, Source};

/// A loader of one [`World`](crate::World).
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Debug)]
pub struct LoaderId(pub(crate) u32);

impl LoaderId {
    pub const BOOTSTRAP: Self = Self(0);
    /// The platform loader, or the extension loader of Java 8.
    pub const PLATFORM: Self = Self(1);
    pub const SYSTEM: Self = Self(2);

    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

/// A class loader. Set its fields, then add it to a [`World`](crate::World).
#[derive(Clone, Debug)]
pub struct Loader {
    /// The name in reports: `bootstrap`, `platform`, `system`, `common`, `webapp:/shop`.
    pub name: String,
    /// The loader's own Java class, dotted, as the JVM's messages name it.
    pub java_class: String,
    /// What `ClassLoader.getName` returns.
    pub java_name: Option<String>,
    /// What `ClassLoader.getParent` returns; `None` only for the bootstrap loader.
    pub parent: Option<LoaderId>,
    pub policy: Arc<dyn Policy>,
    /// Whether the loader reads its jars through `JarFile`, which compares signed entries with their digests.
    pub checks_signatures: bool,
    /// Whether the loader enforces `Sealed` in manifests, as `URLClassLoader` does.
    pub enforces_sealing: bool,
    /// Whether the JVM verifies the classes that this loader defines.
    pub verifies: bool,
    /// Runs of sources whose order is not a property of the deployment. They overlap only where a what-if adds a jar
    /// to a folder that was listed: the observed run is then followed by a wider one that is not observed.
    pub unordered: Vec<Unordered>,
    sources: Vec<Source>,
    by_package: OnceLock<FxHashMap<&'static str, SmallVec<[u32; 2]>>>,
}

/// Sources that a loader searches in the order in which a disk lists them.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Unordered {
    /// Indices into [`Loader::sources`].
    pub sources: Range<usize>,
    /// Whether the order given is the one of this machine's disk. If not, it is only a stand-in.
    pub observed: bool,
}

impl Loader {
    /// An unnamed `URLClassLoader` over `sources`, which delegates by `policy`.
    pub fn new(name: impl Into<String>, parent: LoaderId, policy: impl Policy + 'static, sources: Vec<Source>) -> Self {
        Self {
            name: name.into(),
            java_class: "java.net.URLClassLoader".to_owned(),
            java_name: None,
            parent: Some(parent),
            policy: Arc::new(policy),
            checks_signatures: true,
            enforces_sealing: true,
            verifies: true,
            unordered: Vec::new(),
            sources,
            by_package: OnceLock::new(),
        }
    }

    /// The loader's own sources, in the order in which it searches them.
    pub fn sources(&self) -> &[Source] {
        &self.sources
    }

    /// The same loader over other sources.
    pub fn with_sources(&self, sources: Vec<Source>) -> Self {
        Self { sources, by_package: OnceLock::new(), ..self.clone() }
    }

    /// Every own source that has `class`, in the order of search.
    pub fn sources_with_class(&self, class: Name) -> impl Iterator<Item = &Source> {
        self.sources_with_package(class.package()).filter(move |source| source.has_class(class))
    }

    /// Every own source that has a file or folder at `path`, in the order of search.
    pub(crate) fn sources_with_entry(&self, path: &str) -> impl Iterator<Item = &Source> {
        // A container probes the JDK for the file of every class that it loads.
        let in_package = class_name(path).map(|class| self.sources_with_package(package_of(class)));
        let anywhere = if in_package.is_some() { &[] } else { self.sources() };
        in_package.into_iter().flatten().chain(anywhere).filter(move |source| source.has_entry(path))
    }

    fn sources_with_package<'a>(&'a self, package: &str) -> impl Iterator<Item = &'a Source> + use<'a> {
        let indices = self.by_package.get_or_init(|| self.index_packages()).get(package);
        indices.map_or(&[][..], |indices| indices).iter().map(|&index| &self.sources[index as usize])
    }

    fn index_packages(&self) -> FxHashMap<&'static str, SmallVec<[u32; 2]>> {
        let mut by_package = FxHashMap::<_, SmallVec<_>>::default();
        for (index, source) in (0..).zip(&self.sources) {
            for package in source.packages() {
                by_package.entry(package.as_str()).or_default().push(index);
            }
        }
        by_package
    }
}
