//! What a container does beyond the Servlet specification, or against it.

/// The default is a container that has none of these habits.
#[derive(Clone, Copy, Default, Debug)]
pub struct Habits {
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
    pub reflection: Reflection,
}

/// When a container reflects over listeners, filters and servlets, which loads every type in their signatures.
#[derive(Clone, Copy, PartialEq, Eq, Default, Debug)]
pub enum Reflection {
    /// As the application starts and as each is created, unless `web.xml` is `metadata-complete`.
    #[default]
    ForAnnotations,
    /// The same, and with `metadata-complete` still as each is created, to find what `web.xml` names in it.
    AlwaysOnCreation,
    Never,
}
