//! Java 8, whose classes are in jars.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::launch::{ClassPaths, OwnOnly, standard_loaders};
use crate::{JvmOptions, Library, Loader, ReadError, Source};

/// The default boot class path, in order.
const BOOT_JARS: [&str; 7] =
    ["resources.jar", "rt.jar", "sunrsasign.jar", "jsse.jar", "jce.jar", "charsets.jar", "jfr.jar"];

/// What vendors put in `lib/ext`. Any other jar there is the user's, and is checked like any library.
const EXTENSIONS: &str = "access-bridge access-bridge-32 access-bridge-64 cldrdata crs-agent dnsns jaccess jfxrt \
    localedata nashorn sunec sunjce_provider sunmscapi sunpkcs11 zipfs";

pub(super) struct Jars {
    pub(super) endorsed: Vec<Source>,
    pub(super) boot: Vec<Source>,
    pub(super) extensions: Vec<Source>,
}

impl Jars {
    pub(super) fn open(lib: &Path, library: &Library) -> Result<Self, ReadError> {
        let present = BOOT_JARS.iter().map(|name| lib.join(name)).filter(|path| path.is_file());
        Ok(Self {
            endorsed: endorsed_in(&lib.join("endorsed"), library),
            boot: present.map(|path| Ok(library.archive(&path)?.in_jdk())).collect::<Result<_, _>>()?,
            extensions: extensions_in(&lib.join("ext"), library),
        })
    }

    pub(super) fn loaders(&self, options: &JvmOptions, paths: ClassPaths, library: &Library) -> Vec<Loader> {
        let mut boot = ClassPaths::open_boot(&options.boot_prepended, library);
        match &options.endorsed_folders {
            Some(folders) => boot.extend(folders.iter().flat_map(|folder| endorsed_in(folder, library))),
            None => boot.extend_from_slice(&self.endorsed),
        }
        match &options.boot_replacement {
            Some(entries) => boot.extend(ClassPaths::open_boot(entries, library).iter().map(mark_if_boot_jar)),
            None => boot.extend_from_slice(&self.boot),
        }
        boot.extend(paths.boot);

        let in_folder = |folder: &PathBuf| {
            // Options that name the JDK's own folder must also work where the JDK is an index.
            let is_own = folder.ends_with("lib/ext") && !folder.exists();
            if is_own { self.extensions.clone() } else { extensions_in(folder, library) }
        };
        let extensions = match &options.extension_folders {
            Some(folders) => folders.iter().flat_map(in_folder).collect(),
            None => self.extensions.clone(),
        };

        let mut loaders = standard_loaders([boot, extensions, paths.system], options);
        loaders[0].policy = Arc::new(OwnOnly);
        loaders[1].java_class = "sun.misc.Launcher$ExtClassLoader".to_owned();
        loaders[2].java_class = "sun.misc.Launcher$AppClassLoader".to_owned();
        loaders
    }
}

fn mark_if_boot_jar(jar: &Source) -> Source {
    if BOOT_JARS.contains(&jar.location().file_name()) { jar.in_jdk() } else { jar.clone() }
}

/// Sorted, where the JVM takes the order of the disk.
fn files_in(folder: &Path) -> Vec<PathBuf> {
    let mut files: Vec<_> = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    files.sort();
    files
}

fn endorsed_in(folder: &Path, library: &Library) -> Vec<Source> {
    let mut files = files_in(folder);
    files.retain(|file| {
        file.extension().is_some_and(|it| it.eq_ignore_ascii_case("jar") || it.eq_ignore_ascii_case("zip"))
    });
    ClassPaths::open_boot(&files, library)
}

/// The extension loader tries every file, whatever its name.
fn extensions_in(folder: &Path, library: &Library) -> Vec<Source> {
    let is_stock =
        |jar: &Source| EXTENSIONS.split(' ').any(|it| jar.location().file_name().strip_suffix(".jar") == Some(it));
    let (jars, _not_archives) = library.class_path(&files_in(folder), 8);
    jars.into_iter().map(|jar| if is_stock(&jar) { jar.in_jdk() } else { jar }).collect()
}
