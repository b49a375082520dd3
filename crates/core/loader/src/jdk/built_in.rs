//! The JDKs that are compiled in, as one index.

use std::sync::{LazyLock, OnceLock};

use super::release_of;
use crate::{Index, Jdk};

struct BuiltIn {
    index: Index,
    /// Each release with its full version, and the JDK once it is wanted.
    jdks: Vec<(u16, String, OnceLock<Option<Jdk>>)>,
}

static BUILT_IN: LazyLock<BuiltIn> = LazyLock::new(|| {
    let bytes: &[u8] = include_bytes!("../../indexes/jdks.idx");
    let index = Index::read(bytes, "built-in JDKs").expect("the built-in index has the current format");
    let jdks = index.jdk_versions().filter_map(|it| Some((release_of(it)?, it.to_owned(), OnceLock::new()))).collect();
    BuiltIn { index, jdks }
});

impl Jdk {
    /// The built-in index of this Java release, if there is one.
    pub fn built_in(release: u16) -> Option<Self> {
        let (_, version, jdk) = BUILT_IN.jdks.iter().find(|(known, ..)| *known == release)?;
        jdk.get_or_init(|| BUILT_IN.index.jdk(version).expect("the built-in index is sound")).clone()
    }

    /// The releases that have a built-in index.
    pub fn built_in_releases() -> Vec<u16> {
        BUILT_IN.jdks.iter().map(|&(release, ..)| release).collect()
    }
}
