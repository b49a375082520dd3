//! The `[osgi]` section.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::Located;

/// The bundles, and the framework that runs them.
#[derive(Clone, Default, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct OsgiSettings {
    /// The bundles, in the order in which they are installed and started. An entry is a jar, an unpacked bundle, a
    /// folder of them, or a pattern such as `lib/felix-*.jar`.
    pub bundles: Vec<Located<String>>,
    /// The framework's own jar. The default is a built-in index of the OSGi Core 8 API.
    pub framework: Option<Located<PathBuf>>,
    /// More jars and class folders on the class path of the JVM that runs the framework.
    pub class_path: Vec<Located<PathBuf>>,
    /// More packages that the system bundle exports, written as in Export-Package:
    /// `org.osgi.framework.system.packages.extra`.
    pub system_packages: Vec<Located<String>>,
    /// More capabilities of the system bundle, written as in Provide-Capability:
    /// `org.osgi.framework.system.capabilities.extra`.
    pub system_capabilities: Vec<Located<String>>,
    /// Packages for which every bundle asks its parent first, such as `sun.*`: `org.osgi.framework.bootdelegation`.
    pub boot_delegation: Vec<Located<String>>,
    /// The parent of every bundle's loader: `boot` (the default), `ext`, `app` or `framework`.
    pub parent: Option<Located<String>>,
}
