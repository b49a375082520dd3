//! What differs between containers, and between the versions of one, in how they load and start a webapp.

use std::fmt;

use loader::Name;

/// One row in a container's table of versions.
#[derive(Debug)]
pub struct ContainerVersion {
    pub namespace: Namespace,
    /// The Java class of a webapp's loader, which the JVM's messages name.
    pub webapp_loader_class: &'static str,
    /// Whether that loader checks sealed packages, as `URLClassLoader` does.
    pub enforces_sealing: bool,
    /// Whether the jars of the parent loaders are scanned too, unless the webapp's configuration says otherwise.
    pub scans_class_path: bool,
    pub startup: StartupRules,
}

/// The root package of a servlet API.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Namespace {
    /// Java EE: Tomcat 9 and earlier.
    Javax,
    /// Jakarta EE 9 and later: Tomcat 10 and later.
    Jakarta,
}

impl Namespace {
    /// `javax` or `jakarta`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Javax => "javax",
            Self::Jakarta => "jakarta",
        }
    }

    /// The class at `path` below the root package, such as `servlet/Filter`.
    pub fn class(self, path: &str) -> Name {
        Name::new(&format!("{self}/{path}"))
    }
}

impl fmt::Display for Namespace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

/// What a container does beyond the Servlet specification, or against it, as it starts a webapp.
#[derive(Clone, Copy, Debug)]
pub struct StartupRules {
    /// It parses descriptors without namespaces, so `<javaee:listener>` means nothing to it.
    pub ignores_prefixed_elements: bool,
    /// It refuses a descriptor that names a DTD or an entity of which it has no copy.
    pub blocks_external_entities: bool,
    /// It has Tomcat's list of mistakes in descriptors, and of conflicts between fragments, and refuses them.
    pub vets_descriptors: bool,
    /// That list includes two fragments with different `<login-config>`s.
    pub refuses_differing_logins: bool,
    /// It reads fragments and annotations in every loader that lies between the application's and its own.
    pub scans_shared_as_own: bool,
    /// It parses every class that it scans, and walks each one's supertypes by recursion.
    pub parses_every_class: bool,
    /// It reads the jars of an application that is an archive as streams, without unpacking them.
    pub streams_nested_jars: bool,
    /// It looks for annotated classes and for initializers. Jetty does only with its `annotations` module.
    pub scans_annotations: bool,
    pub reflection: Reflection,
}

impl StartupRules {
    /// A container that does only what the specification says.
    pub const SPECIFICATION: Self = Self {
        ignores_prefixed_elements: false,
        blocks_external_entities: false,
        vets_descriptors: false,
        refuses_differing_logins: false,
        scans_shared_as_own: false,
        parses_every_class: false,
        streams_nested_jars: false,
        scans_annotations: true,
        reflection: Reflection::ForAnnotations,
    };
}

/// When a container reflects over listeners, filters and servlets, which loads every type in their signatures.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Reflection {
    /// As the application starts and as each is created, unless `web.xml` is `metadata-complete`.
    ForAnnotations,
    /// The same, and with `metadata-complete` still as each is created, to find what `web.xml` names in it.
    AlwaysOnCreation,
    Never,
}
