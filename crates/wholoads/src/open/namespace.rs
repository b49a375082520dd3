//! Which servlet API a webapp is written for.

use std::path::Path;

use loader::{Library, Source};

/// How many of a webapp's own classes are read.
const MOST_CLASSES: usize = 2000;

/// Whether the WAR or folder uses `javax.servlet` and not `jakarta.servlet`. Its own classes decide, or else the
/// initializers of its jars, or else the schema of its web.xml.
pub(super) fn needs_javax(webapp: &Path, library: &Library) -> bool {
    let root = if webapp.is_dir() { library.folder(webapp, false) } else { library.archive(webapp) };
    let Ok(root) = root else { return false };
    let tests: [fn(&Source, &str) -> bool; 2] = [own_classes_use, jars_have_initializer];
    for uses in tests {
        match ["javax", "jakarta"].map(|namespace| uses(&root, namespace)) {
            [true, false] => return true,
            [_, true] => return false,
            [false, false] => {}
        }
    }
    let descriptor = root.read("WEB-INF/web.xml").ok().flatten().unwrap_or_default();
    ["java.sun.com/", "xmlns.jcp.org/"].iter().any(|schema| contains(&descriptor, schema))
}

fn own_classes_use(root: &Source, namespace: &str) -> bool {
    let Some(classes) = root.subfolder("WEB-INF/classes") else { return false };
    let packages = ["servlet", "ws/rs", "faces"].map(|api| format!("{namespace}/{api}/"));
    let mut files = classes.class_names().iter().take(MOST_CLASSES).filter_map(|&class| classes.class_bytes(class));
    files.any(|bytes| packages.iter().any(|package| contains(&bytes, package)))
}

fn jars_have_initializer(root: &Source, namespace: &str) -> bool {
    let service = format!("META-INF/services/{namespace}.servlet.ServletContainerInitializer");
    let names = root.list("WEB-INF/lib").into_iter().filter(|name| name.ends_with(".jar"));
    names.filter_map(|name| root.nested_archive(&format!("WEB-INF/lib/{name}")).ok()).any(|jar| jar.has_entry(&service))
}

fn contains(bytes: &[u8], text: &str) -> bool {
    memchr::memmem::find(bytes, text.as_bytes()).is_some()
}
