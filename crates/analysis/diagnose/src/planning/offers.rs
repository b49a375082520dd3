//! What a jar puts where containers and frameworks look, so that it is used although nothing names it.

use std::sync::LazyLock;

use loader::{Name, Source};
use wildmatch::WildMatch;

/// Files that nothing reads at run time, in lower case.
const INERT: [&str; 24] = [
    "*/",
    "meta-inf/manifest.mf",
    "meta-inf/index.list",
    "meta-inf/dependencies*",
    "meta-inf/maven/*",
    "meta-inf/native-image/*",
    "meta-inf/proguard/*",
    "meta-inf/*.sf",
    "meta-inf/*.rsa",
    "meta-inf/*.dsa",
    "meta-inf/*.kotlin_module",
    "meta-inf/*spring-configuration-metadata.json",
    "meta-inf/spring.provides",
    "meta-inf/eclipse.inf",
    "meta-inf/asl*.txt",
    "meta-inf/*gpl*.txt",
    "about.html",
    "*license*",
    "*licence*",
    "*notice*",
    "*readme*",
    "*copying*",
    "*package.html",
    "*.java",
];

/// A pattern for a file, what it makes the jar, and whether the container reads it only in `WEB-INF/lib`.
const KINDS: [(&str, &str, bool); 12] = [
    (DRIVER, "is a JDBC driver", false),
    ("META-INF/services/*.ServletContainerInitializer", "has an initializer that the container runs", true),
    ("META-INF/web-fragment.xml", "has a web fragment", true),
    ("META-INF/resources/webjars/*", "is a WebJar", true),
    ("META-INF/resources/*", "has static files that the container serves", true),
    ("META-INF/*.tld", "has a tag library", true),
    ("META-INF/*faces-config.xml", "has configuration for Faces", true),
    ("META-INF/beans.xml", "is a bean archive", true),
    ("META-INF/persistence.xml", "has a persistence unit", true),
    ("META-INF/spring/*.imports", "has Spring auto-configuration", false),
    ("META-INF/spring.factories", "has Spring factories", false),
    ("META-INF/spring.handlers", "has an XML namespace for Spring", false),
];

const DRIVER: &str = "META-INF/services/java.sql.Driver";
const SERVICES: &str = "META-INF/services/";

pub(super) struct Offer {
    /// Words that follow "it".
    pub(super) words: String,
    pub(super) needs_web_inf_lib: bool,
    /// Whether it is only some file, of no kind that is known to be looked for.
    pub(super) is_vague: bool,
}

pub(super) fn is_inert(path: &str) -> bool {
    static PATTERNS: LazyLock<[WildMatch; INERT.len()]> = LazyLock::new(|| INERT.map(WildMatch::new));
    if path.ends_with(".class") {
        return path.ends_with("module-info.class");
    }
    let path = path.to_lowercase();
    PATTERNS.iter().any(|pattern| pattern.matches(&path))
}

pub(super) fn is_driver(jar: &Source) -> bool {
    jar.has_entry(DRIVER)
}

/// The services that `jar` provides.
pub(super) fn services(jar: &Source) -> impl Iterator<Item = Name> {
    jar.entries().filter_map(|path| path.strip_prefix(SERVICES)).filter(|it| !it.is_empty()).map(Name::from_dotted)
}

/// The most telling thing that `jar` offers. A provider counts if its service `is_sought`.
pub(super) fn offer_of(jar: &Source, is_sought: impl Fn(Name) -> bool) -> Option<Offer> {
    let mut files: Vec<_> = jar.entries().filter(|path| !path.ends_with(".class") && !is_inert(path)).collect();
    files.sort_unstable();
    let offer = |words, needs_web_inf_lib| Some(Offer { words, needs_web_inf_lib, is_vague: false });
    let mut kinds = KINDS.to_vec();
    kinds.sort_by_key(|&(.., needs_web_inf_lib)| !needs_web_inf_lib);
    for (pattern, words, needs_web_inf_lib) in kinds {
        let pattern = WildMatch::new(pattern);
        if let Some(file) = files.iter().find(|file| pattern.matches(file)) {
            return offer(format!("{words} ({file})"), needs_web_inf_lib);
        }
    }
    if let Some(service) = services(jar).filter(|&service| is_sought(service)).min() {
        return offer(format!("provides the service {}", service.dotted()), false);
    }
    // A file beside the jar's own classes is theirs. Any other may be found by a pattern or a convention.
    let is_private = |file: &str| {
        let mut packages = jar.packages().iter().filter(|package| !package.is_empty());
        packages.any(|package| file.strip_prefix(package.as_str()).is_some_and(|rest| rest.starts_with('/')))
    };
    if let Some(file) = files.iter().find(|file| !file.starts_with(SERVICES) && !is_private(file)) {
        let what = if jar.class_names().is_empty() { "only resources" } else { "resources that others may look up" };
        return Some(Offer { words: format!("has {what}, such as {file}"), needs_web_inf_lib: false, is_vague: true });
    }
    let is_link = jar.class_names().is_empty() && jar.manifest().is_some_and(|it| it.get("Class-Path").is_some());
    is_link.then(|| offer("puts other jars on the class path".to_owned(), false))?
}
