//! The system bundle: the framework's own packages, the JDK's, and the user's extra ones.

use std::collections::BTreeSet;
use std::path::PathBuf;

use deployment::{InputError, Platform};
use loader::{Index, Library, LoaderId, ModuleRef, Source, World, name};
use settings::{Located, OsgiSettings, Settings};

use crate::osgi::manifest::{self, BUNDLE, Capability, Declaration, ENVIRONMENT, HOST, PACKAGE, Value, Version};
use crate::osgi::release::Release;

const FELIX: &str = "org.apache.felix.framework";
const ALIAS: &str = "system.bundle";
const CORE_INDEX: &[u8] = include_bytes!("../../indexes/osgi-core-8.idx");

/// The packages below `org.osgi` that a framework of Core release 8 exports.
const CORE_EXPORTS: [(&str, &str); 22] = [
    ("dto", "1.1.1"),
    ("framework", "1.10"),
    ("framework.connect", "1.0"),
    ("framework.dto", "1.8"),
    ("framework.hooks.bundle", "1.1"),
    ("framework.hooks.resolver", "1.0"),
    ("framework.hooks.service", "1.1"),
    ("framework.hooks.weaving", "1.1"),
    ("framework.launch", "1.2"),
    ("framework.namespace", "1.2"),
    ("framework.startlevel", "1.0"),
    ("framework.startlevel.dto", "1.0"),
    ("framework.wiring", "1.2"),
    ("framework.wiring.dto", "1.3"),
    ("resource", "1.0.1"),
    ("resource.dto", "1.0.1"),
    ("service.condition", "1.0"),
    ("service.packageadmin", "1.2.1"),
    ("service.resolver", "1.1.1"),
    ("service.startlevel", "1.1.1"),
    ("service.url", "1.0.1"),
    ("util.tracker", "1.5.3"),
];

/// Java 8 has no modules to say what is public.
const JAVA_8_API: [&str; 5] = ["java/", "javax/", "org/ietf/", "org/omg/", "org/w3c/"];
const JAVA_8_SAX: &str = "org/xml/sax";

#[derive(Debug)]
pub(crate) struct SystemBundle {
    pub(crate) platform: Platform,
    pub(crate) release: &'static Release,
    /// The framework's own classes.
    pub(crate) jar: Source,
    /// `jar`, and then the user's.
    pub(crate) class_path: Vec<Source>,
    /// All but the JDK's packages, which depend on the JVM's options.
    declaration: Declaration,
}

impl SystemBundle {
    pub(crate) fn read(
        settings: &Settings,
        osgi: &OsgiSettings,
        java: u16,
        library: &Library,
    ) -> Result<Self, InputError> {
        let open = |entry: &Located<PathBuf>| {
            let path = settings.resolve(&**entry);
            let source = if path.is_dir() { library.folder(&path, true) } else { library.archive(&path) };
            source.map(|it| it.for_release(java)).map_err(|error| settings.error(entry, error.to_string()))
        };
        let (jar, mut declaration) = match &osgi.framework {
            None => built_in()?,
            Some(entry) => {
                let jar = open(entry)?;
                let declaration = of_framework(&jar).map_err(|reason| settings.error(entry, reason))?;
                (jar, declaration)
            }
        };
        let name = declaration.symbolic_name.clone().unwrap_or_default();
        let is_felix = osgi.framework.is_some() && name.starts_with("org.apache.felix.");
        let release = if is_felix { Release::of_felix(&declaration.version) } else { Release::NEWEST };
        let mut platform = match &osgi.framework {
            None => Platform::new("OSGi", "8"),
            Some(_) => Platform::new(if is_felix { "Felix" } else { &name }, declaration.version.to_string()),
        };
        platform.home = osgi.framework.as_ref().map(|_| jar.location().path.clone());

        for (header, entries) in
            [("Export-Package", &osgi.system_packages), ("Provide-Capability", &osgi.system_capabilities)]
        {
            for entry in entries {
                let extra =
                    declared(&name, &declaration.version, header, entry).map_err(|it| settings.error(entry, it))?;
                let is_new = |it: &Capability| ![BUNDLE, HOST, "osgi.identity"].contains(&&*it.namespace);
                declaration.capabilities.extend(extra.capabilities.into_iter().filter(is_new));
            }
        }
        let names = Value::List([&name, ALIAS].map(|name| Value::Text(name.to_owned())).into());
        for (attribute, value) in declaration.capabilities.iter_mut().flat_map(|it| &mut it.attributes) {
            if [BUNDLE, HOST, "bundle-symbolic-name"].contains(&attribute.as_str()) {
                *value = names.clone();
            }
        }
        declaration.capabilities.extend(environments(java));
        let class_path =
            [Ok(jar.clone())].into_iter().chain(osgi.class_path.iter().map(open)).collect::<Result<_, _>>()?;
        Ok(Self { platform, release, jar, class_path, declaration })
    }

    /// What the system bundle declares in this JVM.
    pub(crate) fn declaration(&self, world: &World) -> Declaration {
        let mut declaration = self.declaration.clone();
        let packages =
            jdk_packages(world).into_iter().filter(|it| self.release.is_release_7 || !it.starts_with("java/"));
        declaration.capabilities.extend(
            packages.map(|package| named(PACKAGE, &package.replace('/', "."), Value::Version(Version::default()))),
        );
        declaration
    }
}

fn built_in() -> Result<(Source, Declaration), InputError> {
    let index = Index::read(CORE_INDEX, "osgi-8")?;
    let (_, jar) = index.sources().first().ok_or_else(|| InputError::new("the index of the OSGi API is empty"))?;
    let exports = CORE_EXPORTS.map(|(package, version)| format!("org.osgi.{package};version={version}")).join(",");
    let declaration = declared(FELIX, &Version::default(), "Export-Package", &exports).map_err(InputError::new)?;
    Ok((jar.clone(), declaration))
}

/// A framework needs nothing, and the system bundle has the name, version and exports of its jar.
fn of_framework(jar: &Source) -> Result<Declaration, String> {
    let header = |name: &str| jar.manifest()?.get(name);
    if !jar.has_class(name!("org/osgi/framework/Bundle")) || header("Export-Package").is_none() {
        return Err("this is not the jar of an OSGi framework: it does not export org.osgi.framework".to_owned());
    }
    let declaration = manifest::read(&header, Release::NEWEST).map_err(|refusal| refusal.reason)?;
    Ok(Declaration { requirements: Vec::new(), dynamic_imports: Vec::new(), is_singleton: false, ..declaration })
}

/// A bundle that has one header beside its name and version.
fn declared(name: &str, version: &Version, header: &str, text: &str) -> Result<Declaration, String> {
    let version = version.to_string();
    let headers =
        [("Bundle-ManifestVersion", "2"), ("Bundle-SymbolicName", name), ("Bundle-Version", &version), (header, text)];
    let find = |wanted: &str| headers.iter().find(|(name, _)| *name == wanted).map(|&(_, value)| value);
    manifest::read(&find, Release::NEWEST).map_err(|refusal| refusal.reason)
}

fn jdk_packages(world: &World) -> BTreeSet<&'static str> {
    let modules = world.modules();
    if world.jdk().release() == 8 {
        let all = world.loader(LoaderId::BOOTSTRAP).sources().iter().flat_map(Source::packages).map(|it| it.as_str());
        return all.filter(|it| JAVA_8_API.iter().chain([&JAVA_8_SAX]).any(|api| it.starts_with(api))).collect();
    }
    let packages = modules.iter().flat_map(|(id, module)| module.packages().iter().map(move |it| (id, it.as_str())));
    let is_exported =
        |&(id, package): &_| modules.exports(ModuleRef::Named(id), package, ModuleRef::Unnamed(LoaderId::SYSTEM));
    packages.filter(is_exported).map(|(_, package)| package).collect()
}

/// The execution environments that this Java is (Core 8.2).
fn environments(java: u16) -> Vec<Capability> {
    let versions = |old: std::ops::RangeInclusive<u16>, newest: u16| {
        let texts = old.map(|minor| format!("1.{minor}")).chain((9..=newest).map(|major| major.to_string()));
        Value::List(texts.flat_map(|text| text.parse()).map(Value::Version).collect())
    };
    let compact = (1..=3).map(|profile| named(ENVIRONMENT, &format!("JavaSE/compact{profile}"), versions(8..=8, java)));
    let full = [("JavaSE", versions(0..=8, java)), ("OSGi/Minimum", versions(0..=2, 0))];
    full.into_iter().map(|(name, versions)| named(ENVIRONMENT, name, versions)).chain(compact).collect()
}

fn named(namespace: &str, name: &str, version: Value) -> Capability {
    let attributes = vec![(namespace.to_owned(), Value::Text(name.to_owned())), ("version".to_owned(), version)];
    Capability { namespace: namespace.to_owned(), attributes, ..Capability::default() }
}
