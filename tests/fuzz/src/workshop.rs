//! What the targets share: a JDK, and a folder for parsers that read from disk.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use loader::{Jdk, JvmOptions, Library, Loader, LoaderId, ParentFirst, Source, World};

pub fn checkout() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap()
}

/// The folder that tests/fuzz/run makes, with the compiled seeds in `classes` and `module`.
pub fn folder() -> PathBuf {
    std::env::var_os("WHOLOADS_FUZZ_FOLDER").expect("tests/fuzz/run sets WHOLOADS_FUZZ_FOLDER").into()
}

pub fn write(path: &str, contents: &[u8]) -> PathBuf {
    let file = folder().join(path);
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    fs::write(&file, contents).unwrap();
    file
}

pub fn world() -> World {
    static WORLD: LazyLock<World> = LazyLock::new(|| {
        // Pages and tag libraries are read only in a container that has this class.
        let class_path = vec![in_memory(&[("jakarta/servlet/jsp/JspPage.class", b"")])];
        World::launch(&Jdk::built_in(17).unwrap(), &JvmOptions::default(), class_path, &Library::new()).unwrap()
    });
    WORLD.clone()
}

/// A world with one more loader, over `sources`.
pub fn world_with(sources: Vec<Source>) -> (World, LoaderId) {
    let mut world = world();
    let loader = world.add_loader(Loader::new("fuzzed", LoaderId::SYSTEM, ParentFirst(LoaderId::SYSTEM), sources));
    (world, loader)
}

pub fn in_memory(files: &[(&str, &[u8])]) -> Source {
    Source::in_memory("fuzzed.jar", files.iter().map(|&(path, bytes)| (path.to_owned(), bytes.to_vec())).collect())
}

/// Asks a source for all that it has.
pub fn read_through(source: &Source) {
    let source = source.for_release(17);
    _ = (source.manifest(), source.coordinates(), source.list("META-INF"), source.content_id());
    for path in source.entries().take(64) {
        _ = (source.read(path), source.fingerprint(path));
        if let Some(class) = path.strip_suffix(".class").map(loader::Name::new) {
            _ = (source.class(class), source.signers(class));
        }
    }
}
