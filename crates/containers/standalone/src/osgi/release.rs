//! What differs between releases of Felix.

use crate::osgi::manifest::Version;

#[derive(Debug)]
pub(crate) struct Release {
    /// The first version that this row holds for.
    since: [u32; 3],
    pub(crate) loader_class: &'static str,
    /// Whether the resolver gives up an optional import, or a fragment, to avoid a `uses` conflict.
    pub(crate) gives_up_optional: bool,
    /// Whether its search and its messages are those of the Apache Felix Resolver, which it has had since 5.0.
    pub(crate) has_separate_resolver: bool,
    /// Whether `java.*` may be imported, and multi-release bundles count: both came with Core release 7.
    pub(crate) is_release_7: bool,
}

const OLD_LOADER: &str = "org.apache.felix.framework.BundleWiringImpl$BundleClassLoaderJava5";
const LOADER: &str = "org.apache.felix.framework.BundleWiringImpl$BundleClassLoader";

/// Newest first.
const RELEASES: [Release; 4] = [
    Release {
        since: [6, 0, 0],
        loader_class: LOADER,
        gives_up_optional: true,
        has_separate_resolver: true,
        is_release_7: true,
    },
    Release {
        since: [5, 6, 2],
        loader_class: LOADER,
        gives_up_optional: true,
        has_separate_resolver: true,
        is_release_7: false,
    },
    Release {
        since: [5, 0, 0],
        loader_class: OLD_LOADER,
        gives_up_optional: true,
        has_separate_resolver: true,
        is_release_7: false,
    },
    Release {
        since: [0, 0, 0],
        loader_class: OLD_LOADER,
        gives_up_optional: false,
        has_separate_resolver: false,
        is_release_7: false,
    },
];

impl Release {
    pub(crate) const NEWEST: &Self = &RELEASES[0];

    pub(crate) fn of_felix(version: &Version) -> &'static Self {
        RELEASES.iter().find(|release| release.since <= version.numbers).unwrap_or(Self::NEWEST)
    }
}
