//! The `[jvm]`, `[[loader]]` and `[[layer]]` sections.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::{Flag, Located};

/// A JVM with no servlet container.
#[derive(Clone, Default, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct JvmSettings {
    /// The class path: folders of classes, jars, and `folder/*.jar`.
    pub system: Vec<Located<String>>,
    /// What is run in the system loader: `a.Main`, or `a.Plugin#method`.
    pub entries: Vec<Located<String>>,
}

/// A class loader that a program or a webapp makes for itself. A package in a list, `a.b` or `a.b.*`, stands for those
/// below it too.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LoaderSettings {
    /// Its name in reports and in other sections.
    pub name: Located<String>,
    /// The name of a loader, or the context path of a webapp. The default is `system`.
    pub parent: Option<Located<String>>,
    /// What it searches: folders of classes, jars, and `folder/*.jar`.
    #[serde(default)]
    pub sources: Vec<Located<String>>,
    /// Whether it asks its parent before it searches its sources. The default is true.
    pub delegate: Option<Located<Flag>>,
    /// Packages for which it asks its parent first, whatever `delegate` says.
    #[serde(default)]
    pub parent_first: Vec<Located<String>>,
    /// Packages for which it searches its sources first. They win over `parent_first`.
    #[serde(default)]
    pub child_first: Vec<Located<String>>,
    /// The only packages that it gets from its parent, beside the JDK's. The default is all.
    pub parent_shows: Option<Vec<Located<String>>>,
    /// Packages that it never gets from its parent, unless they are the JDK's.
    #[serde(default)]
    pub parent_hides: Vec<Located<String>>,
    /// Packages that it gets only from another loader.
    #[serde(default)]
    pub imports: Vec<Import>,
    /// The loader's Java class, for the JVM's messages. The default is `java.net.URLClassLoader`.
    pub class: Option<String>,
    /// What is run in it: `a.Main`, or `a.Plugin#method`.
    #[serde(default)]
    pub entries: Vec<Located<String>>,
    /// The type, as the parent sees it, to which each instance of an entry is cast.
    pub entry_type: Option<Located<String>>,
}

/// Packages that a loader gets from another one than its parent.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Import {
    /// The name of a loader, or the context path of a webapp.
    pub from: Located<String>,
    /// Packages, each with those below it.
    pub packages: Vec<Located<String>>,
}

/// A module layer that a program or a webapp makes for itself.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LayerSettings {
    /// The name of its loader. With a loader for each module, they are called `name/module`.
    pub name: Located<String>,
    /// Modules, and folders of modules.
    pub module_path: Vec<Located<PathBuf>>,
    /// The modules to resolve. The default is all on the module path.
    #[serde(default)]
    pub roots: Vec<String>,
    /// The layer above it. The default is the boot layer.
    pub parent_layer: Option<Located<String>>,
    /// The parent of its loaders: the name of a loader, or the context path of a webapp. The default is `system`.
    pub parent: Option<Located<String>>,
    /// Whether each module has a loader of its own, as with `defineModulesWithManyLoaders`.
    #[serde(default)]
    pub loader_per_module: Flag,
    /// Whether the providers of used services are resolved too, as with `resolveAndBind`.
    #[serde(default)]
    pub bind_services: Flag,
    /// What is run in it: `a.Main`, or `a.Plugin#method`.
    #[serde(default)]
    pub entries: Vec<Located<String>>,
    /// The type, as the parent sees it, to which each instance of an entry is cast.
    pub entry_type: Option<Located<String>>,
}
